"""What the indexes hold."""

from datetime import UTC, datetime

from indexer.errors import DocdeltaError
from indexer.search.opening.shelf import Served
from indexer.search.results import Fault, IndexStatus, Origin, SourceStatus, Status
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
        waiting=manifest.waiting,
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
