"""Make stored pages' rows again without their source, which may be frozen or out of reach.

This serves a source's new name, and a new way of making search terms. Nothing is embedded again.
"""

from collections.abc import Iterator
from itertools import islice

from indexer.generations.catalog import read_catalog
from indexer.generations.index import Generation
from indexer.generations.maintenance import require_usable
from indexer.generations.manifest import label
from indexer.generations.table import CONTENT, ROW, ChunkTable
from indexer.update.rows import BuiltPage, PageRecord, finish_rows

PAGES_AT_ONCE = 500


def restated(parent: Generation, names: dict[str, str]) -> Iterator[tuple[str, str, BuiltPage]]:
    """Each page of the sources that `names` gives a name, with its new label and its key."""
    require_usable(parent)
    table = ChunkTable(parent.path)
    listed = table.read(["id"]).to_pydict()
    addresses = dict(zip(listed["id"], listed[ROW], strict=True))
    catalog = (page for batch in read_catalog(parent).to_batches(PAGES_AT_ONCE) for page in batch.to_pylist())
    wanted = (page for page in catalog if page["source"] in names)
    while pages := list(islice(wanted, PAGES_AT_ONCE)):
        stored = table.take([addresses[row] for page in pages for row in page["chunks"]], CONTENT.names)
        rows = iter(stored.select(CONTENT.names[1:]).to_pylist())
        for page in pages:
            name = names[page["source"]]
            own = finish_rows([row | {"source": name} for row in islice(rows, len(page["chunks"]))])
            ids = [row["id"] for row in own]
            record = PageRecord(page["url"], page["title"], page["language"], ids, page["lines"])
            yield label(name, page["version"]), page["key"], BuiltPage(record, own, [])
