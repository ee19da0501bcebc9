"""Build one page as an update would, with no index and no model."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from indexer.bindings import Agrees
from indexer.config.project import Project
from indexer.config.settings import SourceConfig
from indexer.embedding.inputs import default_vector_chars
from indexer.errors import DocdeltaError, NotIndexable, Unreadable
from indexer.projects.urls import configured_url
from indexer.sources import fetch_page
from indexer.sources.credentials import authorize
from indexer.update.budget import Job, build_within_limits
from indexer.update.rows import BuiltPage
from indexer.update.settings import with_settings


def preview(location: str, project: Project | None, overrides: dict[str, Any], agrees: Agrees) -> BuiltPage:
    """If one of the config's sources holds the file or URL, that source's settings apply."""
    sources = project.config.sources if project else ()
    source = next((source for source in sources if _holds(source, location)), None)
    if source and source.site:
        authorize(sources, agrees)
    page = fetch_page(location, source)
    settings = with_settings(source or SourceConfig(name="preview", folder="."), overrides)
    is_below = "://" not in location and Path(location).resolve().is_relative_to(Path.cwd().resolve())
    if source is None and settings.urls and is_below and configured_url(page.key, settings) is None:
        # With no source to say where keys begin, a pattern such as `docs/*.md` begins here.
        page = fetch_page(location, SourceConfig(name="preview", folder=str(Path.cwd())))
    vector_chars = (project and project.config.vector_chars) or default_vector_chars([settings])
    try:
        return build_within_limits(Job.of(page, settings, vector_chars))
    except (NotIndexable, Unreadable) as error:
        raise DocdeltaError(f"{location} would not be indexed: {error}") from error


def _holds(source: SourceConfig, page: str) -> bool:
    if source.site is not None:
        return urlsplit(page)[:2] == urlsplit(source.site)[:2]
    return source.folder is not None and Path(page).resolve().is_relative_to(Path(source.folder).resolve())
