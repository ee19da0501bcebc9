"""Which files hold a module."""

import posixpath
import sys
from collections.abc import Iterator, Sequence

from indexer.projects.context import Files

_SOURCE_FOLDERS = ("", "src", "lib", "python")
_NOT_THE_LIBRARY = {"benchmarks", "build", "dist", "doc", "docs", "examples", "node_modules", "test", "tests"}


class Finder:
    def __init__(self, files: Files, roots: Sequence[str]) -> None:
        """Packages are looked for in `roots`, in the folders above them, and in each one's `src`."""
        self._files = files
        folders = [*roots, *(folder for root in roots for folder in _above(root)), ""]
        candidates = [*roots, *(_join(folder, inner) for folder in folders for inner in _SOURCE_FOLDERS)]
        self._roots = list(dict.fromkeys(candidates))
        self._homes: dict[str, list[str]] = {}
        self._searched: set[str] = set()

    def locate(self, module: str) -> str | None:
        """Return the path of a module's file without its suffix, which for a package ends in `/__init__`."""
        for home in self._home(module.partition(".")[0]):
            if stem := self._stem(_join(home, module.replace(".", "/"))):
                return stem
        return None

    def submodules(self, package: str) -> list[str]:
        names = []
        for home in self._home(package.partition(".")[0]):
            for name in self._files.names(_join(home, package.replace(".", "/"))):
                if name.endswith(("/", ".py", ".pyi")):
                    names.append(name.rstrip("/").removesuffix(".pyi").removesuffix(".py"))
        return sorted({name for name in names if name.isidentifier() and name != "__init__"})

    def search(self, top: str) -> bool:
        """Look further for a package that the docs ask for: in a monorepo, or with no `__init__.py`.

        Return whether that finds one that was not known.
        """
        if top in self._searched or self._home(top):
            return False
        self._searched.add(top)
        homes = [root for root in self._roots if self._stem(_join(root, top))]
        homes = homes or [folder for folder in self._projects() if self._is_package(_join(folder, top))][:1]
        self._homes[top] = homes or [
            folder for folder in (*self._roots, *self._projects()) if f"{top}/" in self._files.names(folder)
        ]
        return bool(self._homes[top])

    def _home(self, top: str) -> list[str]:
        """Return the folders that hold a top-level package. Only a namespace package has more than one."""
        if top not in self._homes:
            roots = () if top in sys.stdlib_module_names else self._roots
            home = next((root for root in roots if self._stem(_join(root, top))), None)
            self._homes[top] = [] if home is None else [home]
        return self._homes[top]

    def _stem(self, path: str) -> str | None:
        for stem in (f"{path}/__init__", path):
            if self._files.exists(f"{stem}.py") or self._files.exists(f"{stem}.pyi"):
                return stem
        return None

    def _is_package(self, folder: str) -> bool:
        return self._stem(folder) == f"{folder}/__init__"

    def _projects(self, folder: str = "", depth: int = 3) -> Iterator[str]:
        """Return the folders near the root that are not packages themselves, such as `packages/core/src`."""
        for name in self._files.names(folder):
            inner = _join(folder, name.rstrip("/"))
            is_wanted = name.endswith("/") and name[0] not in "._" and name[:-1] not in _NOT_THE_LIBRARY
            if is_wanted and (depth > 1 or name[:-1] in _SOURCE_FOLDERS) and not self._is_package(inner):
                yield inner
                if depth > 1:
                    yield from self._projects(inner, depth - 1)


def _above(folder: str) -> Iterator[str]:
    while folder := posixpath.dirname(folder):
        yield folder


def _join(folder: str, name: str) -> str:
    return "/".join(filter(None, (folder, name)))
