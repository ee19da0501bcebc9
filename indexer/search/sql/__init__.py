"""One read-only SELECT over the pages and chunks of every version.

DuckDB's own limits cover neither the memory nor the time of a single function call, so each query runs in a
process of its own, `worker.py`, which is watched from here and killed when it passes a limit.
"""

import json
import logging
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from indexer.errors import Busy, DocdeltaError, UsageError, needs_extra
from indexer.search.opening.shelf import Served
from indexer.search.results import Fault, Rows
from indexer.search.sources import Sources
from indexer.system.isolation import usage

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

_CATALOG = ["source", "version", "key", "url", "title", "language", "chunks"]
_ROWS = ["id", "headings", "anchor", "names", "text", "glue", "lead", "trail"]
log = logging.getLogger(__name__)
_places, _turn = threading.Semaphore(MAX_QUERIES), threading.Lock()


def run_sql(sql: str, served: list[Served], faults: list[Fault]) -> Rows:
    if len(sql) > MAX_SQL_CHARS:
        raise UsageError(f"the query is over {MAX_SQL_CHARS:,} characters", "shorten it")
    # The worker starts first, so that it imports DuckDB while the tables are read here.
    with _in_turn(), _worker() as worker:
        assert worker.stdin and worker.stdout
        output = b""
        with suppress(BrokenPipeError):
            _send(worker.stdin, _catalog(served))
            _send(worker.stdin, _distinct_rows(served))
            if worker.stdout.readline():
                output = _watch(worker, sql)
    try:
        reply = json.loads(output)
    except ValueError as error:
        raise DocdeltaError(
            f"DuckDB stopped with status {worker.returncode}", "simplify the query"
        ) from error
    if reply.get("out_of_memory"):
        raise _too_large()
    if "error" in reply:
        raise DocdeltaError(reply["error"])
    return Rows(**reply, warnings=[fault.warning for fault in faults])


@contextmanager
def _in_turn() -> Iterator[None]:
    if not _places.acquire(blocking=False):
        raise Busy(f"{MAX_QUERIES} SQL queries are running or waiting", "try again when they end")
    try:
        with _turn:
            yield
    finally:
        _places.release()


@contextmanager
def _worker() -> Iterator[subprocess.Popen[bytes]]:
    # With -P, no file beside the script or in the working directory can stand in for a library.
    command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), str(MAX_MEGABYTES)]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with suppress(BrokenPipeError), worker:
        try:
            yield worker
        finally:
            worker.kill()


def _send(pipe: IO[bytes], table: pa.Table) -> None:
    with pa.ipc.new_stream(pipe, table.schema) as stream:
        stream.write_table(table)
    pipe.flush()


def _watch(worker: subprocess.Popen[bytes], sql: str) -> bytes:
    """Give the query to a worker that has its tables, and wait for the reply within the limits."""
    assert worker.stdin and worker.stdout
    _, loaded_bytes = usage(worker.pid)
    most_bytes = loaded_bytes + MAX_MEGABYTES * 1_000_000
    log.debug("running SQL in process %d, which may grow to %d MB", worker.pid, most_bytes // 1_000_000)
    deadline = time.monotonic() + MAX_SECONDS
    worker.stdin.write(json.dumps(sql.encode(errors="replace").decode()).encode() + b"\n")
    worker.stdin.flush()
    with ThreadPoolExecutor(1) as reader:
        reply = reader.submit(worker.stdout.readline)
        try:
            while not wait([reply], WATCH_SECONDS).done:
                if time.monotonic() > deadline:
                    raise DocdeltaError(f"the query ran for over {MAX_SECONDS:g} seconds", "narrow it")
                _, resident_bytes = usage(worker.pid)
                if resident_bytes > most_bytes:
                    raise _too_large()
            return reply.result()
        finally:
            worker.kill()  # This also ends the reader's wait.


def _too_large() -> DocdeltaError:
    return DocdeltaError(f"the query needs over {MAX_MEGABYTES} MB of memory", "narrow it, or use `chunks`")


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
