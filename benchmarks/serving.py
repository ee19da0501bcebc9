"""The stdio server beside the MDN peer's, with the same GGUF and the same pages.

    python -m benchmarks.serving INDEX MDN_FOLDER NPM_DIR QUERIES... --work DIR [--rounds N]

NPM_DIR is where `npm install --ignore-scripts @deepsweet/mdn@0.4.1` was run. The peer's table is made in DIR,
once, with random vectors, which cost the same to search. `docdelta search` is timed too.
"""

import argparse
import json
import random
import subprocess
import time
from pathlib import Path
from statistics import median

from benchmarks.baselines import documents, peer_chunks
from benchmarks.common import Targets, docdelta
from benchmarks.stdio import StdioServer
from indexer.generations.home import locate
from indexer.generations.manifest import MODEL
from indexer.search.evaluation import read_queries

COMMANDS = 9
QUERIES = 150


def measure(server, tool, queries):
    with server:
        server.call(tool, query=queries[0])
        first = time.perf_counter() - server.started
        times = sorted(server.call(tool, query=query) for query in queries[1:])
        return {
            "handshake_s": server.handshake,
            "first_answer_s": first,
            "median_ms": median(times),
            "p95_ms": times[len(times) * 95 // 100],
            "peak_mb": server.peak_mb(),
        }


def measure_docdelta(index, queries):
    return measure(StdioServer.of(index), "search_docs", queries)


def sample_queries(files):
    queries = [labelled.query for file in files for labelled in read_queries(file)]
    return random.Random(1).sample(queries, min(QUERIES, len(queries)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("folder")
    parser.add_argument("npm", type=Path)
    parser.add_argument("queries", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    generation, table, npm = (
        locate(args.index).require_active(),
        args.work.resolve() / "peer",
        args.npm.resolve(),
    )
    if not table.exists():
        args.work.mkdir(exist_ok=True)
        rows = args.work / "rows.json"
        rows.write_text(
            json.dumps([row for page in documents(args.folder, "mdn") for row in peer_chunks(*page)])
        )
        script = Path(__file__).parent / "peer" / "table.mjs"
        subprocess.run(
            ["node", script, npm, rows, str(generation.manifest.model.dimensions), table], check=True
        )
    peer = ["node", npm / "node_modules/@deepsweet/mdn/dist/index.js", "server"]
    env = {
        "MDN_DATASET_PATH": str(table),
        "MDN_MODEL_PATH": str(generation.path / MODEL),
        "MDN_SEARCH_RESULTS_LIMIT": "5",
    }

    queries, targets = sample_queries(args.queries), Targets()
    rounds = [
        (measure_docdelta(args.index, queries), measure(StdioServer(peer, env), "MDN", queries))
        for _ in range(args.rounds)
    ]
    ours, theirs = (
        {key: round(median(run[key] for run in runs), 2) for key in runs[0]}
        for runs in zip(*rounds, strict=True)
    )
    print("docdelta", ours)
    print("the peer", theirs)
    targets.at_least("median query, times as fast", theirs["median_ms"] / ours["median_ms"], 2.5)
    targets.at_most("peak memory, share of the peer's", ours["peak_mb"] / theirs["peak_mb"], 0.5)
    targets.at_most("first answer, times the peer's", ours["first_answer_s"] / theirs["first_answer_s"], 1.2)
    targets.at_most("handshake, s", ours["handshake_s"], 1)
    commands = [docdelta("search", "--index", args.index, "--", query) for query in queries[:COMMANDS]]
    targets.at_most("`docdelta search`, s", median(run.seconds for run in commands), 0.9)
    targets.exit()


if __name__ == "__main__":
    main()
