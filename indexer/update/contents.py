"""The pages of the parent generation and of the next one, each as its list of rows."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from indexer.generations.catalog import read_catalog
from indexer.generations.maintenance import require_usable
from indexer.generations.manifest import label
from indexer.update.draft import Draft
from indexer.update.rows import PageRecord
from indexer.update.scan import text_hashes
from indexer.update.spool import Spool

Pages = Mapping[tuple[str, str], Mapping[str, PageRecord]]
"""Pages by their source and version, and then by their key."""


@dataclass(frozen=True)
class Contents:
    before: Pages
    after: Pages

    def row_ids(self) -> set[int]:
        """The rows that the next table must have."""
        return {row for pages in self.after.values() for page in pages.values() for row in page.chunks}

    def openings(self) -> set[int]:
        """The rows with which pages begin."""
        return {page.chunks[0] for pages in self.after.values() for page in pages.values()}


def list_contents(draft: Draft, spool: Spool) -> Contents:
    before, inherited = _parents_pages(draft)
    records = inherited | spool.records
    after = {}
    for name, info in draft.sources.items():
        hashes = sorted(text_hashes(draft.cache[name]).items())
        after[info.name, info.version] = {key: records[text_hash] for key, text_hash in hashes}
    return Contents(before, after)


def _parents_pages(draft: Draft) -> tuple[Pages, dict[str, PageRecord]]:
    """Return them by their place, and by the hash of their text."""
    if draft.parent is None:
        return {}, {}
    # The next manifest would certify any damage that went unchecked here.
    require_usable(draft.parent)
    pages: defaultdict[tuple[str, str], dict[str, PageRecord]] = defaultdict(dict)
    records: dict[str, PageRecord] = {}
    catalog = read_catalog(draft.parent).select(["source", "version", "key", *PageRecord.__struct_fields__])
    for batch in catalog.to_batches(4096):
        for row in batch.to_pylist():
            text_hash = draft.parent_cache[label(row["source"], row["version"])][row["key"]].text_hash
            if text_hash not in records:
                records[text_hash] = msgspec.convert(row, PageRecord)
            pages[row["source"], row["version"]][row["key"]] = records[text_hash]
    return pages, records
