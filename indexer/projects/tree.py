"""The files that a project may use, wherever they come from."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple, Protocol

from indexer.errors import NotIndexable
from indexer.projects import paths
from indexer.projects.context import Unavailable
from indexer.text.decoding import decode

LINK = "linked"
MISSING = "missing"
TOO_LARGE = "oversized"


class File(NamedTuple):
    hash: str
    load: Callable[[], bytes]
    """Raises `Unavailable`."""


class Tree(Protocol):
    """A folder, a commit or an archive. It is asked only about what it has listed, from several threads."""

    def names(self, folder: str) -> Collection[str]:
        """All that is in a folder. The name of a folder ends in a slash, and that of a link does not."""

    def refusal(self, path: str) -> str:
        """Why a file, or a folder with its slash, may not be used, such as "ignored". Empty if it may."""

    def file(self, path: str) -> File:
        """Raises `Unavailable`."""

    def prefetch(self, wanted: Iterable[str]) -> None:
        """These files are about to be loaded."""


class TreeFiles:
    """The `Files` of a tree. A path is followed name by name, so it cannot leave the tree or pass a link."""

    def __init__(self, tree: Tree, refusal: Callable[[str], str]) -> None:
        """`refusal` is the source's own say on a path, in the manner of `Tree.refusal`."""
        self.tree = tree
        self._own_refusal = refusal
        self._listings: dict[str, Collection[str]] = {}
        self._refusals: dict[str, str] = {}

    def read(self, path: str) -> str:
        return text_of(self.file(path))

    def exists(self, path: str) -> bool:
        return self.obstacle(paths.join("", path)) is None

    def names(self, directory: str) -> list[str]:
        folder = paths.join("", directory)
        start = folder and folder + "/"
        return sorted(name for name in self.listing(folder) if not self.refusal(start + name))

    def prefetch(self, wanted: Iterable[str]) -> None:
        self.tree.prefetch([path for path in wanted if self.exists(path)])

    def file(self, path: str) -> File:
        path = paths.join("", path)
        if obstacle := self.obstacle(path):
            raise Unavailable(obstacle[1])
        return self.tree.file(path)

    def obstacle(self, path: str) -> tuple[str, str] | None:
        """The first step on the way to a file, or to a folder with its slash, that fails, and the reason."""
        if path.startswith(("/", "../")) or path == "..":
            return "", "outside"
        folder = ""
        *folders, last = path.split("/")
        for name in [f"{each}/" for each in folders] + ([last] if last or not folders else []):
            step = f"{folder}/{name}" if folder else name
            if name not in self._listing(folder):
                is_other_kind = name[:-1] in self._listing(folder) and name.endswith("/")
                return step.rstrip("/"), (is_other_kind and self.refusal(step[:-1])) or MISSING
            if reason := self.refusal(step):
                return step.rstrip("/"), reason
            folder = step.rstrip("/")
        return None

    def listing(self, folder: str) -> Collection[str]:
        """All names in a folder, even those that are refused. It has none if it is refused itself."""
        return () if folder and self.obstacle(folder + "/") else self._listing(folder)

    def refusal(self, path: str) -> str:
        if path not in self._refusals:
            self._refusals[path] = self._own_refusal(path) or self.tree.refusal(path)
        return self._refusals[path]

    def _listing(self, folder: str) -> Collection[str]:
        if folder not in self._listings:
            self._listings[folder] = self.tree.names(folder)
        return self._listings[folder]


def text_of(file: File) -> str:
    try:
        return decode(file.load(), None)
    except NotIndexable:
        raise Unavailable("binary") from None
