"""Which index, config and remote a call is about, given those that its caller named."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from indexer.api.scope import Scope, scope_of, working_scope
from indexer.config.dependency_files import project_folder
from indexer.config.parents import could_be_planted, upwards
from indexer.config.project import Project, load_project
from indexer.config.settings import SourceConfig, to_name
from indexer.errors import DocdeltaError, NotFound, UsageError
from indexer.generations.holdings import holdings_of
from indexer.generations.home import IndexLike, all_indexes, home, index_of, index_of_folder, locate
from indexer.generations.index import Index
from indexer.generations.manifest import Pointer
from indexer.generations.ownership import belongs, owner_for
from indexer.generations.state import Owner, State

_NO_REMOTE = "name a REMOTE, set DOCDELTA_REMOTE, or put `remote` in the config"


@dataclass(frozen=True)
class Origin:
    """An index, and the remote to download it from."""

    index: Index
    remote: str
    owner: Owner | None = None


@dataclass(frozen=True)
class Choice:
    named: tuple[Index, ...]
    config: str | None
    """The config that was named. Without one, the working directory's project is looked for at each call."""

    @classmethod
    def of(
        cls, index: IndexLike | Sequence[IndexLike] | None, config: str | os.PathLike[str] | None
    ) -> "Choice":
        given = [index] if isinstance(index, str | os.PathLike | Index) else index or []
        named = dict.fromkeys(locate(each) for each in given if each != "")
        return cls(tuple(named), os.fspath(config) if config else None)

    def project(self) -> Project | None:
        return load_project(Path(self.config)) if self.config else working_scope().config

    def own_project(self) -> Project | None:
        """Return the config for a writer. One that is merely found applies to no index but its own."""
        if self.config or not self.named:
            return self.project()
        index = self.one_index()
        try:
            project = self.project()
        except DocdeltaError:
            owning_config(index)  # A broken config stops its own index, and no other.
            return None
        return project if project and _applies(project, index) else None

    def scope(self) -> Scope:
        """Return what applies to a reader. Indexes that are named are its own."""
        if self.named:
            return Scope(own=self.named)
        return Scope(self.project()) if self.config else working_scope()

    def indexes(self) -> list[Index]:
        """Return the indexes that are named, or else those of the working directory's scope."""
        return list(self.named) or self.scope().indexes()

    def some_indexes(self) -> list[Index]:
        if indexes := self.indexes():
            return indexes
        if advice := self.scope().advice():
            raise NotFound("there is no index for this folder", advice)
        raise NotFound(
            f"there is no index in {home()}", "run `docdelta update SOURCE` or `docdelta download`"
        )

    def one_index(self) -> Index:
        """In a project that has an index, a writer means that one."""
        indexes = self.scope().own or self.some_indexes()
        if len(indexes) > 1:
            raise UsageError(f"choose an index with --index: {', '.join(index.name for index in indexes)}")
        return indexes[0]

    def for_update(
        self, source: SourceConfig | None, overrides: dict[str, Any]
    ) -> tuple[Index, Project | None]:
        """The working directory's config is not applied to an index that is named for another purpose."""
        if self.named and self.config:
            return self.one_index(), self.project()
        if self.named:
            index = self.one_index()
            if source:
                return index, None
            # For a new index, a config is all that there is to go by, so a fault in it must be told.
            return index, self.own_project() if index.pointer() else self.project()
        scope = self.scope()
        if source and source.dependencies and not self.config:
            return _for_dependencies(project_folder(Path(source.dependencies)), scope.config)
        if scope.config:
            return index_of(scope.config), scope.config
        if source and source.package and len(scope.own) == 1:
            return scope.own[0], None
        return _index_for(source, overrides) if source else self.one_index(), None

    def for_publish(self, remote: str | None) -> tuple[str, Project | None]:
        """Return the remote, and the config that chose it if the user did not."""
        if remote := remote or os.environ.get("DOCDELTA_REMOTE"):
            return remote, None
        project = self.own_project()
        if project is None or not project.config.remote:
            raise UsageError("there is nowhere to publish to", _NO_REMOTE)
        return project.config.remote, project

    def for_download(self, given: str | None) -> list[Origin]:
        """With no remote anywhere, these are all the indexes that were downloaded before."""
        project = self.own_project() if len(self.named) < 2 else None
        configured = project.config.remote if project else None
        remote = given or os.environ.get("DOCDELTA_REMOTE") or configured
        if not remote:
            indexes = self.indexes() if self.named or self.config else all_indexes()
            origins = [Origin(index, origin) for index in indexes if (origin := index.state().remote)]
            if not origins:
                raise UsageError("there is no downloaded index to refresh", _NO_REMOTE)
            return origins
        if self.named:
            return [Origin(self.one_index(), remote)]
        # A config in the working directory names the index, unless it is about another remote.
        if project and (self.config or not given or configured in (None, remote)):
            return [Origin(index_of(project), remote, owner_for(project))]

        from indexer.remotes import index_name

        return [Origin(locate(index_name(remote)), remote)]


