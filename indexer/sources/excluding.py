"""Apply a source's globs to the pages that it had, without reading it."""

from collections.abc import Mapping

from indexer.config.settings import SourceConfig
from indexer.content.pages import Known
from indexer.sources.sealing import is_sealed_out, sealed_lines
from indexer.sources.selection import Globs


def excluded_keys(config: SourceConfig, known: Mapping[str, Known]) -> set[str]:
    if config.kind == "site":
        from indexer.sources import site

        return site.excluded_keys(config, known)
    globs, sealed = Globs(config), sealed_lines(config.exclude)
    return {
        key for key in known if globs.exclude(key) or is_sealed_out(key, sealed) or not globs.include(key)
    }
