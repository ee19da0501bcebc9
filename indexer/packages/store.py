"""The downloads that all indexes of a home share. Any part of it may be deleted at any time."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import TypeVar

import msgspec

from indexer.generations.files import remove
from indexer.generations.home import home
from indexer.generations.usage import Usage

FOLDER = ".packages"
_SIZES = "sizes.json"
_SETTLED_NANOSECONDS = 2 * 10**9
"""Some file systems keep times this coarsely, so a younger folder could change and keep its time."""

Key = tuple[str, ...]
T = TypeVar("T")


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    """Return the ID that git gives these bytes, so that archives and repositories share their files."""
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


class Store:
    """It holds files by their IDs, and small records by key. Several processes may write at once."""

    def __init__(self, *, keep: bool = True) -> None:
        """Without `keep`, as in a dry run, what is added goes to a temporary folder."""
        self._scratch = None if keep else TemporaryDirectory(prefix="docdelta-packages-")
        self._shared = home() / FOLDER
        self._own = Path(self._scratch.name) if self._scratch else self._shared

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def add(self, data: bytes, id: str | None = None) -> str:
        id = id or blob_id(data)
        if not self.find(id):
            self._write(_blob_name(id), data)
        return id

    def find(self, id: str) -> str | None:
        """Return the path of a file, if it is here."""
        return self._find(_blob_name(id))

    def load(self, key: Key, type: type[T]) -> T | None:
        """A record that is damaged, or is of another release, counts as absent."""
        path = self._find(_record_name(key))
        try:
            return msgspec.json.decode(Path(path).read_bytes(), type=type) if path else None
        except (OSError, msgspec.DecodeError):
            return None

    def save(self, key: Key, record: object) -> None:
        self._write(_record_name(key), msgspec.json.encode(record))

    def _find(self, name: str) -> str | None:
        return next(filter(os.path.isfile, (f"{self._own}/{name}", f"{self._shared}/{name}")), None)

    def _write(self, name: str, data: bytes) -> None:
        # Nothing is flushed to disk, since whatever a crash spoils is noticed and fetched again.
        path = self._own / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
            file.write(data)
        Path(file.name).replace(path)


def _blob_name(id: str) -> str:
    return f"files/{id[:2]}/{id[2:]}"


def _record_name(key: Key) -> str:
    return f"records/{key[0]}/{hashlib.sha256(msgspec.json.encode(key)).hexdigest()[:32]}.json"


def read_verified(path: str, id: str) -> bytes | None:
    """Return a stored file. One that is not what its ID says is deleted, so that it is fetched again."""
    try:
        data = Path(path).read_bytes()
    except FileNotFoundError:
        return None
    if blob_id(data, "sha256" if len(id) == 64 else "sha1") == id:
        return data
    Path(path).unlink(missing_ok=True)
    return None


def downloaded_bytes() -> int:
    """Measure the downloads. There may be very many, so a folder is counted again only if it has changed."""
    root = home() / FOLDER
    known: dict[str, tuple[int, int]] = {}
    with suppress(OSError, msgspec.DecodeError):
        known = msgspec.json.decode((root / _SIZES).read_bytes(), type=dict[str, tuple[int, int]])
    total, settled = 0, {}
    for folder in _folders(root):
        with suppress(OSError):
            name, changed = f"{folder.parent.name}/{folder.name}", folder.stat().st_mtime_ns
            counted_at, size = known.get(name, (None, 0))
            if counted_at != changed:
                size = Usage.of(folder).bytes
            total += size
            if time.time_ns() - changed > _SETTLED_NANOSECONDS:
                settled[name] = (changed, size)
    if settled != known:
        with suppress(OSError):  # The home may be read-only, and a spoilt file only means counting again.
            (root / _SIZES).write_bytes(msgspec.json.encode(settled))
    return total


def clear_downloads() -> int:
    """Delete the downloads, and return their bytes. No index needs them to answer."""
    root = home() / FOLDER
    freed = downloaded_bytes()
    for name in ("files", "records", _SIZES):
        remove(root / name)
    with suppress(OSError):
        root.rmdir()
    return freed


def _folders(root: Path) -> list[Path]:
    return [*root.glob("files/*"), *root.glob("records/*")]
