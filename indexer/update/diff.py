"""Name the pages and sections that differ between two generations."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from xxhash import xxh3_64_intdigest

from indexer.generations.changes import Changes, PageChange, SectionChange
from indexer.generations.manifest import FORMAT, label
from indexer.generations.table import ROW, ChunkTable
from indexer.update.contents import Pages
from indexer.update.rows import PageRecord

_Section = tuple[tuple[str, ...], str]


@dataclass(frozen=True)
class Side:
    pages: Pages
    table: ChunkTable | None

    def describe(self, pages: list[PageRecord]) -> dict[int, tuple[_Section, int]]:
        """For each row of these pages, its section and a hash of its text."""
        if not pages or self.table is None:
            return {}
        wanted, rows = {row for page in pages for row in page.chunks}, self.table.read(["id"]).to_pydict()
        lance_ids = [lance_id for row, lance_id in zip(rows["id"], rows[ROW], strict=True) if row in wanted]
        return {
            row["id"]: ((tuple(row["headings"]), row["anchor"]), xxh3_64_intdigest(row["text"].encode()))
            for start in range(0, len(lance_ids), 20_000)
            for row in self.table.take(
                lance_ids[start : start + 20_000], ["id", "headings", "anchor", "text"]
            ).to_pylist()
        }


def compare(old: Side, new: Side, withheld: Collection[tuple[str, str]]) -> Changes:
    """Removed pages whose label and key are `withheld` are only counted, and changed ones get no diff."""
    changes, edited, no_diff, unnamed = [], [], [], 0
    for source in sorted({*old.pages, *new.pages}):
        before, after = old.pages.get(source, {}), new.pages.get(source, {})
        for key in sorted({*before, *after}):
            if key not in before:
                changes.append(PageChange("added", *source, after[key].url, after[key].title))
            elif key not in after and (label(*source), key) in withheld:
                unnamed += 1
            elif key not in after:
                changes.append(PageChange("removed", *source, before[key].url, before[key].title))
            elif before[key] != after[key]:
                edited.append((source, before[key], after[key]))
                if (label(*source), key) in withheld:
                    no_diff.append(after[key].url)
    old_rows = old.describe([page for _, page, _ in edited])
    new_rows = new.describe([page for _, _, page in edited])
    for source, was, page in edited:
        sections = tuple(_compare_sections(_sections(was, old_rows), _sections(page, new_rows)))
        if page.url in no_diff:  # A former heading is earlier text too.
            sections = tuple(section for section in sections if section.kind != "removed")
        changes.append(PageChange("changed", *source, page.url, page.title, sections))
    return Changes(FORMAT, changes, unnamed, tuple(no_diff))


def _sections(page: PageRecord, rows: dict[int, tuple[_Section, int]]) -> dict[_Section, list[int]]:
    texts = defaultdict(list)
    for section, text in map(rows.__getitem__, page.chunks):
        texts[section].append(text)
    return texts


def _compare_sections(
    old: dict[_Section, list[int]], new: dict[_Section, list[int]]
) -> Iterator[SectionChange]:
    for section, texts in new.items():
        if old.get(section) != texts:
            yield SectionChange("changed" if section in old else "added", *section)
    yield from (SectionChange("removed", *section) for section in old if section not in new)
