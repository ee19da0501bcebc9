"""Fit the ranking weights, and score them on queries that were left out of the fit.

    python -m benchmarks.fit INDEX=QUERIES[,QUERIES]... [--by-query NAME] [--only-score NAME]

The same weights serve every index and model. The loss is the softmax cross-entropy of what is right among a
query's best candidates, with a penalty on large weights. The weights for passages are fitted on the queries
that have `answers`, with each corpus weighing the same. Those for pages are fitted on the rest, where a page
counts as its best chunk. A few made-up short queries join both.

Each index is scored as `eval` does it, with weights that were fitted on the others. Indexes whose folders
have one name are one corpus, perhaps with different models, and are left out together. A corpus that is named
with `--by-query` stays in the fit, and its queries are left out a fold at a time. One that is named with
`--only-score` is in no fit.
"""

import argparse
import random
import re
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.common import open_library
from indexer.search import pipeline
from indexer.search.evaluation import (
    Labelled,
    evaluate,
    holds_answer,
    is_from_source,
    is_relevant,
    mean_of,
    read_queries,
)
from indexer.search.presenting.scores import score_table
from indexer.search.ranking import scoring
from indexer.search.ranking.signals import SIGNALS
from indexer.text.terms import terms

CANDIDATES = 200
DECAY = 1e-3
STEPS = 12
NAMES = [signal.name for signal in SIGNALS]
RULES = ["release_notes", "literal", "symbol", "symbol_defined"]
FIXED = {
    "page": [*RULES, "substance", "example", "spelled", "introduced"],
    "passage": [*RULES, "name", "name_ending"],
}
"""The labels hold too few release notes and symbols, and it is a rule that quotes and definitions come first.

The other four only tell passages apart, and stay at 0 for pages.
"""
SIGNED = ["length"]
"""These are the only other weights that may be negative."""


@dataclass
class Case:
    corpus: str
    query: str
    short: bool
    level: str
    """It is "page" or "passage"."""
    signals: np.ndarray
    units: np.ndarray
    """Candidates with the same number count as the best of them: a page's, if only pages are labelled."""
    right: np.ndarray


