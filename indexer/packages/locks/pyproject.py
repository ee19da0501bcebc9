"""`pyproject.toml`: the standard tables, and those of uv, Poetry and PDM."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from indexer.config.dependency_files import PYTHON_LOCKS, PYTHON_MANIFEST
from indexer.errors import NotFound
from indexer.packages.locks import requirements, workspaces
from indexer.packages.locks.dependency import FLAT, PATH, URL, WORKSPACE, Dependency, require_whole
from indexer.packages.locks.files import find_file, read_toml
from indexer.packages.locks.python_locks import COMMANDS, PythonLock
from indexer.packages.locks.ranges import standard_range
from indexer.packages.locks.specifiers import from_indexes, parse_requirement, require_readable, unreadable
from indexer.packages.names import normalise

_Table = dict[str, Any]
_Tables = _Table | list[_Table]
_ORIGINS = {"workspace": WORKSPACE, "path": PATH, "file": PATH, "git": URL, "url": URL}


class _Project(Struct, rename="kebab"):
    name: str = ""
    dependencies: list[str] = []
    optional_dependencies: dict[str, list[str]] = {}
    dynamic: list[str] = []


class _Index(Struct):
    """These are the fields of all three tools."""

    name: str = ""
    url: str = ""
    format: str = ""
    type: str = ""
    priority: str = "primary"
    secondary: bool = False
    include_packages: list[str] = []
    exclude_packages: list[str] = []

    @property
    def is_pypi(self) -> bool:
        """In Poetry and PDM, a source of this name takes the place of PyPI, whatever its address."""
        return self.name.lower() == "pypi"

    @property
    def address(self) -> str | None:
        if self.is_pypi and not self.url:
            return None
        return FLAT + self.url if self.format == "flat" or self.type == "find_links" else self.url


class _Workspace(Struct):
    members: list[str] = []
    exclude: list[str] = []


class _Uv(Struct, rename="kebab"):
    dev_dependencies: list[str] = []
    sources: dict[str, _Tables] = {}
    index: list[_Index] = []
    workspace: _Workspace | None = None


class _PoetryGroup(Struct):
    dependencies: dict[str, str | _Tables] = {}


class _Poetry(_PoetryGroup, rename="kebab"):
    name: str = ""
    dev_dependencies: dict[str, str | _Tables] = {}
    group: dict[str, _PoetryGroup] = {}
    source: list[_Index] = []

    @property
    def groups(self) -> list[dict[str, str | _Tables]]:
        return [
            self.dependencies,
            self.dev_dependencies,
            *(each.dependencies for each in self.group.values()),
        ]


class _Pdm(Struct, rename="kebab"):
    dev_dependencies: dict[str, list[str]] = {}
    source: list[_Index] = []


class _Tool(Struct):
    uv: _Uv = field(default_factory=_Uv)
    poetry: _Poetry = field(default_factory=_Poetry)
    pdm: _Pdm = field(default_factory=_Pdm)


class _File(Struct, rename="kebab"):
    project: _Project = field(default_factory=_Project)
    dependency_groups: dict[str, list[str | _Table]] = {}
    tool: _Tool = field(default_factory=_Tool)


def read(path: Path) -> list[Dependency]:
    """`path` is the manifest or a lock file."""
    folder, is_lock = path.parent, path.name.lower() in PYTHON_LOCKS
    root = folder if is_lock else root_of(folder)
    lock_path = (
        path if is_lock else next(filter(None, (find_file(root, name) for name in PYTHON_LOCKS)), None)
    )
    lock = PythonLock.read(lock_path) if lock_path else None
    manifest = find_file(folder, PYTHON_MANIFEST) if is_lock else path
    if manifest:
        dependencies = _of_workspace(manifest, root, lock)
    elif lock and lock.members:
        dependencies = [each for member in lock.members for each in lock.direct(member)]
    elif lock and path.name.lower() == "pylock.toml":
        # It describes an environment, as the output of `pip freeze` does.
        dependencies = [Dependency("pypi", name, folder) for name in lock.packages]
    else:
        raise NotFound(
            f"{path} does not say which dependencies are direct", f"put its {PYTHON_MANIFEST} beside it"
        )

    if lock:
        dependencies = [lock.pin(dependency) for dependency in dependencies]
        require_whole(lock.path, dependencies, COMMANDS.get(lock.path.name.lower(), "pip lock ."))
    elif compiled := find_file(root, "requirements.txt"):
        pins = requirements.pins(compiled)
        dependencies = [requirements.constrained(each, pins.get(each.name)) for each in dependencies]
    require_readable(manifest or path, dependencies)
    return dependencies


def root_of(folder: Path) -> Path:
    return workspaces.root_of(folder, _patterns_at)


def names_dependencies(path: Path) -> bool:
    file = read_toml(path, _File)
    project, uv = file.project, file.tool.uv
    standard = (project.dependencies, project.optional_dependencies, file.dependency_groups)
    return any((*standard, "dependencies" in project.dynamic, uv.workspace, *file.tool.poetry.groups))


def with_indexes(name: str, manifest: Path) -> Dependency:
    """Say where the project would get a package, whether or not it depends on it."""
    tool = read_toml(manifest, _File).tool
    return _with_indexes(Dependency("pypi", name, manifest.parent), tool, tool, manifest.parent)


def matches(name: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(name, normalise("pypi", glob)) for glob in globs)


def _patterns_at(folder: Path) -> tuple[Path, list[str]] | None:
    path = find_file(folder, PYTHON_MANIFEST)
    workspace = read_toml(path, _File).tool.uv.workspace if path else None
    if path is None or workspace is None:
        return None
    return path, [*workspace.members, *(f"!{pattern}" for pattern in workspace.exclude)]


def _of_workspace(manifest: Path, root: Path, lock: PythonLock | None) -> list[Dependency]:
    """A root stands for all of its members, and a member only for itself."""
    files = {manifest.parent: (manifest, read_toml(manifest, _File))}
    declared = _patterns_at(root)
    for folder in (root, *workspaces.members(root, declared[1], PYTHON_MANIFEST)) if declared else ():
        if folder not in files and (path := find_file(folder, PYTHON_MANIFEST)):
            files[folder] = path, read_toml(path, _File)
    own = {normalise("pypi", file.project.name or file.tool.poetry.name) for _, file in files.values()}

    dependencies = []
    for folder, (path, file) in files.items():
        if manifest.parent not in (root, folder):
            continue
        listed = [*_standard(path, file), *_of_poetry(path, file.tool.poetry)]
        if "dependencies" in file.project.dynamic and not file.tool.poetry.dependencies:
            listed += _dynamic(folder, lock)
        for dependency in listed:
            if dependency.name in own:
                dependencies.append(replace(dependency, private=WORKSPACE))
            else:
                dependencies.append(_with_source(dependency, file.tool, files[root][1].tool, root))
    return dependencies


def _standard(path: Path, file: _File) -> Iterator[Dependency]:
    for text in file.project.dependencies:
        yield parse_requirement(text, path, path.parent)
    groups: list[Sequence[str | _Table]] = [
        *file.project.optional_dependencies.values(),
        *file.dependency_groups.values(),
        *file.tool.pdm.dev_dependencies.values(),
        file.tool.uv.dev_dependencies,
    ]
    for group in groups:
        for entry in group:
            # A table includes another group, which is read anyway, and `-e` is PDM's way to name a path.
            if isinstance(entry, str) and not entry.startswith("-e"):
                yield replace(parse_requirement(entry, path, path.parent), is_optional=True)


def _dynamic(folder: Path, lock: PythonLock | None) -> list[Dependency]:
    """The build would have to be run to list them, so other files stand in."""
    if lock and folder in lock.members:
        return lock.direct(folder)
    path = find_file(folder, "requirements.txt")
    return requirements.read(path) if path else []


def _of_poetry(path: Path, poetry: _Poetry) -> Iterator[Dependency]:
    for group in poetry.groups:
        for name, value in group.items():
            if name.lower() != "python":
                tables = [{"version": value}] if isinstance(value, str) else _as_list(value)
                is_optional = group is not poetry.dependencies or any(each.get("optional") for each in tables)
                try:
                    wanted = standard_range(str(tables[0].get("version", ""))) if len(tables) == 1 else ""
                    dependency = parse_requirement(name + wanted, path, path.parent)
                except ValueError:
                    dependency = unreadable(name, path, path.parent, "a line")
                yield replace(dependency, is_optional=is_optional)


def _with_source(dependency: Dependency, own: _Tool, root: _Tool, root_folder: Path) -> Dependency:
    """Apply what the tools' tables say of where the package comes from."""
    for table in _tables_of(dependency.name, own, root):
        if origin := next((origin for key, origin in _ORIGINS.items() if table.get(key)), None):
            return replace(dependency, private=origin)
    return _with_indexes(dependency, own, root, root_folder)


