"""What an update is asked to do."""

from dataclasses import dataclass, field
from typing import Any

from indexer.config.project import Project
from indexer.config.settings import SourceConfig
from indexer.update.settings import Target


@dataclass(frozen=True)
class Request:
    project: Project | None = None
    """The config whose index it is. Without `source`, its sources are read, or else the recorded ones."""
    source: SourceConfig | None = None
    """One origin to add or refresh."""
    overrides: dict[str, Any] = field(default_factory=dict)
    """The settings that were named with `source`."""
    only: tuple[Target, ...] | None = None
    """Read no source but these, with the settings that they have by now, and only if they are still there."""
    clear_exclude: bool = False
    named_after_source: bool = False
    """Nobody chose the index's name."""
    model: str | None = None
    vector_chars: int | None = None
    """This is how much of a chunk its vector sees, if that was named. A config may name it too."""
    unattended: bool = False
    """Nobody is there to agree to anything new, so it repeats what the last attended update did."""
    trust_config: bool = False
    """The user says yes beforehand to every question that the update would ask."""
    dry_run: bool = False
    allow_shrink: bool = False
    deadline: float | None = None
    """When to stop and save, on the monotonic clock."""
    cluster: str | None = None
    compact: bool = False
    """Write the table afresh, even if no page has changed."""
