"""Recognise a source that an index already holds: by its origin, or by its pages if its folder has moved."""

from pathlib import Path

from msgspec.structs import replace

from indexer.config.dependency_files import manifest_of
from indexer.config.settings import SourceConfig
from indexer.content.pages import Known, Page
from indexer.generations.cache import read_cache
from indexer.generations.index import Generation
from indexer.sources import open_sources, public_location
from indexer.sources.locations import local_path
from indexer.update.settings import Target, origin_of, with_location


def find_held(given: SourceConfig, held: list[Target], generation: Generation | None) -> list[Target]:
    """The held versions that have the given origin, or had it before it moved."""
    # An address can name one directory of a repository, and another directory is another source.
    held = [target for target in held if not given.include or given.include == target.config.include]
    same = [target for target in held if origin_of(target.config) == origin_of(given)]
    if same or generation is None or public_location(given) or not _exists(given):
        return same
    for target in held:
        config = target.config
        is_gone = config.location and not public_location(config) and not _exists(config)
        if (
            is_gone
            and config.kind == given.kind
            and not target.frozen
            and _matches(target, given, generation)
        ):
            return [other for other in held if origin_of(other.config) == origin_of(config)]
    return []


def _exists(config: SourceConfig) -> bool:
    return Path(local_path(config.location)).exists()


def _matches(target: Target, given: SourceConfig, generation: Generation) -> bool:
    """Whether most of the target's pages are at the given location, unchanged."""
    if given.dependencies:
        return manifest_of(Path(given.dependencies)).name == manifest_of(Path(target.config.location)).name
    cache = read_cache(generation)
    entries = {
        key: entry
        for info in generation.manifest.sources
        if info.declared == target.label
        for key, entry in cache[info.label].items()
        if entry.text_hash
    }
    known = {key: Known(entry.hash, entry.memo, reusable=True) for key, entry in entries.items()}
    with open_sources(
        replace(with_location(target.config, given), ref=None, tags=None, keep_tags=None)
    ) as sources:
        pages = (event for event in sources[0].scan(known) if isinstance(event, Page))
        unchanged = sum(page.key in known and known[page.key].hash == page.hash for page in pages)
    return unchanged * 2 > len(known)
