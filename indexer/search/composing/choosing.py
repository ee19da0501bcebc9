"""Choose the chunks of each hit, so that neither one page nor one text fills the answer."""

from collections.abc import Hashable

import numpy as np

from indexer.search.opening.snapshot import Integers
from indexer.search.query import plain_words
from indexer.search.ranking.scoring import Scored
from indexer.text.markdown import without_leading_headings

REPEAT_PENALTY = 2.0
"""A chunk loses this much for each better one on its page."""
COPY_CHARS = 60
"""Shorter texts, such as "None.", are alike by chance, and do not count as copies."""


def choose_sections(scored: Scored, limit: int) -> list[list[int]]:
    """Return the positions of each hit's chunks, best first. The chunks of one section share a hit."""
    originals: dict[Hashable, list[int]] = {}
    copies: dict[Hashable, list[int]] = {}
    seen_bodies = set()
    for position in _spread_over_pages(scored, per_page=max(2, limit * 2 // 5)):
        chunk = scored.chunk(position)
        section = (int(scored.pages[position]), chunk.anchor, *chunk.headings)
        # A copy of a section may stand under other headings.
        body = plain_words(without_leading_headings(chunk.text))
        if len(body) >= COPY_CHARS and body in seen_bodies:
            copies.setdefault(section, []).append(position)
        else:
            originals.setdefault(section, []).append(position)
        seen_bodies.add(body)
        if len(originals) == limit:
            break
    only_copies = [positions for section, positions in copies.items() if section not in originals]
    return [*originals.values(), *only_copies][:limit]


def _spread_over_pages(scored: Scored, per_page: int) -> list[int]:
    """Order the positions by score, with a page's later chunks held back, and those beyond its share last."""
    order = np.argsort(-scored.scores, kind="stable")
    repeats = _count_earlier(scored.pages[order])
    adjusted = scored.scores[order] - REPEAT_PENALTY * repeats
    is_over_share = repeats >= per_page
    positions: list[int] = order[np.lexsort((-adjusted, is_over_share))].tolist()
    return positions


def _count_earlier(values: Integers) -> Integers:
    """For each value, count the equal ones before it."""
    order = np.argsort(values, kind="stable")
    ordered = values[order]
    start_of_run = np.searchsorted(ordered, ordered)
    counts = np.empty(len(values), np.int64)
    counts[order] = np.arange(len(values)) - start_of_run
    return counts
