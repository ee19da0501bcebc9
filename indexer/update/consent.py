"""A config may be a stranger's, so reading outside its project or sending a secret needs the user's word."""

from pathlib import Path

from indexer.bindings import Agrees, allow_paths, allowed_paths, never
from indexer.config.project import is_in_project
from indexer.config.settings import SourceConfig
from indexer.errors import Refused
from indexer.generations.index import Generation
from indexer.generations.state import State
from indexer.sources import public_location
from indexer.sources.credentials import authorize
from indexer.sources.locations import local_path
from indexer.system.observer import Observer
from indexer.update.plan import Plan
from indexer.update.request import Request


def way_to_ask(request: Request, observer: Observer) -> Agrees:
    """Return the way to learn whether the user agrees to something."""
    if request.unattended:
        return never
    return (lambda question: True) if request.trust_config else observer.confirm


def require_agreement(
    plan: Plan, request: Request, parent: Generation | None, state: State, observer: Observer
) -> None:
    """Raise `Refused` unless the user agrees to all that the config asks for. Call it before reading."""
    agrees = way_to_ask(request, observer)
    owner = Path(state.owner.path) if state.owner else None
    config = request.project.path if request.project else owner
    if config:
        sources = [target.config for target in plan.read if target.from_config]
        outside = {path for source in sources for path in _paths(source) if not is_in_project(path, config)}
        new = outside - allowed_paths(config) if outside else set()
        if parent and owner in (None, config):
            new -= _read_before(parent, state)
        named = _paths(request.source) if request.source and not request.unattended else []
        for path in sorted(new - {*named}):
            if not agrees(f"Let {config} read {path}, which is outside its project?"):
                raise Refused(
                    f"{config} would read {path}, which is outside its project",
                    "if that is what you want, run `docdelta update --trust-config` once",
                )
        if new:
            allow_paths(config, new)
    authorize((target.config for target in plan.read), agrees)


def _paths(source: SourceConfig) -> list[Path]:
    """Return where a source on this machine really is, with its links followed."""
    if public_location(source):
        return []
    path = local_path(source.location.removeprefix("git+"))
    # Git also tries a repository's path with ".git" after it.
    with_suffix = [Path(f"{path}.git")] if source.git and Path(f"{path}.git").exists() else []
    return [each.resolve() for each in (path, *with_suffix)]


def _read_before(generation: Generation, state: State) -> set[Path]:
    """Return the paths from which the config's sources in the index were read."""
    labels = {info.declared for info in generation.manifest.sources if info.from_config}
    return {Path(path) for label, path in state.paths.items() if label in labels}
