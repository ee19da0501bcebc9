"""Turn changed pages into rows, on every core when there are many, and spool the rows to disk."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

import msgspec

from indexer.isolation import Worker
from indexer.update.budget import Job, Result, build_in, start_worker
from indexer.update.rows import BuiltPage, PageRecord, Row

__all__ = ["Builder", "Job", "Result"]

ONE_WORKER_BYTES = 1_000_000
"""One worker reads this much sooner than more of them would start."""
BATCH_BYTES = 200_000
MAX_WORKERS = 8


class Builder:
    def __init__(self, folder: Path) -> None:
        self.records: dict[str, PageRecord] = {}
        """The pages built so far, by digest."""
        self.input_hashes: dict[int, int] = {}
        """The hash of each spooled row's model input, by row ID."""
        self._path = folder / "rows"
        self._file: IO[bytes] = self._path.open("wb")
        self._workers: list[Worker] = []
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        self._threads = ThreadPoolExecutor(MAX_WORKERS)
        """Each thread hands one batch to a worker, and waits for it."""
        self._bytes = self._batch_bytes = 0
        self._batch: list[tuple[Job, Callable[[Result], None]]] = []
        self._running: deque[tuple[Future[list[Result]], list[Callable[[Result], None]]]] = deque()

    def __enter__(self) -> "Builder":
        return self

    def __exit__(self, *error: Any) -> None:
        self.stop_workers()
        self._threads.shutdown()
        self._file.close()

    def submit(self, job: Job, done: Callable[[Result], None]) -> None:
        """`done` is called on this thread, at the latest by `drain`."""
        self._start_workers()
        self._batch.append((job, done))
        self._bytes += len(job[0])
        self._batch_bytes += len(job[0])
        if self._batch_bytes >= BATCH_BYTES:
            self._send()
            self._collect(leave=2 * len(self._workers))

    def drain(self) -> None:
        if self._batch:
            self._send()
        self._collect(leave=0)

    def stop_workers(self) -> None:
        """End them at once. Pages that have not been drained are dropped."""
        for future, _ in self._running:
            future.cancel()
        while self._workers:
            self._workers.pop().close()
        for future, _ in self._running:
            if not future.cancelled():
                future.exception()  # This waits for the thread to give its worker back.
        self._running.clear()
        self._idle = SimpleQueue()

    def rows(self) -> Iterator[Row]:
        """Each spooled row, once."""
        self._file.flush()
        with self._path.open("rb") as file:
            yield from map(msgspec.json.decode, file)

    def _start_workers(self) -> None:
        wanted = 1 if self._bytes < ONE_WORKER_BYTES else _core_count()
        while len(self._workers) < wanted:
            self._workers.append(start_worker())
            self._idle.put(self._workers[-1])

    def _send(self) -> None:
        jobs, callbacks = zip(*self._batch, strict=True)
        self._running.append((self._threads.submit(self._build, list(jobs)), list(callbacks)))
        self._batch, self._batch_bytes = [], 0

    def _build(self, jobs: list[Job]) -> list[Result]:
        worker = self._idle.get()
        try:
            return build_in(worker, jobs)
        finally:
            self._idle.put(worker)

    def _collect(self, leave: int) -> None:
        while len(self._running) > leave:
            future, callbacks = self._running[0]
            results = future.result()
            self._running.popleft()
            for result, done in zip(results, callbacks, strict=True):
                if isinstance(result, BuiltPage):
                    self._spool(result)
                done(result)

    def _spool(self, page: BuiltPage) -> None:
        self.records[page.record.digest] = page.record
        for row in page.rows:
            if row["id"] not in self.input_hashes:
                self.input_hashes[row["id"]] = row["input_hash"]
                self._file.write(msgspec.json.encode(row) + b"\n")


@cache
def _core_count() -> int:
    from loky import cpu_count

    return min(int(cpu_count()), MAX_WORKERS)
