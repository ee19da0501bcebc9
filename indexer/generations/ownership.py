"""Whose an index is, and what a config may do with it. A config may be a stranger's."""

from dataclasses import dataclass
from pathlib import Path

from indexer.config.project import Project, load_project
from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError, Refused
from indexer.generations.holdings import holdings_of
from indexer.generations.index import Generation, Index
from indexer.generations.manifest import SourceInfo, label
from indexer.generations.state import Owner, State


def owner_for(project: Project) -> Owner | None:
    """A config that only names an index points at it, and does not own it."""
    if project.is_named and not project.config.sources:
        return None
    return Owner(str(project.path), project.config.remote)


def belongs(index: Index, project: Project) -> bool:
    """Whether the index is the project's, or is free to become so."""
    if owner_for(project) is None:
        return True
    try:
        state, active = index.state(), index.active()
    except DocdeltaError:
        return True  # Whatever is done with it next meets the damage, and names it.
    if state.followed and not state.owner:
        # It is the index of a project's folder, which only a config in that folder may go on with.
        return project.path.parent in holdings_of(index).folders
    if active is None:
        return True
    if state.owner and state.owner.path == str(project.path):
        return True
    if state.owner and (_still_wants(state.owner, index) or state.owner.remote != project.config.remote):
        return False
    return _Claim(project, state).fits(active.manifest.sources)


def _still_wants(owner: Owner, index: Index) -> bool:
    if not Path(owner.path).exists():
        return False
    try:
        project = load_project(Path(owner.path))
    except DocdeltaError:
        return True  # It may be in the middle of an edit.
    return not project.is_named or index.name in project.index_names


@dataclass(frozen=True)
class _Claim:
    """A project's case for an index that has no owner: one from an earlier release, a download or a move."""

    project: Project
    state: State

    def fits(self, sources: tuple[SourceInfo, ...]) -> bool:
        config = self.project.config
        if config.remote and config.remote == self.state.remote:
            return True
        if any(self._is_same(held, declared) for held in sources for declared in config.sources):
            return True
        return self.project.is_named and not any(held.from_config for held in sources)

    def _is_same(self, held: SourceInfo, declared: SourceConfig) -> bool:
        if held.declared_name != declared.name:
            return False
        if path := self.state.paths.get(held.declared):
            return path == declared.location or not Path(path).exists()
        return self.project.is_named or held.address == declared.location


def require_consent(
    index: Index, generation: Generation, project: Project, remote: str, command: str
) -> None:
    """A config's own `remote` gets only the config's own sources, until the user names it by `command`."""
    state = index.state()
    remedy = f"if that is what you want, run `{command}` once"
    is_folder = Path(remote).is_absolute()
    stays_inside = is_folder and project.holds(Path(remote))
    if is_folder and not stays_inside and remote not in state.published:
        raise Refused(f"{project.path} would publish to {remote}, outside its project", remedy)

    declared = {label(source.name, source.version): source for source in project.config.sources}
    if not belongs(index, project):
        declared = {}
    for source in generation.manifest.sources:
        if state.describe(source) in state.agreed.get(remote, []):
            continue
        if source.declared not in declared or not source.from_config:
            raise Refused(
                f"{project.path} does not declare {source.label}, which would go to {remote}", remedy
            )
        # A package may have come from an environment outside the project, or from a private registry.
        if (source.package or declared[source.declared].signs_in) and not stays_inside:
            raise Refused(
                f"{project.path} would send {source.label}, which may be private, to {remote}", remedy
            )
        path = state.paths.get(source.declared)
        if path and not stays_inside and not project.holds(Path(path)):
            raise Refused(f"{project.path} would send {path}, from outside its project, to {remote}", remedy)
