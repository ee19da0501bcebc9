"""The responses that a crawl has had so far, from which the next run goes on.

A crawl is decided by its responses alone. So a later run starts from the top, takes from here every response
that is here, and ends as one uninterrupted crawl would have.
"""

import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import xxhash

from indexer import __version__
from indexer.config.settings import SourceConfig
from indexer.content.pages import Known
from indexer.errors import DocdeltaError
from indexer.sources.locations import without_credentials

JOURNAL = "crawl.sqlite"
MAX_IDLE_SECONDS = 3 * 24 * 3600
LAYOUT = 2
"""Raise it when the tables, or the fields of what is saved in them, change."""

_TABLES = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS crawl (stamp TEXT, touched REAL, is_asking_again INTEGER);
    CREATE TABLE IF NOT EXISTS responses (
        id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT, request TEXT, saved REAL, response BLOB, body BLOB,
        UNIQUE (url, request)
    );
"""


@dataclass(frozen=True, slots=True)
class Saved:
    response: bytes
    load_body: Callable[[], bytes]


class Journal:
    """Threads may share it. `request` names the way in which a URL was asked for."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._lock = database, threading.Lock()
        self._last_inherited = database.execute("SELECT max(id) FROM responses").fetchone()[0] or 0
        self._consulted: set[str] = set()

    def __len__(self) -> int:
        with self._lock:
            return int(self._database.execute("SELECT count(url) FROM responses").fetchone()[0])

    def find(self, url: str, request: str, max_age: float = float("inf")) -> Saved | None:
        query = "SELECT id, response FROM responses WHERE url = ? AND request = ? AND saved > ?"
        with self._lock:
            self._consulted.add(url)
            row = self._database.execute(query, (url, request, time.time() - max_age)).fetchone()
        return Saved(row[1], partial(self._body, row[0])) if row else None

    def save(self, url: str, request: str, response: bytes, body: bytes) -> Saved:
        row = (url, request, time.time(), response, zlib.compress(body, 1))
        with self._lock, self._database:
            # Two threads may have asked for one URL, and the first may still load its body.
            self._database.execute("UPDATE responses SET url = NULL WHERE url = ? AND request = ?", row[:2])
            cursor = self._database.execute("INSERT INTO responses VALUES (NULL, ?, ?, ?, ?, ?)", row)
            self._database.execute("UPDATE crawl SET touched = ?", (time.time(),))
        assert cursor.lastrowid is not None
        return Saved(response, partial(self._body, cursor.lastrowid))

    def forget(self, urls: Iterable[str]) -> bool:
        """Have these URLs asked for anew. Return whether an earlier run had saved any of them.

        Their bodies can be loaded until the journal is closed.
        """
        inherited = False
        with self._lock, self._database:
            for url in urls:
                query = "SELECT 1 FROM responses WHERE url = ? AND id <= ?"
                if self._database.execute(query, (url, self._last_inherited)).fetchone():
                    inherited = True
                self._database.execute("UPDATE responses SET url = NULL WHERE url = ?", (url,))
        return inherited

    @contextmanager
    def forgetting_on_error(self) -> Iterator[None]:
        """If the block refuses the site, forget the responses that it went by, so that a retry asks again."""
        self._consulted = set()
        try:
            yield
        except DocdeltaError:
            self.forget(self._consulted)
            raise

    @property
    def is_asking_again(self) -> bool:
        """Whether the crawl has reached its end once, and is now giving its failures a second chance."""
        with self._lock:
            return bool(self._database.execute("SELECT is_asking_again FROM crawl").fetchone()[0])

    @is_asking_again.setter
    def is_asking_again(self, value: bool) -> None:
        with self._lock, self._database:
            self._database.execute("UPDATE crawl SET is_asking_again = ?", (value,))

    def _body(self, row: int) -> bytes:
        with self._lock:
            [packed] = self._database.execute("SELECT body FROM responses WHERE id = ?", (row,)).fetchone()
        return zlib.decompress(packed)


@contextmanager
def open_journal(folder: Path | None, config: SourceConfig, known: Mapping[str, Known]) -> Iterator[Journal]:
    """The journal of this very crawl: empty if the one in `folder` is another's. Temporary without one."""
    try:
        if folder is None:
            database = _connect("", stamp="")
        else:
            folder.mkdir(parents=True, exist_ok=True)
            database = _connect_or_replace(folder / JOURNAL, _stamp(config, known))
        with closing(database):
            yield Journal(database)
    except (sqlite3.Error, zlib.error) as error:
        place = folder or "the temporary folder"
        remedy = "check the free disk space" + (", or delete that folder" if folder else "")
        raise DocdeltaError(f"cannot keep the crawl in {place}: {error}", remedy) from error


def _stamp(config: SourceConfig, known: Mapping[str, Known]) -> str:
    """A hash of all that decides which requests a crawl makes, credentials apart."""
    settings = msgspec.structs.replace(config, site=without_credentials(config.location))
    digest = xxhash.xxh3_128(msgspec.json.encode((LAYOUT, __version__, settings), order="sorted"))
    for key, entry in sorted(known.items()):
        digest.update(msgspec.json.encode((key, entry), order="sorted"))
    return digest.hexdigest()


def _connect_or_replace(path: Path, stamp: str) -> sqlite3.Connection:
    try:
        return _connect(str(path), stamp)
    except sqlite3.DatabaseError:
        for file in path.parent.glob(f"{path.name}*"):
            file.unlink()
        return _connect(str(path), stamp)


def _connect(path: str, stamp: str) -> sqlite3.Connection:
    """Raises `sqlite3.DatabaseError` if the file is damaged, too old, or that of another crawl."""
    database = sqlite3.connect(path, check_same_thread=False)
    try:
        database.executescript(_TABLES)
        with database:
            found = database.execute("SELECT stamp, touched FROM crawl").fetchone()
            if found is None:
                database.execute("INSERT INTO crawl VALUES (?, 0, 0)", (stamp,))
            elif found[0] != stamp or abs(time.time() - found[1]) > MAX_IDLE_SECONDS:
                raise sqlite3.DatabaseError("the journal is out of date")
            database.execute("UPDATE crawl SET touched = ?", (time.time(),))
            database.execute("DELETE FROM responses WHERE url IS NULL")
    except BaseException:
        database.close()
        raise
    return database
