"""Write a generation's files: the table, the model and the rest. The caller makes it the active one."""

from pathlib import Path

from msgspec.structs import replace

from indexer.generations.files import link_or_copy
from indexer.generations.index import Index
from indexer.generations.manifest import MODEL, FileInfo, Pointer, encode
from indexer.generations.sharing import place_model
from indexer.update.assemble import assemble
from indexer.update.borrowing import borrow
from indexer.update.contents import Contents, list_contents
from indexer.update.draft import Draft
from indexer.update.model import Model
from indexer.update.pending import Pending
from indexer.update.rewriting import erased_sources
from indexer.update.spool import Spool
from indexer.update.table_edit import TableEdit


def gather(index: Index, draft: Draft, edit: TableEdit, model: Model, pending: Pending) -> set[int]:
    """Put the vectors that exist elsewhere in `pending`, and return the hashes that still have none."""
    missing = edit.unembedded - pending.input_hashes()
    for input_hashes, vectors in borrow(index, draft.sources.values(), model, missing):
        pending.save(input_hashes, vectors)
    return missing - pending.input_hashes()


def store(
    index: Index,
    draft: Draft,
    contents: Contents,
    edit: TableEdit,
    model: Model,
    pending: Pending,
    *,
    afresh: bool,
) -> Pointer:
    with index.staging() as folder:
        table = edit.write(folder, model.info.dimensions, pending, afresh, erased_sources(draft))
        _place_model(index, model, folder / MODEL)
        manifest = assemble(index, folder, draft, contents, edit.old, table, model)
        return index.store(folder, encode(replace(manifest, waiting=edit.count_waiting())))


def store_unfinished(index: Index, draft: Draft, spool: Spool, model: Model, pending: Pending) -> Pointer:
    """The draft only adds sources to its parent, and has its parent's model."""
    contents = list_contents(draft, spool)
    edit = TableEdit(draft.parent, spool, contents.row_ids(), model)
    # What marks a generation as unfinished is that a row waits, so one does even if every vector is at hand.
    edit.waiting = gather(index, draft, edit, model, pending) or {min(edit.new_input_hashes())}
    return store(index, draft, contents, edit, model, pending, afresh=draft.parent is None)


def _place_model(index: Index, model: Model, target: Path) -> None:
    if model.is_own:
        link_or_copy(model.path, target)
    else:
        place_model(index, model.path, FileInfo(model.path.stat().st_size, model.sha256), target)
