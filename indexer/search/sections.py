"""What ranking reads of a generation's rows, held in memory: LanceDB takes milliseconds for each lookup."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.generations.table import ROW, ChunkTable
from indexer.generations.vectors import Vectors

_TEXTS = ["headings", "anchor", "text"]


class Sections:
    def __init__(
        self, table: ChunkTable, dimensions: int, rows_at: Callable[[NDArray[np.uint64]], NDArray[np.int64]]
    ) -> None:
        texts = table.read(_TEXTS)
        self._positions = np.argsort(rows_at(texts[ROW].to_numpy()))
        self._columns = {name: texts[name] for name in _TEXTS}

        stored = np.empty((len(texts), dimensions), np.int8)
        for batch in table.scan(["vector"]):
            vectors = batch["vector"].flatten().to_numpy().reshape(-1, dimensions)
            stored[rows_at(batch[ROW].to_numpy())] = vectors
        self.vectors = Vectors(stored)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, row: int) -> dict[str, Any]:
        position = int(self._positions[row])
        return {name: column[position].as_py() for name, column in self._columns.items()}
