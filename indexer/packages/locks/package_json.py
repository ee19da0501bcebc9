"""`package.json`, with the members of its workspace."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from indexer.config.dependency_files import NPM_LOCKS, NPM_MANIFEST
from indexer.errors import NotFound
from indexer.packages.locks import workspaces
from indexer.packages.locks.dependency import WORKSPACE, Dependency, require_whole
from indexer.packages.locks.files import find_file, read_json, read_yaml
from indexer.packages.locks.npm_locks import Lists, Lock, read_lock
from indexer.packages.locks.npm_specs import parse_spec

_LOCK_OF = {"npm": "package-lock.json", "pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock"}


class _Workspace(Struct):
    """This is the form of `pnpm-workspace.yaml` too."""

    packages: list[str] = []
    catalog: dict[str, str] = {}
    catalogs: dict[str, dict[str, str]] = {}


class _File(Lists):
    name: str = ""
    peer_dependencies: dict[str, Any] | None = None
    workspaces: list[str] | _Workspace | None = None
    package_manager: str = ""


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
            lock.pin(parse_spec(name, spec, root / member, path.name), member, spec)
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
    return bool(read_json(path, _File).all or _workspace_at(path.parent))


def _lock_in(folder: Path) -> Path | None:
    found = {name: path for name in NPM_LOCKS if (path := find_file(folder, name))}
    if len(found) > 1 and (manifest := find_file(folder, NPM_MANIFEST)):
        manager = read_json(manifest, _File).package_manager.partition("@")[0]
        if _LOCK_OF.get(manager) in found:
            return found[_LOCK_OF[manager]]
    return next(iter(found.values()), None)


def _workspace_at(folder: Path) -> tuple[Path, _Workspace] | None:
    if path := find_file(folder, "pnpm-workspace.yaml"):
        return path, read_yaml(path, _Workspace)
    path = find_file(folder, NPM_MANIFEST)
    declared = read_json(path, _File).workspaces if path else None
    if path is None or declared is None:
        return None
    return path, _Workspace(declared) if isinstance(declared, list) else declared


def _patterns_at(folder: Path) -> tuple[Path, list[str]] | None:
    declared = _workspace_at(folder)
    return declared and (declared[0], declared[1].packages)


def _of_workspace(manifest: Path, root: Path, lock: Lock | None) -> list[Dependency]:
    """A root stands for all of its members, and a member only for itself."""
    declared = _workspace_at(root)
    workspace = declared[1] if declared else _Workspace()
    files = {manifest.parent: read_json(manifest, _File)}
    for folder in workspaces.members(root, workspace.packages, NPM_MANIFEST):
        files[folder] = read_json(find_file(folder, NPM_MANIFEST) or folder, _File)
    own = {file.name for folder, file in files.items() if folder != root}

    dependencies = []
    for folder, file in files.items():
        if manifest.parent not in (root, folder):
            continue
        required = (file.dependencies or {}).keys() | (file.dev_dependencies or {}).keys()
        for name, written in ((file.peer_dependencies or {}) | file.all).items():
            spec = _from_catalog(name, str(written), workspace)
            dependency = replace(
                parse_spec(name, spec, folder, manifest.name), is_optional=name not in required
            )
            if lock:
                dependency = lock.pin(dependency, folder.relative_to(root).as_posix(), spec)
            # A member's name means the member, unless the lock file says that it came from a registry.
            if name in own and not (lock and dependency.pinned_in == lock.path.name):
                dependency = replace(dependency, private=WORKSPACE)
            dependencies.append(dependency)
    return dependencies


def _from_catalog(name: str, spec: str, workspace: _Workspace) -> str:
    if not spec.startswith("catalog:"):
        return spec
    catalogs = {"default": workspace.catalog} | workspace.catalogs
    return catalogs.get(spec.removeprefix("catalog:") or "default", {}).get(name, spec)
