"""The chunk table. This is the only module that talks to LanceDB.

A row is immutable, and its ID is a hash of its content. It has no version and no position: the catalog
lists each page's rows, so one row serves every version of a page that has it.
"""

import logging
import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from indexer.errors import DocdeltaError
from indexer.generations import fulltext
from indexer.generations.index import Index
from indexer.generations.manifest import TABLE, Manifest
from indexer.generations.processor import require_supported_processor
from indexer.generations.unused_modules import UNUSED_MODULES
from indexer.system.deferring import deferring

log = logging.getLogger(__name__)

MIN_LANCEDB = "0.42"
SEARCHED = ("terms", "head_terms", "page_terms")
ROW = "_rowid"
"""The column of Lance IDs. A Lance ID says where a row lies in this table; our `id` says what it holds."""
_T = TypeVar("_T")
_IN_MEMORY = "terms"
_ORIGINAL_ROW = "lance_id"
"""In a copy of the table, this column has the Lance ID that each row has in the original."""
_NAME = TABLE.removesuffix(".lance")
_PACKED = {
    "lance-encoding:compression": "zstd",
    "lance-encoding:compression-level": "9",
    "lance-encoding:structural-encoding": "miniblock",
    "lance-encoding:minichunk-size": "32000",
}
_PACKED_TIGHTLY = _PACKED | {"lance-encoding:minichunk-size": "1000000"}
"""Larger blocks compress better, and suit the columns of which no search reads a single row."""
_WORDS = pa.list_(pa.field("item", pa.string(), metadata=_PACKED))

CONTENT = pa.schema(
    [
        pa.field("id", pa.int64()),
        pa.field("source", pa.string()),
        pa.field("url", pa.string(), metadata=_PACKED),
        pa.field("title", pa.string(), metadata=_PACKED),
        pa.field("language", pa.string()),
        pa.field("headings", _WORDS),
        pa.field("anchor", pa.string(), metadata=_PACKED),
        pa.field("aliases", _WORDS),
        pa.field("outer", _WORDS),
        pa.field("names", _WORDS),
        pa.field("text", pa.string(), metadata=_PACKED),
        pa.field("glue", pa.string()),
        pa.field("lead", pa.int32()),
        pa.field("trail", pa.int32()),
        pa.field("terms", pa.string(), metadata=_PACKED_TIGHTLY),
        pa.field("head_terms", pa.string(), metadata=_PACKED_TIGHTLY),
        pa.field("page_terms", pa.string(), metadata=_PACKED_TIGHTLY),
        pa.field("links", pa.list_(pa.field("item", pa.string(), metadata=_PACKED_TIGHTLY))),
        pa.field("input", pa.string(), metadata=_PACKED_TIGHTLY),
        pa.field("input_hash", pa.int64()),
    ]
)
"""Every column but the vector."""


def schema(dimensions: int) -> pa.Schema:
    return CONTENT.append(pa.field("vector", pa.list_(pa.int8(), dimensions)))


@contextmanager
def _translated(remedy: str = "run `docdelta verify`") -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, OSError) as error:
        # Lance appends the Rust source lines that the error passed through.
        cause = re.sub(r",? (?:location: )?\S+\.rs:\d+:\d+", "", str(error).partition("\n")[0])
        raise DocdeltaError(f"LanceDB failed: {cause}; {remedy}") from error


def fragment_of(lance_ids: Any) -> Any:
    """A Lance ID is its fragment's number in the upper half, and its place there in the lower."""
    import pyarrow.compute as pc

    return pc.shift_right(lance_ids, pa.scalar(32, pa.uint64()))


@cache
def load_lancedb() -> Any:
    os.environ.setdefault("LANCEDB_LOG", "off")
    require_supported_processor()
    with deferring(UNUSED_MODULES):
        import lancedb
    return lancedb


def _connect(folder: Path | str) -> Any:
    lancedb = load_lancedb()
    return lancedb.connect(folder, session=lancedb.Session(index_cache_size_bytes=512 << 20))


def _open(folder: Path) -> Any:
    # `connect` would create a generation's directory again after its removal.
    if not (folder / TABLE).is_dir():
        raise DocdeltaError(f"{folder / TABLE} is missing; download or build the index again")
    with _translated():
        return _connect(folder).open_table(_NAME)


def prepare_fulltext(index: Index, folder: Path, manifest: Manifest) -> None:
    """A writer calls this before it activates a generation, so that no search has to wait."""
    if manifest.layout:
        fulltext.prepare(index, folder, manifest, _build_fulltext)


def _build_fulltext(folder: Path) -> None:
    _add_fulltext(_open(folder))


