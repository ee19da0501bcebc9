"""Follow an index's pointer from one whole generation to the next."""

import logging
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from indexer.errors import DocdeltaError
from indexer.generations.index import Generation, Index
from indexer.generations.maintenance import require_usable

if TYPE_CHECKING:
    from indexer.search.opening.snapshot import Snapshot

RETRY_SECONDS = 5
"""A generation that failed its checks is tried again after this long, as a download may have repaired it."""

log = logging.getLogger(__name__)


class Follower:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.fault: str | None = None
        """This says why there is nothing to serve, although the index has a pointer."""
        self._lock = threading.Lock()
        self._served: Generation | None = None
        self._snapshot: Snapshot | None = None
        self._failed_id = ""
        self._failed_at = 0.0

    def peek(self) -> Generation | None:
        """Return the generation to describe. A first one is not hashed if its files have the right sizes."""
        if not self._served and not self.fault:
            with suppress(DocdeltaError, OSError):
                active = self.index.active()
                if active is None or _has_right_sizes(active):
                    return active
        return self.generation()

    def generation(self) -> Generation | None:
        """Return the active generation if it is whole, and else the last one that was."""
        with self._lock:
            while True:
                wanted = ""
                try:
                    wanted = self._active_id()
                    self._move_to(wanted)
                except (DocdeltaError, OSError) as error:
                    with suppress(DocdeltaError, OSError):
                        if wanted and self._active_id() != wanted:
                            continue  # A writer replaced the generation while it was being checked.
                    self._note_failure(wanted, error)
                return self._served

    def snapshot(self, generation: Generation) -> "Snapshot":
        from indexer.search.opening.snapshot import Snapshot

        with self._lock:
            if self._snapshot is None or self._snapshot.generation.id != generation.id:
                self._snapshot = None  # The old one's memory is freed before the new one is read.
                self._snapshot = Snapshot(generation)
                log.debug("opened generation %s of %s", generation.id, self.index.name)
            return self._snapshot

    def release(self) -> None:
        """Let go of the snapshot."""
        with self._lock:
            self._snapshot = None

    def _active_id(self) -> str:
        pointer = self.index.pointer()
        return pointer.generation if pointer else ""

    def _move_to(self, wanted: str) -> None:
        if not wanted:
            self._served = self._snapshot = self.fault = None
            return
        if self._served and self._served.id == wanted:
            return
        if wanted == self._failed_id and time.monotonic() < self._failed_at + RETRY_SECONDS:
            return
        generation = self.index.generation(wanted)
        require_usable(generation)
        self._served, self.fault = generation, None
        log.info("serving generation %s of %s", wanted, self.index.name)

    def _note_failure(self, wanted: str, error: Exception) -> None:
        self._failed_id, self._failed_at = wanted, time.monotonic()
        if self._served:
            log.warning("still serving generation %s of %s: %s", self._served.id, self.index.name, error)
        else:
            log.info("leaving out %s: %s", self.index.name, error)
            self.fault = str(error)


def _has_right_sizes(generation: Generation) -> bool:
    files = generation.manifest.files
    return all((generation.path / name).stat().st_size == info.size for name, info in files.items())
