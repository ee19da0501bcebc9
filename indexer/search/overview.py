"""What the indexes hold, and what their last updates changed."""

from collections import Counter
from datetime import UTC, datetime
from typing import get_args

from msgspec.structs import replace

from indexer.errors import DocdeltaError
from indexer.generations.changes import Changes, Kind, read_changes
from indexer.generations.manifest import SourceInfo
from indexer.search.opening.shelf import Served, all_damaged
from indexer.search.results import ChangeList, Fault, IndexStatus, Origin, SourceStatus, Status
from indexer.search.sources import Source, Sources


def status_of(served: list[Served], faults: list[Fault]) -> Status:
    sources = Sources.of(served)
    defaults = set(sources.defaults())
    indexes, warnings = [], [fault.warning for fault in faults]
    for each in served:
        remote = None
        try:
            remote = each.index.state().remote
        except (DocdeltaError, OSError) as error:
            warnings.append(f"The index {each.name} can be read, but not updated: {error}.")
        own = [_source_status(source, source in defaults) for source in sources if source.served is each]
        indexes.append(_index_status(each, own, remote))
    return Status(indexes, faults, warnings)


def _index_status(served: Served, sources: list[SourceStatus], remote: str | None) -> IndexStatus:
    manifest = served.generation.manifest
    age = datetime.now(UTC) - datetime.fromisoformat(manifest.created)
    return IndexStatus(
        index=served.name,
        generation=served.generation.id,
        created=manifest.created,
        age_seconds=max(int(age.total_seconds()), 0),
        partial=manifest.failed_pages > 0,
        model=manifest.model.name,
        chunks=manifest.chunks,
        bytes=manifest.size,
        sources=sources,
        path=str(served.index.path),
        remote=remote,
    )


def _source_status(source: Source, default: bool) -> SourceStatus:
    info = source.info
    return SourceStatus(
        name=source.name,
        version=info.version,
        default=default,
        frozen=info.frozen,
        previous=info.previous,
        ref=info.ref,
        commit=info.commit,
        pages=info.pages,
        chunks=info.chunks,
        code_pages=info.code_pages,
        failed=len(info.failed),
        parts=tuple(Origin(part.what, part.origin, part.is_exact) for part in info.parts),
    )


def changes_of(source: str | None, served: list[Served], faults: list[Fault]) -> ChangeList:
    stored, unreadable = _read_all_changes(served)
    faults = faults + unreadable
    if not stored:
        raise all_damaged(faults)
    sources = Sources.of(stored, [(each, info) for each in stored for info in _former(each, stored[each])])
    wanted = sources.narrow(source)
    pages, unnamed, warnings = [], 0, [fault.warning for fault in faults]
    for each, changes in stored.items():
        names = {(one.info.name, one.version): one.name for one in wanted if one.served is each}
        for page in changes.pages:
            if name := names.get((page.source, page.version)):
                pages.append(replace(page, source=name))
        # Pages without names have no source either, so they count only if the whole index is asked for.
        if not source or (names and len(names) == sum(one.served is each for one in sources)):
            unnamed += changes.unnamed
        elif names and changes.unnamed:
            warnings.append(
                f"Not counted: {changes.unnamed:,} removed from {each.name} with no name or source."
            )
    counts = Counter(page.kind for page in pages)
    counts["removed"] += unnamed
    return ChangeList(
        generations=[each.generation.id for each in stored],
        counts={kind: counts[kind] for kind in get_args(Kind)},
        pages=pages,
        unnamed=unnamed,
        damaged=faults,
        warnings=warnings,
    )


def _read_all_changes(served: list[Served]) -> tuple[dict[Served, Changes], list[Fault]]:
    stored, faults = {}, []
    for each in served:
        try:
            stored[each] = read_changes(each.generation)
        except (DocdeltaError, OSError) as error:
            if each.follower.peek() != each.generation:
                raise  # The generation was replaced and is not damaged, so the call starts again.
            faults.append(Fault(each.name, str(error)))
    return stored, faults


def _former(served: Served, changes: Changes) -> list[SourceInfo]:
    """Return the sources and versions that the update removed."""
    present = {(info.name, info.version) for info in served.generation.manifest.sources}
    gone = {(page.source, page.version) for page in changes.pages} - present
    return [SourceInfo(name=name, version=version, config={}) for name, version in sorted(gone)]
