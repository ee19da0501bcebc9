"""The lock files of npm, pnpm and Yarn."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from indexer.packages.locks.dependency import PATH, URL, WORKSPACE, Dependency
from indexer.packages.locks.files import damaged, parse_yaml, read_as, read_json, read_text, read_yaml
from indexer.packages.locks.npm_specs import VERSION, bad_entry, parse_spec, pinned_at, split_name
from indexer.projects.settings import table


class Lists(Struct, rename="camel"):
    """`package.json` has these, and lock files repeat them."""

    dependencies: Any = None
    dev_dependencies: Any = None
    optional_dependencies: Any = None

    @property
    def all(self) -> dict[str, Any]:
        """As in npm, a list that is no table counts as empty."""
        return table(self.dev_dependencies) | table(self.dependencies) | table(self.optional_dependencies)


class Lock(Protocol):
    """A `member` is the path of a project from the lock file's folder, which is `.` for the root."""

    path: Path
    command: str

    def direct(self) -> dict[str, dict[str, Any]]:
        """Return the specs that each member has, by name, if the lock file records them."""

    def pin(self, dependency: Dependency, member: str, spec: str) -> Dependency: ...


def read_lock(path: Path) -> Lock:
    if not read_text(path).strip():
        raise damaged(path, "it is empty")
    kinds: dict[str, type[_Pnpm | _Yarn]] = {"pnpm-lock.yaml": _Pnpm, "yarn.lock": _Yarn}
    return kinds.get(path.name.lower(), _Npm)(path)


class _NpmEntry(Struct):
    name: str | None = None
    version: str | None = None
    resolved: str | bool | None = None
    integrity: str | None = None
    link: bool = False


class _NpmFile(Struct):
    """An entry is checked when it is needed, so that an odd one costs only its own package."""

    packages: dict[str, Any] = {}
    dependencies: dict[str, Any] = {}
    """The first version of the format has only this."""


class _Npm:
    command = "npm install"

    def __init__(self, path: Path) -> None:
        self.path = path
        file = read_json(path, _NpmFile)
        self._entries = file.packages or {
            f"node_modules/{key}": each for key, each in file.dependencies.items()
        }

    def direct(self) -> dict[str, dict[str, Any]]:
        return {
            key or ".": msgspec.convert(table(entry), Lists).all
            for key, entry in self._entries.items()
            if "node_modules" not in key.split("/") and not key.startswith("..")
        }

    def pin(self, dependency: Dependency, member: str, spec: str) -> Dependency:
        folders = (Path(member), *Path(member).parents)
        keys = (
            (folder / "node_modules" / (dependency.alias or dependency.name)).as_posix() for folder in folders
        )
        found: object = next((self._entries[key] for key in keys if key in self._entries), {})
        try:
            entry = msgspec.convert(found, _NpmEntry)
        except msgspec.ValidationError:
            return bad_entry(dependency, self.path.name)
        if entry.link:
            return replace(dependency, private=dependency.private or WORKSPACE)
        # The first version of the format has an alias, a path or a URL in place of the version.
        written = f"npm:{entry.name}@{entry.version}" if entry.name else entry.version or ""
        dependency, version = _resolved(dependency, written)
        archive = entry.resolved if isinstance(entry.resolved, str) else ""
        return pinned_at(dependency, version, archive, self.path, entry.integrity or "")


class _PnpmPackage(Struct):
    resolution: dict[str, Any] = {}
    version: str = ""


class _PnpmFile(Lists):
    """Before version 9 of the format, a project without a workspace has its lists at the top."""

    importers: dict[str, Lists] = {}
    packages: dict[str, _PnpmPackage] | None = None


class _Pnpm:
    command = "pnpm install"

    def __init__(self, path: Path) -> None:
        self.path = path
        file = read_yaml(path, _PnpmFile)
        self._importers = {member: lists.all for member, lists in (file.importers or {".": file}).items()}
        self._packages = {_pnpm_key(key): package for key, package in (file.packages or {}).items()}

    def direct(self) -> dict[str, dict[str, Any]]:
        return {member: dict.fromkeys(listed, "") for member, listed in self._importers.items()}

    def pin(self, dependency: Dependency, member: str, spec: str) -> Dependency:
        entry = self._importers.get(member, {}).get(dependency.alias or dependency.name, "")
        written = str(entry.get("version", "") if isinstance(entry, dict) else entry)
        if written.startswith("link:"):
            return replace(dependency, private=dependency.private or WORKSPACE)
        if not written:
            return pinned_at(dependency, "", "", self.path)
        if spec.startswith("catalog:"):
            dependency = replace(dependency, private="")
        key = _pnpm_key(written)
        if VERSION.fullmatch(key):
            key = f"{dependency.name}@{key}"
        dependency, version = _resolved(dependency, written if ":" in key else f"npm:{key}")
        if not VERSION.fullmatch(version) and "/" in written:
            return replace(dependency, private=dependency.private or URL)
        if self._packages and key not in self._packages:
            return pinned_at(dependency, "", "", self.path)
        resolution = self._packages.get(key, _PnpmPackage()).resolution
        archive, integrity = (str(resolution.get(field, "")) for field in ("tarball", "integrity"))
        return pinned_at(dependency, version, archive, self.path, integrity)


