"""MDN's monthly steps: the update beside the peer's recipe, and the bytes that publish and download move.

    python -m benchmarks.monthly MDN_REPOSITORY TAG TAG... --work DIR [--peer NPM_DIR] [--chart FILE]

Each tag is checked out in a clone of the repository. The index of the first has random vectors, is not timed,
and stays in DIR for the next run. With `--peer`, the updates use the default model, and the peer's time is
that of embedding every chunk of each changed page, taken on a sample and scaled. `--sample N` sets its size,
and 0 means all. Without `--peer`, their vectors are random too, which is enough to count bytes.
Last, one page is edited.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.baselines import documents, peer_chunks
from benchmarks.chart import Month, draw
from benchmarks.common import Targets, docdelta
from benchmarks.engine import peer_seconds
from benchmarks.random_vectors import update_randomly
from benchmarks.wire import wire_from
from indexer.generations.index import Index
from indexer.generations.manifest import MODEL
from indexer.generations.table import ChunkTable

EDITED = "files/en-us/web/api/fetch_api/using_fetch/index.md"


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True)


def inputs(index):
    return set(ChunkTable(Index(index).require_active().path).read(["input"])["input"].to_pylist())


def build_base(repository, tag, clone, base):
    if not clone.exists():
        git(".", "clone", "--quiet", "--no-checkout", repository, clone)
    git(clone, "checkout", "--quiet", "--force", tag)
    existed = base.exists()
    first = update_randomly(clone, base).json
    if existed:  # Other code may have built it, and it must be as a fresh build is, page cache and all.
        docdelta("gc", "--compact", "--index", base)
    print(tag, first["chunks"], flush=True)


def beside_the_peer(args, clone, index, before, tag, run):
    changed = set(git(clone, "diff", "--name-only", "--no-renames", "-z", before, tag).split("\0"))
    texts = [text for page in documents(clone, "mdn", changed.__contains__) for _, text in peer_chunks(*page)]
    peer = peer_seconds(args.peer, Index(index).require_active().path / MODEL, texts, args.sample)
    print(f"{tag}: the peer's recipe, {peer:.0f} s for {len(texts):,} chunks")
    return Month(tag, (run.seconds, peer), (run.json["chunks"]["embedded"], len(texts)))


def seconds_until_it_answers(index, scratch):
    """Publish to a folder, and time a reader's download and first search."""
    docdelta("publish", scratch / "folder", "--index", index)
    reader = ("--index", scratch / "reader")
    return (
        docdelta("download", scratch / "folder", *reader).seconds
        + docdelta("search", "abort a fetch", *reader).seconds
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("tags", nargs="+")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--peer")
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("--chart", type=Path)
    args = parser.parse_args()

    targets, months = Targets(), []
    args.work.mkdir(exist_ok=True)
    clone, base = args.work / "mdn", args.work / "base"
    build_base(args.repository, args.tags[0], clone, base)
    with tempfile.TemporaryDirectory() as name, wire_from(index := Path(name) / "writer") as wire:
        shutil.copytree(base, index)
        targets.at_most("first download, MB", wire.megabytes()[1], 150)
        seconds_until_it_answers(index, Path(name))

        for before, tag in zip(args.tags, args.tags[1:], strict=False):
            had = inputs(index)
            git(clone, "checkout", "--quiet", tag)
            run = docdelta("update", "--index", index) if args.peer else update_randomly(clone, index)
            pages, chunks, tokens = (run.json[key] for key in ("pages", "chunks", "tokens_embedded"))
            print(f"{tag}: {run.seconds:.1f} s, {pages}, {chunks}, {tokens} tokens")
            if args.peer:
                months.append(beside_the_peer(args, clone, index, before, tag, run))
            targets.at_most(
                "chunks embedded that are not new", chunks["embedded"] - len(inputs(index) - had), 0
            )
            wire.check(targets, tag, 4)
            targets.at_most(
                "download from a folder, and search, s", seconds_until_it_answers(index, Path(name)), 5
            )

        with (clone / EDITED).open("a") as page:
            page.write("\n## A new section\n\nWith one new paragraph.\n")
        assert update_randomly(clone, index).json["pages"]["changed"] == 1
        wire.check(targets, "an edit of one page", 1)
    if months:
        ours, theirs = map(sum, zip(*(month.seconds for month in months), strict=True))
        targets.at_least("the updates in all, times as fast", theirs / ours, 20)
    if months and args.chart:
        draw(months, args.chart)
    targets.exit()


if __name__ == "__main__":
    main()
