"""From a query to scored chunks, in one generation."""

import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from indexer.search.opening.models import Models
from indexer.search.opening.scope import Scope
from indexer.search.opening.shelf import Served
from indexer.search.opening.snapshot import Floats, Integers, Snapshot, View
from indexer.search.query import Query, terms_of
from indexer.search.ranking.candidates import Candidates, gather_candidates
from indexer.search.ranking.matches import Match, find_matches
from indexer.search.ranking.signals import SIGNALS

READ_AHEAD = 25
PASSAGE_SHARE = 0.15
"""This much of its best passage's score counts for a page."""
SHORT_PAGE = 11
LONG_PAGE = 17
"""This and `SHORT_PAGE` count chunks."""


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
    query: Query, scopes: Mapping[Served, Scope], models: Models, pool: ThreadPoolExecutor
) -> Iterator[tuple[Served, Scored]]:
    """Score the chunks that might answer a query, in each index whose scope holds any."""
    # llama.cpp and LanceDB both release the GIL, so they work side by side. The model takes longer.
    embedded = threading.Event()
    matching = [pool.submit(_match_words, query, served, scope, embedded) for served, scope in scopes.items()]
    for served, future in zip(scopes, matching, strict=True):
        vector = models.embed(served.generation, query.text)
        embedded.set()
        if matched := future.result():
            yield served, _add_up_signals(gather_candidates(query, vector, *matched))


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
            terms_of(snapshot.chunks.text(row))
    return snapshot, view, matches


def _add_up_signals(found: Candidates) -> Scored:
    """Where the page matters, a chunk scores what its page does, less its distance from the best one there.

    One sum cannot do both jobs: what tells short pages apart, such as their openings, says nothing of where
    in a long one the answer is.
    """
    kind = 0 if found.query.short else 1
    for signal in SIGNALS:
        values = np.asarray(signal.measure(found), np.float32)
        found.signals[signal.name] = values
        found.scores += signal.page[kind] * values
        found.passage_scores += signal.passage[kind] * values
    best_passage = found.best_of_page(found.passage_scores, -np.inf)
    page_scores = found.best_of_page(found.scores, -np.inf) + PASSAGE_SHARE * best_passage
    scores = found.passage_scores + _importance_of_pages(found) * (page_scores - best_passage)
    return Scored(found.snapshot, found.rows, found.pages, found.cosines, found.signals, scores)


def _importance_of_pages(found: Candidates) -> float:
    """Return 1 for a short query or among short pages, and 0 for a sentence in a manual of long chapters."""
    if found.query.short:
        return 1
    usual_chunks = np.median(found.snapshot.chunk_counts(found.pages))
    return float(np.interp(usual_chunks, (SHORT_PAGE, LONG_PAGE), (1, 0)))
