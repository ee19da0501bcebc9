"""Bring a copy of the parent's table to a wanted set of rows, reusing every vector that exists."""

from collections.abc import Iterator, Set
from itertools import islice
from pathlib import Path

import pyarrow as pa

from indexer.errors import DocdeltaError
from indexer.generations.editing import write_table
from indexer.generations.index import Generation
from indexer.generations.layout import Purge
from indexer.generations.table import CONTENT, ROW, ChunkTable, schema
from indexer.update.model import Model, model_of
from indexer.update.pending import Pending
from indexer.update.spool import Spool

BATCH_ROWS = 2048


class TableEdit:
    def __init__(
        self, parent: Generation | None, spool: Spool, wanted: set[int], model: Model | None
    ) -> None:
        self._parent, self._spool, self.wanted = parent, spool, wanted
        self.old = ChunkTable(parent.path) if parent else None
        self._inherited: set[int] = set()
        """The IDs of the parent's rows."""
        self._reusable: dict[int, int] = {}
        """For each model input that the parent has a vector for, the Lance ID of a row that holds it."""
        self.keeps_vectors = bool(parent and model and model_of(parent).space == model.space)
        hashes = dict(spool.input_hashes)
        for batch in self.old.scan(["id", "input_hash"]) if self.old else ():
            ids, inputs, lance_ids = (batch[name].to_pylist() for name in ("id", "input_hash", ROW))
            self._inherited.update(ids)
            hashes.update(zip(ids, inputs, strict=True))
            if self.keeps_vectors:
                self._reusable.update(zip(inputs, lance_ids, strict=True))
        self.unembedded = {hashes[row] for row in wanted} - self._reusable.keys()
        """The hashes of the inputs for which the parent has no vector."""
        self.doomed = sorted(self._inherited - wanted)
        """The IDs of the parent's rows that no page needs any more."""
        self.waiting: Set[int] = frozenset()
        """The hashes of the inputs whose new rows get zeros, in an unfinished generation."""

    def new_input_hashes(self) -> list[int]:
        """Return one for each row that the parent does not have."""
        return [self._spool.input_hashes[row] for row in self.wanted - self._inherited]

    def count_waiting(self) -> int:
        return sum(key in self.waiting for key in self.new_input_hashes()) if self.waiting else 0

    def texts(self, hashes: set[int], first: set[int], prefix: str) -> Iterator[tuple[int, str]]:
        """Yield the model's input for each of these hashes once, beginning with the rows that go `first`."""
        left = set(hashes)
        for chosen in (first, self.wanted):
            for batch in self._rows(["id", "input_hash", "input"], inherited=not self.keeps_vectors):
                for row, key, text in zip(*batch.to_pydict().values(), strict=True):
                    if key in left and row in chosen:
                        left.remove(key)
                        yield key, prefix + text

    def write(
        self, folder: Path, dimensions: int, pending: Pending, afresh: bool, erased: Purge
    ) -> ChunkTable:
        """A table that is written `afresh` has no trace of a deleted row."""
        rows = self._rows(CONTENT.names, inherited=afresh)
        table = write_table(
            folder,
            None if afresh else self._parent,
            dimensions,
            delete=self.doomed,
            add=(self._with_vectors(batch, dimensions, pending) for batch in rows),
            count=len(self.wanted if afresh else self.wanted - self._inherited),
            erased=erased,
        )
        ids = table.read(["id"])["id"].to_pylist()
        if len(ids) != len(self.wanted) or set(ids) != self.wanted:
            raise DocdeltaError("the new table does not match the page cache", "run `docdelta verify`")
        return table

    def _rows(self, columns: list[str], inherited: bool) -> Iterator[pa.RecordBatch]:
        """The wanted rows that are new and, if asked, those that the parent has."""
        shape = pa.schema([CONTENT.field(name) for name in columns])
        for batch in self.old.scan(columns) if self.old and inherited else ():
            kept = batch.filter([row in self.wanted for row in batch["id"].to_pylist()])
            if kept.num_rows:
                yield kept.select(columns)
        new = (
            row for row in self._spool.rows() if row["id"] in self.wanted and row["id"] not in self._inherited
        )
        while rows := list(islice(new, BATCH_ROWS)):
            yield pa.RecordBatch.from_pylist(rows, shape)

    def _with_vectors(self, batch: pa.RecordBatch, dimensions: int, pending: Pending) -> pa.RecordBatch:
        keys = batch["input_hash"].to_pylist()
        found: dict[int, bytes] = {}
        if self.old and (reused := [key for key in keys if key in self._reusable]):
            vectors = self.old.take([self._reusable[key] for key in reused], ["vector"])["vector"]
            matrix = vectors.combine_chunks().flatten().to_numpy().reshape(-1, dimensions)
            found = {key: vector.tobytes() for key, vector in zip(reused, matrix, strict=True)}
        found |= {key: bytes(dimensions) for key in keys if key in self.waiting}
        data = pa.py_buffer(b"".join(found.get(key) or pending.vector(key) for key in keys))
        values = pa.Array.from_buffers(pa.int8(), len(keys) * dimensions, [None, data])
        column = pa.FixedSizeListArray.from_arrays(values, dimensions)
        return pa.RecordBatch.from_arrays([*batch.columns, column], schema=schema(dimensions))
