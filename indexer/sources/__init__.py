"""Folders, git repositories and sites, as streams of pages. Each kind is imported when it is used."""

from collections.abc import Iterator
from contextlib import contextmanager

from indexer.config import SourceConfig
from indexer.errors import DocdeltaError
from indexer.formats import format_of
from indexer.pages import Page, Source, Workspace
from indexer.sources.locations import describe, is_web, local_path, public_location

__all__ = ["describe", "fetch_page", "open_sources", "public_location"]


@contextmanager
def open_sources(config: SourceConfig, workspace: Workspace | None = None) -> Iterator[list[Source]]:
    """One source, or with `tags` one for each tag, oldest first. They can be scanned until the block ends."""
    if config.kind == "folder":
        from indexer.sources.folder import FolderSource

        yield [FolderSource(config)]
    elif config.kind == "git":
        from indexer.sources.git import open_git

        with open_git(config) as sources:
            yield sources
    else:
        from indexer.sources.site import SiteSource

        workspace = workspace or Workspace()
        yield [SiteSource(config, workspace, workspace.allow_shrink)]


def fetch_page(location: str, config: SourceConfig | None = None) -> Page:
    """One file or URL. A site's `config` supplies its credentials, which go only to its own origin."""
    if is_web(location):
        from indexer.sources.site import fetch_one

        return fetch_one(location, config)

    from indexer.sources.folder import read_file

    path = local_path(location)
    if not path.is_file():
        raise DocdeltaError(f"{location} is not a file; give the path or URL of one page")
    format = format_of(path.name, code=True)
    if format is None:
        raise DocdeltaError(
            f"{location} is not of a format that is indexed",
            "choose HTML, Markdown, reStructuredText, text or source code",
        )
    inside = config is not None and config.folder is not None and path.is_relative_to(config.folder)
    key = path.relative_to(config.location).as_posix() if config and inside else path.name
    page = read_file(str(path), key, format)
    if not isinstance(page, Page):
        raise DocdeltaError(f"{location}: {page.reason}; choose another page")
    return page
