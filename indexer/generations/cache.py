"""The page cache: for each page, what it was made from and what came of it."""

from collections.abc import Iterable
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from indexer.generations import segments
from indexer.generations.index import Generation
from indexer.generations.layout import Purge, Segment
from indexer.generations.manifest import CACHE, FORMAT, SourceInfo, decode, label, parse
from indexer.generations.packing import pack, read_packed
from indexer.generations.segments import Codec, Record


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    hash: str = ""
    """The hash of the page's bytes, and after a `+` that of its project's settings and of what it needs."""
    fingerprint: str = msgspec.field(default="", name="by")
    """It names the code and settings that extracted and chunked the page."""
    text_hash: str = msgspec.field(default="", name="text")
    """The hash of the page's rows. It is empty if the page has none."""
    skipped: str = ""
    memo: dict[str, Any] = {}
    needs: tuple[str, ...] = ()
    """This has what it asked of other files, so that a later update can ask again."""
    unresolved: tuple[tuple[str, str], ...] = ()
    """Each has a kind and a target. A target may be a private name, so a generation has it empty."""


Cache = dict[str, dict[str, Entry]]
"""Entries by source label, then by key."""

_encode = msgspec.json.Encoder(order="deterministic").encode


class _File(Struct):
    format: int
    sources: Cache


def read_cache(generation: Generation) -> Cache:
    manifest = generation.manifest
    if not (manifest.layout and manifest.layout.cache):
        return decode(manifest.read(generation.path, CACHE), _File, generation.path / CACHE).sources
    records: list[tuple[str, str, str, Entry]] = []
    for segment in manifest.layout.cache:
        data = read_packed(generation, segment.file)
        stored = parse(data, list[tuple[str, str, str, Entry]], generation.path / segment.file)
        records += compress(stored, segments.liveness(generation, segment, len(stored)))
    cache: Cache = {name: {} for name in sorted(info.label for info in manifest.sources)}
    for source, version, key, entry in sorted(records, key=itemgetter(2)):
        cache.setdefault(label(source, version), {})[key] = entry
    return cache


def write_cache(
    folder: Path, cache: Cache, sources: Iterable[SourceInfo], parent: Generation | None, purge: Purge
) -> tuple[Segment, ...]:
    if sum(map(len, cache.values())) <= segments.MAX_WHOLE:
        (folder / CACHE).write_bytes(encode_cache(cache))
        return ()
    records = [
        Record(info.name, info.version, key, _encode(entry))
        for info in sources
        for key, entry in cache[info.label].items()
    ]
    layout = parent.manifest.layout if parent else None
    return segments.write_segments(folder, CODEC, records, parent, layout.cache if layout else (), purge)


def encode_cache(cache: Cache) -> bytes:
    """Sorted, one page a line, so that a diff shows which pages changed."""
    sources = (
        _encode(name)
        + b":{\n"
        + b",\n".join(_encode(key) + b":" + _encode(entries[key]) for key in sorted(entries))
        for name, entries in sorted(cache.items())
    )
    return b'{"format":%d,"sources":{\n%s\n}}\n' % (
        FORMAT,
        b",\n".join(source + b"\n}" for source in sources),
    )


def is_replaceable(data: bytes) -> bool:
    """Whether a file is a page cache, even one with merge conflicts, or an empty placeholder."""
    return data.strip() in (b"", b"{}") or b'"sources":' in data[:200]


def _encode_segment(records: list[Record]) -> bytes:
    lines = (_encode((each.source, each.version, each.key, msgspec.Raw(each.data))) for each in records)
    return pack(b"[\n%s\n]\n" % b",\n".join(lines))


def _decode_segment(generation: Generation, segment: Segment) -> list[Record]:
    data = read_packed(generation, segment.file)
    stored = parse(data, list[tuple[str, str, str, msgspec.Raw]], generation.path / segment.file)
    return [Record(source, version, key, bytes(entry)) for source, version, key, entry in stored]


CODEC = Codec("cache/{}.json.gz", _encode_segment, _decode_segment)
