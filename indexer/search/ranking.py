"""Order one generation's candidates, and interleave those of several."""

import math
import re
from dataclasses import dataclass

import numpy as np

from indexer.search.hits import make_hit
from indexer.search.matches import Floats
from indexer.search.query import Query
from indexer.search.results import Hit
from indexer.search.signals import Candidates
from indexer.terms import terms
from indexer.text import without_leading_headings

REPEAT_PENALTY = 2.0
"""For each earlier hit from the same page."""
LITERAL_BONUS = 100.0
"""For holding a quoted query word for word, which puts a section above all that don't."""
LITERAL_DEPTH = 100
PLACE_DECAY = 0.93
COPY_CHARS = 60
CHANCE = 0.08
"""The spread of strength among sections that have nothing to do with a query."""
LEAST_CHANCE = 0.2


@dataclass(frozen=True)
class Ranked:
    hit: Hit
    strength: float
    """From 0 to 1, and comparable between indexes."""
    confident: bool


def rank(query: Query, candidates: Candidates, limit: int) -> list[Ranked]:
    scores = candidates.scores(query.short)
    if query.quoted:
        literal = _words(query.text[1:-1])
        for position in np.argsort(-candidates.signals["text"], kind="stable")[:LITERAL_DEPTH]:
            scores[position] += LITERAL_BONUS * (literal in _words(candidates.section(position).text))

    chosen = _choose(candidates, _spread(scores, candidates, max(2, limit * 2 // 5)), limit)
    # The more sections there are, the stronger the best of them is by chance alone.
    by_chance = max(CHANCE * math.sqrt(2 * math.log(len(candidates.snapshot.sections))), LEAST_CHANCE)
    ranked: list[Ranked] = []
    taken = {int(candidates.rows[position]) for positions in chosen for position in positions}
    for positions in chosen:
        page, rows = int(candidates.pages[positions[0]]), candidates.rows[positions].tolist()
        hit = make_hit(candidates.snapshot, page, rows, taken)
        strength = _strength(query, candidates, positions[0], hit)
        ranked.append(Ranked(hit, strength, strength >= by_chance))
    return ranked


def _choose(candidates: Candidates, order: list[int], limit: int) -> list[list[int]]:
    """The chunks of each hit. Those of one section share a hit, and copies of a text come last of all."""
    sections: dict[object, list[int]] = {}
    copies: dict[object, list[int]] = {}
    bodies: set[object] = set()
    for position in order:
        row = candidates.section(position)
        body = _body(row.text)
        section = (
            int(candidates.pages[position]),
            row.anchor,
            *row.headings,
        )
        (copies if body in bodies else sections).setdefault(section, []).append(position)
        bodies.add(body)
        if len(sections) == limit:
            break
    return [*sections.values(), *(copies[section] for section in copies if section not in sections)][:limit]


def merge(lists: list[list[Ranked]], limit: int) -> list[Ranked]:
    """Interleave indexes by strength, keeping each one's own order.

    Scores can't be compared, since each is relative to its index's best. A hit counts as the strongest of
    itself and those after it, for its index has ranked it above them.
    """
    keyed = [
        (-max(later.strength for later in ranked[position:]) * PLACE_DECAY**position, number, position, item)
        for number, ranked in enumerate(lists)
        for position, item in enumerate(ranked)
    ]
    first_index: dict[tuple[str, str], int] = {}
    originals: dict[object, Ranked] = {}
    copies: dict[object, Ranked] = {}
    for _, number, _, item in sorted(keyed, key=lambda entry: entry[:3]):
        hit = item.hit
        # A section that another index has already given comes after everything else.
        is_copy = first_index.setdefault((hit.url, hit.text), number) != number
        (copies if is_copy else originals).setdefault((hit.source, hit.url, hit.text), item)
    return [*originals.values(), *copies.values()][:limit]


def _words(text: str) -> str:
    return " ".join(re.sub(r"[`*]", "", text).casefold().split()) or text


def _body(text: str) -> object:
    """A copy of a section may stand under other headings. Short ones, such as "None.", match by chance."""
    body = _words(without_leading_headings(text))
    return body if len(body) >= COPY_CHARS else object()


def _spread(scores: Floats, candidates: Candidates, per_page: int) -> list[int]:
    """Positions, best first, with a page's later sections held back, and those beyond its share last."""
    order = np.argsort(-scores, kind="stable")
    pages = candidates.pages[order]
    by_page = np.argsort(pages, kind="stable")
    repeats = np.empty(len(order), np.int64)
    repeats[by_page] = np.arange(len(order)) - np.searchsorted(pages[by_page], pages[by_page])
    adjusted = scores[order] - REPEAT_PENALTY * repeats
    positions: list[int] = order[np.lexsort((-adjusted, repeats >= per_page))].tolist()
    return positions


def _strength(query: Query, candidates: Candidates, position: int, hit: Hit) -> float:
    """Evidence that needs no other page to compare with: meaning, the query's words, and its being a name."""
    unrelated = candidates.snapshot.generation.manifest.model.unrelated
    meaning = min(max(float(candidates.cosines[position]) - unrelated, 0) / (1 - unrelated) / 0.7, 1)
    present = set(terms(" ".join((hit.title, *hit.headings, hit.text))))
    words = sum(term in present for term in query.terms) / max(len(query.terms), 1)
    signals = candidates.signals
    name = max(
        signals["name"][position], 0.7 * signals["name_ending"][position], 0.7 * signals["typo"][position]
    )
    plain = 0.55 * meaning + 0.45 * words
    return 0.8 * max(plain, 0.7 * float(name)) + 0.2 * float(name)
