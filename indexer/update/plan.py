"""What an update is asked to do, and which sources that comes to."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from indexer.config import SourceConfig
from indexer.errors import DocdeltaError, UsageError
from indexer.generations.index import State
from indexer.generations.manifest import SourceInfo, label
from indexer.sources import public_location

Progress = Callable[[str, str], AbstractContextManager[Callable[[int, int], None]]]
"""Given a description and a unit, yields a function that takes the amount done and the total."""


@dataclass(frozen=True)
class Request:
    sources: tuple[SourceConfig, ...] | None = None
    """A config's sources. With neither this nor `source`, the recorded ones are refreshed."""
    source: SourceConfig | None = None
    """One origin to add or refresh, with `overrides` for the settings that were named."""
    overrides: dict[str, Any] = field(default_factory=dict)
    model: str | None = None
    query_prefix: str | None = None
    document_prefix: str | None = None
    dry_run: bool = False
    allow_shrink: bool = False
    deadline: float | None = None
    """On the monotonic clock."""
    cluster: str | None = None
    progress: Progress = lambda description, unit: nullcontext(lambda done, total: None)
    note: Callable[[str], None] = lambda text: None


@dataclass(frozen=True)
class Target:
    config: SourceConfig
    from_config: bool

    @property
    def label(self) -> str:
        return label(self.config.name, self.config.version)


def recorded(config: SourceConfig) -> dict[str, Any]:
    """The settings as a manifest may hold them: no path and no credential."""
    public = replace(config, **{config.kind: public_location(config)})
    return msgspec.json.decode(msgspec.json.encode(public), type=dict[str, Any])


def choose_targets(request: Request, infos: Iterable[SourceInfo], state: State) -> list[Target]:
    held = {info.declared: Target(_declared(info, state), info.from_config) for info in infos}
    if request.sources is not None:
        targets = [Target(config, from_config=True) for config in request.sources]
        for target in targets:
            if (existing := held.get(target.label)) and not existing.from_config:
                _require_same_origin(existing, target.config)
        return targets
    if request.source is not None:
        return [_merge(request.source, request.overrides, held)]
    if not held:
        raise UsageError("there is nothing to update; name a SOURCE, or write a docdelta.toml")
    for target in held.values():
        if not target.config.location:
            raise DocdeltaError(f"the path of {target.label} is not known here; run `docdelta update PATH`")
    return list(held.values())


def _declared(info: SourceInfo, state: State) -> SourceConfig:
    config = msgspec.convert(info.config, SourceConfig)
    location = config.location or state.paths.get(info.declared, "")
    return replace(config, **{config.kind: location})


def _origin(config: SourceConfig) -> tuple[str, str]:
    return config.kind, (public_location(config) or config.location).rstrip("/")


def _require_same_origin(existing: Target, given: SourceConfig) -> None:
    """A local source that came by download has no path, and adopts the one given."""
    adopts = (
        not existing.config.location and existing.config.kind == given.kind and not public_location(given)
    )
    if _origin(existing.config) != _origin(given) and not adopts:
        raise DocdeltaError(
            f"the index has another source called {existing.label}; choose another name with --name, "
            f"or run `docdelta remove {existing.config.name}`"
        )


def _merge(given: SourceConfig, overrides: dict[str, Any], held: dict[str, Target]) -> Target:
    """Refresh the source that has this origin or name, keeping the settings that were not named again."""
    wanted = _with(given, overrides)
    same_origin = [
        target
        for target in held.values()
        if _origin(target.config) == _origin(given)
        and (not given.include or given.include == target.config.include)
        and overrides.get("version", target.config.version) == target.config.version
    ]
    if len(same_origin) == 1 and "name" not in overrides:
        existing: Target | None = same_origin[0]
    else:
        existing = held.get(label(wanted.name, wanted.version))
    if existing is None:
        return Target(wanted, from_config=False)
    _require_same_origin(existing, given)
    implied = {"ref": given.ref, "include": given.include, given.kind: given.location}
    settings = {key: value for key, value in implied.items() if value} | overrides
    return Target(_with(existing.config, settings), existing.from_config)


def _with(config: SourceConfig, settings: dict[str, Any]) -> SourceConfig:
    try:
        return replace(config, **settings)
    except ValueError as error:
        raise UsageError(str(error)) from error
