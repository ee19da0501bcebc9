"""The table of kinds of source. To add a kind, write a module that fits `Kind`, and give it a row here."""

from contextlib import AbstractContextManager
from importlib import import_module
from typing import Protocol, cast

from indexer.config.settings import SourceConfig, SourceKind
from indexer.content.pages import Source, Workspace

KINDS: dict[SourceKind, str] = {
    "package": "indexer.sources.package",
    "dependencies": "indexer.sources.dependencies",
    "git": "indexer.sources.git",
    "site": "indexer.sources.site_kind",
    "folder": "indexer.sources.folder",
}
"""Each row has the setting that holds a source's location, and the module that reads such a source.

A location from the command line is offered to the rows in order. A folder comes last, since it takes any.
"""


class Kind(Protocol):
    """These are the functions of a kind's module. It imports heavy libraries only in `open_sources`."""

    def describe(self, location: str) -> SourceConfig | None:
        """Return the settings for a location from the command line, or None if it is of another kind."""

    def public_location(self, location: str) -> str:
        """Return the location as a generation may record it: without credentials, and empty for a path."""

    def open_sources(
        self, config: SourceConfig, workspace: Workspace
    ) -> AbstractContextManager[list[Source]]:
        """Open each version that the settings come to, oldest first."""


def load_kind(name: SourceKind) -> Kind:
    return cast(Kind, import_module(KINDS[name]))
