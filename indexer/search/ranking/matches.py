"""The chunks that a query's words find, by full-text search and as names. None of it waits for the model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from indexer.search.opening.snapshot import Floats, Integers, Snapshot, View
from indexer.search.query import Query

DEPTH = {"terms": 400, "head_terms": 150, "page_terms": 300}
"""Each full-text index is asked for about this many chunks in the scope."""
UNSEEN_SHARE = 0.75
MAX_NAMED = 300


@dataclass(frozen=True)
class Match:
    """The scores of a few rows. Every other row scores 0."""

    rows: Integers
    scores: Floats
    scale: float = 1
    """The scores are shares of this one, which is the best."""

    @classmethod
    def of(cls, scores: dict[int, float]) -> "Match":
        return cls(np.fromiter(scores, np.int64), np.fromiter(scores.values(), np.float32))

    def among(self, rows: Integers) -> Floats:
        """Return the scores of `rows`, which are sorted and include all of these."""
        scores = np.zeros(len(rows), np.float32)
        scores[rows.searchsorted(self.rows)] = self.scores
        return scores


def find_matches(snapshot: Snapshot, view: View, query: Query) -> dict[str, Match]:
    """Return each kind of match under its name. Every chunk in one of them becomes a candidate."""
    matches = {kind: Match.of(scores) for kind, scores in _by_name(snapshot, view, query).items()}
    matches["symbol"] = Match.of(_by_symbol(snapshot, view, query) if query.symbol else {})
    for column in DEPTH:
        # Titles tell names apart, and add nothing for a sentence.
        is_useful = query.terms and (query.short or column != "head_terms")
        matches[column] = _by_terms(snapshot, view, query, column) if is_useful else Match.of({})
    return matches


def _by_terms(snapshot: Snapshot, view: View, query: Query, column: str) -> Match:
    """Score by BM25, as a share of the best score in the scope. The best chunk comes first."""
    depth, total = DEPTH[column], len(view.page_of)
    # The index knows nothing of the scope, so a narrow one needs more results.
    limit = min(depth * total // len(view.rows), total + 1)
    while True:
        found = snapshot.table.match(column, query.terms, limit)
        rows, scores = snapshot.rows_in(found), found["_score"].to_numpy()
        kept = view.page_of[rows] >= 0
        unseen = 0
        if len(rows) == limit:
            # Which of several tied rows made the limit depends on the table's history, so none counts.
            kept &= scores > scores.min() * 1.0001
            # Rows beyond the limit would have scored a little under the last one, not nothing.
            unseen = UNSEEN_SHARE * scores.min()
        if len(rows) < limit or kept.sum() >= depth // 3:
            best = scores[kept].max(initial=0)
            return Match(rows[kept], (scores[kept] - unseen) / best, float(best))
        limit *= 4


def _by_symbol(snapshot: Snapshot, view: View, query: Query) -> dict[int, float]:
    """Find the chunks that have a symbol. If very many do, it must be a code span of its own."""
    symbol = query.text.strip("`")
    for written in (symbol, f"`{symbol}`"):
        rows = snapshot.chunks.holding(written)
        rows = rows[view.page_of[rows] >= 0]
        if len(rows) <= MAX_NAMED:
            return {row: 1 for row in rows.tolist() if query.spelling.search(snapshot.chunks.text(row))}
    return {}


def _by_name(snapshot: Snapshot, view: View, query: Query) -> dict[str, dict[int, float]]:
    names = snapshot.names

    def in_scope(rows: Iterable[int]) -> list[int]:
        return sorted({row for row in rows if view.page_of[row] >= 0})[:MAX_NAMED]

    whole, ending = in_scope(names.whole(query.name)), in_scope(names.ending(query.name))
    same_case = set(names.spelled(query.text)).intersection(whole + ending)
    corrected = []
    if query.short and not whole and not ending:
        corrected = in_scope(
            row for name in names.corrections(query.name) for row in names.whole(name) or names.ending(name)
        )
    plain_mentions: dict[int, float] = {}
    code_mentions: dict[int, float] = {}
    for name, is_code_like in query.mentions:
        rows = in_scope(names.whole(name)) or in_scope(names.ending(name))
        scores = code_mentions if is_code_like else plain_mentions
        for row in rows:
            # A name that many chunks define says less about each.
            scores[row] = max(scores.get(row, 0), len(rows) ** -0.5)
    return {
        "name": dict.fromkeys(whole, 1),
        "name_ending": dict.fromkeys(ending, 1),
        "name_case": dict.fromkeys(same_case, 1),
        "typo": dict.fromkeys(corrected, 1),
        "mention": plain_mentions,
        "code_mention": code_mentions,
    }
