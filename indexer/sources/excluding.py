"""Apply a source's globs to the pages that it had, without reading it."""

from collections.abc import Mapping

from indexer.config.settings import SourceConfig
from indexer.content.pages import Known
from indexer.projects.dependencies import files_read
from indexer.sources.sealing import is_sealed_out, sealed_lines
from indexer.sources.selection import Globs


def excluded_keys(config: SourceConfig, known: Mapping[str, Known]) -> set[str]:
    if config.kind == "site":
        from indexer.sources import site

        return site.excluded_keys(config, known)
    globs, sealed = Globs(config), sealed_lines(config.exclude)

    def is_excluded(key: str) -> bool:
        return globs.exclude(key) or is_sealed_out(key, sealed)

    # A page that is not read again cannot be parted from what it included.
    return {
        key
        for key, page in known.items()
        if not globs.include(key) or any(map(is_excluded, (key, *files_read(page.needs))))
    }
