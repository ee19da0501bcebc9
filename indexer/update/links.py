"""Which pages link to which. This spans pages, so it is worked out again for each generation."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from indexer.generations.table import ChunkTable
from indexer.text.addresses import address
from indexer.update.rows import PageRecord


class Links:
    def __init__(self, table: ChunkTable) -> None:
        rows = table.read(["id", "links"])
        rows = rows.filter(rows["links"].is_valid())
        self._positions = {row: position for position, row in enumerate(rows["id"].to_pylist())}
        self._links: pa.ListArray = rows["links"].combine_chunks()

    def within(self, pages: Mapping[str, PageRecord], first: int) -> Iterator[list[int]]:
        """For each page of one version of one source, the pages that it links to, numbered from `first`."""
        numbers = {
            address(location): number
            for number, (key, page) in enumerate(pages.items(), first)
            for location in {key, page.url}
            if not page.language
        }
        for page in pages.values():
            position = self._positions.get(page.chunks[0])
            targets = [] if position is None else self._links[position].as_py()
            yield sorted({numbers[target] for target in targets if target in numbers})
