"""Turn pages into rows in worker processes: one for a few pages, and one on every core for many."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from queue import SimpleQueue
from typing import TypeVar

from indexer.system.isolation import Worker
from indexer.update.budget import Job, Result, build_in, start_worker

ONE_WORKER_BYTES = 1_000_000
"""One worker reads this much sooner than more of them would start."""
BATCH_BYTES = 200_000
MAX_WORKERS = 8

_Tag = TypeVar("_Tag")


class Builder:
    """It starts no process until it is given a page."""

    def __init__(self) -> None:
        self._workers: list[Worker] = []
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        self._threads = ThreadPoolExecutor(MAX_WORKERS)
        """Each thread hands one batch to a worker, and waits for it."""
        self._bytes = 0

    def build(self, jobs: Iterable[tuple[_Tag, Job]]) -> Iterator[tuple[_Tag, Result]]:
        """Yield each job's result beside its tag, in order. Jobs are taken only a little ahead of need."""
        running: deque[tuple[list[_Tag], Future[list[Result]]]] = deque()
        for batch in self._batches(jobs):
            future = self._threads.submit(self._build, [job for _, job in batch])
            running.append(([tag for tag, _ in batch], future))
            while len(running) > 2 * len(self._workers):
                tags, future = running.popleft()
                yield from zip(tags, future.result(), strict=True)
        for tags, future in running:
            yield from zip(tags, future.result(), strict=True)

    def close(self) -> None:
        """End the workers at once, whatever they are doing."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        while self._workers:
            self._workers.pop().close()
        self._threads.shutdown()

    def _batches(self, jobs: Iterable[tuple[_Tag, Job]]) -> Iterator[list[tuple[_Tag, Job]]]:
        batch, size = [], 0
        for tag, job in jobs:
            self._start_workers()
            batch.append((tag, job))
            self._bytes += len(job.body)
            size += len(job.body)
            if size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _start_workers(self) -> None:
        wanted = 1 if self._bytes < ONE_WORKER_BYTES else _core_count()
        while len(self._workers) < wanted:
            self._workers.append(start_worker())
            self._idle.put(self._workers[-1])

    def _build(self, jobs: list[Job]) -> list[Result]:
        worker = self._idle.get()
        try:
            return build_in(worker, jobs)
        finally:
            self._idle.put(worker)


@cache
def _core_count() -> int:
    from loky import cpu_count

    return min(int(cpu_count()), MAX_WORKERS)
