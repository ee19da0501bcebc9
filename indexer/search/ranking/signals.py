"""All the evidence that a chunk answers a query, in one table: `SIGNALS`, at the end of this file.

To add a signal, write a function that gives each candidate a value, about 0 for no evidence and 1 for the
best, and add a row for it. `benchmarks/fit.py` fits and cross-validates the weights, which are log-odds, and
the same for every index and model.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.search.opening.snapshot import RELEASE_NOTES
from indexer.search.query import plain_words, word_pairs
from indexer.search.ranking.candidates import Candidates, best_first

LEAST_SPREAD = 0.45
CLOSE_WITHOUT_WORDS = 0.4
CLOSER_BY_WORDS = 0.6
USUAL_BM25 = 8
"""This is about what the best chunk scores, over the root of the number of terms."""
LEAST_CHARS = 50
FULL_CHARS = 2000
LINKING_PAGES = 30
PHRASE_PAGES = 7
PHRASE_CHUNKS = 6
LITERAL_CHUNKS = 100
SPELLING_CHUNKS = 40
ENOUGH_USES = 4
_INTRODUCTION = re.compile(r"#+ .*|(?:[-|] )?\**`|\| `[^|]{0,20}")
"""This is what stands before a word in a heading, or where it opens an entry, an item or a row."""

Values = NDArray[Any]
Weights = tuple[float, float]
"""The first is for a short query, and the second for a long one."""
Measure = Callable[[Candidates], Values]


class Signal(NamedTuple):
    name: str
    page: Weights
    """These choose between pages."""
    passage: Weights
    """These choose between chunks: those of one page, and where pages are long, those of all."""
    measure: Measure
    meaning: str


def _match(kind: str) -> Measure:
    """Measure by one of the kinds of match that `matches.py` finds."""
    return lambda found: found.matches[kind].among(found.rows)


def _best(signal: str) -> Measure:
    """Measure by the highest value that an earlier signal has on the candidate's page."""
    return lambda found: found.best_of_page(found.signals[signal])


def _opening(signal: str) -> Measure:
    """Measure by the value that an earlier signal has for the first chunk of the candidate's page."""
    return lambda found: found.signals[signal][found.openings]


def _spread(found: Candidates) -> float:
    """Return how far the nearest chunk stands above the mean, as a share of what the model's cosines span."""
    span = 1 - found.snapshot.generation.manifest.model.unrelated
    # When nothing is close in meaning, the nearest must not be scaled up to look as if it were.
    return max(float(found.cosines.max() - found.mean_cosine) / span, LEAST_SPREAD)


def _closeness(found: Candidates) -> Values:
    span = 1 - found.snapshot.generation.manifest.model.unrelated
    closeness = np.asarray((found.cosines - found.mean_cosine) / span / _spread(found))
    if found.snapshot.embedded is None:
        return closeness
    # A chunk that still waits for its vector is taken to be as close as its words make likely.
    likely = CLOSE_WITHOUT_WORDS + CLOSER_BY_WORDS * found.matches["terms"].among(found.rows)
    return np.where(found.snapshot.embedded[found.rows], closeness, likely)


def _strong_vector(found: Candidates) -> Values:
    return found.signals["vector"] * _spread(found) / LEAST_SPREAD


def _strong_text(found: Candidates) -> Values:
    usual_best = USUAL_BM25 * max(len(found.query.terms), 1) ** 0.5
    return np.asarray(found.signals["text"] * found.matches["terms"].scale / usual_best)


def _exclusiveness(found: Candidates) -> Values:
    text = found.signals["text"]
    matching_pages = len(set(found.pages[text > 0].tolist()))
    return np.asarray(text / max(matching_pages, 1) ** 0.5)


def _is_title(found: Candidates) -> Values:
    return np.isin(found.pages, found.snapshot.pages_by_title.get(found.query.text.casefold(), []))


def _page_text(found: Candidates) -> Values:
    # The terms of a whole page are stored with its first chunk.
    return found.matches["page_terms"].among(found.rows)[found.openings]


