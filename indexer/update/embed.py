"""Embed the texts that have no vector yet, and save each batch as it arrives."""

import logging
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from indexer.embedding.workers import embed_locally
from indexer.errors import TimeLimitReached
from indexer.generations.vectors import quantize
from indexer.system.observer import Observer
from indexer.update.pending import Pending

log = logging.getLogger(__name__)


def embed_into(
    pending: Pending,
    model: Path,
    texts: Iterable[tuple[int, str]],
    count: int,
    observer: Observer,
    *,
    cluster: str | None,
    deadline: float | None,
) -> int:
    """Return the number of tokens. The deadline lets at least one batch through, so each run gets on."""
    if not count:
        return 0
    log.info("embedding %d texts %s", count, "on a cluster" if cluster else "on this machine")
    if cluster:
        from indexer.embedding.cluster import embed_on_cluster

        batches = embed_on_cluster(cluster, model, texts)
    else:
        batches = embed_locally(model, texts, count)
    done = total_tokens = 0
    with closing(batches), observer.progress("Embedding", " chunks") as advance:
        for input_hashes, vectors, tokens in batches:
            pending.save(input_hashes, quantize(vectors))
            done += len(input_hashes)
            total_tokens += tokens
            advance(done, count)
            if deadline is not None and time.monotonic() > deadline and done < count:
                raise TimeLimitReached(
                    f"stopped at the time limit with {count - done:,} chunks left to embed",
                    "the work is saved, so run the same command again",
                )
    return total_tokens
