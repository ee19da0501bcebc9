"""The versions of Python that a project may run on."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import tomli
from packaging.specifiers import SpecifierSet

from indexer.config.dependency_files import PYTHON_MANIFEST
from indexer.errors import DocdeltaError
from indexer.packages.locks.files import read_text
from indexer.packages.locks.ranges import standard_range

_VERSION = re.compile(r"^(?:version(?:_info)?\s*=\s*|\w+[-@]|python)?(\d+\.\d+)(\.\d+)?", re.MULTILINE)
_LAST_PATCH = ".99"
"""A version such as 3.12 stands for the newest of its patch releases."""
_EVERY = tuple(f"3.{minor}{_LAST_PATCH}" for minor in range(40))


def pythons_of(folders: Sequence[Path], environments: Sequence[Path]) -> Sequence[str]:
    """Return the one version in use, or else all that the project allows, the oldest first.

    `folders` are the project's and those above it. An environment that it doesn't allow is another's.
    """
    manifests = (folder / PYTHON_MANIFEST for folder in folders)
    declared = _declared(_text(next((path for path in manifests if path.is_file()), None)))
    for text in _mentions(folders, environments):
        if (match := _VERSION.search(text)) and (version := match[1] + (match[2] or _LAST_PATCH)) in declared:
            return [version]
    return _allowed(declared)


def supports(requires_python: str, pythons: Sequence[str]) -> bool:
    """Whether a release runs on any of these. As in pip, it does if what it requires makes no sense."""
    required = _specifiers(requires_python)
    return any(python in required for python in pythons)


def _mentions(folders: Sequence[Path], environments: Sequence[Path]) -> Iterator[str]:
    for environment in environments:
        yield _text(environment / "pyvenv.cfg")
        # conda writes no such file.
        yield from (path.parent.name for path in sorted(environment.glob("lib/python*/site-packages"))[-1:])
    yield from (_text(folder / ".python-version") for folder in folders)


def _text(path: Path | None) -> str:
    with suppress(DocdeltaError):
        return read_text(path) if path else ""
    return ""


@lru_cache(maxsize=16)
def _declared(manifest: str) -> SpecifierSet:
    with suppress(ValueError, RecursionError, LookupError, TypeError, AttributeError):
        file = tomli.loads(manifest)
        written = file.get("project", {}).get("requires-python")
        return _specifiers(written or file["tool"]["poetry"]["dependencies"]["python"])
    return SpecifierSet()


@lru_cache(maxsize=256)
def _specifiers(written: str) -> SpecifierSet:
    with suppress(ValueError):
        return SpecifierSet(standard_range(written))
    return SpecifierSet()


@lru_cache(maxsize=16)
def _allowed(declared: SpecifierSet) -> Sequence[str]:
    """A range such as `==3.12.4` holds no version but the one that it names."""
    named = re.findall(r"\d+\.\d+(?:\.\d+)?", str(declared))
    in_full = [version if version.count(".") == 2 else f"{version}.0" for version in named]
    return tuple(declared.filter(_EVERY)) or tuple(declared.filter(in_full)) or _EVERY
