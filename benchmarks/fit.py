"""Fit the ranking weights, and cross-validate them.

    python -m benchmarks.fit INDEX=QUERIES[,QUERIES]... [--folds 5]

One set of weights serves every index and model. The loss is the softmax cross-entropy of the right sections
among a query's best candidates, with a penalty on large weights. Where a query has `answer` words, only
sections that hold them are right. A query is in the same fold for every index.
"""

import argparse
import random
import re
import zlib
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.common import open_library
from indexer.search.evaluation import Labelled, holds_answer, is_relevant, read_queries
from indexer.search.opening.scope import Scope
from indexer.search.query import parse_query
from indexer.search.ranking.scoring import score
from indexer.search.ranking.signals import SIGNALS
from indexer.search.sources import Sources
from indexer.text.terms import terms

CANDIDATES = 200
DECAY = 1e-3
NAMES = [signal.name for signal in SIGNALS]
MADE = "made"
FIXED = ["release_notes", "literal"]
"""These are not fitted: the labels hold too few release notes, and quotes are a rule."""
SIGNED = ["length"]
"""This is the only other weight that may be negative."""


@dataclass
class Case:
    group: tuple[str, str]
    fold: int
    short: bool
    signals: np.ndarray
    pages: np.ndarray
    relevant: np.ndarray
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
                made["word"].append(Labelled(word, page, word))
                break
        for name in row["names"][:1]:
            ending = name.rpartition(".")[2]
            if endings[ending.lower()] == 1 and re.fullmatch(r"\w{7,}", ending):
                slip = generator.randrange(1, len(ending) - 1)
                made["slip"].append(Labelled(ending[:slip] + ending[slip + 1 :], page, ending))
                made["ending"].append(Labelled(ending.lower(), page, ending))
    return [query for queries in made.values() for query in queries[: count // len(made)]]


def collect(index, files):
    library, pool = open_library(index), ThreadPoolExecutor(1)
    (served,), _ = library.shelf.look()
    scope = Scope(frozenset((source.name, source.version) for source in Sources.of([served]).defaults()))
    snapshot = served.snapshot()
    urls = snapshot.column("url")
    sets = {Path(file).stem: read_queries(Path(file)) for file in files} | {MADE: made_queries(snapshot)}
    for set_name, queries in sets.items():
        for labelled in queries:
            query = parse_query(labelled.query)
            found = score(query, served, scope, library.models, pool)
            best = np.argsort(-found.scores, kind="stable")[:CANDIDATES]
            pages, group = np.unique(found.pages[best], return_inverse=True)
            relevant = np.array([is_relevant(urls[page], labelled) for page in pages])[group]
            right = relevant.copy()
            if labelled.answer and relevant.any():
                rows = map(found.chunk, best[relevant])
                right[relevant] = [holds_answer(row.text, labelled) for row in rows]
            signals = np.stack([found.signals[name][best] for name in NAMES], axis=1)
            fold = zlib.crc32(labelled.query.encode())
            yield Case((index, set_name), fold, query.short, signals, group, relevant, right)


def fit(cases):
    """A page counts as its best section, as it does in the results."""
    cases = [case for case in cases if case.right.any()]
    size = cases[0].signals.shape[1]
    fixed, signed = (np.isin(NAMES, names) for names in (FIXED, SIGNED))
    weights = np.where(fixed, [signal.short if cases[0].short else signal.long for signal in SIGNALS], 1.0)
    for _ in range(12):
        gradient, curvature = DECAY * weights, DECAY * np.eye(size)
        for case in cases:
            scores = case.signals @ weights
            order = np.argsort(-scores, kind="stable")
            units = case.pages[order] * 2 + case.right[order]
            best = order[np.unique(units, return_index=True)[1]]
            signals, odds = case.signals[best], np.exp(scores[best] - scores.max())
            share, wanted = odds / odds.sum(), odds * case.right[best] + 1e-30 * case.right[best]
            mean = share @ signals
            gradient += (mean - wanted @ signals / wanted.sum()) / len(cases)
            curvature += ((signals.T * share) @ signals - np.outer(mean, mean)) / len(cases)
        free = ~fixed & (signed | (weights > 0) | (gradient < 0))
        weights[free] -= 0.7 * np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        weights[~fixed & ~signed & (weights < 0)] = 0
    return weights


def fit_both(cases):
    return {short: fit([case for case in cases if case.short == short]) for short in (True, False)}


def reciprocal_rank(case, weights):
    order = np.argsort(-(case.signals @ weights[case.short]), kind="stable")
    firsts = np.sort(np.unique(case.pages[order], return_index=True)[1])[:5]
    ranks = np.flatnonzero(case.relevant[order][firsts])
    return 1 / (ranks[0] + 1) if len(ranks) else 0


def cross_validate(cases, folds):
    ranks = defaultdict(lambda: defaultdict(list))
    for fold in range(folds):
        weights = fit_both([case for case in cases if case.fold % folds != fold])
        for case in cases:
            if case.fold % folds == fold:
                ranks[case.group[0]][case.group[1]].append(reciprocal_rank(case, weights))
    for index, sets in ranks.items():
        means = {name: round(float(np.mean(values)), 3) for name, values in sets.items()}
        labelled = [name for name in sets if name != MADE]
        mean, misses = (
            np.mean([means[name] for name in labelled]),
            sum(sets[name].count(0) for name in labelled),
        )
        print(f"held out, {index}: {mean:.3f}, {misses} misses, {means}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--folds", type=int, default=5)
    args = parser.parse_args()
    pairs = [pair.split("=") for pair in args.sets]
    cases = [case for index, files in pairs for case in collect(index, files.split(","))]
    cross_validate(cases, args.folds)
    weights = fit_both(cases)
    for name, short, long in zip(NAMES, weights[True], weights[False], strict=True):
        print(f'"{name}", {short:.1f}, {long:.1f}')


if __name__ == "__main__":
    main()
