"""A query, taken apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse, pairwise

from indexer.errors import UsageError
from indexer.terms import STOP_WORDS, name_key, terms

MAX_CHARS = 10_000
MAX_TERMS = 64
SHORT_WORDS = 3
_CODE_LIKE = re.compile(r"[a-z][A-Z]|\w[._:-]+\w|\(\)|^[-:@<$_`]|^\W{1,4}$")


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[str, ...]
    pairs: frozenset[tuple[str, str]]
    """Empty for a short query, in which word order does not count."""
    name: str
    """The whole query, as a name."""
    mentions: tuple[tuple[str, bool], ...]
    """Each word and pair of words, short of the whole, as a name, and whether it is spelled like code."""
    short: bool
    """Likely a name or keywords, rather than a sentence."""
    quoted: bool


def word_pairs(text: str) -> Iterator[tuple[str, str]]:
    """Terms that follow each other, but for stop words."""
    return pairwise(filterfalse(STOP_WORDS.__contains__, terms(text)))


def parse_query(text: str) -> Query:
    if len(text) > MAX_CHARS:
        raise UsageError(f"the query is over {MAX_CHARS:,} characters; shorten it")
    words = text.encode(errors="replace").decode().replace("\0", " ").split()
    if not words:
        raise UsageError("the query is empty; give a name, a few words or a question")
    text, short = " ".join(words), len(words) <= SHORT_WORDS
    found = list(dict.fromkeys(terms(text)))
    if not short:
        found = [term for term in found if term not in STOP_WORDS] or found
    bare = [word if not re.search(r"\w", word) else word.rstrip(",.;:?!") for word in words[:MAX_TERMS]]
    mentions = {name_key(word): bool(_CODE_LIKE.search(word)) for word in bare}
    mentions |= {name_key(f"{first} {second}"): False for first, second in pairwise(bare)}
    mentions.pop(name_key(text), None)
    quoted = len(text) > 2 and text[0] == text[-1] == '"'
    return Query(
        text,
        tuple(found[:MAX_TERMS]),
        frozenset(() if short else word_pairs(text)),
        name_key(text),
        tuple(mentions.items()),
        short,
        quoted,
    )
