"""Which index and which config a call is about."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from indexer.config import Project, SourceConfig, find_project
from indexer.errors import DocdeltaError, NotFound, UsageError
from indexer.generations.home import all_indexes, home, index_of, locate
from indexer.generations.index import Index
from indexer.generations.ownership import belongs


def choose_indexes(index: str | None, config: str | Path | None) -> list[Index]:
    """The index that is named, or else the config's, or else every index in the home."""
    if index:
        return [locate(index)]
    project = find_project(config)
    indexes = [index_of(project)] if project else all_indexes()
    if not indexes:
        raise NotFound(
            f"there is no index in {home()}", "run `docdelta update SOURCE` or `docdelta download`"
        )
    return indexes


def choose_index(index: str | None, config: str | Path | None) -> Index:
    indexes = choose_indexes(index, config)
    if len(indexes) > 1:
        raise UsageError(f"choose an index with --index: {', '.join(index.name for index in indexes)}")
    return indexes[0]


def choose_for_update(
    index: str | None, config: str | Path | None, source: SourceConfig | None, overrides: dict[str, Any]
) -> tuple[Index, Project | None]:
    """The working directory's config is not applied to an index that is named for another purpose."""
    if index and config:
        return locate(index), find_project(config)
    if index:
        project = None if source else find_project()
        return locate(index), project if project and _applies(project, locate(index)) else None
    if project := find_project(config):
        return index_of(project), project
    if source:
        return _index_for(source, overrides), None
    return choose_index(None, None), None


def _applies(project: Project, index: Index) -> bool:
    active = index.active()
    if active is None or index == index_of(project):
        return True
    names = {source.name for source in project.config.sources}
    return belongs(index, project) and any(info.declared_name in names for info in active.manifest.sources)


def _index_for(source: SourceConfig, overrides: dict[str, Any]) -> Index:
    """The index named after the source, unless it is in one from before it was renamed or moved."""
    named = locate(overrides.get("name") or source.name)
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