def _with_indexes(dependency: Dependency, own: _Tool, root: _Tool, root_folder: Path) -> Dependency:
    known = (_Index("pypi"), *root.uv.index, *own.uv.index, *own.poetry.source)
    by_name = {each.name.lower(): each for each in known}
    for table in _tables_of(dependency.name, own, root):
        if name := str(table.get("index") or table.get("source") or "").lower():
            index = by_name.get(name, _Index())
            start = root_folder if index in root.uv.index else dependency.folder
            return from_indexes(dependency, [index.address], start)

    addresses = _general_sources(dependency.name, own)
    if addresses == [None]:
        return dependency
    dependency = from_indexes(replace(dependency, default_only=True), addresses, dependency.folder)
    return replace(dependency, indexes=tuple(sorted(dependency.indexes, key=lambda each: each is None)))


def _general_sources(name: str, tool: _Tool) -> list[str | None]:
    """Return the addresses that Poetry or PDM would ask about a package that names no source."""
    poetry, pdm = tool.poetry.source, tool.pdm.source
    if claiming := [each.address for each in pdm if matches(name, each.include_packages)]:
        return claiming
    asked = [each for each in poetry if each.priority != "explicit"]
    asked += [each for each in pdm if not matches(name, each.exclude_packages)]
    addresses = [each.address for each in sorted(asked, key=lambda each: each.is_pypi)]
    has_primary = any(each.priority in ("primary", "default") and not each.secondary for each in poetry)
    replaces_pypi = has_primary or any(each.is_pypi for each in (*poetry, *pdm))
    return addresses if replaces_pypi else [*addresses, None]


def _tables_of(name: str, own: _Tool, root: _Tool) -> Iterator[_Table]:
    groups: list[Mapping[str, str | _Tables]] = [root.uv.sources | own.uv.sources, *own.poetry.groups]
    for group in groups:
        for written, value in group.items():
            if not isinstance(value, str) and normalise("pypi", written) == name:
                yield from _as_list(value)


def _as_list(tables: _Tables) -> list[_Table]:
    return tables if isinstance(tables, list) else [tables]
