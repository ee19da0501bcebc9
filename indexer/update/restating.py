"""Make stored pages' rows again without their source, which may be frozen or out of reach.

This serves a source's new name, a new way of making search terms, and access tokens that an earlier release
stored. Only a text that held a token is embedded again.
"""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from msgspec.structs import replace

from indexer.generations.index import Generation
from indexer.generations.maintenance import require_usable
from indexer.generations.manifest import label
from indexer.text import terms
from indexer.text.tokens import holds_token
from indexer.update.draft import Draft
from indexer.update.rows import WITHOUT_TOKENS, BuiltPage, PageRecord, Row, finish_rows, without_tokens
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
    # Pages that were stored before tokens were recognised are looked through once.
    unchecked = {info.name: info.name for info in draft.sources.values() if _mark_checked(draft, info.label)}
    wanted = unchecked | names
    for page, rows in _stored_pages(parent, wanted) if wanted else ():
        source, key = wanted[page["source"]], page["key"]
        name = label(source, page["version"])
        blanked = without_tokens(rows) if source in unchecked else None
        if blanked or holds_token(key):
            draft.withheld.add((name, key))
        if holds_token(key):
            del draft.cache[name][key]
        elif blanked or page["source"] in names:
            built = _rebuilt(page, blanked or rows, source)
            spool.add(built)
            draft.cache[name][key] = replace(draft.cache[name][key], text_hash=built.record.text_hash)


def _mark_checked(draft: Draft, name: str) -> bool:
    """Record that a version's pages hold no token, and tell whether that is yet to be made true."""
    marked = {
        key: replace(entry, fingerprint=entry.fingerprint + WITHOUT_TOKENS)
        for key, entry in draft.cache[name].items()
        if entry.text_hash and not entry.fingerprint.endswith(WITHOUT_TOKENS)
    }
    draft.cache[name].update(marked)
    return bool(marked)


def restated(parent: Generation, names: dict[str, str]) -> Iterator[tuple[str, str, BuiltPage]]:
    """Each page of the sources that `names` gives a name, with its new label and its key."""
    for page, rows in _stored_pages(parent, names):
        name = names[page["source"]]
        yield label(name, page["version"]), page["key"], _rebuilt(page, rows, name)


def _rebuilt(page: dict[str, Any], rows: list[Row], source: str) -> BuiltPage:
    rows = finish_rows([row | {"source": source} for row in rows])
    ids = [row["id"] for row in rows]
    return BuiltPage(
        PageRecord(rows[0]["url"], rows[0]["title"], page["language"], ids, page["lines"]), rows, []
    )


def _stored_pages(parent: Generation, sources: Collection[str]) -> Iterator[tuple[dict[str, Any], list[Row]]]:
    """Each page of these sources as the catalog has it, with its rows."""
    from indexer.generations.catalog import read_catalog
    from indexer.generations.table import CONTENT, ROW, ChunkTable

    require_usable(parent)
    table = ChunkTable(parent.path)
    listed = table.read(["id"]).to_pydict()
    lance_ids = dict(zip(listed["id"], listed[ROW], strict=True))
    catalog = (page for batch in read_catalog(parent).to_batches(PAGES_AT_ONCE) for page in batch.to_pylist())
    wanted = (page for page in catalog if page["source"] in sources)
    while pages := list(islice(wanted, PAGES_AT_ONCE)):
        stored = table.take([lance_ids[row] for page in pages for row in page["chunks"]], CONTENT.names)
        rows = iter(stored.select(CONTENT.names[1:]).to_pylist())
        for page in pages:
            yield page, list(islice(rows, len(page["chunks"])))
