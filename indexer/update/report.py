"""What an update says it did."""

from dataclasses import dataclass, field
from typing import Literal

from indexer.generations.parts import Part


@dataclass(frozen=True)
class PageCounts:
    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    failed: int = 0
    """These keep their last good text, and count under no other heading."""


@dataclass(frozen=True)
class ChunkCounts:
    total: int
    embedded: int
    """After a dry run, how many would be."""
    reused: int


@dataclass(frozen=True)
class UnresolvedItem:
    source: str
    page: str
    kind: str
    target: str
    """This is what the page asked for. It is empty if the page was built on another machine."""


@dataclass(frozen=True, kw_only=True)
class DependencyReport:
    name: str
    """It is the name of its source, or of a file of dependencies that could not be read."""
    version: str = ""
    package: str = ""
    outcome: Literal["indexed", "left out", "failed", "removed"]
    basis: str = ""
    """This says where the version comes from, such as "pinned in uv.lock"."""
    previous: str = ""
    """The version before its last upgrade or downgrade."""
    reason: str = ""
    """This says why it failed or was left out. Either way it keeps what it had."""
    parts: tuple[Part, ...] = ()
    notes: list[str] = field(default_factory=list)
    """These say in words what was found and where."""


@dataclass(frozen=True)
class VersionChange:
    name: str
    """It is the name of a package's source."""
    before: list[str]
    after: list[str]


@dataclass(frozen=True)
class Report:
    index: str
    generation: str | None
    """The active one. A dry run on a new index has none."""
    changed: bool
    dry_run: bool
    partial: bool
    """Some of the generation's pages failed, in this update or an earlier one."""
    pages: PageCounts
    chunks: ChunkCounts
    tokens_embedded: int
    seconds: float
    failures: dict[str, dict[str, str]]
    """For each source that was read, why each failed page did."""
    skipped: dict[str, dict[str, str]]
    """For each source that was read, why each skipped page was."""
    oddities: dict[str, dict[str, int]]
    """For each source that was read, how often extraction met each thing that it did not know."""
    restorable: int
    """This many of the skipped pages are left out by default, and `include` can bring them back."""
    unresolved: dict[str, int]
    """This counts, by kind, what could not be resolved in the sources that were read."""
    unresolved_items: list[UnresolvedItem]
    dependencies: list[DependencyReport]
    version_changes: list[VersionChange] = field(default_factory=list)