def _incoming(found: Candidates) -> Values:
    return np.log1p(found.snapshot.incoming[found.pages]) / 5


def _unwanted_notes(found: Candidates) -> Values:
    if RELEASE_NOTES.search(found.query.text):
        return np.zeros(len(found.rows))
    return found.snapshot.is_release_notes[found.pages]


def _length(found: Candidates) -> Values:
    return np.log(found.snapshot.chunk_counts(found.pages)) / 3


def _substance(found: Candidates) -> Values:
    sizes = np.clip(found.snapshot.chunks.sizes[found.rows], LEAST_CHARS, FULL_CHARS)
    return np.asarray(np.log(sizes / LEAST_CHARS) / np.log(FULL_CHARS / LEAST_CHARS))


def _example(found: Candidates) -> Values:
    return found.snapshot.chunks.has_fence[found.rows]


def _linked(found: Candidates) -> Values:
    """Each of the best pages votes for the pages that it links to, with its odds against the very best."""
    voters = found.leaders(LINKING_PAGES)
    odds = np.exp(found.scores[voters] - found.scores.max())
    links = [found.snapshot.links_of(page) for page in found.pages[voters].tolist()]
    weights = np.repeat(odds, [len(targets) for targets in links])
    votes = np.bincount(np.concatenate(links), weights, minlength=len(found.snapshot.catalog))
    # With few links, a vote from an unlikely page must not be scaled up to count in full.
    return np.asarray(votes[found.pages] / max(votes.max(), 1))


def _phrase(found: Candidates) -> Values:
    """Only the best chunks are read, since splitting a text into terms is slow."""
    shares, pairs = np.zeros(len(found.rows)), found.query.pairs
    if pairs:
        likely = best_first(found.passage_scores)[:PHRASE_CHUNKS].tolist()
        for position in {*found.leaders(PHRASE_PAGES), *likely}:
            shared = pairs.intersection(word_pairs(found.text(position)))
            shares[position] = (len(shared) / len(pairs)) ** 0.5
    return shares


def _spelled_lines(found: Candidates) -> Iterator[tuple[int, list[str]]]:
    """For the likely chunks of a short query, yield what stands before it on each line that has it."""
    if not found.query.short:
        return
    for position in best_first(found.scores + found.passage_scores)[:SPELLING_CHUNKS].tolist():
        text = found.text(position)
        starts = (each.start() for each in islice(found.query.spelling.finditer(text), ENOUGH_USES))
        yield position, [text[text.rfind("\n", 0, start) + 1 : start] for start in starts]


def _spelled(found: Candidates) -> Values:
    uses = np.zeros(len(found.rows))
    for position, leads in _spelled_lines(found):
        uses[position] = len(leads)
    return np.sqrt(uses / ENOUGH_USES)


def _introduced(found: Candidates) -> Values:
    opens = np.zeros(len(found.rows), bool)
    for position, leads in _spelled_lines(found):
        opens[position] = any(map(_INTRODUCTION.fullmatch, leads))
    return opens


def _symbol_defined(found: Candidates) -> Values:
    return found.signals["symbol"] * found.signals["introduced"]


def _literal(found: Candidates) -> Values:
    holds = np.zeros(len(found.rows), bool)
    if found.query.quoted:
        wanted = plain_words(found.query.text[1:-1])
        for position in best_first(found.signals["text"])[:LITERAL_CHUNKS]:
            holds[position] = wanted in plain_words(found.text(position))
    return holds


