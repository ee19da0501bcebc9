"""MDN's monthly steps: the update beside the peer's recipe, and the bytes that publish and download move.

    python -m benchmarks.monthly MDN_REPOSITORY NPM_DIR TAG TAG... [--sample N] [--chart FILE]

Each tag is checked out in a clone of the repository. The build of the first is not timed, and has random
vectors; the updates use the default model. The Hub is the tests' imitation, on loopback. The peer's time is
that of embedding every chunk of each changed page, taken on N of them and scaled; `--sample 0` runs them all.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.baselines import documents, peer_chunks
from benchmarks.chart import Month, draw
from benchmarks.common import Targets, docdelta
from benchmarks.engine import peer_seconds
from benchmarks.random_vectors import update_randomly
from indexer.generations.home import locate
from indexer.generations.manifest import CACHE, MODEL
from indexer.generations.table import ChunkTable
from tests.support.hub import Hub


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True)


def inputs(generation):
    return set(ChunkTable(generation.path).read(["input"])["input"].to_pylist())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("npm")
    parser.add_argument("tags", nargs="+")
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("--chart", type=Path)
    args = parser.parse_args()

    targets, months = Targets(), []
    with tempfile.TemporaryDirectory() as scratch, Hub() as hub:
        clone, index, reader = (Path(scratch) / name for name in ("mdn", "writer", "reader"))
        env = dict(os.environ) | hub.environment(Path(scratch) / "hub")
        git(".", "clone", "--quiet", "--no-checkout", args.repository, clone)

        def moved(command, where):
            docdelta(command, "bench/mdn", "--index", where, env=env)
            return hub.take_traffic() / 1e6

        git(clone, "checkout", "--quiet", args.tags[0])
        first = update_randomly(clone, index).json
        print(args.tags[0], first["chunks"], first["oddities"], flush=True)
        moved("publish", index)
        targets.at_most("first download, MB", moved("download", reader), 150)

        for before, tag in zip(args.tags, args.tags[1:], strict=False):
            had = inputs(locate(str(index)).require_active())
            git(clone, "checkout", "--quiet", tag)
            run = docdelta("update", "--index", index)
            generation = locate(str(index)).require_active()
            changed = set(git(clone, "diff", "--name-only", "--no-renames", "-z", before, tag).split("\0"))
            texts = [
                text
                for page in documents(clone, "mdn", changed.__contains__)
                for _, text in peer_chunks(*page)
            ]
            peer = peer_seconds(args.npm, generation.path / MODEL, texts, args.sample)
            months.append(Month(tag, (run.seconds, peer), (run.json["chunks"]["embedded"], len(texts))))
            print(
                f"{tag}: {run.seconds:.1f} s,",
                run.json["pages"],
                run.json["chunks"],
                run.json["tokens_embedded"],
                "tokens",
            )
            print(f"{tag}: the peer's recipe, {peer:.0f} s for {len(texts):,} chunks")
            targets.at_most(
                "chunks embedded that are not new",
                run.json["chunks"]["embedded"] - len(inputs(generation) - had),
                0,
            )
            targets.at_most("publish, MB", moved("publish", index), 20)
            targets.at_most("download, MB", moved("download", reader), 20)
            whole = [
                info.size
                for name, info in generation.manifest.files.items()
                if name == CACHE or "/_indices/" in name
            ]
            targets.at_most("full-text index and cache.json, MB", sum(whole) / 1e6, 18)
    ours, theirs = map(sum, zip(*(month.seconds for month in months), strict=True))
    targets.at_least("the updates in all, times as fast", theirs / ours, 8)
    if args.chart:
        draw(months, args.chart)
    targets.exit()


if __name__ == "__main__":
    main()
