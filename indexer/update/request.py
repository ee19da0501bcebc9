"""What an update is asked to do."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from indexer.config import Project, SourceConfig

Progress = Callable[[str, str], AbstractContextManager[Callable[[int, int], None]]]
"""Given a description and a unit, yields a function that takes the amount done and the total."""


@dataclass(frozen=True)
class Request:
    project: Project | None = None
    """The config whose index it is. Without `source`, its sources are read, or else the recorded ones."""
    source: SourceConfig | None = None
    """One origin to add or refresh."""
    overrides: dict[str, Any] = field(default_factory=dict)
    """The settings that were named with `source`."""
    clear_exclude: bool = False
    named_after_source: bool = False
    """Nobody chose the index's name."""
    model: str | None = None
    dry_run: bool = False
    allow_shrink: bool = False
    deadline: float | None = None
    """On the monotonic clock."""
    cluster: str | None = None
    progress: Progress = lambda description, unit: nullcontext(lambda done, total: None)
    note: Callable[[str], None] = lambda text: None
