"""Python's requirements, such as `httpx[socks]>=0.28; python_version >= "3.11"`."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.markers import Marker
from packaging.requirements import Requirement

from indexer.packages.locks.dependency import FLAT, PATH, UNKNOWN_INDEX, URL, Dependency, index_at
from indexer.packages.locks.files import damaged
from indexer.packages.locks.pythons import pythons_of
from indexer.packages.locks.ranges import standard_range
from indexer.packages.names import normalise
from indexer.text.addresses import is_web
from indexer.text.versions import VersionKey, version_key

_NAMED = re.compile(r"\s*([a-zA-Z0-9][\w.-]*+)(?![:/+])\s*(?:\[[^\]]*\])?", re.ASCII)


def parse_requirement(text: str, file: Path, folder: Path, place: str = "a line") -> Dependency:
    """One that is for another platform counts as optional. One that can't be read has a `problem`."""
    try:
        requirement = _requirement(text)
    except ValueError:
        named = _NAMED.match(text)
        return unreadable(named[1] if named else "", file, folder, place)
    name = normalise("pypi", requirement.name)
    is_optional = requirement.marker is not None and not holds(str(requirement.marker), folder)
    dependency = Dependency("pypi", name, folder, str(requirement.specifier), is_optional=is_optional)
    if requirement.url:
        return replace(dependency, private=origin_of(requirement.url))
    exact = [
        each.version
        for each in requirement.specifier
        if each.operator in ("==", "===") and not each.version.endswith("*")
    ]
    return replace(dependency, pinned=(exact[0],), pinned_in=file.name) if exact else dependency


def _requirement(text: str) -> Requirement:
    with suppress(ValueError):
        return Requirement(text.strip())
    # uv, and pip before 24.1, also take ranges that the standard does not.
    named = _NAMED.match(text)
    written, semicolon, marker = text[named.end() if named else 0 :].partition(";")
    written = written.strip().removeprefix("(").removesuffix(")")
    if not named or not re.fullmatch(r"(?:[<>]|[=!~]=)[^|]*", written):
        raise ValueError("it is no requirement")
    return Requirement(f"{named[0]}{standard_range(written)}{semicolon}{marker}")


def unreadable(name: str, file: Path, folder: Path, place: str) -> Dependency:
    """The line itself is not quoted, since it may hold a credential."""
    name = normalise("pypi", name) or f"{place} of {file.name}"
    return Dependency("pypi", name, folder, problem=f"{place} of {file.name} is no requirement")


def require_readable(path: Path, dependencies: Sequence[Dependency]) -> None:
    """A file with nothing but bad lines is damaged, so all that came from it is kept."""
    if dependencies and all(each.problem for each in dependencies):
        raise damaged(path, dependencies[0].problem)


def origin_of(location: str) -> str:
    return URL if "://" in location and not location.startswith("file:") else PATH


def from_indexes(dependency: Dependency, addresses: Iterable[str | None], start: Path) -> Dependency:
    """A relative path starts at `start`. An address that cannot be used leaves only the installed files."""
    unknown = replace(dependency, private=dependency.private or UNKNOWN_INDEX)
    indexes: list[str | None] = []
    for address in addresses:
        if address is None:
            indexes.append(None)
            continue
        kind = FLAT if address.startswith(FLAT) else ""
        # The environment is never read, since the file may be a stranger's.
        plain = re.sub(r"(?<=://)[^/]*\$[^/]*@", "", address.removeprefix(kind))
        if not plain or "$" in plain:
            return unknown
        if is_web(plain):
            indexes.append(kind + plain if kind else index_at(plain))
            continue
        path = _local_path(plain, start)
        if not kind and not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir can raise
            return unknown
        if _has_package(path, dependency.name, is_flat=bool(kind)):
            indexes.append(kind + path.as_uri())
    return replace(dependency, indexes=tuple(dict.fromkeys(indexes))) if indexes else unknown


def _local_path(address: str, start: Path) -> Path:
    if address.startswith("file:"):
        from urllib.request import url2pathname

        address = url2pathname(re.sub(r"^file:(?://(?:localhost)?)?", "", address))
    return (start / os.path.expanduser(address)).absolute()  # noqa: PTH111 - Path's raises on `~x`


def _has_package(index: Path, name: str, *, is_flat: bool) -> bool:
    """A flat index may also be a page of links, which is not read here."""
    with suppress(OSError, ValueError):
        if not is_flat:
            return (index / name).is_dir()
        if index.is_file():
            return True
        archive = re.compile("[-_.]+".join(map(re.escape, name.split("-"))) + r"-\d", re.IGNORECASE)
        return any(map(archive.match, os.listdir(index)))  # noqa: PTH208 - a Path for each name is slow
    return False


def likeliest_first(versions: Iterable[tuple[str, list[str]]], folder: Path) -> list[str]:
    """Order versions that come with their markers: those for this platform first, and then the newest."""
    versions = list(versions)
    if len(versions) > 1:

        def rank(pair: tuple[str, list[str]]) -> tuple[bool, VersionKey]:
            return not pair[1] or any(holds(marker, folder) for marker in pair[1]), version_key(pair[0])

        versions.sort(key=rank, reverse=True)
    return list(dict.fromkeys(version for version, _ in versions))


def holds(marker: str, folder: Path) -> bool:
    """Whether a marker fits this platform and the project's Python. One that cannot be judged does."""
    python = pythons_of([folder], [folder / ".venv", folder / "venv"])[-1]
    environment = {"python_full_version": python, "python_version": python.rpartition(".")[0]}
    with suppress(ValueError, KeyError):
        return Marker(marker).evaluate(environment)
    return True
