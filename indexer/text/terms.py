"""Text to search terms, the same for pages and queries.

An identifier yields itself and its parts: `Array.prototype.toSorted` gives `array.prototype.tosorted`,
`array`, `prototyp`, `tosort`, `to` and `sort`. Scripts without spaces yield characters and their pairs.
"""

import threading
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import regex
import Stemmer

VERSION = 2
MAX_TERM = 80
MAX_CACHED = 100
"""Longer words are not remembered, or queries could fill a server's memory."""
MAX_REPEATS = 6
"""BM25 gains next to nothing from more, and the stored terms are much smaller for it."""

STOP_WORDS = frozenset(
    "a an and are as at be by can do doe for from how i if in into is it its my of on or so that "  # noqa: SIM905
    "the their then there these this to use was we what when where whether which who whi will with "
    "you your".split()
)
"""They are given as stems. They are indexed, and left out of a query only when it has other words."""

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


_TELLING_WORDS = """
    added adding agreed analogies analysis andes apologist argument atlas axes bias biologist bled
    callousness canning caresses communication communism conditional conflated consignment cosmos cries
    dangerous decisiveness dependent dying early earring ebbed egged electrical emergency emergent erring
    evening exceed falling feed filing fluently formality formative gaps gas generalization generously
    gently gyroscopic herring hesitancy hopefulness hoping hopping howe hying idly indexes inference inning
    internal international irritant kiwis lateral later luxuriating lying news offing only operator organic
    organization outing paste pasted pasting ponies proceed radically relational replacement revival saying
    sensibility singly skies skis sky succeed ties triplicate troubled tying ugly universal universe
    university vilely vying yearly youth
""".split()  # noqa: SIM905
"""They meet each step of the stemmer, its exceptions, and the rules that its releases have changed."""
_TELLING_TEXT = "XMLHttpRequest.send() --dry-run a::b ??= C++ 2.5 1024 Café ǅ Straße 接続プール ภาษา 🙂 the"
_FIRST_BEHAVIOUR = "82f607f8"
"""This is the hash for the stemmer and rules of the first release, whose indexes record no hash."""


def identity() -> str:
    """Name the way in which terms are made. Terms match only those that were made the same way.

    It is `VERSION`, which stands for this code, and a hash of what the libraries make of some samples.
    """
    with _stemming:
        stems = _stemmer.stemWords(_TELLING_WORDS)
    sample = terms(_TELLING_TEXT)
    made = " ".join([*stems, bag(sample), bag(filter(is_word, sample))])
    behaviour = f"{zlib.crc32(made.encode()):08x}"
    return str(VERSION) if behaviour == _FIRST_BEHAVIOUR else f"{VERSION}-{behaviour}"


def terms(text: str) -> list[str]:
    found: list[str] = []
    for word in text.split():
        found += _cached_word_terms(word) if len(word) <= MAX_CACHED else _word_terms(word)
    return found


def bag(found: Iterable[str]) -> str:
    """Join terms as they are stored for the full-text index."""
    return " ".join(
        " ".join([term] * min(count, MAX_REPEATS)) for term, count in sorted(Counter(found).items())
    )


def is_word(term: str) -> bool:
    """A word is no symbol, compound, measure or stop word. To save space, pages are indexed by words only."""
    return term not in STOP_WORDS and _PLAIN.fullmatch(term) is not None


def name_key(name: str) -> str:
    """Put a name, or a query that may be one, in the form in which names are compared."""
    name = " ".join(_fold(name).casefold().split()).strip("`\"'")
    return name.removesuffix("()") or name


def _fold(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def _stems(piece: str) -> tuple[str, ...]:
    """Stem a run of letters and digits, and its parts if it has several."""
    parts = _PART.findall(piece) if len(piece) <= MAX_TERM else []
    words = [piece] if parts == [piece] else [piece, *parts]
    with _stemming:
        return tuple(_stemmer.stemWords([word.casefold() for word in words]))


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
                found += _cached_stems(piece) if len(piece) <= MAX_CACHED else _stems(piece)
        elif "**" not in text or word.strip("`") == text:
            found.append(text)
    return tuple(term[:MAX_TERM] for term in found)


_cached_stems = lru_cache(maxsize=1 << 16)(_stems)
_cached_word_terms = lru_cache(maxsize=1 << 17)(_word_terms)
