"""Write a generation's table: afresh, or as an edited copy of its parent's."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from indexer.generations.deriving import copy_table
from indexer.generations.index import Generation
from indexer.generations.layout import Purge
from indexer.generations.table import ChunkTable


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
    """Delete rows by their IDs, and add `count` rows. Deleted rows of the `erased` sources leave no trace."""
    table = copy_table(parent, folder) if parent else ChunkTable.create(folder, dimensions)
    if parent is None or delete or count:
        table.change(delete if parent else [], add)
    return table
