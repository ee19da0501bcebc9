"""A distribution's files as Python's import system would see them, and which of its modules are public."""

import re
from collections.abc import Iterator

from indexer.projects.context import Files

MAX_DEPTH = 20

_NOT_THE_LIBRARY = re.compile(
    r"bench(marks?)?|bin|build|ci|demos?|dist|docs?|examples?|noxfile|samples?|scripts?|setup|tasks"
    r"|test(ing)?|tools|versioneer"
)
_NOT_PUBLIC = re.compile(r"_.*|tests|test_.*|.*_tests?|conftest|vendor(ed)?")


class Importable:
    """These `Files` have the top-level modules at their root, even those of `src/` or of `NAME-stubs/`."""

    def __init__(self, files: Files, distribution: str) -> None:
        self._files = files
        is_source = any(map(files.exists, ("PKG-INFO", "pyproject.toml", "setup.py")))
        is_source = is_source and not any(name.endswith(".dist-info/") for name in files.names(""))
        folders = [
            folder for folder in ("src/", "lib/", "python/") if is_source and folder in files.names("")
        ]
        self._tops: dict[str, list[str]] = {}
        for root in (*folders, ""):
            self._tops = self._modules_in(root, _plain(distribution), is_source)
            if self._tops:
                break

    def read(self, path: str) -> str:
        return self._files.read(self._real(path) or path)

    def exists(self, path: str) -> bool:
        return self._real(path) is not None

    def names(self, directory: str) -> list[str]:
        if not directory:
            return sorted(self._tops)
        top, _, rest = directory.partition("/")
        folders = [(folder + rest).rstrip("/") for folder in self._tops.get(f"{top}/", ())]
        return sorted({name for folder in folders for name in self._files.names(folder)})

    def tops(self) -> set[str]:
        return set(map(_stem, self._tops))

    def public_modules(self, folder: str = "") -> Iterator[tuple[str, str]]:
        """Yield each one's dotted name, with the path of its source or else of its stub."""
        names = self.names(folder)
        prefix = f"{folder}/" if folder else ""
        # Frameworks offer helpers in a package named "test", but others keep their own tests there.
        if folder.endswith("/test") and any(name.startswith("test_") for name in names):
            return
        for stem, name in {_stem(name): name for name in reversed(names) if _is_module(name)}.items():
            if stem == "__init__":
                yield folder.replace("/", "."), prefix + name
            elif not stem.isidentifier() or _NOT_PUBLIC.fullmatch(stem):
                continue
            elif not name.endswith("/"):
                yield (prefix + stem).replace("/", "."), prefix + name
            elif folder.count("/") < MAX_DEPTH:
                yield from self.public_modules(prefix + stem)

    def _real(self, path: str) -> str | None:
        top, slash, rest = path.partition("/")
        places = (place + rest for place in self._tops.get(top + slash, ()))
        return next(filter(self._files.exists, places), None)

    def _modules_in(self, root: str, wanted: str, is_source: bool) -> dict[str, list[str]]:
        tops: dict[str, list[str]] = {}
        for name in self._files.names(root.rstrip("/")):
            imported = name.replace("-stubs/", "/")
            stem = _stem(imported)
            is_other = _NOT_THE_LIBRARY.fullmatch(stem) and _plain(stem) != wanted
            if stem.isidentifier() and not is_other and self._holds_python(root + name):
                tops.setdefault(imported, []).append(root + name)
        # Beside the library, a source archive has whatever its authors work with.
        named = {name: paths for name, paths in tops.items() if _plain(_stem(name)) == wanted}
        return named | _private(tops) if named and is_source and not root else tops

    def _holds_python(self, path: str) -> bool:
        if not path.endswith("/"):
            return _is_module(path)
        names = self._files.names(path.rstrip("/")) if path.count("/") < MAX_DEPTH else []
        return any(self._holds_python(path + name) for name in sorted(names, key=lambda n: n.endswith("/")))


def _private(tops: dict[str, list[str]]) -> dict[str, list[str]]:
    return {name: paths for name, paths in tops.items() if name.startswith("_")}


def _is_module(name: str) -> bool:
    return name.endswith(("/", ".py", ".pyi"))


def _stem(name: str) -> str:
    return re.sub(r"(/|\.pyi?)$", "", name)


def _plain(name: str) -> str:
    return re.sub(r"[-_.]", "", name).lower()
