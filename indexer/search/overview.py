"""What the indexes hold, and what their last updates changed."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, get_args

from indexer.generations.changes import Kind, PageChange, read_changes
from indexer.generations.index import Generation, Index
from indexer.generations.manifest import label
from indexer.search.scope import choose_versions

MAX_SECTIONS = 6


def age_seconds(generation: Generation) -> int:
    return max(
        int((datetime.now(UTC) - datetime.fromisoformat(generation.manifest.created)).total_seconds()), 0
    )


def age(generation: Generation) -> str:
    seconds = age_seconds(generation)
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if count := seconds // length:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"


def describe(index: Index, generation: Generation) -> dict[str, Any]:
    manifest = generation.manifest
    return {
        "index": index.name,
        "generation": generation.id,
        "created": manifest.created,
        "age_seconds": age_seconds(generation),
        "partial": manifest.failed_pages > 0,
        "model": manifest.model.name,
        "chunks": manifest.chunks,
        "bytes": manifest.size,
        "sources": [
            {"name": info.name, "version": info.version, "pages": info.pages, "chunks": info.chunks}
            | {"code_pages": info.code_pages, "failed": len(info.failed)}
            for info in manifest.sources
        ],
    }


def _pages(count: int) -> str:
    return f"{count:,} page{'s' * (count != 1)}"


def source_lines(generation: Generation) -> Iterator[str]:
    """A line for each source: the default version with its size, then the others."""
    from indexer.versions import version_key

    infos = generation.manifest.sources
    for name, version in sorted(choose_versions(infos, None, None)):
        own = {info.version: info for info in infos if info.name == name}
        info = own.pop(version)
        details = [_pages(info.pages), f"{info.chunks:,} chunks"]
        details += [f"{info.code_pages:,} of the pages are code"] * bool(info.code_pages)
        details += [f"{_pages(len(info.failed))} stale or missing"] * bool(info.failed)
        others = ", ".join(other or "unversioned" for other in sorted(own, key=version_key, reverse=True))
        yield f"{info.label}: {', '.join(details)}" + (f"; also {others}" if others else "")


def changes_of(generations: list[Generation], source: str | None) -> list[PageChange]:
    changes = [change for generation in generations for change in read_changes(generation).pages]
    if not source:
        return changes
    own = [change for change in changes if source in (change.source, label(change.source, change.version))]
    if not own:
        # This names the sources that exist, if the one asked for is not among them.
        choose_versions(
            [info for generation in generations for info in generation.manifest.sources], source, None
        )
    return own


def change_counts(changes: list[PageChange]) -> dict[str, int]:
    counts = Counter(change.kind for change in changes)
    return {kind: counts[kind] for kind in get_args(Kind)}


def change_totals(changes: list[PageChange]) -> str:
    counts = change_counts(changes)
    return f"{_pages(counts['added'])} added, {counts['changed']:,} changed, {counts['removed']:,} removed"


def change_line(change: PageChange, quote: Callable[[str], str] = str) -> str:
    sections = [
        f"{part.kind} {quote(' > '.join(part.headings) or 'the opening')}" for part in change.sections
    ]
    shown = "; ".join(sections[:MAX_SECTIONS]) + (
        f"; {len(sections) - MAX_SECTIONS} more" if sections[MAX_SECTIONS:] else ""
    )
    where = f"{quote(change.url)} ({quote(label(change.source, change.version))})"
    return f"{change.kind} {where}" + (f": {shown}" if shown else "")