# They are measured in this order, so each can use the values of those above it, and their weighted sum.
SIGNALS = (
    # These tell how the query relates to the names that the chunk defines.
    Signal("name", (2.8, 0.0), (7.0, 0.0), _match("name"), "The query is such a name."),
    Signal(
        "name_ending",
        (1.0, 0.0),
        (4.0, 0.0),
        _match("name_ending"),
        "It ends one, as `join` ends `os.path.join`.",
    ),
    Signal("name_case", (2.1, 0.0), (0.0, 0.0), _match("name_case"), "It has that name's letter case too."),
    Signal("typo", (5.5, 0.0), (7.8, 0.0), _match("typo"), "It is no name, but a slip or two from one."),
    Signal(
        "mention", (2.8, 0.0), (0.0, 0.0), _match("mention"), "A plain word of it, or a pair, is such a name."
    ),
    Signal(
        "code_mention",
        (1.9, 0.9),
        (1.3, 0.3),
        _match("code_mention"),
        "A word of it that looks like code is one.",
    ),
    Signal(
        "symbol", (20.0, 0.0), (20.0, 0.0), _match("symbol"), "It is a symbol or keywords that the chunk has."
    ),
    # These compare the query with the chunk itself.
    Signal("vector", (0.1, 1.1), (1.4, 2.2), _closeness, "The chunk is close in meaning."),
    Signal("text", (0.4, 0.0), (3.0, 1.4), _match("terms"), "It has the query's terms, by BM25."),
    Signal(
        "strong_vector", (1.1, 2.4), (1.8, 3.5), _strong_vector, "It is close, and the closest is very close."
    ),
    Signal(
        "strong_text", (0.8, 0.5), (2.1, 3.0), _strong_text, "It has the terms, and the best has them well."
    ),
    Signal(
        "heading",
        (2.8, 0.0),
        (0.0, 0.0),
        _match("head_terms"),
        "Its title, headings, names or path have them.",
    ),
    Signal("exclusive", (3.0, 0.0), (1.5, 0.3), _exclusiveness, "It has the terms, and few other pages do."),
    # These tell what kind of chunk it is.
    Signal("substance", (0.0, 0.0), (3.6, 4.4), _substance, "It is long. A stub rarely answers."),
    Signal("example", (0.0, 0.0), (0.0, 0.6), _example, "It has a block of code."),
    # These compare the query with the chunk's page.
    Signal(
        "best_vector", (1.3, 2.0), (0.5, 1.9), _best("vector"), "Some chunk of the page is close in meaning."
    ),
    Signal("best_text", (3.0, 1.6), (1.4, 0.9), _best("text"), "Some chunk of the page has the terms."),
    Signal(
        "opening_vector",
        (0.8, 5.0),
        (0.0, 0.3),
        _opening("vector"),
        "The page's opening is close in meaning.",
    ),
    Signal("is_title", (3.0, 0.0), (0.1, 0.0), _is_title, "The query is the page's title."),
    Signal("title", (1.5, 0.0), (0.0, 0.0), _opening("heading"), "The page's title or path has the terms."),
    Signal("page_text", (2.5, 2.8), (1.8, 0.8), _page_text, "The page as a whole has the terms."),
    # These tell what kind of page it is.
    Signal("incoming", (1.5, 1.2), (2.0, 2.0), _incoming, "Many pages link to it."),
    Signal(
        "release_notes",
        (-2.0, -2.0),
        (0.0, -2.0),
        _unwanted_notes,
        "It is release notes, and the query asks for none.",
    ),
    Signal("length", (1.0, 1.6), (-0.3, -0.8), _length, "It has many chunks."),
    # These take a closer look at what leads so far.
    Signal(
        "linked",
        (0.0, 1.6),
        (0.0, 0.7),
        _linked,
        "Likely answers link to the page, as a guide does to a method.",
    ),
    Signal(
        "phrase",
        (0.0, 0.7),
        (0.0, 2.1),
        _phrase,
        "Words follow each other in the chunk as they do in the query.",
    ),
    Signal(
        "spelled",
        (0.0, 0.0),
        (2.7, 0.0),
        _spelled,
        "The chunk has the query as it is written, the oftener the better.",
    ),
    Signal(
        "introduced",
        (0.0, 0.0),
        (0.0, 0.0),
        _introduced,
        "It has it in a heading, or to open an entry, item or row.",
    ),
    Signal("symbol_defined", (8.0, 0.0), (4.0, 0.0), _symbol_defined, "It introduces a symbol so."),
    Signal(
        "literal",
        (100.0, 100.0),
        (100.0, 100.0),
        _literal,
        "It holds a quoted query word for word, which outweighs all.",
    ),
)
