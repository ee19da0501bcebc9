"""New vectors wait in `pending/` until their generation is active, so they survive an interrupted run."""

import sqlite3
from collections.abc import Iterator, Set
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.errors import DocdeltaError


class Pending:
    """Quantized vectors of one model, by the hash of their input.

    They are only appended: a table ordered by hash would scatter each batch over the whole file.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._places: dict[int, int] = dict(database.execute("SELECT hash, place FROM vectors"))

    def input_hashes(self) -> Set[int]:
        return self._places.keys()

    def vector(self, input_hash: int) -> bytes:
        found = self._database.execute(
            "SELECT vector FROM vectors WHERE place = ?", (self._places[input_hash],)
        )
        return bytes(found.fetchone()[0])

    def save(self, input_hashes: list[int], vectors: NDArray[np.int8]) -> None:
        with self._database:
            for input_hash, vector in zip(input_hashes, vectors, strict=True):
                if input_hash in self._places:
                    continue
                place = self._places[input_hash] = len(self._places)
                self._database.execute(
                    "INSERT INTO vectors VALUES (?, ?, ?)", (place, input_hash, vector.tobytes())
                )

    def drop_last(self, stored: Set[int]) -> None:
        """Drop the vectors at the end that a generation now has. The next ones take their space."""
        kept = 1 + max((place for key, place in self._places.items() if key not in stored), default=-1)
        with self._database:
            self._database.execute("DELETE FROM vectors WHERE place >= ?", (kept,))
        self._places = {key: place for key, place in self._places.items() if place < kept}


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
            f"cannot keep vectors in {path}: {error}", "free disk space, or delete it"
        ) from error
