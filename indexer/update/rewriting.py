"""Which of its parent's files a generation may not keep.

An update leaves the old files as they are, so users download only what is new. But dead records stay in those
files, where they can still be read, until `generations/reclaiming.py` gets round to them.
"""

from indexer.generations.layout import Piece, Purge
from indexer.update.draft import Draft
from indexer.update.table_edit import TableEdit


def reason_to_rewrite(draft: Draft, edit: TableEdit, compact: bool) -> str | None:
    """Say why the table must be written afresh, or return None if an edit will do."""
    if draft.parent is None:
        return "there is none yet"
    if compact:
        return "that was asked for"
    if not edit.keeps_vectors:
        return "the model has changed"
    return None


def erased_sources(draft: Draft) -> Purge:
    """Text that was taken out on purpose must leave no trace, and neither may its earlier versions.

    Those may be any of its source's dead records, even under another path or a former name of the source.
    """
    labels = {label for label, _ in draft.withheld}
    if draft.has_retired_source:
        labels |= {info.label for info in draft.parent_sources()} - draft.sources.keys()
    erased = {
        info.name for info in (*draft.parent_sources(), *draft.sources.values()) if info.label in labels
    }
    untouched = {info.name for info in draft.sources.values()} - erased

    def may_hold_it(piece: Piece) -> bool:
        return bool(draft.withheld or draft.has_retired_source) and not untouched.issuperset(piece.sources)

    return may_hold_it
