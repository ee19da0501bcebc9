"""Folders, git repositories and sites, as streams of pages. Each kind is imported when it is used."""

from contextlib import AbstractContextManager

from indexer.config.settings import SourceConfig
from indexer.content.pages import Page, Source, Workspace
from indexer.errors import DocdeltaError
from indexer.sources.kinds import KINDS, load_kind
from indexer.text.addresses import is_web

__all__ = ["describe", "fetch_page", "open_sources", "public_location"]


def describe(location: str) -> SourceConfig:
    """Return the settings for a location that was given on the command line."""
    if location.strip():
        for name in KINDS:
            if config := load_kind(name).describe(location):
                return config
    raise DocdeltaError("the source is empty", "give a folder, a site URL or a git URL")


def public_location(config: SourceConfig) -> str:
    """Return the location as a generation may record it: without credentials, and empty for a path."""
    return load_kind(config.kind).public_location(config.location)


def open_sources(
    config: SourceConfig, workspace: Workspace | None = None
) -> AbstractContextManager[list[Source]]:
    """Open one source, or with `tags` one for each tag, oldest first. Scan them before the block ends."""
    workspace = workspace or Workspace()
    opening = load_kind(config.kind).open_sources(config, workspace)
    if config.browser_support:
        from indexer.sources.browser_support.source import with_browser_support

        return with_browser_support(opening, workspace)
    return opening


def fetch_page(location: str, config: SourceConfig | None = None) -> Page:
    """Read one file or URL. A site's `config` supplies its credentials, which go only to its own origin."""
    if is_web(location):
        from indexer.sources.site import fetch_one

        return fetch_one(location, config)

    from indexer.sources.folder import read_page

    return read_page(location, config)
