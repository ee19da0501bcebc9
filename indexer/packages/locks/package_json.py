"""`package.json`, with the members of its workspace."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from indexer.config.dependency_files import NPM_LOCKS, NPM_MANIFEST
from indexer.errors import DocdeltaError, NotFound
from indexer.packages.locks import workspaces
from indexer.packages.locks.dependency import WORKSPACE, Dependency, require_whole
from indexer.packages.locks.files import find_file, read_as, read_yaml
from indexer.packages.locks.npm_locks import Lists, Lock, read_lock
from indexer.packages.locks.npm_specs import parse_spec
from indexer.projects.settings import table
from indexer.text.decoding import decode_unicode

_LOCK_OF = {"npm": "package-lock.json", "pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock"}
_PLACEHOLDER = re.compile(r"\{\{|<%|\$\{")


class _Workspace(Struct):
    """This is the form of `pnpm-workspace.yaml` too."""

    packages: list[str] | str | None = None
    catalog: Any = None
    catalogs: Any = None

    @property
    def globs(self) -> list[str]:
        return self.packages if isinstance(self.packages, list) else []


class _File(Lists):
    """The package managers pass over a field of the wrong type."""

    name: Any = ""
    peer_dependencies: Any = None
    workspaces: list[str] | _Workspace | bool | None = None
    package_manager: Any = ""


def read(path: Path) -> list[Dependency]:
    """`path` is the manifest or a lock file."""
    folder, is_lock = path.parent, path.name.lower() in NPM_LOCKS
    root = folder if is_lock else root_of(folder)
    lock_path = path if is_lock else _lock_in(root)
    lock = read_lock(lock_path) if lock_path else None
    manifest = find_file(folder, NPM_MANIFEST) if is_lock else path
    if manifest:
        dependencies = _of_workspace(manifest, root, lock)
    elif lock and (direct := lock.direct()):
        dependencies = [
            lock.pin(parse_spec(name, spec, root / member, path.name), member, str(spec))
            for member, specs in direct.items()
            for name, spec in specs.items()
        ]
    else:
        raise NotFound(
            f"{path} does not say which dependencies are direct", f"put its {NPM_MANIFEST} beside it"
        )
    if lock:
        require_whole(lock.path, dependencies, lock.command)
    return dependencies


def root_of(folder: Path) -> Path:
    """A folder with a lock file of its own stands alone, even if a workspace's glob fits it."""
    return folder if _lock_in(folder) else workspaces.root_of(folder, _patterns_at)


def names_dependencies(path: Path) -> bool:
    return bool(_read_manifest(path).all or _workspace_at(path.parent))


def _read_manifest(path: Path) -> _File:
    # JavaScript takes half of a surrogate pair, as in a description that was cut short. msgspec does not.
    return read_as(
        path, _File, lambda text: msgspec.json.decode(re.sub(r"\\u[dD][89a-fA-F]", r"\\u00", text))
    )


def _lock_in(folder: Path) -> Path | None:
    found = {name: path for name in NPM_LOCKS if (path := find_file(folder, name))}
    if len(found) > 1 and (manifest := find_file(folder, NPM_MANIFEST)):
        manager = str(_read_manifest(manifest).package_manager).partition("@")[0]
        if _LOCK_OF.get(manager) in found:
            return found[_LOCK_OF[manager]]
    return next(iter(found.values()), None)


def _workspace_at(folder: Path) -> tuple[Path, _Workspace] | None:
    if path := find_file(folder, "pnpm-workspace.yaml"):
        return path, read_yaml(path, _Workspace)
    path = find_file(folder, NPM_MANIFEST)
    declared = _read_manifest(path).workspaces if path else None
    if path is None or declared is None or isinstance(declared, bool):
        return None
    return path, _Workspace(declared) if isinstance(declared, list) else declared


def _patterns_at(folder: Path) -> tuple[Path, list[str]] | None:
    declared = _workspace_at(folder)
    return declared and (declared[0], declared[1].globs)


def _of_workspace(manifest: Path, root: Path, lock: Lock | None) -> list[Dependency]:
    """A root stands for all of its members, and a member only for itself."""
    declared = _workspace_at(root)
    workspace = declared[1] if declared else _Workspace()
    members, unread = _read_members(root, workspace)
    files = {manifest.parent: _read_manifest(manifest)}
    files |= {folder: file for folder, file in members.items() if folder not in files}
    own = {str(file.name) for folder, file in files.items() if folder != root}
    own.update(name for folder in unread for name in _names_in(folder))

    dependencies = []
    for folder, file in files.items():
        if manifest.parent not in (root, folder):
            continue
        required = table(file.dependencies).keys() | table(file.dev_dependencies).keys()
        for name, written in (table(file.peer_dependencies) | file.all).items():
            spec = _from_catalog(name, written, workspace)
            dependency = replace(
                parse_spec(name, spec, folder, manifest.name), is_optional=name not in required
            )
            if lock:
                dependency = lock.pin(dependency, folder.relative_to(root).as_posix(), str(spec))
            # A member's name means the member, unless the lock file says that it came from a registry.
            if name in own and not (lock and dependency.pinned_in == lock.path.name):
                dependency = replace(dependency, private=WORKSPACE)
            dependencies.append(dependency)
    if manifest.parent != root:
        return dependencies
    if unread and not dependencies:
        raise next(iter(unread.values()))
    for folder, error in unread.items():
        member = folder.relative_to(root).as_posix()
        problem = error.cause.replace(str(folder), member)
        dependencies.append(Dependency("npm", f"{member}/{NPM_MANIFEST}", folder, problem=problem))
    return dependencies


def _read_members(root: Path, workspace: _Workspace) -> tuple[dict[Path, _File], dict[Path, DocdeltaError]]:
    """Return the members' manifests, and the errors of those that can't be read. A template is no member."""
    files, errors = {}, {}
    for folder in workspaces.members(root, workspace.globs, NPM_MANIFEST):
        try:
            file = _read_manifest(find_file(folder, NPM_MANIFEST) or folder)
        except DocdeltaError as error:
            if not _PLACEHOLDER.search(_names_in(folder)[0]):
                errors[folder] = error
            continue
        if not _PLACEHOLDER.search(str(file.name)):
            files[folder] = file
    return files, errors


def _names_in(folder: Path) -> list[str]:
    """Guess the name of a member that can't be read, so that no registry is asked for it."""
    text = ""
    with suppress(OSError), (find_file(folder, NPM_MANIFEST) or folder).open("rb") as file:
        text = decode_unicode(file.read(100_000))
    return re.findall(r'"name"\s*:\s*"([^"]+)"', text) or [folder.name]


def _from_catalog(name: str, spec: object, workspace: _Workspace) -> object:
    if not isinstance(spec, str) or not spec.startswith("catalog:"):
        return spec
    catalogs = {"default": workspace.catalog} | table(workspace.catalogs)
    return table(catalogs, spec.removeprefix("catalog:") or "default").get(name, spec)
