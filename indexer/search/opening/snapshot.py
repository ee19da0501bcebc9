"""One generation, opened: its table on disk, and in memory its catalog, chunks and names."""

import re
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from indexer.generations.catalog import read_catalog
from indexer.generations.index import Generation
from indexer.generations.table import ROW, ChunkTable
from indexer.search.anchors import section_url
from indexer.search.opening.chunks import Chunks, StoredChunk
from indexer.search.opening.names import Names
from indexer.search.opening.scope import PageKinds, Scope

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]
T = TypeVar("T")

KEPT_VIEWS = 24
KEPT_FINDINGS = 1024
MAX_PRELOADED_CHARS = 32_000_000
"""Read whole, full-text indexes save a query 3 ms, and take up to five bytes for each character of text."""
RELEASE_NOTES = re.compile(r"(?i)\b(change[ _-]?log|release[ _-]?(notes|log|history)|what.?s[ _-]?new)\b")
_RELEASE_PATH = r"(?i)(^|/)(releases?(/|[_-]v?\d)|(changes|releases|news)\.[a-z]+$)"


class Page(NamedTuple):
    """One entry of the catalog."""

    source: str
    version: str
    key: str
    title: str
    language: str
    lines: list[int]
    """In a source file, these are the lines at which its chunks start."""

    @property
    def is_code(self) -> bool:
        return bool(self.language)


@dataclass(frozen=True)
class View:
    """The chunks in a scope. With one version of each source, a chunk is on at most one page."""

    page_of: Integers
    """This gives each row's page, or -1 for a row outside the scope."""
    rows: Integers


