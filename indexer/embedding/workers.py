"""Embed a stream of batches on every core, or on a Dask cluster."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray

if TYPE_CHECKING:
    from indexer.embedding.engine import Engine

Batch = dict[int, str]
"""Texts by their key."""
Embedded = tuple[list[int], NDArray[np.float32], int]
"""Keys, their vectors, and the tokens that they took."""

CPU_BATCH = 8
GPU_BATCH = 256


def embed_locally(
    model: Path, texts: Iterable[tuple[int, str]], count: int
) -> Generator[Embedded, None, None]:
    """A single-threaded context for each core: llama.cpp's own threads wait on each other too much."""
    from indexer.embedding.engine import Engine, has_gpu

    lanes = 2 if has_gpu() else min(cpu_count(), count)
    size = GPU_BATCH if has_gpu() else min(CPU_BATCH, max(count // lanes // 4, 1))
    with closing(Engine(model, lanes=lanes)) as engine, ThreadPoolExecutor(lanes) as pool:
        yield from stream(
            lambda batch: pool.submit(embed_batch, engine, batch), wait, texts, size, lambda: lanes + 1
        )


def embed_batch(engine: "Engine", batch: Batch) -> Embedded:
    return list(batch), *engine.embed(list(batch.values()))


def stream(
    submit: Callable[[Batch], Any],
    wait_for: Callable[..., Any],
    texts: Iterable[tuple[int, str]],
    size: int,
    window: Callable[[], int],
) -> Generator[Embedded, None, None]:
    """Yield batches as they finish, with at most `window()` under way. The futures are Python's or Dask's."""
    remaining = iter(texts)
    running: set[Any] = set()
    try:
        while True:
            most = window()
            while len(running) < most and (batch := dict(islice(remaining, size))):
                running.add(submit(batch))
            if not running:
                return
            done, running = wait_for(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    finally:
        for future in running:
            future.cancel()
