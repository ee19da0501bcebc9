"""Bring a copy of the parent's table to a wanted set of rows, reusing every vector that exists."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa

from indexer.errors import DocdeltaError
from indexer.generations.deriving import copy_table
from indexer.generations.index import Generation
from indexer.generations.table import CONTENT, ROW, ChunkTable, schema
from indexer.update.builder import Builder
from indexer.update.model import Model, model_of
from indexer.update.pending import Pending

MAX_DEAD_SHARE = 0.25
MAX_FRAGMENTS = 32
"""A commit to the Hub has an operation for each file, up to two a fragment, and should have under 100."""
BATCH_ROWS = 2048


class TableEdit:
    def __init__(
        self, parent: Generation | None, builder: Builder, wanted: set[int], model: Model | None
    ) -> None:
        self._parent, self._builder, self._wanted = parent, builder, wanted
        self.old = ChunkTable(parent.path) if parent else None
        self.addresses: dict[int, int] = {}
        """Where the parent's rows are, by ID."""
        self._reusable: dict[int, int] = {}
        self._same_space = bool(parent and model and model_of(parent).space == model.space)
        hashes = dict(builder.input_hashes)
        for batch in self.old.scan(["id", "input_hash"]) if self.old else ():
            ids, inputs, addresses = (batch[name].to_pylist() for name in ("id", "input_hash", ROW))
            self.addresses.update(zip(ids, addresses, strict=True))
            hashes.update(zip(ids, inputs, strict=True))
            if self._same_space:
                self._reusable.update(zip(inputs, addresses, strict=True))
        self.unembedded = {hashes[row] for row in wanted} - self._reusable.keys()
        """The hashes of the inputs for which the parent has no vector."""

    def texts(self, hashes: set[int], prefix: str) -> Iterator[tuple[int, str]]:
        """The model's input for each of these hashes, once."""
        left = set(hashes)
        for batch in self._rows(["id", "input_hash", "input"], inherited=not self._same_space):
            for key, text in zip(batch["input_hash"].to_pylist(), batch["input"].to_pylist(), strict=True):
                if key in left:
                    left.remove(key)
                    yield key, prefix + text

    def write(self, folder: Path, dimensions: int, pending: Pending, rewrite: bool) -> ChunkTable:
        """With `rewrite`, no trace of a deleted row is left."""
        doomed = sorted(self.addresses.keys() - self._wanted)
        rewrite = rewrite or not self._same_space or self._worn(len(doomed))
        if rewrite:
            table, doomed = ChunkTable.create(folder, dimensions), []
        else:
            assert self._parent
            table = copy_table(self._parent, folder)
        if rewrite or self.addresses.keys() != self._wanted:
            rows = self._rows(CONTENT.names, inherited=rewrite)
            table.change(doomed, (self._with_vectors(batch, dimensions, pending) for batch in rows))
        ids = table.read(["id"])["id"].to_pylist()
        if len(ids) != len(self._wanted) or set(ids) != self._wanted:
            raise DocdeltaError("the new table does not match the page cache; run `docdelta verify`")
        return table

    def _worn(self, doomed: int) -> bool:
        assert self.old
        dead, fragments = self.old.wear()
        dead += doomed
        return dead > MAX_DEAD_SHARE * (dead + len(self._wanted)) or fragments >= MAX_FRAGMENTS

    def _rows(self, columns: list[str], inherited: bool) -> Iterator[pa.RecordBatch]:
        """The wanted rows that are new and, if asked, those that the parent has."""
        shape = pa.schema([CONTENT.field(name) for name in columns])
        for batch in self.old.scan(columns) if self.old and inherited else ():
            kept = batch.filter([row in self._wanted for row in batch["id"].to_pylist()])
            if kept.num_rows:
                yield kept.select(columns)
        new = (
            row
            for row in self._builder.rows()
            if row["id"] in self._wanted and row["id"] not in self.addresses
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
        data = pa.py_buffer(b"".join(found.get(key) or pending.vector(key) for key in keys))
        values = pa.Array.from_buffers(pa.int8(), len(keys) * dimensions, [None, data])
        column = pa.FixedSizeListArray.from_arrays(values, dimensions)
        return pa.RecordBatch.from_arrays([*batch.columns, column], schema=schema(dimensions))