def made_queries(snapshot, count=30):
    """Short queries of kinds that the labelled sets lack, with labels that follow from how they are made:
    a word that one section alone has, a name with a slip, and the end of a qualified name."""
    generator = random.Random(1)
    rows = snapshot.table.read(["id", "url", "text", "terms", "names"]).sort_by("id").to_pylist()
    frequency = Counter(term for row in rows for term in set(row["terms"].split()))
    endings = Counter(name.rpartition(".")[2].lower() for row in rows for name in row["names"])
    made = defaultdict(list)
    for row in generator.sample(rows, min(len(rows), 5000)):
        page = [row["url"]]
        for word in re.findall(r"\b[a-z]{6,}\b", row["text"]):
            if frequency[terms(word)[0]] == 1:
                made["word"].append(Labelled(word, page, answers=[word]))
                break
        for name in row["names"][:1]:
            ending = name.rpartition(".")[2]
            if endings[ending.lower()] == 1 and re.fullmatch(r"\w{7,}", ending):
                slip = generator.randrange(1, len(ending) - 1)
                made["slip"].append(Labelled(ending[:slip] + ending[slip + 1 :], page, ending))
                made["ending"].append(Labelled(ending.lower(), page, ending))
    return [query for queries in made.values() for query in queries[: count // len(made)]]


def collect(corpus, library, queries):
    """Run each search, and keep the signals of what it scored first."""
    (snapshot,) = library.shelf.snapshots()
    urls, sources = snapshot.column("url"), snapshot.column("source")
    scored = []

    def score(query, *arguments):
        for served, found in scoring.score(query, *arguments):
            scored.append((query, found))
            yield served, found

    made = made_queries(snapshot)
    for labelled in [*queries, *made]:
        scored.clear()
        with patch.object(pipeline, "score", score):
            library.search(labelled.query)
        query, found = scored[0]
        best = np.argsort(-found.scores, kind="stable")[:CANDIDATES]
        pages = found.pages[best]
        signals = np.stack([found.signals[name][best] for name in NAMES], axis=1)
        allowed = np.array([is_from_source(sources[page], labelled) for page in pages])
        case = partial(Case, corpus, labelled.query, query.short, signals=signals)
        if labelled.phrases:
            right = [holds_answer(snapshot.chunks.text(row), labelled) for row in found.rows[best]]
            yield case(level="passage", units=np.arange(len(best)), right=allowed & right)
        if not labelled.phrases or labelled in made:
            right = [is_relevant(urls[page], labelled) for page in pages]
            yield case(level="page", units=pages, right=allowed & right)


def softmax(scores):
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def fit(cases, level, short):
    """Take damped Newton steps."""
    cases = [case for case in cases if (case.level, case.short) == (level, short) and case.right.any()]
    in_use = [getattr(signal, level) for signal in SIGNALS]
    fixed = np.isin(NAMES, FIXED[level])
    signed = np.isin(NAMES, SIGNED)
    weights = np.where(fixed, [pair[0 if short else 1] for pair in in_use], 1.0)
    counts = Counter(case.corpus for case in cases)
    for _ in range(STEPS):
        gradient, curvature = DECAY * weights, DECAY * np.eye(len(NAMES))
        for case in cases:
            scores = case.signals @ weights
            order = np.argsort(-scores, kind="stable")
            best = order[np.unique(case.units[order], return_index=True)[1]]
            signals, scores, right = case.signals[best], scores[best], case.right[best]
            importance = 1 / len(cases) if level == "page" else 1 / counts[case.corpus] / len(counts)
            shares = softmax(scores)
            mean = shares @ signals
            gradient += importance * (mean - softmax(scores[right]) @ signals[right])
            curvature += importance * ((signals.T * shares) @ signals - np.outer(mean, mean))
        free = ~fixed & (signed | (weights > 0) | (gradient < 0))
        weights[free] -= 0.7 * np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        weights[~fixed & ~signed & (weights < 0)] = 0
    return weights.round(1).tolist()


def fitted_signals(cases):
    pages, passages = (zip(fit(cases, level, True), fit(cases, level, False), strict=True) for level in FIXED)
    return [
        signal._replace(page=page, passage=passage)
        for signal, page, passage in zip(SIGNALS, pages, passages, strict=True)
    ]


def fold_of(query, folds):
    return zlib.crc32(query.encode()) % folds


def fits_without(corpus, cases, folds):
    """With one fold, none of the corpus's queries is in the fit."""
    return [
        fitted_signals(
            [case for case in cases if case.corpus != corpus or fold_of(case.query, folds) != fold]
        )
        for fold in range(folds)
    ]


def held_out(library, sets, fits):
    def search(query):
        with patch.object(scoring, "SIGNALS", fits[fold_of(query, len(fits))]):
            return library.search(query)

    return {name: evaluate(search, queries) for name, queries in sets.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--by-query", action="append", default=[], metavar="NAME")
    parser.add_argument("--only-score", action="append", default=[], metavar="NAME")
    parser.add_argument("--folds", type=int, default=5)
    args = parser.parse_args()

    corpora, cases = defaultdict(list), []
    for index, files in (pair.split("=") for pair in args.sets):
        paths = map(Path, files.split(","))
        sets = {f"{number} {path.stem}": read_queries(path) for number, path in enumerate(paths, 1)}
        corpus, library = Path(index).name, open_library(index)
        corpora[corpus].append((index, library, sets))
        if corpus not in args.only_score:
            cases += collect(corpus, library, [query for queries in sets.values() for query in queries])
    for signal in fitted_signals(cases):
        print(f'"{signal.name}", {signal.page}, {signal.passage}', flush=True)
    for corpus, indexes in corpora.items():
        fits = fits_without(corpus, cases, args.folds if corpus in args.by_query else 1)
        for index, library, sets in indexes:
            scores = held_out(library, sets, fits)
            table = score_table(scores, mean_of(score.mrr_at_5 for score in scores.values()))
            print(f"\nHeld out: {index}\n{table}", flush=True)


if __name__ == "__main__":
    main()
