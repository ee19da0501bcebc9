"""Embed on Dask Distributed workers, each of which has docdelta installed."""

import logging
import os
from collections.abc import Generator, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from indexer.embedding.workers import Batch, Embedded, embed_batch, stream
from indexer.errors import Unreachable, needs_extra
from indexer.generations.manifest import describe_file

log = logging.getLogger(__name__)


with needs_extra("cluster", "--cluster"):
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker, wait

BATCH = 64
CONNECT_SECONDS = 20
WORKER_SECONDS = 300


class _Model(WorkerPlugin):
    """The scheduler sends this to each worker once, late joiners included."""

    def __init__(self, model: Path) -> None:
        self.name = f"docdelta-{describe_file(model).sha256[:16]}-{os.urandom(4).hex()}"
        self.data = model.read_bytes()

    def setup(self, worker: Any) -> None:
        from indexer.embedding.engine import Engine

        self.path = Path(worker.local_directory) / f"{self.name}.gguf"
        self.path.write_bytes(self.data)
        self.data = b""
        self.engine = Engine(self.path, lanes=worker.state.nthreads)

    def teardown(self, worker: Any) -> None:
        self.engine.close()
        self.path.unlink(missing_ok=True)


def _embed(plugin: str, batch: Batch) -> Embedded:
    model = get_worker().plugins[plugin]
    assert isinstance(model, _Model)
    return embed_batch(model.engine, batch)


def embed_on_cluster(
    address: str, model: Path, texts: Iterable[tuple[int, str]]
) -> Generator[Embedded, None, None]:
    """Dask runs a lost worker's batches again on the others."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        with Client(address, timeout=CONNECT_SECONDS) as client:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
            log.info("Sending the model to the workers of the cluster")
            plugin = _Model(model)
            client.register_plugin(plugin, name=plugin.name)
            try:
                yield from stream(
                    # As an argument, Dask would search the texts for the names of other tasks.
                    lambda batch: client.submit(partial(_embed, plugin.name, batch), pure=False),
                    wait,
                    texts,
                    BATCH,
                    lambda: 2 * max(client.scheduler_info(n_workers=0)["total_threads"], 1),
                )
            finally:
                client.unregister_worker_plugin(plugin.name)
    except (OSError, ValueError, ImportError, KilledWorker) as error:
        raise Unreachable(
            f"the cluster at {address} failed: {error}", "check that it has workers with docdelta installed"
        ) from error
