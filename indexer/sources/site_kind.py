"""A site as a kind of source. The crawler in `site/` is imported only when a site is opened."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from indexer.config.settings import SourceConfig, is_local, to_name
from indexer.content.pages import Source, Workspace
from indexer.errors import DocdeltaError
from indexer.sources.locations import without_credentials
from indexer.text.addresses import is_web

_PROJECT = re.compile(r"[a-z][\w-]{2,}", re.I)
_NO_PROJECT = re.compile(r"docs?|documentation|latest|stable|current|v\d.*|[a-z]{2}[_-][a-z]{2}", re.I)


def describe(location: str) -> SourceConfig | None:
    return SourceConfig(name=_site_name(location), site=location) if is_web(location) else None


def public_location(location: str) -> str:
    return "" if is_local(location) else without_credentials(location)


@contextmanager
def open_sources(config: SourceConfig, workspace: Workspace) -> Iterator[list[Source]]:
    from indexer.sources.site import SiteSource

    yield [SiteSource(config, workspace, workspace.allow_shrink)]


def _site_name(location: str) -> str:
    """Name a site after its host, and after its first folder too if that tells the host's projects apart."""
    shown = without_credentials(location)
    try:
        url = urlsplit(shown)
    except ValueError as error:
        raise DocdeltaError(f"{shown} is not a URL: {error}", "check it") from error
    host = re.sub(r"^(www|docs?)\.(?=.+\.)", "", url.hostname or "")
    first, slash, _ = url.path.lstrip("/").partition("/")
    is_project = slash and _PROJECT.fullmatch(first) and not _NO_PROJECT.fullmatch(first)
    return to_name(f"{host}-{first}" if is_project else host)