def downloaded_from(state: State, pointer: Pointer | None) -> str | None:
    """Return the remote that the active generation came from, or None if it was built on this machine."""
    if not state.remote or pointer is None or pointer.generation in state.sent:
        return None
    return state.remote if pointer.generation in state.published.get(state.remote, []) else None


def owning_config(index: Index) -> Project | None:
    """Return the config that made an index, if it is still there and still means that index.

    Nobody has named it this time, so it is passed over if another user could have written it.
    """
    owner = index.state().owner
    if owner is None or not Path(owner.path).is_file() or could_be_planted(Path(owner.path)):
        return None
    project = load_project(Path(owner.path))
    # With `--index`, a config may have made an index of any name, which then holds its sources.
    return project if _applies(project, index) else None


def _applies(project: Project, index: Index) -> bool:
    active = index.active()
    if active is None or index == index_of(project):
        return True
    names = {source.name for source in project.config.sources}
    return belongs(index, project) and any(info.declared_name in names for info in active.manifest.sources)


def _for_dependencies(folder: Path, working: Project | None) -> tuple[Index, Project | None]:
    """The project that has the file decides, wherever the command is run."""
    scope = scope_of(folder)
    if own := [index for index in scope.own if folder in holdings_of(index).folders]:
        return own[0], None
    if scope.config:
        return index_of(scope.config), scope.config
    if working and working.path.parent == Path.cwd() and Path.cwd() in upwards(folder):
        return index_of(working), working
    return (scope.own[0] if scope.own else index_of_folder(folder)), None


def _index_for(source: SourceConfig, overrides: dict[str, Any]) -> Index:
    """The index named after the source, unless it is in one from before it was renamed or moved."""
    name = overrides.get("name") or source.name
    named = locate(to_name(name) if source.package else name)
    if holdings_of(named).is_for_a_project:
        named = locate(f"{named.name}-docs")
    if named.path.exists():
        return named
    for index in all_indexes():
        with suppress(DocdeltaError):
            if _holds(index, source, overrides):
                return index
    return named


def _holds(index: Index, source: SourceConfig, overrides: dict[str, Any]) -> bool:
    from indexer.update.plan import is_rename
    from indexer.update.recognising import find_held
    from indexer.update.settings import restore

    state, active = index.state(), index.require_active()
    infos = active.manifest.sources
    # An earlier release did not record how an index got its name.
    is_namesake = [info.declared_name for info in infos[:1]] == [index.name]
    if state.owner or not (state.named_after_source or is_namesake):
        return False
    held = list({info.declared: restore(info, state) for info in infos}.values())
    here = find_held(source, held, active)
    return is_rename(overrides, here, held) or any(
        overrides.get("name") in (None, target.config.name) for target in here
    )
