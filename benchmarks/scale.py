"""Ten times MDN, with random vectors.

    python -m benchmarks.scale MDN_FOLDER [QUERIES...] --work DIR [--copies 10]

Each copy has its own slugs and titles, so no row or vector is shared. Without queries, it only counts the
bytes of small updates, which needs no quiet machine.
"""

import argparse
import re
from pathlib import Path

import numpy as np

from benchmarks.common import Targets, open_library
from benchmarks.random_vectors import update_randomly, vector_of
from benchmarks.serving import measure_docdelta, sample_queries
from benchmarks.wire import wire_from


def recall(index):
    """The share of the exact top 10, by the vectors as they were before storage, that search's scan finds."""
    (snapshot,) = open_library(index).shelf.snapshots()
    dimensions = snapshot.generation.manifest.model.dimensions
    inputs = snapshot.table.read(["id", "input"]).sort_by("id")["input"].to_pylist()
    shares = []
    for number in range(200):
        query = vector_of(f"query {number}", dimensions)
        scores = snapshot.chunks.vectors.cosines(query)
        # The stored scores are within 0.01 of the exact ones, so the exact top 10 are among these.
        near = np.flatnonzero(scores > np.partition(scores, -10)[-10] - 0.02)
        exact = np.array([vector_of(inputs[row], dimensions) @ query for row in near])
        shares.append(np.mean(exact[np.argsort(-scores[near])[:10]] >= np.sort(exact)[-10]))
    return float(np.mean(shares))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("queries", nargs="*", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--copies", type=int, default=10)
    args = parser.parse_args()

    folder, index, targets = args.work / "docs", args.work / "all", Targets()
    pages = [path.read_text() for path in sorted(args.folder.rglob("index.md"))]
    for copy in range(args.copies):
        (folder / str(copy)).mkdir(parents=True)
        for number, text in enumerate(pages):
            text = re.sub(
                r'^(title: *["\']?)',
                rf"\1Copy{copy} ",
                text.replace("\nslug: ", f"\nslug: {copy}/", 1),
                count=1,
                flags=re.M,
            )
            (folder / str(copy) / f"{number}.md").write_text(text)

    every = update_randomly(folder, index)
    print(f"all copies: {every.seconds:.0f} s,", every.json["chunks"], flush=True)
    targets.at_most("peak memory with workers, MB", every.peak_mb, 3000)
    with wire_from(index) as wire:
        print("first publish and download, MB:", wire.megabytes(), flush=True)
        with (folder / "0/0.md").open("a") as page:
            page.write("\n## A new section\n\nWith one new paragraph.\n")
        small = update_randomly(folder, index)
        targets.at_most("a small update's peak memory, MB", small.peak_mb, 3000)
        wire.check(targets, "an edit of one page", 2)
        # It sorts first, so the row of every other page in the catalog shifts.
        (folder / "0/0-new.md").write_text(pages[0])
        update_randomly(folder, index)
        wire.check(targets, "a new page", 2)
    if not args.queries:
        targets.exit()

    one = update_randomly(folder / "0", args.work / "one")
    targets.at_most("time, times that of one copy", every.seconds / one.seconds, args.copies)
    targets.at_most("a small update, s", small.seconds, 60)
    served = measure_docdelta(index, sample_queries(args.queries))
    print(served)
    targets.at_most("median query over MCP, ms", served["median_ms"], 50)
    targets.at_least("share of the exact top 10", recall(index), 0.98)
    targets.exit()


if __name__ == "__main__":
    main()
