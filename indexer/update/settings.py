"""A source's settings, as a manifest records them and as this machine reads them back.

A manifest may come from anyone, so it never chooses a path or a credential. Those are kept in `state.json`.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from indexer.config.dependency_files import manifest_of
from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError, UsageError
from indexer.generations.manifest import SourceInfo, label
from indexer.generations.state import State
from indexer.packages.names import parse_location
from indexer.sources import public_location
from indexer.sources.sealing import seal, unseal

_CREDENTIALS = ("token_env", "headers_env")


@dataclass(frozen=True)
class Target:
    """One declared version of a source, or with `tags` all of its versions."""

    config: SourceConfig
    from_config: bool = False
    frozen: bool = False
    ref: str | None = None
    """The ref that it was last read at, which may be a tag that its version implied."""

    @property
    def label(self) -> str:
        return label(self.config.name, self.config.version)


def origin_of(config: SourceConfig) -> tuple[str, str]:
    """The user that SSH signs in as is no part of it."""
    if config.dependencies:
        return config.kind, str(manifest_of(Path(config.dependencies)))
    location = re.sub(r"^ssh://[^/@]*@", "ssh://", public_location(config) or config.location)
    return config.kind, location.rstrip("/")


def package_of(config: SourceConfig) -> str:
    """Return a package's registry and name, without its version. It is empty for another kind of source."""
    return str(parse_location(config.package)) if config.package else ""


def with_settings(config: SourceConfig, settings: dict[str, Any]) -> SourceConfig:
    try:
        return replace(config, **settings)
    except ValueError as error:
        raise UsageError(str(error)) from error


def with_location(config: SourceConfig, other: SourceConfig) -> SourceConfig:
    """The same settings for another origin, which may be of another kind."""
    return with_settings(config, {config.kind: None} | {other.kind: other.location})


def add_exclusions(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    """Later lines win, as in `.gitignore`, so one that is given again moves to the end."""
    if set(new) <= set(old) and not any(line.startswith("!") for line in old):
        return old
    return (*(line for line in old if line not in new), *dict.fromkeys(new))


def with_own_exclusions(config: SourceConfig, state: State) -> SourceConfig:
    own = state.exclusions.get(config.name, ())
    return replace(config, exclude=add_exclusions(unseal(config.exclude, own), own))


def recorded(config: SourceConfig) -> dict[str, Any]:
    """The settings as a manifest may hold them."""
    if config.kind != "site":
        config = replace(config, exclude=seal(config.exclude))
    return _without_credentials(_as_data(config))


def remember(state: State, config: SourceConfig) -> None:
    name = label(config.name, config.version)
    state.settings[name] = _as_data(config)
    if config.location and not public_location(config):
        state.paths[name] = config.location


def restore(info: SourceInfo, state: State) -> Target:
    """A stored source, ready to be read again. A path that is not known here is left empty."""
    config = _parse(info, info.config)
    own = _parse(info, state.settings[info.declared]) if info.declared in state.settings else None
    if state.remote:
        config = _parse(info, _without_credentials(info.config))
    is_local = not public_location(config)
    if own and own.kind == config.kind and public_location(own) == public_location(config):
        config = replace(config, exclude=unseal(config.exclude, own.exclude))
        # What is read from this machine's folders is decided here, even after a download.
        base = own if is_local and state.remote else config
        config = replace(base, token_env=own.token_env, headers_env=own.headers_env)
    if is_local:
        config = replace(config, **{config.kind: state.paths.get(info.declared, "")})
    config = with_own_exclusions(config, state)
    is_several = config.tags or info.package
    return Target(config, info.from_config, info.frozen, None if is_several else info.ref or config.ref)


def restore_followed(name: str, state: State) -> Target:
    """A file of dependencies has no source of its own while other files name all that it does."""
    info = SourceInfo(name=name, version="", config=state.settings.get(name, {}))
    return restore(info, state)


def _parse(info: SourceInfo, settings: dict[str, Any]) -> SourceConfig:
    try:
        return msgspec.convert(settings, SourceConfig)
    except msgspec.ValidationError as error:
        raise DocdeltaError(
            f"{info.label} has a setting that this release does not know ({error})",
            "upgrade docdelta to update it",
        ) from error


def _as_data(config: SourceConfig) -> dict[str, Any]:
    public = replace(config, **{config.kind: public_location(config)})
    return msgspec.json.decode(msgspec.json.encode(public), type=dict[str, Any])


def _without_credentials(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in _CREDENTIALS}
