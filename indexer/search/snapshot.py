"""One generation, opened: its table on disk, and in memory its sections, names and catalog."""

import re
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from indexer.generations.catalog import read_catalog
from indexer.generations.index import Generation
from indexer.generations.table import ROW, ChunkTable
from indexer.search.anchors import section_url
from indexer.search.names import Names
from indexer.search.scope import Scope
from indexer.search.sections import Sections

Integers = NDArray[np.int64]
KEPT_VIEWS = 8
MAX_PRELOADED_ROWS = 300_000
RELEASE_NOTES = re.compile(r"(?i)\b(change[ _-]?log|release[ _-]?(notes|log|history)|what.?s[ _-]?new)\b")
_RELEASE_PATH = r"(?i)(^|/)(releases?(/|[_-]v?\d)|(changes|releases|news)\.[a-z]+$)"


@dataclass(frozen=True)
class View:
    """The pages in a scope. With one version of each source, a row is in at most one of them."""

    page_of: Integers
    """By row; -1 for rows outside the scope."""
    rows: Integers


class Snapshot:
    """Rows are numbered in the order of their IDs, so nothing depends on how the table came to be."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        self.table = ChunkTable(generation.path)
        self.catalog = read_catalog(generation)

        listed = self.table.read(["id", "names"]).sort_by("id").combine_chunks()
        ids: Integers = listed["id"].to_numpy()
        self._addresses: NDArray[np.uint64] = listed[ROW].to_numpy()
        self._by_address = np.argsort(self._addresses)
        self._sorted_addresses = self._addresses[self._by_address]
        self._named = listed["names"].combine_chunks()

        chunks = self.catalog["chunks"].combine_chunks()
        self.offsets: Integers = chunks.offsets.to_numpy().astype(np.int64)
        self.slots: Integers = np.searchsorted(ids, chunks.flatten().to_numpy())
        """The rows of every page, in order; those of page `n` start at `offsets[n]`."""
        links = self.catalog["links"].combine_chunks()
        self._links: NDArray[np.int32] = links.flatten().to_numpy()
        self._link_offsets = links.offsets.to_numpy()
        self.incoming: Integers = np.bincount(self._links, minlength=len(chunks))
        self._views: dict[Scope, View] = {}
        self._sections: Sections | None = None
        self._loading = threading.Lock()
        self._to_preload = len(ids) <= MAX_PRELOADED_ROWS

    @property
    def sections(self) -> Sections:
        """Loaded on first use, and once however many threads ask."""
        with self._loading:
            if self._sections is None:
                self._sections = Sections(self.table, self.generation.manifest.model.dimensions, self.rows_at)
            return self._sections

    def preload(self) -> None:
        """Read the full-text indexes whole, if they fit. Otherwise a term's part is kept once it is read."""
        wanted, self._to_preload = self._to_preload, False
        if wanted:
            self.table.preload()

    def view(self, scope: Scope) -> View:
        view = self._views.get(scope)
        if view is None:
            view = self._make_view(scope)
            self._views = dict(list(self._views.items())[-KEPT_VIEWS:]) | {scope: view}
        return view

    @cached_property
    def names(self) -> Names:
        rows = pc.list_parent_indices(self._named).to_pylist()
        return Names(zip(rows, self._named.flatten().to_pylist(), strict=True))

    @cached_property
    def titled(self) -> dict[str, list[int]]:
        """Pages by their title, case-folded."""
        pages: dict[str, list[int]] = {}
        for page, title in enumerate(self.column("title")):
            pages.setdefault(title.casefold(), []).append(page)
        return pages

    @cached_property
    def release_notes(self) -> NDArray[np.bool_]:
        """By page."""
        tests = (("key", RELEASE_NOTES.pattern), ("title", RELEASE_NOTES.pattern), ("key", _RELEASE_PATH))
        found = [pc.match_substring_regex(self.catalog[name], pattern).to_numpy() for name, pattern in tests]
        return np.asarray(np.any(found, axis=0))

    @cached_property
    def _locations_with_hash(self) -> set[str]:
        """The URLs and paths of pages that hold a `#`, which could be taken for those of sections."""
        columns = (self.catalog[name] for name in ("url", "key"))
        return {text for each in columns for text in each.filter(pc.match_substring(each, "#")).to_pylist()}

    @cached_property
    def _shadowed(self) -> set[int]:
        """The pages whose URL an earlier page of the same source and version has."""
        first: dict[tuple[str, ...], int] = {}
        pages = zip(self.column("source"), self.column("version"), self.column("url"), strict=True)
        return {number for number, page in enumerate(pages) if first.setdefault(page, number) != number}

    def url_of(self, page: int, anchor: str = "") -> str:
        """What to cite a page or section by. A page's path stands in for a URL that leads to another."""
        url = self.catalog["key" if page in self._shadowed else "url"][page].as_py()
        return section_url(url, anchor, self._locations_with_hash)

    def column(self, name: str) -> list[Any]:
        values: list[Any] = self.catalog[name].to_pylist()
        return values

    def page(self, number: int) -> dict[str, Any]:
        names = ("source", "version", "key", "url", "title", "language", "lines")
        return {name: self.catalog[name][number].as_py() for name in names}

    def rows_of(self, page: int) -> Integers:
        return self.slots[self.offsets[page] : self.offsets[page + 1]]

    def links_of(self, page: int) -> NDArray[np.int32]:
        return self._links[self._link_offsets[page] : self._link_offsets[page + 1]]

    def rows_at(self, addresses: NDArray[np.uint64]) -> Integers:
        return self._by_address[np.searchsorted(self._sorted_addresses, addresses)]

    def fetch(self, rows: Integers | list[int], columns: list[str]) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = self.table.take(self._addresses[rows].tolist(), columns).to_pylist()
        return found

    def _make_view(self, scope: Scope) -> View:
        inside = scope.holds(self.catalog)
        pages = np.repeat(np.arange(len(inside)), np.diff(self.offsets))
        page_of = np.full(len(self._addresses), -1)
        page_of[self.slots[inside[pages]]] = pages[inside[pages]]
        return View(page_of, np.flatnonzero(page_of >= 0))
