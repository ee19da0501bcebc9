"""A commit as the files that its pages may include. They are downloaded in few requests."""

import posixpath
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Protocol

from indexer.content.formats import extension_of
from indexer.content.pages import MAX_PAGE_BYTES
from indexer.projects import paths
from indexer.projects.context import Unavailable
from indexer.projects.tree import LINK, TOO_LARGE, File
from indexer.sources.git.repository import Entry
from indexer.sources.selection import lfs_pointer, to_key

LINK_MODE = "120000"
SUBMODULE_MODE = "160000"
FIRST_BATCH = 200
GROWTH = 8
"""Each further request for files with one extension asks for this many times more."""
NARROW_REQUESTS = 4
"""After this many requests, one takes the files near the missing one whatever their extension."""

_MEDIA = frozenset(
    {"avif", "gif", "gz", "ico", "jar", "jpeg", "jpg", "mov", "mp3", "mp4", "pdf", "png", "psd", "svg", "ttf"}
    | {"wasm", "webm", "webp", "woff", "woff2", "zip"}
)


class Objects(Protocol):
    """This is what a tree needs of a repository. `Repository` describes each method."""

    def entries(self, commit: str) -> Iterator[Entry]: ...
    def has(self, blob: str) -> bool: ...
    def download(self, blobs: Iterable[str]) -> None: ...
    def size(self, blob: str) -> int: ...
    def read(self, blob: str) -> bytes: ...


class GitTree:
    def __init__(self, repository: Objects, commit: str) -> None:
        self._repository = repository
        self.entries: dict[str, Entry] = {to_key(entry.path): entry for entry in repository.entries(commit)}
        """These are its files, links and submodules, by path."""
        self._folders: dict[str, dict[str, None]] = defaultdict(dict)
        for path, entry in self.entries.items():
            folder, name = paths.parent(path), paths.name_of(path)
            name += "/" if entry.mode == SUBMODULE_MODE else ""
            while name not in self._folders[folder]:
                self._folders[folder][name] = None
                if folder:
                    folder, name = paths.parent(folder), paths.name_of(folder) + "/"
        self._requests: Counter[str | None] = Counter()
        self._lock = threading.Lock()

    def names(self, folder: str) -> Collection[str]:
        return self._folders.get(folder, ())

    def refusal(self, path: str) -> str:
        entry = self.entries.get(path.rstrip("/"))
        return {LINK_MODE: LINK, SUBMODULE_MODE: "submodule"}.get(entry.mode, "") if entry else ""

    def file(self, path: str) -> File:
        return File(self.entries[path].id, partial(self._load, path))

    def prefetch(self, wanted: Iterable[str]) -> None:
        entries = filter(None, map(self.entries.get, wanted))
        self._repository.download(entry.id for entry in entries if entry.mode != SUBMODULE_MODE)

    def _load(self, path: str) -> bytes:
        blob = self.entries[path].id
        with self._lock:
            if not self._repository.has(blob):
                self.prefetch([path, *self._likely_next(path)])
        if (size := self._repository.size(blob)) > MAX_PAGE_BYTES:
            raise Unavailable(TOO_LARGE)
        data = self._repository.read(blob)
        if lfs_pointer(path, size, lambda: data):
            raise Unavailable("Git LFS")
        return data

    def _likely_next(self, path: str) -> list[str]:
        """A page that includes one example is followed by pages that include those like it and near it."""
        extension = extension_of(path) if self._requests.total() < NARROW_REQUESTS else None
        count = FIRST_BATCH * GROWTH ** self._requests[extension]
        self._requests[extension] += 1

        def is_alike(other: str) -> bool:
            return (
                extension_of(other) not in _MEDIA if extension is None else extension_of(other) == extension
            )

        absent = [other for other, entry in self.entries.items() if not self._repository.has(entry.id)]
        nearest = sorted(
            filter(is_alike, absent), key=lambda other: -len(posixpath.commonpath([path, other]))
        )
        return nearest[:count]
