"""Whether the next table is written afresh, or is an edited copy of the last one.

An edit leaves the old data files as they are, so users download only the new rows. But deleted rows stay in
those files, where they take space and can still be read.
"""

from indexer.generations.layout import Purge
from indexer.update.draft import Draft
from indexer.update.table_edit import TableEdit

MAX_DEAD_SHARE = 0.25
MAX_FRAGMENTS = 32
"""A commit to the Hub has an operation for each file, up to two a fragment, and should have under 100."""


def reason_to_rewrite(draft: Draft, edit: TableEdit, compact: bool) -> str | None:
    """Say why the table must be written afresh, or return None if an edit will do."""
    if edit.old is None:
        return "there is none yet"
    if compact:
        return "that was asked for"
    if not edit.keeps_vectors:
        return "the model has changed"
    if draft.withheld or draft.has_retired_source:
        return "text was taken out on purpose, and must leave no trace"
    dead, fragments = edit.old.wear()
    dead += len(edit.doomed)
    if dead > MAX_DEAD_SHARE * (dead + len(edit.wanted)):
        return "too many of its rows are dead"
    if fragments >= MAX_FRAGMENTS:
        return "it has too many fragments"
    return None


def erased_sources(draft: Draft) -> Purge:
    """Name the sources from which text was taken on purpose. None of their deleted text may stay behind."""
    labels = {label for label, _ in draft.withheld}
    if draft.has_retired_source:
        labels |= {info.label for info in draft.parent_sources()} - draft.sources.keys()
    erased = {
        info.name for info in (*draft.parent_sources(), *draft.sources.values()) if info.label in labels
    }
    return lambda piece: not erased.isdisjoint(piece.sources)
