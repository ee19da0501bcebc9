"""From a query to scored chunks, in one generation."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from indexer.search.opening.models import Models
from indexer.search.opening.scope import Scope
from indexer.search.opening.shelf import Served
from indexer.search.opening.snapshot import Floats, Integers, Snapshot, View
from indexer.search.query import Query
from indexer.search.ranking.candidates import Candidates, gather_candidates
from indexer.search.ranking.matches import Match, find_matches
from indexer.search.ranking.signals import SIGNALS
from indexer.text.terms import terms

READ_AHEAD = 25
PASSAGE_SHARE = 0.15
"""This much of its best passage's score counts for a page."""


@dataclass(frozen=True)
class Scored:
    """What ranking hands to composing. Each array has a value for each candidate."""

    snapshot: Snapshot
    rows: Integers
    pages: Integers
    cosines: Floats
    signals: dict[str, Floats]
    scores: Floats

    def is_name(self, position: int) -> bool:
        """Tell whether the query is a name that a candidate defines or introduces, or the end of one."""
        return any(self.signals[name][position] for name in ("name", "name_ending", "introduced"))


def score(
    query: Query, served: Served, scope: Scope, models: Models, pool: ThreadPoolExecutor
) -> Scored | None:
    """Score the chunks that might answer a query. The result is None if the scope holds no chunk."""
    # llama.cpp and LanceDB both release the GIL, so they work side by side. The model takes longer.
    embedded = threading.Event()
    matching = pool.submit(_match_words, query, served, scope, embedded)
    vector = models.embed(served.generation, query.text)
    embedded.set()
    matched = matching.result()
    if matched is None:
        return None
    return _add_up_signals(gather_candidates(query, vector, *matched))


def _match_words(
    query: Query, served: Served, scope: Scope, embedded: threading.Event
) -> tuple[Snapshot, View, dict[str, Match]] | None:
    snapshot = served.snapshot()
    if served.preload:
        snapshot.preload()
    view = snapshot.view(scope)
    if len(view.rows) == 0:
        return None
    matches = find_matches(snapshot, view, query)
    if query.pairs:
        # Until the model is done, likely answers are split into terms. Those are cached for `phrase`.
        for row in matches["terms"].rows[:READ_AHEAD].tolist():
            if embedded.is_set():
                break
            terms(snapshot.chunks.text(row))
    return snapshot, view, matches


def _add_up_signals(found: Candidates) -> Scored:
    """A chunk scores what its page does, less how far it is behind the best passage of that page.

    One sum cannot do both jobs: what tells short pages apart, such as their openings, says nothing of where
    in a long one the answer is.
    """
    kind = 0 if found.query.short else 1
    for signal in SIGNALS:
        values = np.asarray(signal.measure(found), np.float32)
        found.signals[signal.name] = values
        found.scores += signal.page[kind] * values
        if signal.passage:
            found.passage_scores += signal.passage[kind] * values
    best_passage = found.best_of_page(found.passage_scores, -np.inf)
    page_scores = found.best_of_page(found.scores, -np.inf) + PASSAGE_SHARE * best_passage
    scores = page_scores - (best_passage - found.passage_scores)
    return Scored(found.snapshot, found.rows, found.pages, found.cosines, found.signals, scores)
