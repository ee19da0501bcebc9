"""Follow an index's pointer from one whole generation to the next."""

import logging
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from indexer.errors import DocdeltaError
from indexer.generations.index import Generation, Index, Sound
from indexer.generations.maintenance import naming_the_remedy, require_usable
from indexer.generations.manifest import MANIFEST

if TYPE_CHECKING:
    from indexer.search.opening.snapshot import Snapshot

RETRY_SECONDS = 5
"""A generation that failed its checks is tried again after this long, as a download may have repaired it."""
QUICK_CHUNKS = 20_000
"""A generation of up to this many chunks opens so quickly that a call may as well wait for it."""

log = logging.getLogger(__name__)


class Opened:
    """A generation and its snapshot, which is loaded once and lasts as long as any call holds this."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        ancestors = generation.manifest.ancestors
        self._parent_manifest = generation.path.with_name(ancestors[0]) / MANIFEST if ancestors else None
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None

    def has_parent(self) -> bool:
        """Whether the generation before it, which `changes` reads too, is on disk."""
        return self._parent_manifest is not None and self._parent_manifest.exists()

    def snapshot(self) -> "Snapshot":
        from indexer.search.opening.snapshot import Snapshot

        with self._lock:
            if self._snapshot is None:
                self._snapshot = Snapshot(self.generation)
                log.debug("opened %s", self.generation.path)
            return self._snapshot


class Follower:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.fault: str | None = None
        """This says why there is nothing to serve, although the index has a pointer."""
        self._lock = threading.Lock()
        self._served: Opened | None = None
        self._failed_id = ""
        self._failed_at = 0.0

    def peek(self, may_lag: bool = False) -> Opened | None:
        """Return the generation to describe. A first one is not hashed if its files have the right sizes."""
        if not self._served and not self.fault:
            with suppress(DocdeltaError, OSError):
                active = self.index.active()
                if active is None or _has_right_sizes(active):
                    return Opened(active) if active else None
        return self.current(may_lag)

    def current(self, may_lag: bool = False, sound: Sound | None = None) -> Opened | None:
        """Return the active generation if it is whole, and else the last one that was.

        With `may_lag`, a large successor is left for `catch_up` to load.
        The files in `sound` were hashed just now.
        """
        with self._lock:
            while True:
                wanted = ""
                try:
                    wanted = self._active_id()
                    self._move_to(wanted, may_lag, sound)
                except (DocdeltaError, OSError) as error:
                    with suppress(DocdeltaError, OSError):
                        if wanted and self._active_id() != wanted:
                            continue  # A writer replaced the generation while it was being checked.
                    self._note_failure(wanted, error)
                return self._served

    def catch_up(self) -> None:
        """Load all that searches need of the active generation. Until a large one is ready, none waits."""
        before = self.current(may_lag=True)
        if before is None:
            return
        wanted = self._active_id()
        if not self._is_to_be_opened(wanted):
            before.snapshot().preload()
            return
        try:
            opened = Opened(self.index.generation(wanted))
            require_usable(opened.generation)
            opened.snapshot().preload()
        except (DocdeltaError, OSError) as error:
            if self._active_id() == wanted:
                self._note_failure(wanted, error)
            return
        with self._lock:
            if self._served is before:
                self._serve(opened)

    def release(self) -> None:
        """Let go of the snapshot."""
        with self._lock:
            self._served = None

    def _active_id(self) -> str:
        pointer = self.index.pointer()
        return pointer.generation if pointer else ""

    def _is_to_be_opened(self, wanted: str) -> bool:
        served = self._served
        if not wanted or (served and served.generation.id == wanted):
            return False
        return wanted != self._failed_id or time.monotonic() >= self._failed_at + RETRY_SECONDS

    def _move_to(self, wanted: str, may_lag: bool, sound: Sound | None) -> None:
        if not wanted:
            self._served = self.fault = None
        if not self._is_to_be_opened(wanted):
            return
        with naming_the_remedy(self.index):
            generation = self.index.generation(wanted)
        if may_lag and self._served and generation.manifest.chunks > QUICK_CHUNKS:
            return
        require_usable(generation, sound)
        self._serve(Opened(generation))

    def _serve(self, opened: Opened) -> None:
        self._served, self.fault = opened, None
        log.info("serving generation %s of %s", opened.generation.id, self.index.name)

    def _note_failure(self, wanted: str, error: Exception) -> None:
        self._failed_id, self._failed_at = wanted, time.monotonic()
        if served := self._served:
            log.warning("still serving generation %s of %s: %s", served.generation.id, self.index.name, error)
        else:
            log.info("leaving out %s: %s", self.index.name, error)
            self.fault = str(error)


def _has_right_sizes(generation: Generation) -> bool:
    files = generation.manifest.files
    return all((generation.path / name).stat().st_size == info.size for name, info in files.items())
