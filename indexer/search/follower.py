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
    from indexer.search.snapshot import Snapshot

RETRY_SECONDS = 5
log = logging.getLogger(__name__)


class Follower:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.fault: str | None = None
        """Why there is nothing to serve, although the index has a pointer."""
        self._lock = threading.Lock()
        self._served: Generation | None = None
        self._snapshot: Snapshot | None = None
        self._refused = ("", 0.0)

    def peek(self) -> Generation | None:
        """The generation to describe. A first one is not hashed if its files have the right sizes."""
        if not self._served and not self.fault:
            with suppress(DocdeltaError, OSError):
                active = self.index.active()
                if active is None or _has_right_sizes(active):
                    return active
        return self.generation()

    def generation(self) -> Generation | None:
        """The active generation if it is whole, else the last one that was."""
        with self._lock:
            return self._follow()

    def snapshot(self, generation: Generation) -> "Snapshot":
        from indexer.search.snapshot import Snapshot

        with self._lock:
            if self._snapshot and self._snapshot.generation.id == generation.id:
                return self._snapshot
            self._snapshot = None
            self._snapshot = Snapshot(generation)
            return self._snapshot

    def _follow(self) -> Generation | None:
        while True:
            wanted = ""
            try:
                pointer = self.index.pointer()
                if pointer is None:
                    self._served = self._snapshot = self.fault = None
                    return None
                wanted = pointer.generation
                # A refused generation is checked again after a while, since a download may have repaired it.
                refused = self._refused[0] == wanted and time.monotonic() < self._refused[1] + RETRY_SECONDS
                if not refused and not (self._served and self._served.id == wanted):
                    generation = self.index.generation(wanted)
                    require_usable(generation)
                    self._served, self.fault = generation, None
            except (DocdeltaError, OSError) as error:
                with suppress(DocdeltaError, OSError):
                    if wanted and (pointer := self.index.pointer()) and pointer.generation != wanted:
                        continue
                self._refused = (wanted, time.monotonic())
                if self._served:
                    log.warning(
                        "still serving generation %s of %s: %s", self._served.id, self.index.name, error
                    )
                else:
                    self.fault = str(error)
            return self._served


def _has_right_sizes(generation: Generation) -> bool:
    files = generation.manifest.files
    return all((generation.path / name).stat().st_size == info.size for name, info in files.items())
