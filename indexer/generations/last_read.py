"""`last_read.json`: when each source was last read on this machine.

An update that finds no change makes no generation, so a manifest cannot tell how fresh a source is.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import Struct

from indexer.errors import DocdeltaError
from indexer.generations.files import write_atomically
from indexer.generations.index import Generation, Index
from indexer.generations.manifest import FORMAT, decode, encode

LAST_READ = "last_read.json"


class _Read(Struct, frozen=True):
    time: datetime
    generation: str
    """This generation holds what was read."""


class _File(Struct, kw_only=True):
    format: int = FORMAT
    sources: dict[str, _Read] = {}


def note_read(index: Index, labels: Iterable[str]) -> None:
    """Record that the active generation has these sources as they are now. The caller holds the lock."""
    # An unfinished generation never becomes an ancestor, so a record that named it would be lost.
    if (finished := index.finished()) is None:
        return
    now = datetime.now(UTC).replace(microsecond=0)
    reads = _reads(index, finished) | dict.fromkeys(labels, _Read(now, finished.id))
    held = {info.label: reads[info.label] for info in finished.manifest.sources if info.label in reads}
    with suppress(OSError):  # Only `status` uses it, and the generation is active by now.
        write_atomically(index.path / LAST_READ, encode(_File(sources=held)))


def last_read(index: Index, generation: Generation) -> dict[str, datetime]:
    """Return the times that are known, by the labels of their sources."""
    return {label: read.time.astimezone(UTC) for label, read in _reads(index, generation).items()}


def _reads(index: Index, generation: Generation) -> dict[str, _Read]:
    """After a rollback, a later reading says nothing of the pages that are active."""
    try:
        reads = decode((index.path / LAST_READ).read_bytes(), _File, LAST_READ).sources
    except (OSError, DocdeltaError):
        return {}
    lineage = set(generation.lineage)
    return {label: read for label, read in reads.items() if read.generation in lineage}
