"""docdelta: current documentation, offline. `Docs` is the way in; docs/python.md shows how to use it."""

from importlib import import_module
from typing import TYPE_CHECKING

from indexer.errors import (
    Busy,
    Damaged,
    DocdeltaError,
    NotFound,
    Refused,
    TimeLimitReached,
    Unreachable,
    UsageError,
)

if TYPE_CHECKING:
    from indexer.api.docs import Docs
    from indexer.api.inventory import Inventory
    from indexer.api.refreshing import Refresh
    from indexer.generations.deleting import Deletion
    from indexer.remotes.transfer import Transfer
    from indexer.search.results import ChangeList, Hit, Reading, Results
    from indexer.system.observer import Observer
    from indexer.update.report import Report

__version__ = "0.3.0.dev0"
__all__ = [
    "Busy",
    "ChangeList",
    "Damaged",
    "Deletion",
    "DocdeltaError",
    "Docs",
    "Hit",
    "Inventory",
    "NotFound",
    "Observer",
    "Reading",
    "Refresh",
    "Refused",
    "Report",
    "Results",
    "TimeLimitReached",
    "Transfer",
    "Unreachable",
    "UsageError",
]

_HOMES = {
    "Deletion": "indexer.generations.deleting",
    "Docs": "indexer.api.docs",
    "Inventory": "indexer.api.inventory",
    "Refresh": "indexer.api.refreshing",
    "Observer": "indexer.system.observer",
    "Report": "indexer.update.report",
    "Transfer": "indexer.remotes.transfer",
    **dict.fromkeys(("ChangeList", "Hit", "Reading", "Results"), "indexer.search.results"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import each name when it is first used, so that `import indexer` costs next to nothing."""
        if name not in _HOMES:
            raise AttributeError(f"module 'indexer' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
