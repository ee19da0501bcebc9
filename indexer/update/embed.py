"""Embed the texts that have no vector yet, and save each batch as it arrives."""

import logging
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path

from indexer.embedding.workers import embed_locally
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
    cluster: str | None,
) -> Generator[tuple[int, int], None, None]:
    """After each batch, yield how many texts are left and how many tokens the batch took."""
    if not count:
        return
    log.info("embedding %d texts %s", count, "on a cluster" if cluster else "on this machine")
    if cluster:
        from indexer.embedding.cluster import embed_on_cluster

        batches = embed_on_cluster(cluster, model, texts)
    else:
        batches = embed_locally(model, texts, count)
    done = 0
    with closing(batches), observer.progress("Embedding", " chunks") as advance:
        for input_hashes, vectors, tokens in batches:
            pending.save(input_hashes, quantize(vectors))
            done += len(input_hashes)
            advance(done, count)
            yield count - done, tokens
