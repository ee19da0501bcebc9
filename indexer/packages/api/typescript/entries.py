"""The modules that users can import from a package."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from indexer.packages.api.typescript.manifest import Manifest
from indexer.packages.api.typescript.program import Program, types_package
from indexer.packages.api.typescript.scopes import Place, Scope


class Entry(NamedTuple):
    specifier: str
    scope: Scope
    is_listed: bool
    """package.json names it. Any other is only a file that lies where it can be imported."""


def find_entries(program: Program, package: str) -> tuple[str, list[Entry]]:
    """Look for declarations in the package, then in `@types`, and only then read its code.

    Return the package that had them, too. All are read by then, since one may add to another.
    """
    for holder, scripts in ((package, False), (types_package(package), False), (package, True)):
        if not (manifest := program.manifest(holder)):
            continue
        if manifest.is_damaged:
            program.report("unreadable API source", f"{holder}/package.json")
        paths = manifest.entries(scripts=scripts)
        if not _describe_it(paths, manifest):
            continue
        entries = list(_read(program, package, holder, paths, is_listed=True))
        for entry in entries:
            for name in program.exports(entry.scope):
                program.exported(entry.scope, name)
        # A file that those have led to is a part of them, and no entry of its own.
        loose = manifest.loose_entries().items()
        paths = {subpath: path for subpath, path in loose if not program.has_read(Place(holder, path))}
        return holder, [*entries, *_read(program, package, holder, paths, is_listed=False)]
    return package, []


def _describe_it(paths: Mapping[str, str], manifest: Manifest) -> bool:
    """The declarations of a subpath are not those of a package that has a main module too."""
    return "" in paths or (bool(paths) and not manifest.entry("", scripts=True))


def _read(
    program: Program, package: str, holder: str, paths: Mapping[str, str], *, is_listed: bool
) -> Iterator[Entry]:
    for subpath, path in paths.items():
        scope = program.file(Place(holder, path))
        if scope and (scope.is_module or not path.endswith("ts")):
            yield Entry("/".join(filter(None, (_imported_as(package), subpath))), scope, is_listed)


def _imported_as(package: str) -> str:
    """Users import what `@types/a__b` describes from `@a/b`."""
    name = package.removeprefix("@types/")
    return "@" + name.replace("__", "/") if name != package and "__" in name else name
