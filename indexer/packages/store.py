"""The downloads that all indexes of a home share. Any part of it may be deleted or spoilt at any time.

So nothing there is trusted, and nothing is read from it twice. A file is checked by its ID, and a record by
the hash on its first line. What fails the check counts as absent, and is fetched again. What passes is
copied, and an update goes on with its own copy.
"""

import hashlib
import math
import os
import shutil
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import TypeVar

import msgspec

from indexer.content.pages import blob_id
from indexer.generations.home import home

FOLDER = ".packages"
MAX_BYTES = 2_000_000_000
"""Past this much disk, what has gone unused for longest is deleted."""

_PARTS = ("files", "records")
_GROWN = "grown"
"""This empty file says that something was added since the size was last checked."""
_SIZES = "sizes.json"
_SETTLED_NANOSECONDS = 2 * 10**9
"""Some file systems keep times this coarsely, so a younger folder could change and keep its time."""
_BLOCK_BYTES = 4096

Key = tuple[str, ...]
T = TypeVar("T")


class Store:
    """It holds files by their IDs, and small records by key. Several processes may write at once.

    Whatever it has taken or given once, it gives again until it is closed.
    """

    def __init__(self, *, keep: bool = True, scratch: Path | None = None) -> None:
        """Without `keep`, as in a dry run, nothing is written in the home. Copies are made in `scratch`."""
        self._root, self._keep, self._scratch = home() / FOLDER, keep, scratch
        self._records: dict[Key, bytes] = {}
        self._copies: dict[str, str] = {}
        """Each file's ID has the path of its copy in `_folder`."""
        self._folder: TemporaryDirectory[str] | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    def add(self, data: bytes, id: str | None = None) -> str:
        id = id or blob_id(data)
        if not self.find(id):
            self._copy(id, data)
            self._write(_blob_name(id), data)
        return id

    def find(self, id: str) -> str | None:
        """Return the path of a file, if it is here."""
        if id not in self._copies:
            data = self._read(_blob_name(id))
            if data is not None and blob_id(data, "sha256" if len(id) == 64 else "sha1") == id:
                self._copy(id, data)
        return self._copies.get(id)

    def load(self, key: Key, type: type[T]) -> T | None:
        """A record that is damaged, or is not of this type, counts as absent."""
        name = _record_name(key)
        data = self._records.get(key) or self._read(name) or b""
        record = _decode(name, data, type)
        if record is not None:
            self._records[key] = data
        return record

    def save(self, key: Key, record: object) -> None:
        name = _record_name(key)
        self._records[key] = _encode(name, record)
        self._write(name, self._records[key])

    def _copy(self, id: str, data: bytes) -> None:
        with self._lock:
            if self._folder is None:
                self._folder = TemporaryDirectory(
                    prefix="docdelta-packages-", dir=self._scratch, ignore_cleanup_errors=True
                )
            if id not in self._copies:
                path = Path(self._folder.name, id)
                path.write_bytes(data)
                self._copies[id] = str(path)

    def _read(self, name: str) -> bytes | None:
        path = self._root / name
        try:
            data = path.read_bytes()
        except OSError:
            return None
        if self._keep:
            with suppress(OSError):  # The home may be read-only.
                os.utime(path)  # A file's time is that of its last use.
        return data

    def _write(self, name: str, data: bytes) -> None:
        """A write that fails, or that a crash spoils, only means fetching again. So none is flushed."""
        if not self._keep:
            return
        path = self._root / name
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
                file.write(data)
            Path(file.name).replace(path)
            (self._root / _GROWN).touch()


def _blob_name(id: str) -> str:
    return f"files/{id[:2]}/{id[2:]}"


def _record_name(key: Key) -> str:
    return f"records/{key[0]}/{hashlib.sha256(msgspec.json.encode(key)).hexdigest()[:32]}.json"


def _encode(name: str, record: object) -> bytes:
    body = msgspec.json.encode(record)
    return _checksum(name, body) + b"\n" + body


def _decode(name: str, data: bytes, type: type[T]) -> T | None:
    """A record of release 0.2 has one line and no hash. A machine that is offline still needs those."""
    checksum, newline, body = data.rpartition(b"\n")
    if newline and checksum != _checksum(name, body):
        return None
    try:
        return msgspec.json.decode(body, type=type)
    except msgspec.DecodeError:
        return None


def _checksum(name: str, body: bytes) -> bytes:
    """It covers the name too, so that one record cannot stand in for another."""
    return hashlib.sha256(name.encode() + body).hexdigest().encode()


def downloaded_bytes() -> int:
    """Measure the downloads. There may be very many, so a folder is counted again only if it has changed."""
    root = home() / FOLDER
    known: dict[str, tuple[int, int]] = {}
    with suppress(OSError):
        known = _decode(_SIZES, (root / _SIZES).read_bytes(), dict[str, tuple[int, int]]) or {}
    total, settled = 0, {}
    for folder in _folders(root):
        with suppress(OSError):
            name, own = f"{folder.parent.name}/{folder.name}", folder.stat()
            counted_at, size = known.get(name, (None, 0))
            if counted_at != own.st_mtime_ns:
                size = _on_disk(own) + sum(_on_disk(found) for _, found in _entries(folder))
            total += size
            if time.time_ns() - own.st_mtime_ns > _SETTLED_NANOSECONDS:
                settled[name] = (own.st_mtime_ns, size)
    if settled != known:
        with suppress(OSError):  # The home may be read-only, and a spoilt file only means counting again.
            (root / _SIZES).write_bytes(_encode(_SIZES, settled))
    return total


def trim_downloads() -> None:
    """Bring the downloads within their limit. If nothing has been added, they are not even measured."""
    root = home() / FOLDER
    try:
        (root / _GROWN).unlink()
    except OSError:
        return
    excess = downloaded_bytes() - MAX_BYTES
    if excess <= 0:
        return
    files = (each for folder in _folders(root) for each in _entries(folder))
    for _, size, path in sorted((found.st_mtime_ns, _on_disk(found), path) for path, found in files):
        with suppress(OSError):
            Path(path).unlink()
            excess -= size
        if excess <= 0:
            break


def clear_downloads() -> int:
    """Delete the downloads, and return their bytes. No index needs them to answer."""
    root = home() / FOLDER
    freed = downloaded_bytes()
    for name in _PARTS:
        # An update may be writing there. What it adds meanwhile stays.
        shutil.rmtree(root / name, ignore_errors=True)
    for name in (_SIZES, _GROWN):
        (root / name).unlink(missing_ok=True)
    with suppress(OSError):
        root.rmdir()
    return max(freed - downloaded_bytes(), 0)


def _folders(root: Path) -> list[Path]:
    """A link to a folder is not followed, since what it leads to is not ours to delete."""
    entries = (each for name in _PARTS for each in _entries(root / name))
    return [Path(path) for path, found in entries if stat.S_ISDIR(found.st_mode)]


def _entries(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the path and status of all that is in a folder, but for what goes meanwhile."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                yield entry.path, entry.stat(follow_symlinks=False)


def _on_disk(found: os.stat_result) -> int:
    """Most of these files are small, and the smallest takes a whole block. Windows does not say how many."""
    if hasattr(found, "st_blocks"):
        return max(found.st_blocks * 512, found.st_size)
    return math.ceil(found.st_size / _BLOCK_BYTES) * _BLOCK_BYTES
