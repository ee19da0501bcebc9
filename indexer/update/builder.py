"""Turn changed pages into rows, on every core when there are many, and spool the rows to disk."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from pathlib import Path
from typing import IO, Any

import msgspec

from indexer.config import SourceConfig
from indexer.documents import NotIndexable, Unreadable
from indexer.errors import DocdeltaError
from indexer.pages import Format
from indexer.runtime import collect_garbage_rarely
from indexer.update.rows import BuiltPage, PageRecord, Row, build_page

INLINE_BYTES = 1_000_000
"""Less than this is done sooner than worker processes start."""
BATCH_BYTES = 200_000

Job = tuple[bytes, str, Format, str | None, SourceConfig]
Result = BuiltPage | NotIndexable | Unreadable


def _build_all(jobs: list[Job]) -> list[Result]:
    results: list[Result] = []
    for job in jobs:
        try:
            results.append(build_page(*job))
        except (NotIndexable, Unreadable) as error:
            results.append(error)
        except (DocdeltaError, MemoryError):
            raise
        except Exception as error:
            # One page that trips a parser must not cost the other ten thousand.
            results.append(
                Unreadable(f"it could not be parsed ({type(error).__name__}); exclude it, and report this")
            )
    return results


class Builder:
    def __init__(self, folder: Path) -> None:
        self.records: dict[str, PageRecord] = {}
        """The pages built so far, by digest."""
        self.input_hashes: dict[int, int] = {}
        """Of the spooled rows, by row ID."""
        self._path = folder / "rows"
        self._file: IO[bytes] = self._path.open("wb")
        self._pool: Executor | None = None
        self._workers = 0
        self._bytes = self._batch_bytes = 0
        self._batch: list[tuple[Job, Callable[[Result], None]]] = []
        self._running: deque[tuple[Future[list[Result]], list[Callable[[Result], None]]]] = deque()

    def __enter__(self) -> "Builder":
        return self

    def __exit__(self, *error: Any) -> None:
        self.stop_workers()
        self._file.close()

    def submit(self, job: Job, done: Callable[[Result], None]) -> None:
        """`done` is called on this thread, at the latest by `drain`."""
        self._bytes += len(job[0])
        if self._bytes < INLINE_BYTES:
            self._finish(_build_all([job]), [done])
            return
        self._batch.append((job, done))
        self._batch_bytes += len(job[0])
        if self._batch_bytes >= BATCH_BYTES:
            self._send()
            self._collect(leave=2 * self._workers)

    def drain(self) -> None:
        if self._batch:
            self._send()
        self._collect(leave=0)

    def stop_workers(self) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    def rows(self) -> Iterator[Row]:
        """Each spooled row, once."""
        self._file.flush()
        with self._path.open("rb") as file:
            yield from map(msgspec.json.decode, file)

    def _send(self) -> None:
        if self._pool is None:
            from loky import ProcessPoolExecutor, cpu_count

            self._workers = min(cpu_count(), 8)
            self._pool = ProcessPoolExecutor(self._workers, timeout=30, initializer=collect_garbage_rarely)
        jobs, callbacks = zip(*self._batch, strict=True)
        self._running.append((self._pool.submit(_build_all, list(jobs)), list(callbacks)))
        self._batch, self._batch_bytes = [], 0

    def _collect(self, leave: int) -> None:
        while len(self._running) > leave:
            future, callbacks = self._running.popleft()
            try:
                results = future.result()
            except BrokenExecutor as error:
                raise DocdeltaError(
                    "a process that reads pages was killed; check that there is free memory"
                ) from error
            self._finish(results, callbacks)

    def _finish(self, results: list[Result], callbacks: list[Callable[[Result], None]]) -> None:
        for result, done in zip(results, callbacks, strict=True):
            if isinstance(result, BuiltPage):
                self.records[result.record.digest] = result.record
                for row in result.rows:
                    if row["id"] not in self.input_hashes:
                        self.input_hashes[row["id"]] = row["input_hash"]
                        self._file.write(msgspec.json.encode(row) + b"\n")
            done(result)
