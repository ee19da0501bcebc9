"""What a vector needs to see: the ranking with the model's input cut in several ways.

    python -m benchmarks.vectors INDEX QUERIES... [--whole]

Only the vectors in memory change, and the weights stay as they are. `--whole` also embeds all of each chunk's
text, which takes longer than building the index did.
"""

import argparse
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.common import open_library
from indexer.embedding.workers import embed_locally
from indexer.generations.manifest import MODEL
from indexer.generations.vectors import Vectors, quantize
from indexer.search.evaluation import evaluate, read_queries


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("queries", nargs="+", type=Path)
    parser.add_argument("--whole", action="store_true")
    args = parser.parse_args()

    library = open_library(args.index)
    (snapshot,) = library.shelf.snapshots()
    engine, vectors = library.models.engine(snapshot.generation), snapshot.chunks.vectors.stored
    rows = snapshot.table.read(["id", "title", "headings", "text", "input"]).sort_by("id").to_pylist()
    whole = [" > ".join([row["title"], *row["headings"]]) + "\n" + row["text"] for row in rows]

    def tokens(texts):
        return sum(
            len(engine.tokenize(text[start : start + 500])) - 2
            for text in texts
            for start in range(0, len(text), 500)
        )

    everything = tokens(whole)

    def report(name, texts):
        scores = [evaluate(lambda query: library.search(query), read_queries(path)) for path in args.queries]
        share = sum(len(engine.tokenize(text)) for text in set(texts)) / everything
        print(
            f"{name}: {share:.0%} of the tokens,",
            f"MRR@5 {fmean(score.mrr_at_5 for score in scores):.3f},",
            f"{sum(score.misses_at_5 for score in scores)} misses, answers",
            *(score.answer_rate for score in scores),
            flush=True,
        )

    report("as indexed", [row["input"] for row in rows])
    openings = snapshot.slots[snapshot.offsets[:-1]]
    vectors[snapshot.slots] = vectors[np.repeat(openings, np.diff(snapshot.offsets))]
    snapshot.chunks.vectors = Vectors(vectors)
    report("openings only", [rows[row]["input"] for row in openings])
    if args.whole:
        for keys, embedded, _ in embed_locally(
            snapshot.generation.path / MODEL, enumerate(whole), len(whole)
        ):
            vectors[keys] = quantize(embedded)
        snapshot.chunks.vectors = Vectors(vectors)
        report("whole chunks", whole)


if __name__ == "__main__":
    main()
