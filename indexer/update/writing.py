"""From a draft to an active generation: list its rows, embed, write the table, add the rest, and commit."""

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path

from indexer.generations.files import link_or_copy
from indexer.generations.index import Generation, Index
from indexer.generations.maintenance import clean_up
from indexer.generations.manifest import MODEL, FileInfo, encode
from indexer.generations.sharing import shared_model
from indexer.system.observer import Observer
from indexer.update.assemble import assemble
from indexer.update.borrowing import borrow
from indexer.update.contents import list_contents
from indexer.update.draft import Draft
from indexer.update.embed import embed_into
from indexer.update.model import Model
from indexer.update.pending import open_pending
from indexer.update.request import Request
from indexer.update.rewriting import reason_to_rewrite
from indexer.update.spool import Spool
from indexer.update.table_edit import TableEdit

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Written:
    generation: Generation | None
    """The active one."""
    chunks: int
    embedded: int
    tokens: int = 0


def estimate(index: Index, draft: Draft, spool: Spool, model: Model | None) -> Written:
    """Count what `write_generation` would do. With no model, every text is taken to need a vector."""
    edit = TableEdit(draft.parent, spool, list_contents(draft, spool).row_ids(), model)
    missing = set(edit.unembedded)
    for input_hashes, _ in borrow(index, draft.sources.values(), model, edit.unembedded) if model else ():
        missing.difference_update(input_hashes)
    return Written(draft.parent, len(edit.wanted), len(missing))


def write_generation(
    index: Index, draft: Draft, spool: Spool, model: Model, request: Request, observer: Observer
) -> Written:
    contents = list_contents(draft, spool)
    edit = TableEdit(draft.parent, spool, contents.row_ids(), model)
    with open_pending(index.pending / f"{model.space}.sqlite") as pending, index.staging() as folder:
        for input_hashes, vectors in borrow(index, draft.sources.values(), model, edit.unembedded):
            pending.save(input_hashes, vectors)
        missing = edit.unembedded - pending.input_hashes()
        texts = edit.texts(missing, model.info.document_prefix)
        tokens = embed_into(
            pending,
            model.path,
            texts,
            len(missing),
            observer,
            cluster=request.cluster,
            deadline=request.deadline,
        )
        reason = reason_to_rewrite(draft, edit, request.compact)
        if reason:
            log.info("writing the table afresh, since %s", reason)
        table = edit.write(folder, model.info.dimensions, pending, afresh=bool(reason))
        _place_model(index, draft.parent, model, folder / MODEL)
        manifest = assemble(folder, draft, contents, edit.old, table, model)
        generation = index.commit(folder, encode(manifest))
    log.info("generation %s of %s is active, with %d chunks", generation.id, index.name, manifest.chunks)
    clean_up(index)
    return Written(generation, manifest.chunks, len(missing), tokens)


def _place_model(index: Index, parent: Generation | None, model: Model, target: Path) -> None:
    if parent and model.path == parent.path / MODEL:
        link_or_copy(model.path, target)
    elif shared := shared_model(index, FileInfo(model.path.stat().st_size, model.sha256)):
        link_or_copy(shared, target)
    else:
        # A link to the user's own file would let an edit of it change the generation.
        shutil.copyfile(model.path, target)
