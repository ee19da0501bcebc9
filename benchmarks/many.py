"""One server over much at once: a project's dependencies, or all the indexes of a home.

python -m benchmarks.many QUERIES... --index INDEX...
"""

import argparse
from pathlib import Path

from benchmarks.common import Targets, docdelta
from benchmarks.serving import measure, sample_queries
from benchmarks.stdio import StdioServer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="+", type=Path)
    parser.add_argument("--index", nargs="+", required=True)
    args = parser.parse_args()

    sources = [
        source
        for index in args.index
        for source in docdelta("status", "--index", index).json["indexes"][0]["sources"]
    ]
    chunks = sum(source["chunks"] for source in sources)
    print(f"{len(sources)} sources with {chunks:,} chunks, in {len(args.index)} indexes")
    served, targets = (
        measure(StdioServer.of(*args.index), "search_docs", sample_queries(args.queries)),
        Targets(),
    )
    print({name: round(value, 2) for name, value in served.items()})
    targets.at_most("median query over MCP, ms", served["median_ms"], 40)
    targets.at_most("peak memory, MB", served["peak_mb"], 700)
    targets.exit()


if __name__ == "__main__":
    main()
