"""What ranking reads of a generation's chunks, held in memory: LanceDB takes milliseconds for each lookup."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from indexer.generations.table import ChunkTable
from indexer.generations.vectors import Vectors


class Chunk(NamedTuple):
    headings: list[str]
    anchor: str
    text: str


class Chunks:
    """The texts and vectors of all chunks, by row. `rows_in` gives the rows of what the table returns."""

    def __init__(
        self,
        table: ChunkTable,
        dimensions: int,
        rows_in: Callable[[pa.Table | pa.RecordBatch], NDArray[np.int64]],
    ) -> None:
        # The texts stay in the table's order, since sorting them would hold two copies at once.
        texts = table.read(Chunk._fields)
        self._columns = [texts[name] for name in Chunk._fields]
        self._stored_at = np.argsort(rows_in(texts))

        stored = np.empty((len(texts), dimensions), np.int8)
        for batch in table.scan(["vector"]):
            stored[rows_in(batch)] = batch["vector"].flatten().to_numpy().reshape(-1, dimensions)
        self.vectors = Vectors(stored)

    def __len__(self) -> int:
        return len(self._stored_at)

    def __getitem__(self, row: int) -> Chunk:
        stored_at = int(self._stored_at[row])
        return Chunk(*(column[stored_at].as_py() for column in self._columns))
