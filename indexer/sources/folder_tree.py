"""A folder, or the repository around it, as the files that its pages may include."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from indexer.content.pages import MAX_PAGE_BYTES, content_hash
from indexer.projects import paths
from indexer.projects.context import Unavailable
from indexer.projects.tree import LINK, TOO_LARGE, File, TreeFiles
from indexer.sources.gitignore import Ignores
from indexer.sources.selection import to_key

_UNREADABLE = "unreadable"


def tree_around(folder: Path) -> tuple["FolderTree", str, bool]:
    """Return the files that a folder's pages may use, its path among them, and whether they are a repository.

    A folder that git ignores is no part of its repository, and a home directory in git is no project.
    """
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    home = os.path.realpath(os.path.expanduser("~"))  # noqa: PTH111 - Path's raises if there is no home
    if top is not None and str(top) != home:
        tree, inside = FolderTree(top), to_key(os.fsencode("/".join(folder.relative_to(top).parts)))
        if not inside or not TreeFiles(tree, lambda path: "").obstacle(inside + "/"):
            return tree, inside, True
    return FolderTree(folder), "", False


class FolderTree:
    """Nothing is read until it is asked for."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._listings: dict[str, dict[str, os.DirEntry[str]]] = {}
        self._rules: dict[str, Ignores] = {}

    def names(self, folder: str) -> Collection[str]:
        return self._listing(folder)

    def refusal(self, path: str) -> str:
        entry, is_folder = self._entry(path), path.endswith("/")
        try:
            if self._ignores(paths.parent(path.rstrip("/"))).match(entry.path + ("/" if is_folder else "")):
                return "ignored"
            if entry.is_symlink():
                return LINK
            return "" if is_folder or entry.is_file() else _UNREADABLE
        except OSError:
            return _UNREADABLE

    def file(self, path: str) -> File:
        try:
            with Path(self._entry(path).path).open("rb") as file:
                if os.fstat(file.fileno()).st_size > MAX_PAGE_BYTES:
                    raise Unavailable(TOO_LARGE)
                data = file.read()
        except OSError:
            raise Unavailable(_UNREADABLE) from None
        return File(content_hash(data), lambda: data)

    def prefetch(self, wanted: Iterable[str]) -> None:
        """Files on a disk need no fetching."""

    def _entry(self, path: str) -> os.DirEntry[str]:
        folder = paths.parent(path.rstrip("/"))
        return self._listing(folder)[paths.relative(path, folder)]

    def _location(self, folder: str) -> Path:
        return Path(self._entry(folder + "/").path) if folder else self._root

    def _listing(self, folder: str) -> dict[str, os.DirEntry[str]]:
        if folder not in self._listings:
            found = {}
            with suppress(OSError), os.scandir(self._location(folder)) as listing:
                for entry in listing:
                    slash = "/" if entry.is_dir(follow_symlinks=False) else ""
                    found[to_key(os.fsencode(entry.name)) + slash] = entry
            self._listings[folder] = found
        return self._listings[folder]

    def _ignores(self, folder: str) -> Ignores:
        if folder not in self._rules:
            ignores = self._ignores(paths.parent(folder)) if folder else Ignores.above(self._root)
            if not {".git", ".git/"}.isdisjoint(self._listing(folder)):
                ignores = ignores.with_repository(self._location(folder))
            self._rules[folder] = ignores.with_gitignore(self._location(folder))
        return self._rules[folder]
