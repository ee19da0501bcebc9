"""What `docdelta status` shows.

It adds to `Status` what only this machine's user should see, such as paths, and what takes time to measure.
"""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from indexer.api.choosing import downloaded_from
from indexer.errors import DocdeltaError
from indexer.generations.home import all_indexes, home, resume_command
from indexer.generations.index import LOCK
from indexer.generations.last_read import last_read
from indexer.generations.manifest import SourceInfo
from indexer.generations.state import State
from indexer.generations.usage import Usage
from indexer.search.opening.shelf import Served
from indexer.search.overview import status_of
from indexer.search.results import Fault, IndexStatus, SourceStatus


class SourceDetails(SourceStatus, frozen=True, kw_only=True):
    origin: str
    """This is its folder, address or package. It is empty for a folder on another machine."""
    last_read: str | None
    """An update on this machine last read it at this time, whether or not it had changed."""
    age_seconds: int
    """This counts from `last_read`, or without one from the time of the generation."""


class IndexDetails(IndexStatus, frozen=True, kw_only=True):
    sources: list[SourceDetails]  # type: ignore[assignment]
    disk_bytes: int
    """All of its generations and unfinished work take this much. `bytes` is the active generation alone."""
    shared_bytes: int
    """This much of `disk_bytes`, usually the model, is stored once for it and for others."""
    resume: str | None
    """This command finishes an unfinished build."""


class DiskUse(Struct, frozen=True):
    """What the home takes, with every index in it. Each file counts once."""

    path: str
    bytes: int
    package_bytes: int
    """This much of it is package downloads, which `gc --packages` deletes."""


class Inventory(Struct, frozen=True):
    indexes: list[IndexDetails]
    damaged: list[Fault]
    warnings: list[str]
    home: DiskUse


def inventory_of(served: list[Served], faults: list[Fault]) -> Inventory:
    status = status_of(served, faults)
    indexes = [_index_details(*each) for each in zip(status.indexes, served, strict=True)]
    return Inventory(indexes, status.damaged, status.warnings, _home_use())


def _index_details(status: IndexStatus, served: Served) -> IndexDetails:
    index, generation = served.index, served.generation
    state, times = State(), {}
    with suppress(DocdeltaError, OSError):  # The status already warns of it.
        state = index.state()
        if not downloaded_from(state, index.pointer()):
            times = last_read(index, generation)
    sources = [
        _source_details(source, info, state, times.get(info.label), status.age_seconds)
        for source, info in zip(status.sources, generation.manifest.sources, strict=True)
    ]
    usage, waiting = Usage.of(index.path.resolve()), generation.manifest.waiting
    added: dict[str, Any] = {
        "sources": sources,
        "disk_bytes": usage.bytes,
        "shared_bytes": usage.shared,
        "resume": resume_command(index) if waiting else None,
    }
    return IndexDetails(**asdict(status) | added)


def _source_details(
    status: SourceStatus, info: SourceInfo, state: State, read: datetime | None, generation_age: int
) -> SourceDetails:
    return SourceDetails(
        **asdict(status),
        origin=info.package or info.address or state.paths.get(info.declared, ""),
        last_read=read.isoformat() if read else None,
        age_seconds=max(int((datetime.now(UTC) - read).total_seconds()), 0) if read else generation_age,
    )


def _home_use() -> DiskUse:
    """The home may hold the user's other files, which are not counted."""
    from indexer.packages.store import downloaded_bytes

    root, packages = home().resolve(), downloaded_bytes()
    # A first update that was stopped early leaves a lock file and its work, but no pointer.
    indexes = {index.path for index in all_indexes()} | {lock.parent for lock in root.glob(f"*/{LOCK}")}
    own = Usage.of(root / ".models", *indexes)
    return DiskUse(str(root), own.bytes + packages, packages)
