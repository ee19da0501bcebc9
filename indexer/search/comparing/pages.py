"""One version's pages, put together again as sections."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice

import numpy as np
import pyarrow.compute as pc

from indexer.content.chunking import join_chunks
from indexer.search.opening.chunks import StoredChunk
from indexer.search.opening.snapshot import Snapshot
from indexer.search.sources import Source

PAGES_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class Section:
    headings: tuple[str, ...]
    anchor: str
    text: str
    names: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()

    @property
    def body(self) -> str:
        """This is its text without its heading."""
        return self.text.partition("\n\n")[2]


@dataclass(frozen=True, eq=False)
class Page:
    number: int
    key: str
    url: str
    title: str
    is_code: bool
    sections: list[Section]

    @property
    def text(self) -> str:
        return "\n\n".join(section.text for section in self.sections)


@dataclass(frozen=True)
class Side:
    """One version of a source, in the generation that is served or in its parent."""

    snapshot: Snapshot
    source: Source

    @cached_property
    def numbers(self) -> dict[str, int]:
        """This gives each page's place in the catalog, by its key."""
        catalog, info = self.snapshot.catalog, self.source.info
        is_own = pc.and_(pc.equal(catalog["source"], info.name), pc.equal(catalog["version"], info.version))
        return dict(
            zip(catalog["key"].filter(is_own).to_pylist(), np.flatnonzero(is_own).tolist(), strict=True)
        )

    def url(self, key: str) -> str:
        """Return the URL by which `changes.json` names a page."""
        return str(self.snapshot.catalog["url"][self.numbers[key]].as_py())

    def chunk_ids(self, key: str) -> list[int]:
        return list(self.snapshot.catalog["chunks"][self.numbers[key]].as_py())

    def load(self, keys: Iterable[str]) -> list[Page]:
        numbers = [self.numbers[key] for key in keys]
        batches = (numbers[start : start + PAGES_AT_ONCE] for start in range(0, len(numbers), PAGES_AT_ONCE))
        return [page for batch in batches for page in self._load(batch)]

    def _load(self, numbers: list[int]) -> Iterator[Page]:
        snapshot = self.snapshot
        rows = list(map(snapshot.rows_of, numbers))
        stored = iter(snapshot.stored(np.concatenate(rows)))
        for number, own in zip(numbers, rows, strict=True):
            page, chunks = snapshot.page(number), list(islice(stored, len(own)))
            sections = [Section((), "", join_chunks(chunks))] if page.is_code else list(_sections(chunks))
            yield Page(number, page.key, snapshot.url_of(number), page.title, page.is_code, sections)


def _sections(chunks: list[StoredChunk]) -> Iterator[Section]:
    for (headings, anchor), group in groupby(chunks, lambda chunk: (tuple(chunk.headings), chunk.anchor)):
        parts = list(group)
        first = parts[0]
        # Bare headings are stored with their first subsection, which may be another one in each version.
        *bare, text = join_chunks(parts).split("\n\n", len(first.outer))
        for place, (heading, outer) in enumerate(zip(bare, first.outer, strict=False)):
            yield Section(headings[: len(headings) - len(bare) + place], outer, heading)
        names = tuple(name for part in parts for name in part.names)
        yield Section(headings, anchor, text, names, tuple(first.aliases))