def _pnpm_key(text: str) -> str:
    """Make `name@1.2.3` of `/name/1.2.3_peer@4.0.0` and of `name@1.2.3(peer@4.0.0)`."""
    text = text.partition("(")[0]
    if old := re.fullmatch(r"(?:/((?:@[^/]+/)?[^/@]+)/)?(\d+\.\d+\.\d+[^_/]*)(?:_.*)?", text):
        return f"{old[1]}@{old[2]}" if old[1] else old[2]
    return text.removeprefix("/")


class _YarnEntry(Lists):
    version: str = ""
    resolved: str = ""
    integrity: str = ""
    resolution: str = ""
    """Yarn 2 and later have this in place of `resolved`. Their `checksum` is of a repacked archive."""


class _Yarn:
    command = "yarn install"

    def __init__(self, path: Path) -> None:
        self.path = path
        self._by_name: defaultdict[str, dict[str, _YarnEntry]] = defaultdict(dict)
        for key, entry in read_as(path, dict[str, _YarnEntry], _parse_yarn).items():
            for descriptor in key.split(","):
                name, spec = split_name(descriptor.strip(' "'))
                self._by_name[name][spec.partition("::")[0]] = entry

    def direct(self) -> dict[str, dict[str, Any]]:
        return {
            entry.resolution.partition("@workspace:")[2]: entry.all
            for entries in self._by_name.values()
            for entry in entries.values()
            if "@workspace:" in entry.resolution
        }

    def pin(self, dependency: Dependency, member: str, spec: str) -> Dependency:
        entries = self._by_name.get(dependency.alias or dependency.name, {})
        entry = entries.get(spec) or entries.get(f"npm:{spec}") or _stand_in(entries, dependency.range)
        if entry is None:
            return pinned_at(dependency, "", "", self.path)
        if not entry.resolution:
            # A package from a folder has a version, but no address.
            if not entry.resolved and any(key.startswith(("file:", "link:")) for key in entries):
                return replace(dependency, private=dependency.private or PATH)
            return pinned_at(dependency, entry.version, entry.resolved, self.path, entry.integrity)

        if spec.startswith("catalog:"):
            dependency = replace(dependency, private="")
        resolution, _, parameters = entry.resolution.partition("::")
        name, reference = split_name(resolution)
        if name != dependency.name:
            dependency = replace(dependency, name=name, alias=dependency.alias or dependency.name)
        dependency, version = _resolved(dependency, reference)
        archive = re.search(r"__archiveUrl=([^&]+)", parameters)
        return pinned_at(dependency, version, unquote(archive[1]) if archive else "", self.path)


def _stand_in(entries: dict[str, _YarnEntry], wanted: str) -> _YarnEntry | None:
    """`resolutions` and catalogs put another spec in the lock file than the one that is declared."""
    from nodesemver import satisfies

    from indexer.text.versions import version_key

    known = [entry for entry in entries.values() if VERSION.fullmatch(entry.version)]
    fitting = [entry for entry in known if satisfies(entry.version, wanted, loose=True)]
    return max(fitting or known, key=lambda entry: version_key(entry.version), default=None)


def _parse_yarn(text: str) -> object:
    """Yarn 1 has a format of its own, of which only the versions, addresses and hashes matter."""
    if re.search(r'^"?__metadata"?:', text, re.MULTILINE):
        return parse_yaml(text)
    entries: dict[str, dict[str, str]] = {}
    fields = None
    for number, line in enumerate(text.split("\n"), 1):
        line = line.rstrip()
        if not line or line.lstrip().startswith("#"):
            continue
        if not line[0].isspace() and line.endswith(":"):
            fields = entries.setdefault(line[:-1], {})
        elif fields is None or not line[0].isspace() or line.count('"') % 2:
            raise ValueError(f"line {number} is not as Yarn writes it")
        elif field := re.fullmatch(r'  (version|resolved|integrity):? "?([^"]*)"?', line):
            fields[field[1]] = field[2]
    return entries


def _resolved(dependency: Dependency, written: str) -> tuple[Dependency, str]:
    """An override can put another package, a path or a URL in its place. Return the version too."""
    if not written or dependency.private:
        return dependency, ""
    found = parse_spec(dependency.name, written, dependency.folder, "")
    alias = dependency.alias or found.alias
    return replace(dependency, name=found.name, alias=alias, private=found.private), found.range
