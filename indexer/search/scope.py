"""Which sources, versions and files a request is about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from indexer.errors import DocdeltaError, UsageError
from indexer.generations.manifest import SourceInfo

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


@dataclass(frozen=True)
class Scope:
    versions: frozenset[tuple[str, str]]
    """Source names, each with one version."""
    code: bool = False
    language: str | None = None
    path: str | None = None

    def holds(self, source: str, version: str, key: str, language: str) -> bool:
        return (
            bool(language) == self.code
            and (source, version) in self.versions
            and self.language in (None, language)
            and (self._paths is None or self._paths.match_file(key))
        )

    @cached_property
    def _paths(self) -> "GitIgnoreSpec | None":
        if not self.path:
            return None
        from pathspec import GitIgnoreSpec

        try:
            return GitIgnoreSpec.from_lines([self.path])
        except ValueError as error:
            raise UsageError(f"{self.path!r} is no path pattern; write one such as src/**/*.py") from error


def choose_versions(
    infos: Sequence[SourceInfo], source: str | None, version: str | None
) -> frozenset[tuple[str, str]]:
    """One version of each source: the named one, or else the newest."""
    from indexer.versions import newest

    if source:
        if "@" in source and not version:
            source, _, version = source.partition("@")
        named = [info for info in infos if info.name == source]
        named = named or [
            info for info in infos if source.casefold() in (info.name.casefold(), info.declared_name)
        ]
        if not named:
            raise DocdeltaError(
                f"there is no source {source!r}; choose from: {_listed(info.name for info in infos)}"
            )
        infos = named
    if version:
        named = [info for info in infos if info.version.removeprefix("v") == version.removeprefix("v")]
        if not named:
            raise DocdeltaError(
                f"there is no version {version!r}; choose from: {_listed(info.label for info in infos)}"
            )
        infos = named
    names = {info.name for info in infos}
    return frozenset((name, newest(info.version for info in infos if info.name == name)) for name in names)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names)) or "(none)"
