"""Run queries in a worker process, which is killed when one passes a limit.

DuckDB's own limits cover neither the memory nor the time of a single function call. The worker keeps the
tables for a while, as queries come in bursts, and each query gets a new database over them.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from indexer.errors import Busy, DocdeltaError, UsageError, needs_extra
from indexer.search.opening.shelf import Served
from indexer.search.results import Fault, Rows
from indexer.search.sources import Sources
from indexer.search.sql import worker
from indexer.system.isolation import Call, Stopped, Worker

with needs_extra("sql", "SQL"):
    if not find_spec("duckdb"):
        raise ImportError("duckdb")

MAX_SQL_CHARS = 100_000
MAX_SECONDS = 10.0
MAX_MEGABYTES = 512
"""A query may use this much beyond the tables that it is given."""
MAX_QUERIES = 4
"""One runs, so that the memory limit is the server's too, and the others wait for their turn."""
WATCH_SECONDS = 0.01
IDLE_SECONDS = 60.0
"""The worker ends after so long without a query, and gives its memory back."""
MAX_LEFTOVER_MEGABYTES = 100
"""A worker that queries have left larger by this much is replaced, so that they cost the next nothing."""

_LOADING_SECONDS, _LOADING_BYTES = 600, 1 << 50
_CATALOG = ["source", "version", "key", "url", "title", "language", "chunks"]
_ROWS = ["id", "headings", "anchor", "names", "text", "glue", "lead", "trail"]
_places, _turn = threading.Semaphore(MAX_QUERIES), threading.Lock()


class SqlRunner:
    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._loaded_bytes = 0
        self._timer: threading.Timer | None = None

    def run(self, sql: str, served: list[Served], faults: list[Fault]) -> Rows:
        if len(sql) > MAX_SQL_CHARS:
            raise UsageError(f"the query is over {MAX_SQL_CHARS:,} characters", "shorten it")
        with _in_turn():
            try:
                reply = self._ask(sql.encode(errors="replace").decode(), served)
            except BaseException:
                self._end_worker()
                raise
            self._end_worker_when_idle()
        if "error" in reply:
            raise DocdeltaError(reply["error"])
        return Rows(**reply, warnings=[fault.warning for fault in faults])

    def close(self) -> None:
        with _turn:
            self._end_worker()

    def _ask(self, sql: str, served: list[Served]) -> dict[str, Any]:
        loaded = self._loaded(served)
        most_bytes = self._loaded_bytes + MAX_MEGABYTES * 1_000_000
        query = Call(worker.reply, (sql, MAX_MEGABYTES), MAX_SECONDS, most_bytes, by_clock=True, once=True)
        reply: dict[str, Any] = _outcome(loaded, query)
        return reply

    def _loaded(self, served: list[Served]) -> Worker:
        """Return a worker that has the tables of these generations."""
        key = [(each.name, each.generation.id) for each in served]
        if self._worker:
            resident = _outcome(
                self._worker, Call(worker.size_with, (key,), _LOADING_SECONDS, _LOADING_BYTES)
            )
            if resident and resident < self._loaded_bytes + MAX_LEFTOVER_MEGABYTES * 1_000_000:
                return self._worker
            self._end_worker()
        # The worker starts first, so that it imports DuckDB while the tables are read here.
        self._worker = Worker("duckdb", WATCH_SECONDS)
        tables = (key, _catalog(served), _distinct_rows(served))
        self._loaded_bytes = _outcome(
            self._worker, Call(worker.load, tables, _LOADING_SECONDS, _LOADING_BYTES)
        )
        return self._worker

    def _end_worker_when_idle(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(IDLE_SECONDS, self.close)
        self._timer.daemon = True
        self._timer.start()

    def _end_worker(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._worker:
            self._worker.close()
        self._worker = self._timer = None


def _outcome(process: Worker, call: Call) -> Any:
    (outcome,) = process.run([call])
    if not isinstance(outcome, Stopped):
        return outcome
    if outcome.cause == "time":
        raise DocdeltaError(f"the query ran for over {MAX_SECONDS:g} seconds", "narrow it")
    if outcome.cause == "memory":
        raise DocdeltaError(
            f"the query needs over {MAX_MEGABYTES} MB of memory", "narrow it, or use `chunks`"
        )
    raise DocdeltaError(f"DuckDB stopped with {outcome.detail}", "simplify the query")


@contextmanager
def _in_turn() -> Iterator[None]:
    if not _places.acquire(blocking=False):
        raise Busy(f"{MAX_QUERIES} SQL queries are running or waiting", "try again when they end")
    try:
        with _turn:
            yield
    finally:
        _places.release()


def _catalog(served: list[Served]) -> pa.Table:
    """Return the pages of every index, with the names under which their sources are cited."""
    sources, parts = Sources.of(served), []
    for each in served:
        names = {source.info.name: source.name for source in sources if source.served is each}
        snapshot = each.snapshot()
        cited = pa.array([names[name] for name in snapshot.column("source")], pa.string())
        parts.append(snapshot.catalog.select(_CATALOG).set_column(0, "source", cited))
    return pa.concat_tables(parts)


def _distinct_rows(served: list[Served]) -> pa.Table:
    """Two indexes can hold the same row."""
    parts: list[pa.Table] = []
    for each in served:
        rows = each.snapshot().table.read(_ROWS).select(_ROWS)
        if parts:
            seen = pa.concat_tables(parts)["id"].combine_chunks()
            rows = rows.filter(pc.invert(pc.is_in(rows["id"], seen)))
        parts.append(rows)
    return pa.concat_tables(parts)
