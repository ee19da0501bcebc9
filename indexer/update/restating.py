"""Make stored pages' rows again without their source, which may be frozen or out of reach.

This serves a source's new name, and a new way of making search terms. Nothing is embedded again.
"""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from indexer.generations.index import Generation
from indexer.generations.maintenance import require_usable
from indexer.generations.manifest import label
from indexer.text import terms
from indexer.update.draft import Draft
from indexer.update.rows import BuiltPage, PageRecord, finish_rows
from indexer.update.spool import Spool

PAGES_AT_ONCE = 500


def restate(draft: Draft, spool: Spool, renamed: tuple[str, str] | None = None) -> None:
    """Bring the draft's stored pages up to date. `renamed` is a source's old name and its new one."""
    parent = draft.parent
    if parent is None:
        return
    names = {}
    if parent.manifest.terms != terms.identity():
        names = {info.name: info.name for info in parent.manifest.sources}
    if renamed:
        old, new = renamed
        draft.rename(old, new)
        names[old] = new
    if names:
        for name, key, page in restated(parent, names):
            spool.add(page)
            draft.cache[name][key] = replace(draft.cache[name][key], text_hash=page.record.text_hash)


def restated(parent: Generation, names: dict[str, str]) -> Iterator[tuple[str, str, BuiltPage]]:
    """Each page of the sources that `names` gives a name, with its new label and its key."""
    from indexer.generations.catalog import read_catalog
    from indexer.generations.table import CONTENT, ROW, ChunkTable

    require_usable(parent)
    table = ChunkTable(parent.path)
    listed = table.read(["id"]).to_pydict()
    lance_ids = dict(zip(listed["id"], listed[ROW], strict=True))
    catalog = (page for batch in read_catalog(parent).to_batches(PAGES_AT_ONCE) for page in batch.to_pylist())
    wanted = (page for page in catalog if page["source"] in names)
    while pages := list(islice(wanted, PAGES_AT_ONCE)):
        stored = table.take([lance_ids[row] for page in pages for row in page["chunks"]], CONTENT.names)
        rows = iter(stored.select(CONTENT.names[1:]).to_pylist())
        for page in pages:
            name = names[page["source"]]
            own = finish_rows([row | {"source": name} for row in islice(rows, len(page["chunks"]))])
            ids = [row["id"] for row in own]
            record = PageRecord(page["url"], page["title"], page["language"], ids, page["lines"])
            yield label(name, page["version"]), page["key"], BuiltPage(record, own, [])