class Snapshot:
    """Chunks are numbered in the order of their IDs, so nothing depends on how the table came to be."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        self.table = ChunkTable(generation.path)
        self.catalog = read_catalog(generation)
        self._page_columns = [self.catalog[name].combine_chunks() for name in Page._fields]

        listed = self.table.read(["id", "names"]).sort_by("id").combine_chunks()
        self._names_by_row = listed["names"].combine_chunks()
        # LanceDB knows a chunk by a number of its own, which is translated to a row and back.
        self._lance_ids: NDArray[np.uint64] = listed[ROW].to_numpy()
        self._rows_by_lance_id = np.argsort(self._lance_ids)
        self._sorted_lance_ids = self._lance_ids[self._rows_by_lance_id]

        chunk_ids = self.catalog["chunks"].combine_chunks()
        self.offsets: Integers = chunk_ids.offsets.to_numpy().astype(np.int64)
        self.slots: Integers = np.searchsorted(listed["id"].to_numpy(), chunk_ids.flatten().to_numpy())
        """These are the rows of every page, in order. Those of page `n` start at `offsets[n]`."""

        links = self.catalog["links"].combine_chunks()
        self._links: NDArray[np.int32] = links.flatten().to_numpy()
        self._link_offsets = links.offsets.to_numpy()
        self.incoming: Integers = np.bincount(self._links, minlength=len(self.catalog))
        """This counts the pages that link to each page."""

        self._views: dict[Scope, View] = {}
        self._findings: dict[Hashable, object] = {}
        self._chunks: Chunks | None = None
        self._loading = threading.Lock()
        self._is_preloaded = False

    @property
    def chunks(self) -> Chunks:
        """They are loaded on first use, and once however many threads ask."""
        with self._loading:
            if self._chunks is None:
                self._chunks = Chunks(self.table, self.generation.manifest.model.dimensions, self.rows_in)
            return self._chunks

    @cached_property
    def embedded(self) -> NDArray[np.bool_] | None:
        """This tells of each row whether it has a vector yet. It is None if all do."""
        if not self.generation.manifest.waiting:
            return None
        return np.asarray(self.chunks.vectors.stored.any(axis=1))

    def preload(self) -> None:
        """Load now what searches would load as they came to need it."""
        if self._is_preloaded:
            return
        self._is_preloaded = True
        # Of full-text indexes that are too large to read whole, a term's part is kept once it is read.
        if self.chunks.sizes.sum() <= MAX_PRELOADED_CHARS:
            self.table.preload()
        for name in ("pages_by_title", "is_release_notes", "_shadowed"):
            getattr(self, name)
        _ = self.names.forms_by_length

    def view(self, scope: Scope) -> View:
        view = self._views.get(scope)
        if view is None:
            view = self._make_view(scope)
            # The dictionary is replaced and never changed, so other threads need no lock to read it.
            recent = list(self._views.items())[-KEPT_VIEWS:]
            self._views = dict([*recent, (scope, view)])
        return view

    def remembered(self, find: Callable[..., T], *arguments: Hashable) -> T:
        """Return `find(self, *arguments)`, which is worked out once while it is among the recent ones."""
        findings, key = self._findings, (find, arguments)
        if key not in findings:
            if len(findings) >= KEPT_FINDINGS:
                findings = self._findings = {}
            findings[key] = find(self, *arguments)
        return cast(T, findings[key])

    @cached_property
    def names(self) -> Names:
        rows = pc.list_parent_indices(self._names_by_row).to_numpy()
        return Names(rows, self._names_by_row.flatten().to_pylist())

    @cached_property
    def pages_by_title(self) -> dict[str, list[int]]:
        """The titles are case-folded."""
        pages: dict[str, list[int]] = {}
        for page, title in enumerate(self.column("title")):
            pages.setdefault(title.casefold(), []).append(page)
        return pages

    @cached_property
    def is_release_notes(self) -> NDArray[np.bool_]:
        """This tells of each page whether its path or its title is that of release notes."""
        tests = (("key", RELEASE_NOTES.pattern), ("title", RELEASE_NOTES.pattern), ("key", _RELEASE_PATH))
        found = [pc.match_substring_regex(self.catalog[name], pattern).to_numpy() for name, pattern in tests]
        return np.asarray(np.any(found, axis=0))

    def column(self, name: str) -> list[Any]:
        """Return one column of the catalog."""
        values: list[Any] = self.catalog[name].to_pylist()
        return values

    def page(self, number: int) -> Page:
        return Page(*(column[number].as_py() for column in self._page_columns))

    def url_of(self, page: int, anchor: str = "") -> str:
        """Return what to cite a page or section by. A path stands in for a URL that leads to another page."""
        url = self.catalog["key" if page in self._shadowed else "url"][page].as_py()
        return section_url(url, anchor, self._locations_with_hash)

    def rows_of(self, page: int) -> Integers:
        return self.slots[self.offsets[page] : self.offsets[page + 1]]

    def opening_rows(self, pages: Integers) -> Integers:
        """Return the row of each page's first chunk."""
        return self.slots[self.offsets[pages]]

    def chunk_counts(self, pages: Integers) -> Integers:
        return self.offsets[pages + 1] - self.offsets[pages]

    def links_of(self, page: int) -> NDArray[np.int32]:
        """Return the pages that a page links to."""
        return self._links[self._link_offsets[page] : self._link_offsets[page + 1]]

    def rows_in(self, found: pa.Table | pa.RecordBatch) -> Integers:
        """Return the rows of the chunks that the table gave."""
        rows: Integers = self._rows_by_lance_id[
            np.searchsorted(self._sorted_lance_ids, found[ROW].to_numpy())
        ]
        return rows

    def fetch(self, rows: Integers, columns: Sequence[str]) -> list[dict[str, Any]]:
        """Read columns that are not in memory from the table."""
        found: list[dict[str, Any]] = self.table.take(self._lance_ids[rows].tolist(), columns).to_pylist()
        return found

    def stored(self, rows: Integers) -> list[StoredChunk]:
        columns = [field.name for field in fields(StoredChunk)]
        return [StoredChunk(*(row[name] for name in columns)) for row in self.fetch(rows, columns)]

    def names_on(self, pages: Iterable[int]) -> set[str]:
        """Return the names that these pages define."""
        rows = pa.array([row for page in pages for row in self.rows_of(page).tolist()], pa.int64())
        return set(self._names_by_row.take(rows).flatten().to_pylist())

    def _make_view(self, scope: Scope) -> View:
        page_of_slot = np.repeat(np.arange(len(self.catalog)), np.diff(self.offsets))
        in_scope = scope.holds(self.catalog, self._kinds)[page_of_slot]
        page_of = np.full(len(self._lance_ids), -1)
        page_of[self.slots[in_scope]] = page_of_slot[in_scope]
        return View(page_of, np.flatnonzero(page_of >= 0))

    @cached_property
    def _kinds(self) -> PageKinds:
        return PageKinds.of(self.catalog)

    @cached_property
    def _locations_with_hash(self) -> set[str]:
        """These URLs and paths of pages hold a `#`, so they could be taken for those of sections."""
        columns = (self.catalog[name] for name in ("url", "key"))
        return {text for each in columns for text in each.filter(pc.match_substring(each, "#")).to_pylist()}

    @cached_property
    def _shadowed(self) -> set[int]:
        """These pages have the URL of an earlier page of the same source and version."""
        first: dict[tuple[str, ...], int] = {}
        pages = zip(self.column("source"), self.column("version"), self.column("url"), strict=True)
        return {number for number, page in enumerate(pages) if first.setdefault(page, number) != number}
