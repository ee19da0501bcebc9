"""What a query's words find, by full-text search and as names. None of it waits for the model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.generations.table import ROW
from indexer.search.query import Query
from indexer.search.snapshot import Integers, Snapshot, View

Floats = NDArray[np.float32]
DEPTH = {"terms": 400, "head_terms": 150, "page_terms": 300}
UNSEEN_SHARE = 0.75
MAX_NAMED = 300


@dataclass(frozen=True)
class Found:
    """Scores for a few rows. Every other row scores 0."""

    rows: Integers
    scores: Floats

    @classmethod
    def of(cls, scores: dict[int, float]) -> "Found":
        return cls(np.fromiter(scores, np.int64), np.fromiter(scores.values(), np.float32))

    def among(self, rows: Integers) -> Floats:
        """The scores of sorted rows, which include these."""
        scores = np.zeros(len(rows), np.float32)
        scores[rows.searchsorted(self.rows)] = self.scores
        return scores


def find(snapshot: Snapshot, view: View, query: Query) -> dict[str, Found]:
    """By signal."""
    found = {name: Found.of(scores) for name, scores in _named(snapshot, view, query).items()}
    for column in DEPTH:
        # Titles tell names apart, and add nothing for a sentence.
        useful = query.terms and (query.short or column != "head_terms")
        found[column] = _match(snapshot, view, query, column) if useful else Found.of({})
    return found


def _match(snapshot: Snapshot, view: View, query: Query, column: str) -> Found:
    """BM25, as a share of the best in view, best first."""
    depth = DEPTH[column]
    limit = min(depth * len(view.page_of) // len(view.rows), len(view.page_of) + 1)
    while True:
        found = snapshot.table.match(column, query.terms, limit)
        rows, values = snapshot.rows_at(found[ROW].to_numpy()), found["_score"].to_numpy()
        kept, unseen = view.page_of[rows] >= 0, 0
        if len(rows) == limit:
            # Which of several tied rows made the limit depends on the table's history, so none counts.
            kept &= values > values.min() * 1.0001
            # Rows beyond the limit would have scored a little under the last one, not nothing.
            unseen = UNSEEN_SHARE * values.min()
        if len(rows) < limit or kept.sum() >= depth // 3:
            return Found(rows[kept], (values[kept] - unseen) / values[kept].max(initial=0))
        limit *= 4


def _named(snapshot: Snapshot, view: View, query: Query) -> dict[str, dict[int, float]]:
    names = snapshot.names

    def visible(rows: Iterable[int]) -> list[int]:
        return sorted({row for row in rows if view.page_of[row] >= 0})[:MAX_NAMED]

    whole, ending = visible(names.whole(query.name)), visible(names.ending(query.name))
    typo = []
    if query.short and not whole and not ending:
        typo = visible(
            row for name in names.corrections(query.name) for row in names.whole(name) or names.ending(name)
        )
    mentioned: dict[str, dict[int, float]] = {"mention": {}, "code_mention": {}}
    for key, code_like in query.mentions:
        rows = visible(names.whole(key)) or visible(names.ending(key))
        scores = mentioned["code_mention" if code_like else "mention"]
        for row in rows:
            scores[row] = max(scores.get(row, 0), len(rows) ** -0.5)
    spelled = set(names.spelled(query.text))
    return {
        "name": dict.fromkeys(whole, 1),
        "name_ending": dict.fromkeys(ending, 1),
        "name_case": dict.fromkeys(spelled.intersection(whole + ending), 1),
        "typo": dict.fromkeys(typo, 1),
        **mentioned,
    }
