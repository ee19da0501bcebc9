"""Text to search terms, the same for pages and queries.

An identifier yields itself and its parts: `Array.prototype.toSorted` gives `array.prototype.tosorted`,
`array`, `prototyp`, `tosort`, `to` and `sort`. Scripts without spaces yield characters and their pairs.
"""

import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, pairwise

import regex
import Stemmer

VERSION = 2
MAX_TERM = 80
MAX_REPEATS = 6
"""BM25 gains next to nothing from more, and the stored terms are much smaller for it."""

STOP_WORDS = frozenset(
    "a an and are as at be by can do doe for from how i if in into is it its my of on or so that "  # noqa: SIM905
    "the their then there these this to use was we what when where whether which who whi will with "
    "you your".split()
)
"""As stems. They are indexed, and left out of a query only when it has other words."""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_WORD = rf"[\w--[{_UNSPACED}]]+"
_TOKEN = regex.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)"
    rf"|(?P<name>(?:(?<![\w:-])(?:--?|::?|[@$]))?{_WORD}(?:(?:\.\.\.|::|[.-]){_WORD})*(?:\+\+|#(?!\w))?)"
    r"|[-+*/%&|^<>=!?~.:@]{2,4}|\p{Extended_Pictographic}",
    regex.V1,
)
_PIECE = regex.compile(r"\w+")
_PLAIN = regex.compile(r"[^\W\d]\w{1,29}|\d{3,4}|[^\x00-\x7f]")
_PART = regex.compile(r"\p{Lu}+(?=\p{Lu}\p{Ll}{2})|\p{Lu}*[^\W\p{Lu}_]+|\p{Lu}+")
_ACCENT = regex.compile(r"[\u0300-\u036f\p{Cf}]")
_stemmer, _stemming = Stemmer.Stemmer("english", 0), threading.Lock()


def identity() -> str:
    """Names the way in which terms are made. Terms match only those that were made the same way."""
    return str(VERSION)


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_word_terms, text.split())))


def bag(found: Iterable[str]) -> str:
    """Terms as they are stored for the full-text index."""
    return " ".join(
        " ".join([term] * min(count, MAX_REPEATS)) for term, count in sorted(Counter(found).items())
    )


def is_word(term: str) -> bool:
    """Not a symbol, compound, measure or stop word. A whole page is indexed by its words alone, for space."""
    return term not in STOP_WORDS and _PLAIN.fullmatch(term) is not None


def name_key(name: str) -> str:
    """A name, or a query that may be one, in the form in which names are compared."""
    name = " ".join(_fold(name).casefold().split()).strip("`\"'")
    return name.removesuffix("()") or name


def _fold(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=1 << 16)
def _stems(piece: str) -> tuple[str, ...]:
    """Of a run of letters and digits, and of its parts if it has several."""
    parts = _PART.findall(piece) if len(piece) <= MAX_TERM else []
    words = [piece] if parts == [piece] else [piece, *parts]
    with _stemming:
        return tuple(_stemmer.stemWords([word.casefold() for word in words]))


@lru_cache(maxsize=1 << 17)
def _word_terms(word: str) -> tuple[str, ...]:
    found: list[str] = []
    for token in _TOKEN.finditer(_fold(word)):
        text = token[0]
        if token.lastgroup == "unspaced":
            found += [*text, *map("".join, pairwise(text))]
        elif token.lastgroup == "name":
            pieces = _PIECE.findall(text)
            if pieces != [text]:
                found.append(text.casefold())
            for piece in pieces:
                found += _stems(piece)
        elif "**" not in text or word.strip("`") == text:
            found.append(text)
    return tuple(term[:MAX_TERM] for term in found)
