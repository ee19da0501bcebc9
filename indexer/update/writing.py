"""From a draft to an active generation: list its rows, embed, write the table, add the rest, and commit."""

import logging
from dataclasses import dataclass

from indexer.generations.index import Generation, Index
from indexer.generations.maintenance import clean_up
from indexer.generations.manifest import encode
from indexer.system.observer import Observer
from indexer.update.assemble import assemble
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


def estimate(draft: Draft, spool: Spool, model: Model | None) -> Written:
    """Count what `write_generation` would do. With no model, every text is taken to need a vector."""
    edit = TableEdit(draft.parent, spool, list_contents(draft, spool).row_ids(), model)
    return Written(draft.parent, len(edit.wanted), len(edit.unembedded))


def write_generation(
    index: Index, draft: Draft, spool: Spool, model: Model, request: Request, observer: Observer
) -> Written:
    contents = list_contents(draft, spool)
    edit = TableEdit(draft.parent, spool, contents.row_ids(), model)
    with open_pending(index.pending / f"{model.space}.sqlite") as pending, index.staging() as folder:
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
        manifest = assemble(folder, draft, contents, edit.old, table, model)
        generation = index.commit(folder, encode(manifest))
    log.info("generation %s of %s is active, with %d chunks", generation.id, index.name, manifest.chunks)
    clean_up(index)
    return Written(generation, manifest.chunks, len(missing), tokens)
