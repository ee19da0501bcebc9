"""A query, taken apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import filterfalse, pairwise

from indexer.errors import UsageError
from indexer.text.terms import STOP_WORDS, name_key, terms

MAX_CHARS = 10_000
MAX_TERMS = 64
SHORT_WORDS = 3
MAX_SYMBOL_CHARS = 40
_CODE_LIKE = re.compile(r"[a-z][A-Z]|\w[._:-]+\w|\(\)|^[-:@<$_`]|^\W{1,4}$")

_OPERATOR = r"[-+*/<>=~!@#%^&|?]"
_KEYWORDS = re.compile(r"[A-Z_]{2,}(?: [A-Z_]{2,}){2,7}")
_SYMBOLS = re.compile(r"[\\%*&?!#~^|=+]\S*|\S+\*|[!-/:-@\[-^{-~]+", re.ASCII)
_PYTHON_FRAME = re.compile(r'^[ \t]*File ".*", line \d+.*(?:\n {4}.*)*', re.MULTILINE)
_TRACE_LINE = re.compile(
    r"^[ \t]*(?:Traceback \(most recent call last\):|at .*:\d+\)?|LINE \d+:.*|[~^]+)[ \t\r]*$", re.MULTILINE
)
_PASTED_ERROR = re.compile(r"(?:Error|Exception|Warning|ERROR|FATAL|WARNING|error|fatal)\b[^:]{0,20}:")
_VALUE = re.compile(r"""[('"]*(?:0x[\da-f]{6,}|[\da-f-]{32,}|(?:[A-Z]:|~)?(?:[/\\][^/\\]+){3,})\W*""")


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[str, ...]
    pairs: frozenset[tuple[str, str]]
    """These terms follow each other. A short query has no pairs, since its word order does not count."""
    name: str
    """This is the whole query, in the form in which names are compared."""
    mentions: tuple[tuple[str, bool], ...]
    """Each word and pair of words is here as a name, with whether it is spelled like code."""
    short: bool
    """A short query is likely a name or keywords, rather than a sentence. So is one in capitals."""
    quoted: bool
    symbol: bool
    """Its terms lose what matters: the marks of `except*`, or the order of `ON DELETE CASCADE`."""

    @cached_property
    def spelling(self) -> re.Pattern[str]:
        """This finds the query as it is written, where it is not part of a longer word or symbol."""
        text = self.text.strip("`") or self.text
        before, after = (r"\w" if re.match(r"\w", end) else _OPERATOR for end in (text[0], text[-1]))
        # With the text first, the search can skip ahead to it.
        return re.compile(f"{re.escape(text)}(?<!{before}.{{{len(text)}}})(?!{after})")


def parse_query(text: str) -> Query:
    if len(text) > MAX_CHARS:
        raise UsageError(f"the query is over {MAX_CHARS:,} characters", "shorten it")
    text = text.encode(errors="replace").decode().replace("\0", " ")
    words = _message_words(text) or text.split()
    if not words:
        raise UsageError("the query is empty", "give a name, a few words or a question")
    text = " ".join(words)
    is_statement = bool(_KEYWORDS.fullmatch(text))
    short = len(words) <= SHORT_WORDS or is_statement
    found = list(dict.fromkeys(terms(text)))
    if not short:
        found = [term for term in found if term not in STOP_WORDS] or found
    name = name_key(text)
    mentions = _mentions(words[:MAX_TERMS])
    mentions.pop(name, None)
    return Query(
        text=text,
        terms=tuple(found[:MAX_TERMS]),
        pairs=frozenset() if short else frozenset(word_pairs(text)),
        name=name,
        mentions=tuple(mentions.items()),
        short=short,
        quoted=len(text) > 2 and text[0] == text[-1] == '"',
        symbol=is_statement or (len(text) <= MAX_SYMBOL_CHARS and bool(_SYMBOLS.fullmatch(text.strip("`")))),
    )


def _message_words(text: str) -> list[str]:
    """Of a pasted error, keep the message. Its stack, paths and addresses are in no manual."""
    if text.startswith('"') or not _PASTED_ERROR.search(text):
        return []
    message = _TRACE_LINE.sub("", _PYTHON_FRAME.sub("", text))
    return [word for word in message.split() if not _VALUE.fullmatch(word)]


def _mentions(words: list[str]) -> dict[str, bool]:
    # Punctuation after a word belongs to the sentence, but a word such as `?.` has nothing else.
    bare = [word.rstrip(",.;:?!") if re.search(r"\w", word) else word for word in words]
    singles = {name_key(word): bool(_CODE_LIKE.search(word)) for word in bare}
    return singles | {name_key(f"{first} {second}"): False for first, second in pairwise(bare)}


@lru_cache(maxsize=64)
def terms_of(text: str) -> tuple[str, ...]:
    """Several steps of one search ask for the terms of its likeliest chunks."""
    return tuple(terms(text))


def word_pairs(text: str) -> Iterator[tuple[str, str]]:
    """Return the terms that follow each other once stop words are left out."""
    return pairwise(filterfalse(STOP_WORDS.__contains__, terms_of(text)))


def plain_words(text: str) -> str:
    """Drop letter case, spacing and the marks of code and emphasis, so that two texts can be compared."""
    return " ".join(re.sub(r"[`*]", "", text).casefold().split()) or text
