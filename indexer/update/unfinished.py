"""`pending/`: what a stopped update leaves for the next one. Each source has a folder there for its crawl."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from indexer.generations.index import Index
from indexer.update.model import Model


def folder_of(index: Index, source: str) -> Path:
    return index.pending / f"source-{xxh3_64_hexdigest(source.encode(errors='replace'))}"


def vectors_file(index: Index, model: Model) -> Path:
    return index.pending / f"{model.space}.sqlite"


def begin(index: Index, sources: Iterable[str]) -> None:
    """Mark these sources as waiting for their vectors, so that another source's update spares those."""
    for source in sources:
        folder_of(index, source).mkdir(parents=True, exist_ok=True)


def abandon(index: Index, source: str) -> None:
    shutil.rmtree(folder_of(index, source), ignore_errors=True)


def finish(index: Index, sources: Iterable[str]) -> None:
    for source in sources:
        abandon(index, source)
    if not any(index.pending.glob("source-*")):
        shutil.rmtree(index.pending, ignore_errors=True)
