"""The chunks that are worth scoring for a query, with all that a signal may ask about them."""

from dataclasses import dataclass, field

import numpy as np

from indexer.search.opening.snapshot import Floats, Integers, Snapshot, View
from indexer.search.query import Query
from indexer.search.ranking.matches import Match

VECTOR_DEPTH = 150
SAMPLE_STEP = 8


@dataclass
class Candidates:
    """Each array has a value for each candidate, in the order of their rows."""

    query: Query
    snapshot: Snapshot
    rows: Integers
    pages: Integers
    openings: Integers
    """This is the position of the first chunk of each candidate's page, which is always a candidate too."""
    cosines: Floats
    mean_cosine: np.float32
    """This is the mean over the whole scope, and not only over the candidates."""
    matches: dict[str, Match]
    scores: Floats
    """This is the sum of the signals that have been measured so far, by their weights for pages."""
    passage_scores: Floats
    """This is the same by their weights for passages."""
    signals: dict[str, Floats] = field(default_factory=dict)
    """These are the values of those signals."""

    def text(self, position: int) -> str:
        return self.snapshot.chunks.text(self.rows[position])

    def best_of_page(self, values: Floats, least: float = 0) -> Floats:
        """Give each candidate the highest value on its page, or `least` if that is higher."""
        best = np.full(len(self.rows), least, np.float32)
        np.maximum.at(best, self.openings, values)
        return best[self.openings]

    def leaders(self, count: int) -> list[int]:
        """Return the position of the best candidate so far on each of the `count` best pages."""
        order = best_first(self.scores)
        _, firsts = np.unique(self.pages[order], return_index=True)
        positions: list[int] = order[np.sort(firsts)[:count]].tolist()
        return positions


def gather_candidates(
    query: Query, vector: Floats, snapshot: Snapshot, view: View, matches: dict[str, Match]
) -> Candidates:
    """Take the chunks nearest to the query's vector, those that matched, and the openings of their pages."""
    cosines = snapshot.chunks.vectors.cosines(vector)
    comparable = view.rows
    if snapshot.embedded is not None:
        # If no chunk has its vector yet, one stands for all, so that there is always a candidate.
        embedded = view.rows[snapshot.embedded[view.rows]]
        comparable = embedded if len(embedded) else view.rows[:1]
    in_scope = cosines if len(comparable) == len(cosines) else cosines[comparable]
    nearest = comparable[highest(in_scope, VECTOR_DEPTH)]
    found = np.concatenate([nearest, *(match.rows for match in matches.values())])
    rows = np.sort(np.concatenate([found, snapshot.opening_rows(view.page_of[found])]))
    rows = rows[np.diff(rows, prepend=-1) > 0]  # `np.unique` takes several times as long.
    pages = view.page_of[rows]
    return Candidates(
        query=query,
        snapshot=snapshot,
        rows=rows,
        pages=pages,
        openings=rows.searchsorted(snapshot.opening_rows(pages)),
        cosines=cosines[rows],
        mean_cosine=in_scope.mean(),
        matches=matches,
        scores=np.zeros(len(rows), np.float32),
        passage_scores=np.zeros(len(rows), np.float32),
    )


def best_first(values: Floats) -> Integers:
    """Return the indices of the values from the highest down. Tied values keep their order."""
    return np.argsort(-values, kind="stable")


def highest(values: Floats, count: int) -> Integers:
    """Return the first `count` of `best_first(values)`, without sorting them all."""
    # At least `count` values reach the lowest of a sample's `count` highest, so no others can be among them.
    sample = values[::SAMPLE_STEP]
    floor = np.partition(sample, -count)[-count] if len(sample) > count else -np.inf
    above = np.flatnonzero(values >= floor)
    return above[best_first(values[above])[:count]]
