"""Embed a stream of batches on every core, or on a Dask cluster."""

import logging
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray

log = logging.getLogger(__name__)


if TYPE_CHECKING:
    from indexer.embedding.engine import Engine

Batch = dict[int, str]
"""A batch maps the key of each text to the text."""
Embedded = tuple[list[int], NDArray[np.float32], int]
"""A finished batch has its keys, their vectors, and the number of tokens that they took."""

CPU_BATCH = 8
GPU_BATCH = 256


def embed_locally(
    model: Path, texts: Iterable[tuple[int, str]], count: int
) -> Generator[Embedded, None, None]:
    """Give each core a single-threaded context, since llama.cpp's own threads wait on each other too much."""
    from indexer.embedding.engine import Engine, has_gpu

    if has_gpu():
        lanes, size = 2, GPU_BATCH
    else:
        lanes = min(cpu_count(), count)
        # A small job is cut into about four batches for each lane, so that the lanes finish together.
        size = min(CPU_BATCH, max(count // lanes // 4, 1))
    log.info("Embedding %d texts on %d threads, in batches of %d", count, lanes, size)
    with closing(Engine(model, lanes=lanes)) as engine, ThreadPoolExecutor(lanes) as pool:
        yield from stream(
            lambda batch: pool.submit(embed_batch, engine, batch), wait, texts, size, lambda: lanes + 1
        )


def embed_batch(engine: "Engine", batch: Batch) -> Embedded:
    vectors, tokens = engine.embed(list(batch.values()))
    return list(batch), vectors, tokens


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
