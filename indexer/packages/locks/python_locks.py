"""The lock files of uv, Poetry and PDM, and the standard `pylock.toml`."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from indexer.packages.locks.dependency import FLAT, PATH, URL, WORKSPACE, Dependency
from indexer.packages.locks.files import damaged, read_toml
from indexer.packages.locks.specifiers import from_indexes, likeliest_first
from indexer.packages.names import normalise
from indexer.text.addresses import is_web

COMMANDS = {"uv.lock": "uv lock", "poetry.lock": "poetry lock", "pdm.lock": "pdm lock"}

_ORIGINS = dict.fromkeys(("editable", "virtual", "directory", "path", "file"), PATH)
_ORIGINS |= dict.fromkeys(("git", "vcs", "url", "archive"), URL)


class _Edge(Struct):
    name: str


class _Archive(Struct):
    hash: str = ""
    hashes: dict[str, str] = {}

    @property
    def digests(self) -> list[str]:
        listed = [self.hash, *(f"{name}:{value}" for name, value in self.hashes.items())]
        return [digest.lower() for digest in listed if ":" in digest]


class _Package(Struct, rename="kebab"):
    """These are the fields of all four formats."""

    name: str
    version: str = ""
    source: dict[str, Any] = {}
    resolution_markers: list[str] = []
    marker: str = ""
    markers: str | dict[str, str] = ""
    index: str | None = None
    dependencies: Any = None
    optional_dependencies: dict[str, list[_Edge]] = {}
    dev_dependencies: dict[str, list[_Edge]] = {}
    sdist: _Archive | None = None
    wheels: list[_Archive] = []
    files: list[_Archive] = []
    git: Any = None
    vcs: Any = None
    url: Any = None
    archive: Any = None
    path: Any = None
    directory: Any = None

    @property
    def private(self) -> str:
        kinds = [self.source["type"]] if "type" in self.source else list(self.source)
        kinds += [kind for kind in _ORIGINS if getattr(self, kind, None)]
        return next((_ORIGINS[kind] for kind in map(str, kinds) if kind in _ORIGINS), "")

    @property
    def address(self) -> str | None:
        address = self.source.get("registry") or self.source.get("url") or self.index
        return str(address) if address else None

    @property
    def hashes(self) -> list[tuple[str, str]]:
        archives = filter(None, (self.sdist, *self.wheels, *self.files))
        return [(self.version, digest) for archive in archives for digest in archive.digests]

    @property
    def all_markers(self) -> list[str]:
        own = self.markers.values() if isinstance(self.markers, dict) else [self.markers]
        return [marker for marker in (*self.resolution_markers, self.marker, *own) if marker]

    @property
    def edges(self) -> list[_Edge]:
        """Only uv lists them in this form."""
        listed = self.dependencies if isinstance(self.dependencies, list) else []
        plain = [_Edge(str(each.get("name"))) for each in listed if isinstance(each, dict)]
        groups = (*self.optional_dependencies.values(), *self.dev_dependencies.values())
        return [*plain, *(edge for group in groups for edge in group)]


class _Manifest(Struct):
    members: list[str] = []


class _Metadata(Struct):
    files: dict[str, list[_Archive]] = {}
    """Older locks list the archives here: Poetry's by name, and PDM's by name and version."""


class _File(Struct):
    metadata: _Metadata = field(default_factory=_Metadata)
    package: list[_Package] = []
    packages: list[_Package] = []
    manifest: _Manifest = field(default_factory=_Manifest)


@dataclass(frozen=True)
class PythonLock:
    path: Path
    packages: dict[str, list[_Package]]
    members: dict[Path, _Package]
    """uv lists the project and the members of its workspace too. They are here by their folders."""

    @classmethod
    def read(cls, path: Path) -> "PythonLock":
        file = read_toml(path, _File)
        packages: defaultdict[str, list[_Package]] = defaultdict(list)
        members = {}
        archives = {normalise("pypi", key): listed for key, listed in file.metadata.files.items()}
        for package in (*file.package, *file.packages):
            packages[normalise("pypi", package.name)].append(package)
            for key in (package.name, f"{package.name} {package.version}") if archives else ():
                package.files += archives.get(normalise("pypi", key), [])
            place = package.source.get("editable") or package.source.get("virtual")
            if place == "." or (place and package.name in file.manifest.members):
                members[path.parent / str(place)] = package
        if not packages and not path.read_bytes().strip():
            raise damaged(path, "it is empty")
        return cls(path, dict(packages), members)

    def direct(self, folder: Path) -> list[Dependency]:
        """Return what the lock file itself says that the project in a folder needs."""
        edges = self.members[folder].edges if folder in self.members else []
        return [Dependency("pypi", normalise("pypi", edge.name), folder) for edge in edges]

    def pin(self, dependency: Dependency) -> Dependency:
        found = self.packages.get(dependency.name, [])
        if any(package is member for package in found for member in self.members.values()):
            return replace(dependency, private=WORKSPACE)
        if private := next(filter(None, (package.private for package in found)), dependency.private):
            return replace(dependency, private=dependency.private or private)
        candidates = [(package.version, package.all_markers) for package in found if package.version]
        versions = likeliest_first(candidates, self.path.parent)
        if not versions:
            return replace(dependency, missing_from=self.path.name)
        chosen = next(package for package in found if package.version == versions[0])
        hashes = tuple(pair for package in found for pair in package.hashes)
        dependency = replace(dependency, pinned=tuple(versions), pinned_in=self.path.name, hashes=hashes)
        # A range that can't be read does not matter once the version is known.
        dependency = replace(dependency, problem="")
        if address := chosen.address:
            # uv records a folder in the same way, whether it is flat or not.
            addresses = [address] if is_web(address) else [address, FLAT + address]
            return from_indexes(replace(dependency, default_only=True), addresses, self.path.parent)
        # Poetry records every source but PyPI, whereas the others may record none.
        if self.path.name.lower() == "poetry.lock" and None in dependency.indexes:
            return replace(dependency, indexes=(None,), default_only=True)
        return dependency
