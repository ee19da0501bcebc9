"""What ranking reads of a generation's rows, held in memory: LanceDB takes milliseconds for each lookup."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.generations.table import ROW, ChunkTable
from indexer.generations.vectors import Vectors


class Chunk(NamedTuple):
    headings: list[str]
    anchor: str
    text: str


class Sections:
    def __init__(
        self, table: ChunkTable, dimensions: int, rows_at: Callable[[NDArray[np.uint64]], NDArray[np.int64]]
    ) -> None:
        texts = table.read(Chunk._fields)
        self._positions = np.argsort(rows_at(texts[ROW].to_numpy()))
        self._columns = [texts[name] for name in Chunk._fields]

        stored = np.empty((len(texts), dimensions), np.int8)
        for batch in table.scan(["vector"]):
            vectors = batch["vector"].flatten().to_numpy().reshape(-1, dimensions)
            stored[rows_at(batch[ROW].to_numpy())] = vectors
        self.vectors = Vectors(stored)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, row: int) -> Chunk:
        position = int(self._positions[row])
        return Chunk(*(column[position].as_py() for column in self._columns))
