"""`pending/`: what a stopped update leaves for the next one. Each source has a folder there for its crawl."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from indexer.errors import DocdeltaError
from indexer.generations import own_files
from indexer.generations.index import Generation, Index
from indexer.update.model import Model, model_of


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
    """Clear `pending/`, unless other sources are still waiting."""
    for source in sources:
        abandon(index, source)
    if not any(index.pending.glob("source-" + "[0-9a-f]" * 16)):
        own_files.clear(index.pending)


def release_vectors(index: Index, generation: Generation) -> None:
    """If the file of vectors must stay for other sources, keep it from growing with each update."""
    path = vectors_file(index, model_of(generation))
    if path.exists():
        # These load LanceDB and NumPy, as writing the generation has done.
        from indexer.generations.table import ChunkTable
        from indexer.update.pending import open_pending

        # The generation is active by now, so a failure here must not read as a failed update.
        with suppress(DocdeltaError, OSError), open_pending(path) as pending:
            pending.drop_last(set(ChunkTable(generation.path).read(["input_hash"])["input_hash"].to_pylist()))
