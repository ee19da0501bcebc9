"""The catalog: each version of each page, as a list of rows of the chunk table."""

from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from indexer.generations import segments
from indexer.generations.index import Generation
from indexer.generations.layout import Purge, Segment
from indexer.generations.manifest import PAGES, malformed
from indexer.generations.packing import MAX_UNPACKED_BYTES
from indexer.generations.segments import Codec, Record

SCHEMA = pa.schema(
    {
        "source": pa.string(),
        "version": pa.string(),
        "key": pa.string(),
        "url": pa.string(),
        "title": pa.string(),
        "language": pa.string(),
        "chunks": pa.list_(pa.int64()),
        "lines": pa.list_(pa.int32()),
        "links": pa.list_(pa.int32()),
    }
)
_NUMBERED = SCHEMA.append(pa.field("number", pa.int32()))
"""In a segment, `links` name pages by numbers that they keep, since a new page shifts the rows after it."""
_PLACE = ["source", "version", "key"]


def read_catalog(generation: Generation) -> pa.Table:
    """The pages are sorted by source, version and key, and `links` are row numbers."""
    layout = generation.manifest.layout
    if not (layout and layout.pages):
        return _read(generation, PAGES).combine_chunks()
    pages = _live_pages(generation, layout.pages).sort_by([(name, "ascending") for name in _PLACE])
    links = pages["links"].combine_chunks()
    rows = pc.index_in(links.flatten(), value_set=pages["number"].combine_chunks())
    if rows.null_count:
        raise malformed(generation.path / layout.pages[0].file, "a link leads to no page")
    others = pages.drop_columns(["links", "number"]).combine_chunks()
    return others.append_column("links", pa.ListArray.from_arrays(links.offsets, rows))


def write_catalog(
    folder: Path, pages: list[dict[str, Any]], parent: Generation | None, purge: Purge
) -> tuple[Segment, ...]:
    """`pages` are as `read_catalog` gives them."""
    if len(pages) <= segments.MAX_WHOLE:
        (folder / PAGES).write_bytes(_to_parquet(pages, SCHEMA))
        return ()
    inherited = parent.manifest.layout.pages if parent and parent.manifest.layout else ()
    known: dict[tuple[str, ...], int] = {}
    if parent and inherited:
        columns = _live_pages(parent, inherited).select([*_PLACE, "number"]).to_pydict().values()
        known = {tuple(place): number for *place, number in zip(*columns, strict=True)}
    unused = count(max(known.values(), default=-1) + 1)
    places = [tuple(page[name] for name in _PLACE) for page in pages]
    numbers = [known[place] if place in known else next(unused) for place in places]
    records = [
        _record(page | {"number": number, "links": [numbers[row] for row in page["links"]]})
        for page, number in zip(pages, numbers, strict=True)
    ]
    return segments.write_segments(folder, CODEC, records, parent, inherited, purge)


def _live_pages(generation: Generation, stored: tuple[Segment, ...]) -> pa.Table:
    tables = []
    for segment in stored:
        table = _read(generation, segment.file)
        is_whole = not segment.dead_bits and len(table) == segment.records
        tables.append(table if is_whole else table.filter(segments.liveness(generation, segment, len(table))))
    return pa.concat_tables(tables)


def _read(generation: Generation, name: str) -> pa.Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(generation.manifest.read(generation.path, name)))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > MAX_UNPACKED_BYTES:
            raise malformed(generation.path / name, f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes")
        return file.read()
    except pa.ArrowException as error:
        raise malformed(generation.path / name, error) from error


def _to_parquet(pages: list[dict[str, Any]], schema: pa.Schema) -> bytes:
    written = pa.BufferOutputStream()
    table = pa.Table.from_pylist(pages, schema)
    pq.write_table(table, written, compression="zstd", compression_level=15, use_dictionary=False)
    return bytes(written.getvalue())


def _record(page: dict[str, Any]) -> Record:
    return Record(page["source"], page["version"], page["key"], msgspec.msgpack.encode(page, order="sorted"))


def _encode_segment(records: list[Record]) -> bytes:
    return _to_parquet([msgspec.msgpack.decode(record.data) for record in records], _NUMBERED)


def _decode_segment(generation: Generation, segment: Segment) -> list[Record]:
    batches = _read(generation, segment.file).to_batches(4096)
    return [_record(page) for batch in batches for page in batch.to_pylist()]


CODEC = Codec("pages/{}.parquet", _encode_segment, _decode_segment)
