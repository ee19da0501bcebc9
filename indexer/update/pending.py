"""Embed texts into `pending/`, where the vectors survive an interrupted run."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from indexer.embedding.workers import embed_locally
from indexer.errors import DocdeltaError, TimeLimitReached
from indexer.generations.vectors import quantize
from indexer.update.request import Request


class Pending:
    """Quantized vectors of one model, by the hash of their input.

    They are only appended: a table ordered by hash would scatter each batch over the whole file.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.places: dict[int, int] = dict(database.execute("SELECT hash, place FROM vectors"))

    def vector(self, key: int) -> bytes:
        found = self._database.execute("SELECT vector FROM vectors WHERE place = ?", (self.places[key],))
        return bytes(found.fetchone()[0])

    def embed(self, model: Path, texts: Iterable[tuple[int, str]], count: int, request: Request) -> int:
        """Embed and save the texts; return their tokens. The time limit lets at least one batch through."""
        if request.cluster:
            from indexer.embedding.cluster import embed_on_cluster

            batches = embed_on_cluster(request.cluster, model, texts)
        else:
            batches = embed_locally(model, texts, count)
        done = total_tokens = 0
        with closing(batches), request.progress("Embedding", " chunks") as report:
            for keys, vectors, tokens in batches:
                with self._database:
                    for key, vector in zip(keys, quantize(vectors), strict=True):
                        row = (self.places.setdefault(key, len(self.places)), key, vector.tobytes())
                        self._database.execute("INSERT INTO vectors VALUES (?, ?, ?)", row)
                done, total_tokens = done + len(keys), total_tokens + tokens
                report(done, count)
                if request.deadline is not None and time.monotonic() > request.deadline and done < count:
                    raise TimeLimitReached(
                        f"stopped at the time limit with {count - done:,} chunks left to embed; "
                        "the work is saved, so run the same command again"
                    )
        return total_tokens


@contextmanager
def open_pending(path: Path) -> Iterator[Pending]:
    path.parent.mkdir(exist_ok=True)
    try:
        # LanceDB pulls the rows that it adds from a thread of its own.
        with closing(sqlite3.connect(path, check_same_thread=False)) as database:
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS vectors (place INTEGER PRIMARY KEY, hash INTEGER, vector BLOB)"
            )
            yield Pending(database)
    except sqlite3.Error as error:
        raise DocdeltaError(
            f"cannot keep vectors in {path}: {error}; free disk space, or delete it"
        ) from error
