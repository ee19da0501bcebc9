"""Which project a folder is in, and so which indexes answer there when none is named."""

import logging
import os
import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from indexer.config.dependency_files import NPM_MANIFEST, PYTHON_MANIFEST, project_folder
from indexer.config.parents import could_be_planted, upwards
from indexer.config.project import CONFIG_NAME, Project, load_project
from indexer.errors import DocdeltaError
from indexer.generations.holdings import holdings_of
from indexer.generations.home import all_indexes, index_of
from indexer.generations.index import Index

MAX_NAMED = 10
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scope:
    config: Project | None = None
    own: tuple[Index, ...] = ()
    """Without a config, these follow the dependencies of the project."""
    unindexed: tuple[Path, ...] = ()
    """Without either, these are the folders that were looked in, nearest first."""

    def indexes(self) -> list[Index]:
        """Return the config's index, or else the project's own and those that are for no project."""
        if self.config:
            return [index_of(self.config)]
        packages = {package for index in self.own for package in holdings_of(index).packages}
        general = [
            index
            for index in all_indexes()
            if not holdings_of(index).is_for_a_project and packages.isdisjoint(holdings_of(index).packages)
        ]
        return [*self.own, *general]

    def withheld(self) -> list[Index]:
        """Return the indexes of other projects, if there is none for this place."""
        if self.config or self.own:
            return []
        return [index for index in all_indexes() if holdings_of(index).is_for_a_project]

    def advice(self) -> str:
        """Say what to run where a project's docs may be wanted and are not served."""
        if manifest := _manifest_to_name(self.unindexed):
            command = f"docdelta update {shlex.quote(str(manifest))}"
            return f"to index this project's dependencies, run `{command}`"
        if names := ", ".join(index.name for index in self.withheld()[:MAX_NAMED]):
            return (
                f"a project's index answers only in its folder, so go there or name it with --index: {names}"
            )
        return ""


def working_scope(folder: Path | None = None) -> Scope:
    """Return what applies to someone who works in a folder, by default the working directory."""
    config = (folder or Path()) / CONFIG_NAME
    try:
        folder = folder or Path.cwd()
    except FileNotFoundError:
        return Scope()
    if config.is_file():
        return Scope(load_project(config))
    scope = scope_of(folder)
    if not scope.unindexed or not _is_repository(scope.unindexed[-1]):
        return scope
    # The top of a repository may have no manifest, and speaks for the projects further down.
    below = _following(lambda each: folder in upwards(each))
    return Scope(own=below) if below and not _manifest_to_name(scope.unindexed) else scope


def scope_of(folder: Path) -> Scope:
    """The nearest config or indexed project counts, unless a project of its own lies in between."""
    passed: list[Path] = []
    for each in upwards(folder):
        if config := _config_in(each):
            nested = _first_project(passed)
            if nested is None or _speaks_for(config, nested):
                return Scope(config)
            break
        if own := _following(each.__eq__):
            if _first_project(passed) is None:
                return Scope(own=own)
            break
        passed.append(each)
    return Scope(unindexed=tuple(passed))


def _following(is_wanted: Callable[[Path], bool]) -> tuple[Index, ...]:
    """A config may be a stranger's, and cannot claim a folder by naming a file in it."""
    held = ((index, holdings_of(index)) for index in all_indexes())
    return tuple(index for index, each in held if not each.has_owner and any(map(is_wanted, each.folders)))


def _config_in(folder: Path) -> Project | None:
    path = folder / CONFIG_NAME
    if not os.path.isfile(path):  # noqa: PTH113 - Path's raises where it may not look.
        return None
    if could_be_planted(path):
        _warn_once(path)
        return None
    return load_project(path)


@cache
def _warn_once(path: Path) -> None:
    log.warning("%s is passed over, since another user could have written it; name it with --config", path)


def _speaks_for(config: Project, nested: Path) -> bool:
    """Whether a config further up applies in a project that has its own dependencies."""
    held = holdings_of(index_of(config))
    files = [Path(source.dependencies) for source in config.config.sources if source.dependencies]
    if nested in (*held.folders, *(project_folder(file).resolve() for file in files)):
        return True
    has_versions = files or held.packages or any(source.package for source in config.config.sources)
    return not has_versions and _is_repository(list(upwards(nested))[-1])


def _is_repository(folder: Path) -> bool:
    return os.path.lexists(folder / ".git") and folder != Path(os.path.expanduser("~")).resolve()  # noqa: PTH111


def _manifests(folders: Iterable[Path], *names: str) -> list[Path]:
    return [folder / name for folder in folders for name in names if os.path.isfile(folder / name)]  # noqa: PTH113


def _first_project(folders: list[Path]) -> Path | None:
    """Return the nearest folder that has dependencies of its own, and is no member of a workspace."""
    for manifest in _manifests(folders, PYTHON_MANIFEST, NPM_MANIFEST):
        if _stands_alone(manifest):
            return manifest.parent
    return None


def _stands_alone(manifest: Path) -> bool:
    from indexer.packages.locks import names_dependencies, workspace_root

    with suppress(DocdeltaError):
        return names_dependencies(manifest) and workspace_root(manifest) == manifest.parent
    return True


def _manifest_to_name(folders: Iterable[Path]) -> Path | None:
    for manifest in _manifests(folders, PYTHON_MANIFEST, NPM_MANIFEST, "requirements.txt"):
        from indexer.packages.locks import names_dependencies

        with suppress(DocdeltaError):
            if not names_dependencies(manifest):
                continue
        return manifest
    return None
