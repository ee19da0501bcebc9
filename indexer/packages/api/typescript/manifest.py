"""Which file a package gives for a subpath, by the rules of Node.js and TypeScript."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from indexer.projects.context import Files, Unavailable
from indexer.projects.settings import table

MAX_DEPTH = 8
"""A pattern such as `./*` is matched this many folders deep."""

_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts", ".ts", ".mts", ".cts", ".tsx")
_SCRIPTS = (".js", ".mjs", ".cjs", ".jsx")
_SUFFIX = re.compile(r"(?:\.d)?\.([cm]?)[jt]sx?$")
_CONDITIONS = ("types", "typings", "import", "node", "default", "require")
_NOT_PUBLIC = re.compile(
    r"(?:^|/)(?:[_.]|(?:internals?|private|node_modules|tests?)(?:/|$))|\.(?:test|spec)$"
)
_BUILT = re.compile(
    r"(?:bin|build|cjs|dist|es\d*|esm|legacy|lib|modern|node|out|src|ts\d.*|types|typings|umd)/"
)


class Manifest:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.is_damaged = False
        self._fields = self._read("package.json")

    def depends_on(self, package: str) -> bool:
        """Peers don't count: their docs are the user's own to ask for."""
        return package in table(self._fields, "dependencies")

    def entry(self, subpath: str, *, scripts: bool) -> str | None:
        """The declarations or, with `scripts`, the JavaScript that a subpath leads to. The root is ""."""
        candidates = [*_through(self._exports(), f"./{subpath}" if subpath else ".")]
        if not subpath:
            candidates += self._mains(self._fields, scripts)
        for candidate in (*candidates, subpath or "index"):
            for path in (*self._for_version(candidate), candidate):
                if found := self.file(path, scripts=scripts):
                    return found
        return None

    def private_import(self, specifier: str, *, scripts: bool) -> str | None:
        """For a specifier that starts with `#`."""
        targets = _through(table(self._fields, "imports"), specifier)
        return next(filter(None, (self.file(target, scripts=scripts) for target in targets)), None)

    def file(self, path: str, *, scripts: bool, is_main: bool = False) -> str | None:
        """A path may lack its suffix, have that of the compiled file, or name a folder."""
        path = posixpath.normpath(path)
        if path.startswith(("..", "/")):
            return None
        stem, suffixes = _SUFFIX.sub("", path), _SCRIPTS if scripts else _DECLARATIONS
        written = _SUFFIX.search(path)
        own = (
            [path]
            if path.endswith(suffixes)
            else [f"{stem}.d.{written[1]}ts"]
            if written and not scripts
            else []
        )
        if found := next(filter(self.files.exists, [*own, *(stem + suffix for suffix in suffixes)]), None):
            return found
        inner = (
            [] if is_main else self._mains(self._read(posixpath.normpath(f"{path}/package.json")), scripts)
        )
        mains = (self.file(f"{path}/{main}", scripts=scripts, is_main=True) for main in inner)
        indexes = (posixpath.normpath(f"{path}/index{suffix}") for suffix in suffixes)
        return next(filter(None, mains), None) or next(filter(self.files.exists, indexes), None)

    def entries(self, *, scripts: bool) -> dict[str, str]:
        """The files of the root and of the subpaths that `exports` lists."""
        paths = {subpath: self.entry(subpath, scripts=scripts) for subpath in ("", *self._subpaths())}
        return {subpath: path for subpath, path in paths.items() if path}

    def loose_entries(self) -> dict[str, str]:
        """With no `exports`, anything can be imported, and what lies at the top is likely meant to be."""
        names = [] if self._exports() else self.files.names("")
        subpaths = {name.removesuffix(".d.ts") for name in names if name.endswith(".d.ts")} - {"index"}
        for folder in (name[:-1] for name in names if name.endswith("/") and not _BUILT.fullmatch(name)):
            if self.entry(folder, scripts=False):
                subpaths.add(folder)
            elif _is_public(folder):
                inside = (name for name in self.files.names(folder) if name.endswith(".d.ts"))
                subpaths.update(f"{folder}/{name.removesuffix('.d.ts')}" for name in inside)
        paths = {one: self.entry(one, scripts=False) for one in sorted(subpaths) if _is_public(one)}
        return {subpath: path for subpath, path in paths.items() if path}

    def _subpaths(self) -> list[str]:
        exports = self._exports()
        subpaths = {key[2:] for key in exports if "*" not in key}
        for key in (key for key in exports if "*" in key):
            for pattern in _targets(exports[key]):
                subpaths.update(key[2:].replace("*", middle) for middle in self._matches(pattern))
        subpaths -= {one for one in subpaths if _SUFFIX.search(one) and _SUFFIX.sub("", one) in subpaths}
        return sorted(one for one in subpaths if _is_public(one) and any(_through(exports, f"./{one}")))

    def _matches(self, pattern: str) -> Iterator[str]:
        """What the star of a pattern stands for in each file of code that it matches."""
        before, _, after = pattern.removeprefix("./").partition("*")
        ending = _SUFFIX.sub("", after)
        for path in self._below(before.rpartition("/")[0], MAX_DEPTH):
            stem = _SUFFIX.sub("", path)
            if stem != path and stem.startswith(before) and stem.endswith(ending):
                yield stem.removeprefix(before).removesuffix(ending)

    def _exports(self) -> Mapping[str, Any]:
        exports = self._fields.get("exports")
        if any(key.startswith(".") for key in table(exports)):
            return table(exports)
        return {".": exports} if exports else {}

    def _mains(self, fields: Mapping[str, Any], scripts: bool) -> list[str]:
        names = ("module", "main") if scripts else ("types", "typings", "main", "module")
        return [fields[name] for name in names if isinstance(fields.get(name), str) and fields[name]]

    def _for_version(self, path: str) -> Iterator[str]:
        """What `typesVersions` gives the newest TypeScript."""
        for versions, paths in table(self._fields, "typesVersions").items():
            if versions.startswith((">", "*")) and "<" not in versions:
                yield from _through(table(paths), path.removeprefix("./"))

    def _below(self, folder: str, depth: int) -> Iterator[str]:
        for name in self.files.names(folder):
            path = posixpath.join(folder, name)
            if not name.endswith("/"):
                yield path
            elif depth and _is_public(name):
                yield from self._below(path.rstrip("/"), depth - 1)

    def _read(self, path: str) -> Mapping[str, Any]:
        try:
            return table(json.loads(self.files.read(path))) if self.files.exists(path) else {}
        except (Unavailable, ValueError, RecursionError):
            self.is_damaged = True
            return {}


def _is_public(subpath: str) -> bool:
    return bool(subpath) and not _NOT_PUBLIC.search(subpath) and not subpath.endswith((".json", ".css"))


def _through(mapping: Mapping[str, Any], key: str) -> Iterator[str]:
    """The targets of the key itself, or else of the pattern that matches most of it."""
    if key in mapping:
        yield from _targets(mapping[key])
        return
    for pattern in sorted(
        (one for one in mapping if "*" in one), key=lambda one: (-one.index("*"), -len(one))
    ):
        before, _, after = pattern.partition("*")
        if key.startswith(before) and key.endswith(after):
            middle = key[len(before) :].removesuffix(after)
            yield from (target.replace("*", middle) for target in _targets(mapping[pattern]))
            return


def _targets(target: object, depth: int = MAX_DEPTH) -> Iterator[str]:
    """Every path under its conditions, the usual ones first."""
    if isinstance(target, str):
        yield target
    elif isinstance(target, dict | list) and depth:
        if isinstance(target, dict):
            # `types@>=5.5` is for a recent TypeScript, and a plain `types` beside it for the older ones.
            newest = [name for name in target if name.startswith("types@>") and "<" not in name]
            order = dict.fromkeys([*newest, *filter(target.__contains__, _CONDITIONS), *target])
            target = [target[condition] for condition in order]
        for inner in target:
            yield from _targets(inner, depth - 1)
