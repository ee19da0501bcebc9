"""The files of one package, whether they are installed or came from an archive."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from indexer.content.pages import MAX_PAGE_BYTES, blob_id
from indexer.packages.store import Store
from indexer.projects import paths
from indexer.projects.context import Unavailable
from indexer.projects.dependencies import digest
from indexer.projects.tree import TOO_LARGE, File, TreeFiles

_NO_TEXT = re.compile(
    r".*\.(?:map|pyc|so|pyd|dll|dylib|node|wasm|exe|a|lib|po|mo|svg|png|jpe?g|gif|ico|webp|woff2?|[to]tf|gz|zip"
    r"|min\.js|tsbuildinfo)",
    re.IGNORECASE,
)


def may_be_useful(path: str) -> bool:
    """Whether a file could be a page, a declaration, or something that a page includes."""
    return not _NO_TEXT.fullmatch(path)


class Bundle:
    """This is a `Tree`. It can be sent to a worker process, which then reads the files itself."""

    def __init__(self, places: Mapping[str, str], ids: Mapping[str, str] | None = None) -> None:
        """`places` says where each file is on disk. Files from the store also have their `ids`."""
        self.places, self._ids = places, ids
        self._folders: dict[str, dict[str, None]] = defaultdict(dict)
        for path in places:
            folder, name = paths.parent(path), paths.name_of(path)
            while name not in self._folders[folder]:
                self._folders[folder][name] = None
                if folder:
                    folder, name = paths.parent(folder), paths.name_of(folder) + "/"

    @classmethod
    def stored(cls, store: Store, ids: Mapping[str, str]) -> "Bundle | None":
        """Return None if one of the files is lost or damaged, so that the archive is fetched again."""
        places = {path: place for path, id in ids.items() if (place := store.find(id))}
        return cls(places, ids) if len(places) == len(ids) else None

    def files(self) -> TreeFiles:
        return TreeFiles(self, lambda path: "")

    def text(self, path: str) -> str:
        """A file that is missing or unreadable is empty."""
        try:
            return self.files().read(path)
        except Unavailable:
            return ""

    def digest(self, pattern: re.Pattern[str]) -> str:
        """Return a hash of the files whose paths match."""
        return digest([(path, self._hash(path)) for path in sorted(filter(pattern.fullmatch, self.places))])

    def names(self, folder: str) -> Collection[str]:
        return self._folders.get(folder, ())

    def refusal(self, path: str) -> str:
        return ""

    def file(self, path: str) -> File:
        if self._ids is not None:
            return File(self._ids[path], Path(self.places[path]).read_bytes)
        try:
            with Path(self.places[path]).open("rb") as file:
                data = file.read(MAX_PAGE_BYTES + 1)
        except OSError:
            raise Unavailable("unreadable") from None
        if len(data) > MAX_PAGE_BYTES:
            raise Unavailable(TOO_LARGE)
        return File(blob_id(data), lambda: data)

    def prefetch(self, wanted: Iterable[str]) -> None:
        """The files are on the disk already."""

    def _hash(self, path: str) -> str:
        try:
            return self.file(path).hash
        except Unavailable as error:
            return str(error)
