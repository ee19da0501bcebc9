"""Store a record for each page in segments, so that a generation shares most of its files with its parent."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from indexer.generations.files import link_or_copy
from indexer.generations.index import Generation
from indexer.generations.layout import Purge, Segment
from indexer.generations.manifest import malformed
from indexer.generations.reclaiming import SEGMENTS, plan_moves, wear_of

MAX_WHOLE = 500
"""Up to this many pages cost so little that each generation has them in one plain file."""


class Record(NamedTuple):
    source: str
    version: str
    key: str
    data: bytes


@dataclass(frozen=True)
class Codec:
    name: str
    """This is a segment's path, with `{}` for its hash."""
    encode: Callable[[list[Record]], bytes]
    """It is given sorted records, and keeps their order."""
    decode: Callable[[Generation, Segment], list[Record]]
    """It returns the dead records too."""


def liveness(generation: Generation, segment: Segment, records: int) -> list[bool]:
    """Say which records are live. `records` is how many the file turned out to hold."""
    if records != segment.records:
        raise malformed(generation.path / segment.file, f"it should hold {segment.records} records")
    bits = segment.dead_bits.ljust(records // 8 + 1, b"\0")
    return [not bits[number >> 3] >> (number & 7) & 1 for number in range(records)]


def purged(
    folder: Path, codec: Codec, original: Generation, segments: Sequence[Segment], purge: Purge
) -> tuple[Segment, ...]:
    """Store the same live records again, for a copy of a generation."""
    records = [record for segment in segments for record in _live(codec, original, segment).values()]
    return write_segments(folder, codec, records, original, segments, purge)


def write_segments(
    folder: Path,
    codec: Codec,
    records: list[Record],
    parent: Generation | None,
    inherited: Sequence[Segment],
    purge: Purge,
) -> tuple[Segment, ...]:
    """Keep the parent's segments where that is cheapest, and put the other records in new ones."""
    unstored = set(records)
    # For each inherited segment, these are the records that are still wanted, by their place in it.
    holdings: list[dict[int, Record]] = []
    for segment in inherited:
        assert parent
        live = _live(codec, parent, segment).items()
        holdings.append({place: record for place, record in live if record in unstored})
        unstored.difference_update(holdings[-1].values())

    wear = [wear_of(segment, len(held), purge) for segment, held in zip(inherited, holdings, strict=True)]
    deleted = sum(each.dead for each in wear) - sum(segment.dead for segment in inherited)
    moves = plan_moves(SEGMENTS, wear, len(unstored), deleted)
    segments = []
    for segment, held, count in zip(inherited, holdings, moves, strict=True):
        unstored.update(held.popitem()[1] for _ in range(count))
        if held:
            assert parent
            link_or_copy(parent.path / segment.file, folder / segment.file)
            segments.append(_with_only(segment, list(held)))

    ordered = iter(sorted(unstored))
    for size in SEGMENTS.split(len(unstored), len(records)):
        segments.append(_write(folder, codec, list(islice(ordered, size))))
    return tuple(segments)


def _live(codec: Codec, generation: Generation, segment: Segment) -> dict[int, Record]:
    stored = codec.decode(generation, segment)
    return dict(compress(enumerate(stored), liveness(generation, segment, len(stored))))


def _with_only(segment: Segment, live: list[int]) -> Segment:
    bits = bytearray(segment.records // 8 + 1)
    for place in set(range(segment.records)).difference(live):
        bits[place >> 3] |= 1 << (place & 7)
    return replace(segment, dead=segment.records - len(live), dead_bits=bytes(bits.rstrip(b"\0")))


def _write(folder: Path, codec: Codec, records: list[Record]) -> Segment:
    data = codec.encode(records)
    name = codec.name.format(hashlib.sha256(data).hexdigest()[:16])
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(data)
    return Segment(file=name, records=len(records), sources=tuple(sorted({each.source for each in records})))
