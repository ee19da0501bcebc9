"""Write a generation's table: afresh, or as an edited copy of its parent's."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import replace
from numpy.typing import NDArray

from indexer.generations.files import link_or_copy
from indexer.generations.index import Generation
from indexer.generations.layout import Fragment, Purge
from indexer.generations.reclaiming import FRAGMENTS, plan_moves, wear_of
from indexer.generations.table import ROW, ChunkTable, fragment_of, schema

_BATCH_ROWS = 2048


def write_table(
    folder: Path,
    parent: Generation | None,
    dimensions: int,
    *,
    delete: Sequence[int],
    add: Iterable[pa.RecordBatch],
    count: int,
    erased: Purge,
) -> ChunkTable:
    """Delete rows by their IDs, and add `count` rows. Some of the parent's rows move along with those."""
    if parent is None:
        table = ChunkTable.create(folder, dimensions)
        table.change([], _split(add, FRAGMENTS.split(count, count)))
        return table

    old = ChunkTable(parent.path)
    rows = old.read(["id"]).sort_by(ROW)
    kept = rows.filter(~np.isin(rows["id"].to_numpy(), np.array(delete, np.int64)))
    if parent.manifest.layout is None:
        # Format 1 has its rows in files of any size, and its full-text indexes among them.
        table, moved, gone = ChunkTable.create(folder, dimensions), kept, []
    else:
        for name in parent.manifest.table_files:
            link_or_copy(parent.path / name, folder / name)
        table = ChunkTable(folder)
        moved = kept.filter(_to_move(parent.manifest.layout.table, kept, count, len(delete), erased))
        gone = [*delete, *moved["id"].to_pylist()]
        if not (gone or count):
            return table
    columns = schema(dimensions).names
    moving = (
        batch
        for start in range(0, len(moved), _BATCH_ROWS)
        for batch in old.take(moved[ROW][start : start + _BATCH_ROWS].to_pylist(), columns)
        .select(columns)
        .to_batches()
    )
    table.change(gone, _split(chain(moving, add), FRAGMENTS.split(len(moved) + count, len(kept) + count)))
    return table


def describe_fragments(table: ChunkTable, parent: Generation | None) -> tuple[Fragment, ...]:
    """LanceDB does not tell which file holds a fragment, but it numbers new ones as they are added."""
    rows = table.read(["source"])
    found = (
        pa.table({"number": fragment_of(rows[ROW]), "source": rows["source"]})
        .group_by("number")
        .aggregate([("source", "count"), ("source", "distinct")])
        .sort_by("number")
        .to_pylist()
    )
    layout = parent.manifest.layout if parent else None
    inherited = {fragment.number: fragment for fragment in layout.table} if layout else {}
    first_new, fragments = len(found) - len(table.added_files), []
    for each in found[:first_new]:
        fragment = inherited[each["number"]]
        fragments.append(replace(fragment, dead=fragment.records - each["source_count"]))
    for each, file in zip(found[first_new:], table.added_files, strict=True):
        sources = tuple(sorted(each["source_distinct"]))
        fragments.append(
            Fragment(file=file, number=each["number"], records=each["source_count"], sources=sources)
        )
    return tuple(fragments)


def _to_move(
    fragments: Sequence[Fragment], kept: pa.Table, added: int, deleted: int, purge: Purge
) -> NDArray[np.bool_]:
    """Mark the kept rows that are to leave their fragments."""
    numbers = fragment_of(kept[ROW]).to_numpy()
    places = [np.flatnonzero(numbers == fragment.number) for fragment in fragments]
    wear = [wear_of(fragment, len(live), purge) for fragment, live in zip(fragments, places, strict=True)]
    moving = np.zeros(len(kept), np.bool_)
    for live, count in zip(places, plan_moves(FRAGMENTS, wear, added, deleted), strict=True):
        moving[live[:count]] = True
    return moving


def _split(batches: Iterable[pa.RecordBatch], sizes: list[int]) -> Iterator[Iterator[pa.RecordBatch]]:
    """Cut a stream of rows into streams of these sizes, of which each must be read before the next."""
    stream, rest = iter(batches), None

    def take(size: int) -> Iterator[pa.RecordBatch]:
        nonlocal rest
        while size and (batch := rest or next(stream, None)) is not None:
            head, rest = batch[:size], batch[size:]
            size -= len(head)
            yield head

    return map(take, sizes)
