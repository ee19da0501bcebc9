"""A full build of MDN beside the peer's recipe, then the cost of small changes.

    python -m benchmarks.build MDN_FOLDER NPM_DIR INDEX [--model MODEL] [--sample N]

INDEX must not exist yet, and is kept, as the full build left it. One page of MDN_FOLDER is edited and put
back. The peer's time is that of its embedding alone, taken on N of its chunks and scaled; `--sample 0` runs
them all. The build is searched as soon as it can be, which gives the time to the first answer.
"""

import argparse
import sys
from pathlib import Path
from statistics import median

from benchmarks.baselines import documents, peer_chunks
from benchmarks.common import Targets, docdelta, timed
from benchmarks.engine import peer_seconds
from benchmarks.first_answer import watch_build
from indexer.config.settings import DEFAULT_MODEL
from indexer.embedding.models import obtain
from indexer.generations.home import locate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("npm")
    parser.add_argument("index")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--sample", type=int, default=800)
    args = parser.parse_args()

    model, targets, index = obtain(args.model), Targets(), ["--index", args.index]
    if locate(args.index).path.exists():
        sys.exit(f"{args.index} exists already")
    source = [args.folder, "--preset", "mdn", "--name", "mdn", "--model", args.model]
    full = watch_build(source, locate(args.index).path, "how to center an element with flexbox")
    print(
        f"docdelta: {full.seconds:.0f} s,",
        {key: full.report[key] for key in ("pages", "chunks", "tokens_embedded")},
    )
    targets.at_most("first answer, s", full.first_answer, 45)
    full.judge_steps(targets)
    targets.at_most("peak memory with workers, MB", full.peak_mb, 1500)
    texts = [text for page in documents(args.folder, "mdn") for _, text in peer_chunks(*page)]
    peer = peer_seconds(args.npm, model, texts, args.sample)
    print(f"the peer's recipe: {peer:.0f} s for {len(texts):,} chunks")
    targets.at_least("full build, times as fast", peer / full.seconds, 3)

    for what, command, limit in (
        ("--help", ["--help"], 0.3),
        ("status", ["status", *index], 0.3),
        ("no change", ["update", *index], 2),
    ):
        seconds = median(timed([sys.executable, "-m", "indexer", *command]).seconds for _ in range(5))
        targets.at_most(f"{what}, s", seconds, limit)
    page = min(args.folder.rglob("index.md"))
    original = page.read_bytes()
    try:
        page.write_bytes(original + b"\n## A new section\n\nWith one new paragraph.\n")
        targets.at_most("a one-page edit, s", docdelta("update", *index).seconds, 8)
    finally:
        page.write_bytes(original)
    docdelta("rollback", *index)
    targets.exit()


if __name__ == "__main__":
    main()
