"""Two signals that need a first ranking: links from the best pages, and word order in the best texts."""

from threading import Event

import numpy as np

from indexer.search.matches import Floats, Found
from indexer.search.query import Query, word_pairs
from indexer.search.signals import Candidates
from indexer.search.snapshot import Snapshot
from indexer.terms import terms

LINKING_PAGES = 30
READ_PAGES = 7
READ_SECTIONS = 3
READ_AHEAD = 25


def refine(candidates: Candidates, query: Query) -> Candidates:
    candidates.signals["linked"] = _linked(candidates, candidates.scores(query.short))
    candidates.signals["phrase"] = _phrase(candidates, candidates.scores(query.short), query)
    return candidates


def read_ahead(snapshot: Snapshot, matches: Found, query: Query, until: Event) -> None:
    """Split likely answers into terms while the model works. Words are cached, which speeds `_phrase`."""
    for row in matches.rows[:READ_AHEAD].tolist() if query.pairs else ():
        if until.is_set():
            return
        terms(snapshot.sections[row].text)


def _best_of_each_page(candidates: Candidates, scores: Floats, count: int) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    firsts = np.sort(np.unique(candidates.pages[order], return_index=True)[1])
    positions: list[int] = order[firsts[:count]].tolist()
    return positions


def _linked(candidates: Candidates, scores: Floats) -> Floats:
    """A page that the likely answers link to is often the answer: the method that a guide explains."""
    voters = _best_of_each_page(candidates, scores, LINKING_PAGES)
    links = [candidates.snapshot.links_of(page) for page in candidates.pages[voters].tolist()]
    likelihoods = np.repeat(np.exp(scores[voters] - scores.max()), list(map(len, links)))
    votes = np.bincount(np.concatenate(links), likelihoods, len(candidates.snapshot.incoming))
    # With few links, a vote from an unlikely page must not be scaled up to count in full.
    return np.asarray(votes[candidates.pages] / max(votes.max(), 1), np.float32)


def _phrase(candidates: Candidates, scores: Floats, query: Query) -> Floats:
    """The share of the query's word pairs that each of the best sections has."""
    shares = np.zeros(len(scores), np.float32)
    if query.pairs:
        best = _best_of_each_page(candidates, scores, READ_PAGES)
        best = list(dict.fromkeys([*best, *np.argsort(-scores, kind="stable")[:READ_SECTIONS].tolist()]))
        for position in best:
            shared = query.pairs.intersection(word_pairs(candidates.section(position).text))
            shares[position] = (len(shared) / len(query.pairs)) ** 0.5
    return shares
