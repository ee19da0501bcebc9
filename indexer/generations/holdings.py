"""Which project an index is for. Its versions are right for that project, and would mislead any other."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from indexer.config.dependency_files import project_folder
from indexer.errors import DocdeltaError
from indexer.generations.index import Index
from indexer.generations.manifest import POINTER, SourceInfo
from indexer.generations.state import STATE, State


@dataclass(frozen=True)
class Holdings:
    folders: frozenset[Path]
    """These are the folders of the projects whose dependencies it follows."""
    packages: frozenset[str]
    has_owner: bool
    """A config made it, and alone says where it applies."""
    is_for_a_project: bool
    is_unused: bool


def holdings_of(index: Index) -> Holdings:
    """A server asks at each call, so the files are read only when they have changed."""
    return _read(index, _stamp(index.path / STATE), _stamp(index.path / POINTER))


def _stamp(path: Path) -> object:
    try:
        found = os.stat(path)  # noqa: PTH116 - Only the numbers are wanted.
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


@lru_cache(maxsize=1024)
def _read(index: Index, state_stamp: object, pointer_stamp: object) -> Holdings:
    """Whatever uses a damaged index meets the damage, and names it."""
    state, sources = State(), tuple[SourceInfo, ...]()
    with suppress(DocdeltaError, OSError):
        state = index.state()
    is_empty = False
    with suppress(DocdeltaError, OSError):
        active = index.active()
        sources = active.manifest.sources if active else ()
        is_empty = not sources
    declared = {info.declared for info in sources if "dependencies" in info.config}
    paths = [state.paths[name] for name in (*declared, *state.followed) if name in state.paths]
    packages = frozenset(info.package for info in sources if info.package)
    return Holdings(
        folders=frozenset(project_folder(Path(path)) for path in paths),
        packages=packages,
        has_owner=state.owner is not None,
        is_for_a_project=bool(paths or (state.owner and packages) or (declared and not state.remote)),
        is_unused=is_empty and not (paths or state.owner or state.remote),
    )
