"""What ranking reads of a generation's chunks, held in memory: LanceDB takes milliseconds for each lookup."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from indexer.generations.table import ChunkTable
from indexer.generations.vectors import Vectors


class Place(NamedTuple):
    """Where a chunk stands in the outline of its page."""

    headings: list[str]
    anchor: str
    outer: list[str]
    """These are the anchors of the parents that are only a heading, which the chunk starts with."""


@dataclass(frozen=True)
class StoredChunk:
    """A chunk with all that is needed to put its page together again."""

    headings: list[str]
    anchor: str
    aliases: list[str]
    names: list[str]
    outer: list[str]
    text: str
    glue: str
    lead: int
    trail: int

    @property
    def seam(self) -> tuple[str, int, int]:
        return self.glue, self.lead, self.trail


class Chunks:
    """The texts and vectors of all chunks, by row. `rows_in` gives the rows of what the table returns."""

    def __init__(
        self,
        table: ChunkTable,
        dimensions: int,
        rows_in: Callable[[pa.Table | pa.RecordBatch], NDArray[np.int64]],
    ) -> None:
        # The texts stay in the table's order, since sorting them would hold two copies at once.
        texts = table.read([*Place._fields, "text"])
        self._texts = texts["text"]
        self._places = [texts[name].combine_chunks() for name in Place._fields]
        self._stored_at = np.argsort(rows_in(texts))
        self.sizes: NDArray[np.int32] = pc.utf8_length(self._texts).to_numpy()[self._stored_at]
        """This has the length of each text."""
        self.has_fence = self._holds("```")

        stored = np.empty((len(texts), dimensions), np.int8)
        for batch in table.scan(["vector"]):
            stored[rows_in(batch)] = batch["vector"].flatten().to_numpy().reshape(-1, dimensions)
        self.vectors = Vectors(stored)

    def __len__(self) -> int:
        return len(self._stored_at)

    def text(self, row: int) -> str:
        text: str = self._texts[int(self._stored_at[row])].as_py()
        return text

    def holding(self, words: str) -> NDArray[np.intp]:
        """Return the rows whose text has these very characters. It reads every text."""
        return np.flatnonzero(self._holds(words))

    def places(self, rows: NDArray[np.int64]) -> list[Place]:
        stored_at = pa.array(self._stored_at[rows])
        return list(map(Place, *(column.take(stored_at).to_pylist() for column in self._places)))

    def _holds(self, words: str) -> NDArray[np.bool_]:
        # Arrow finds a literal several times as fast with its regular expressions as without.
        found = pc.match_substring_regex(self._texts, re.escape(words))
        return np.asarray(found.to_numpy()[self._stored_at])
