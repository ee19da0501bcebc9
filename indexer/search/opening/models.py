"""Query embedding. A model loads once, is shared by the indexes that have it, and unloads when idle."""

import logging
import threading
import time
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from indexer.generations.index import Generation
from indexer.generations.manifest import MODEL

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from indexer.embedding.engine import Engine

log = logging.getLogger(__name__)


class Models:
    """The loaded models, by the hashes of their files. With no `idle_seconds`, they stay loaded."""

    def __init__(self, idle_seconds: float = 0) -> None:
        self.loads = 0
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._engines: dict[str, Engine] = {}
        self._last_used: dict[str, float] = {}
        self._last_embedded: WeakKeyDictionary[Engine, tuple[str, NDArray[np.float32]]] = WeakKeyDictionary()
        self._unloaders: dict[str, threading.Thread] = {}
        self._closing = threading.Event()

    @property
    def loaded(self) -> int:
        return len(self._engines)

    def close(self) -> None:
        self._closing.set()
        for unloader in self._unloaders.values():
            unloader.join()
        while self._engines:
            _, engine = self._engines.popitem()
            engine.close()

    def engine(self, generation: Generation) -> "Engine":
        from indexer.embedding.engine import Engine

        digest = generation.manifest.files[MODEL].sha256
        with self._lock:
            if digest not in self._engines:
                self._engines[digest] = Engine(generation.path / MODEL, lanes=2, packed=False)
                self.loads += 1
                log.info("loaded the model %s", generation.manifest.model.name)
                if self._idle_seconds:
                    unloader = threading.Thread(target=self._unload_when_idle, args=(digest,), daemon=True)
                    self._unloaders[digest] = unloader
                    unloader.start()
            self._last_used[digest] = time.monotonic()
            return self._engines[digest]

    def embed(self, generation: Generation, query: str) -> "NDArray[np.float32]":
        """Indexes that share a model ask for the same vector one after another, so the last one is kept."""
        engine, text = self.engine(generation), generation.manifest.model.query_prefix + query
        last = self._last_embedded.get(engine)
        if last is None or last[0] != text:
            vectors, _ = engine.embed([text])
            last = self._last_embedded[engine] = (text, vectors[0])
        return last[1]

    def _unload_when_idle(self, digest: str) -> None:
        """A query that is under way holds its own reference, so the model is freed after it."""
        seconds_left = self._idle_seconds
        while not self._closing.wait(seconds_left):
            with self._lock:
                seconds_left = self._last_used[digest] + self._idle_seconds - time.monotonic()
                if seconds_left <= 0:
                    del self._engines[digest]
                    log.info("unloaded a model that was idle for %g seconds", self._idle_seconds)
                    return
