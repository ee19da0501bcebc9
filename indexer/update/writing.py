"""From a draft to a finished generation: list its rows, embed what has no vector, and store it."""

import logging
import time
from contextlib import closing
from dataclasses import dataclass

from indexer.errors import TimeLimitReached
from indexer.generations.index import Index
from indexer.generations.manifest import Pointer
from indexer.system.observer import Observer
from indexer.update import unfinished
from indexer.update.borrowing import borrow
from indexer.update.contents import list_contents
from indexer.update.draft import Draft
from indexer.update.embed import embed_into
from indexer.update.interim import Interim
from indexer.update.model import Model
from indexer.update.pacing import EmbeddingPace
from indexer.update.pending import open_pending
from indexer.update.request import Request
from indexer.update.rewriting import reason_to_rewrite
from indexer.update.spool import Spool
from indexer.update.storing import gather, store
from indexer.update.table_edit import TableEdit

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Written:
    pointer: Pointer | None
    """It names the new generation, which is on disk and not yet active."""
    chunks: int
    embedded: int = 0
    tokens: int = 0


def estimate(index: Index, draft: Draft, spool: Spool, model: Model | None) -> Written:
    """Count what `write_generation` would do. With no model, every text is taken to need a vector."""
    edit = TableEdit(draft.parent, spool, list_contents(draft, spool).row_ids(), model)
    missing = set(edit.unembedded)
    for input_hashes, _ in borrow(index, draft.sources.values(), model, edit.unembedded) if model else ():
        missing.difference_update(input_hashes)
    return Written(None, len(edit.wanted), len(missing))


def write_generation(
    index: Index,
    draft: Draft,
    spool: Spool,
    model: Model,
    request: Request,
    observer: Observer,
    interim: Interim,
) -> Written:
    """While it embeds, new sources are made searchable. The deadline lets at least one batch through."""
    contents = list_contents(draft, spool)
    edit = TableEdit(draft.parent, spool, contents.row_ids(), model)
    with open_pending(unfinished.vectors_file(index, model)) as pending:
        missing = gather(index, draft, edit, model, pending)
        texts = edit.texts(missing, contents.openings(), model.info.document_prefix)
        pace = EmbeddingPace(interim, len(edit.wanted), edit.keeps_vectors or draft.parent is None)
        tokens = 0
        with closing(
            embed_into(pending, model.path, texts, len(missing), observer, request.cluster)
        ) as steps:
            for left, batch_tokens in steps:
                tokens += batch_tokens
                is_late = left > 0 and request.deadline is not None and time.monotonic() > request.deadline
                if pace.has_news if is_late else pace.is_due(left):
                    interim.show(model, observer, pending)
                if is_late:
                    raise TimeLimitReached(
                        f"stopped at the time limit with {left:,} chunks left to embed",
                        "the work is saved, so run the same command again",
                    )
        reason = reason_to_rewrite(draft, edit, request.compact)
        if reason:
            log.info("writing the table afresh, since %s", reason)
        pointer = store(index, draft, contents, edit, model, pending, afresh=bool(reason))
    return Written(pointer, len(edit.wanted), len(missing), tokens)