def _add_fulltext(table: Any) -> None:
    from lancedb.index import FTS

    # Terms arrive ready made; see `indexer.text.terms`.
    verbatim = FTS(
        base_tokenizer="whitespace",
        lower_case=False,
        stem=False,
        remove_stop_words=False,
        ascii_folding=False,
        max_token_length=None,
    )
    with _translated("check the free disk space"):
        for column in SEARCHED:
            table.create_index(column, config=verbatim)


class ChunkTable:
    def __init__(self, folder: Path) -> None:
        self._folder, self._table = folder, _open(folder)
        self._fulltext: Any = None
        """The table that has the full-text indexes is opened at the first search."""
        self._opening = threading.Lock()
        self.added_files: list[str] = []
        """These data files were written through this object, in this order."""

    @classmethod
    def create(cls, folder: Path, dimensions: int) -> "ChunkTable":
        with _translated("check the disk"):
            _connect(folder).create_table(_NAME, schema=schema(dimensions))
        return cls(folder)

    def scan(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """Every row, with its Lance ID."""
        with _translated():
            yield from (
                self._table.search().select(list(columns)).with_row_id(True).limit(None).to_batches(4096)
            )

    def read(self, columns: Sequence[str]) -> pa.Table:
        with _translated():
            return self._table.search().select(list(columns)).with_row_id(True).limit(None).to_arrow()

    def take(self, lance_ids: Sequence[int], columns: Sequence[str]) -> pa.Table:
        """The rows at these Lance IDs, in this order."""
        with _translated():
            found = (
                self._table.take_row_ids(sorted(set(lance_ids)))
                .select(list(columns))
                .with_row_id()
                .to_arrow()
            )
        position = {lance_id: number for number, lance_id in enumerate(found[ROW].to_pylist())}
        return found.take([position[lance_id] for lance_id in lance_ids])

    def match(self, column: str, terms: Sequence[str], limit: int) -> pa.Table:
        """The best rows by BM25, as Lance IDs and `_score`."""
        from lancedb.query import MatchQuery

        def search(table: Any) -> pa.Table:
            query = table.search(MatchQuery(" ".join(terms), column))
            if table.name == _IN_MEMORY:
                found = query.select(["_score", _ORIGINAL_ROW]).limit(limit).to_arrow()
                return found.select(["_score", _ORIGINAL_ROW]).rename_columns(["_score", ROW])
            return query.select(["_score"]).with_row_id(True).limit(limit).to_arrow()

        return self._with_fulltext(search)

    def preload(self) -> None:
        self._with_fulltext(lambda table: [table.prewarm_index(f"{column}_idx") for column in SEARCHED])

    def _with_fulltext(self, action: Callable[[Any], _T]) -> _T:
        """They may have been deleted or replaced since they were opened, so a failure gets a second try."""
        with suppress(DocdeltaError), _translated():
            return action(self._open_fulltext())
        self._fulltext = None
        with _translated():
            return action(self._open_fulltext())

    def _open_fulltext(self) -> Any:
        with self._opening:
            if (opened := self._fulltext) is None:
                index = Index(self._folder.parent.parent)
                manifest = index.generation(self._folder.name).manifest
                if manifest.layout is None:
                    opened = self._table
                elif path := fulltext.obtain(index, self._folder, manifest, _build_fulltext):
                    opened = _open(path)
                else:
                    opened = self._fulltext_in_memory(index)
                self._fulltext = opened
            return opened

    def _fulltext_in_memory(self, index: Index) -> Any:
        """Index a copy of the search terms in memory, which leaves nothing however the process ends."""
        terms = self.read(SEARCHED).rename_columns({ROW: _ORIGINAL_ROW})
        packed = pa.schema([*map(CONTENT.field, SEARCHED), pa.field(_ORIGINAL_ROW, pa.uint64())])
        table = _connect("memory://").create_table(_IN_MEMORY, terms.select(packed.names).cast(packed))
        _add_fulltext(table)
        log.warning(
            "%s cannot keep its full-text indexes, so each process builds them; "
            "`docdelta download %s --index NAME` makes a copy that can",
            index.name,
            index.path,
        )
        return table

    def change(self, delete: Iterable[int], fragments: Iterable[Iterable[pa.RecordBatch]]) -> None:
        """Delete rows, and add a data file for each stream of rows. The files that this orphans stay."""
        data = self._folder / TABLE / "data"
        with _translated("check the free disk space"):
            if ids := ",".join(map(str, delete)):
                self._table.delete(f"id IN ({ids})")
                # A table keeps a record of its last step, which must not be this list of IDs.
                self._table.add(self._table.schema.empty_table())
            for rows in fragments:
                before = set(data.glob("*.lance"))
                self._table.add(pa.RecordBatchReader.from_batches(self._table.schema, rows))
                added = set(data.glob("*.lance")) - before
                self.added_files += [path.relative_to(self._folder).as_posix() for path in added]
