"""Rate hits on a scale that all indexes share, and interleave them by it.

Scores cannot serve for this, since each is relative to the best in its own index.
"""

import math
from dataclasses import dataclass

from indexer.search.query import Query, terms_of
from indexer.search.ranking.scoring import Scored
from indexer.search.results import Hit
from indexer.text.terms import terms

FULL_MEANING = 0.7
"""A cosine this far along the way from that of unrelated texts to 1 counts in full."""
PARTIAL_NAME = 0.7
CHANCE = 0.08
"""This is the spread of strength among chunks that have nothing to do with a query."""
LEAST_CHANCE = 0.2
PLACE_DECAY = 0.93


@dataclass(frozen=True)
class Rated:
    hit: Hit
    strength: float
    """It runs from 0 to 1."""
    confident: bool
    """This says whether the hit is stronger than chance would make one."""
    is_name: bool
    """This says whether the query is a name that the hit defines."""
    score: float
    """It compares only with the scores of the same generation."""


def rate(hit: Hit, query: Query, scored: Scored, position: int) -> Rated:
    """Weigh the evidence that needs no other page to compare with: meaning, words, and being a name."""
    unrelated = scored.snapshot.generation.manifest.model.unrelated
    closeness = max(float(scored.cosines[position]) - unrelated, 0) / (1 - unrelated)
    meaning = min(closeness / FULL_MEANING, 1)

    best_chunk = scored.snapshot.chunks.text(scored.rows[position])
    present = {*terms(" ".join((hit.title, *hit.headings))), *terms_of(best_chunk)}
    words = sum(term in present for term in query.terms) / max(len(query.terms), 1)
    embedded = scored.snapshot.embedded
    if embedded is not None and not embedded[scored.rows[position]]:
        meaning = words

    partly = max(scored.signals[name][position] for name in ("name_ending", "typo", "symbol"))
    name = float(max(scored.signals["name"][position], PARTIAL_NAME * partly))

    # A name is strong evidence by itself, and also adds to what the text gives.
    strength = 0.8 * max(0.55 * meaning + 0.45 * words, 0.7 * name) + 0.2 * name
    # The more chunks there are, the stronger the best of them is by chance alone.
    by_chance = max(CHANCE * math.sqrt(2 * math.log(len(scored.snapshot.chunks))), LEAST_CHANCE)
    return Rated(
        hit, strength, strength >= by_chance, scored.is_name(position), float(scored.scores[position])
    )


def merge(hits_by_index: list[list[Rated]], limit: int) -> list[Rated]:
    """Interleave the hits of several indexes by strength, keeping the order of each index's own."""
    entries = []
    for index, hits in enumerate(hits_by_index):
        for place, rated in enumerate(hits):
            # A hit counts as the strongest of itself and those after it, as its index ranked it above them.
            strength = max(later.strength for later in hits[place:])
            entries.append((strength * PLACE_DECAY**place, index, rated))
    entries.sort(key=lambda entry: -entry[0])

    first_index: dict[tuple[str, str], int] = {}
    originals: dict[tuple[str, str, str], Rated] = {}
    copies: dict[tuple[str, str, str], Rated] = {}
    for _, index, rated in entries:
        hit = rated.hit
        # A section that another index has already given comes after everything else.
        is_copy = first_index.setdefault((hit.url, hit.text), index) != index
        group = copies if is_copy else originals
        group.setdefault((hit.source, hit.url, hit.text), rated)
    return [*originals.values(), *copies.values()][:limit]


def likeliest_first(merged: list[Rated]) -> list[int]:
    """Order the places of merged hits by likelihood. Each index keeps its places, and fills them by score."""
    places = range(len(merged))
    queues: dict[str, list[int]] = {}
    for place in sorted(places, key=lambda place: -merged[place].score):
        queues.setdefault(merged[place].hit.generation, []).append(place)
    return [queues[rated.hit.generation].pop(0) for rated in merged]
