"""How hard a host is pressed."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from indexer.sources.site.halting import POLL_SECONDS, Halt

MAX_CONCURRENCY = 8


class Pace:
    """Admits more requests at once while answers stay quick, and fewer when they slow down or fail."""

    def __init__(self, halt: Halt) -> None:
        self._halt = halt
        self.limit = 2
        self.delay = 0.0
        """This many seconds pass between requests, as robots.txt asks."""
        self._usual: float | None = None
        self._active = 0
        self._not_before = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._changed:
            while True:
                self._halt.check()
                pause = self._not_before - time.monotonic()
                if pause <= 0 and self._active < self.limit:
                    break
                self._changed.wait(pause if 0 < pause < POLL_SECONDS else POLL_SECONDS)
            self._active += 1
            self._not_before = time.monotonic() + self.delay
        try:
            yield
        finally:
            with self._changed:
                self._active -= 1
                self._changed.notify_all()

    def answered(self, latency: float) -> None:
        """A good answer took this long. Errors are quick to make, so they are no sign of room."""
        with self._changed:
            usual = latency if self._usual is None else self._usual
            slow = latency > 2 * usual + 0.1
            self.limit = max(1, self.limit - 1) if slow else min(MAX_CONCURRENCY, self.limit + 1)
            self._usual = usual + (latency - usual) * (0.02 if latency > usual else 0.2)

    def refused(self, pause: float = 0.0) -> None:
        with self._changed:
            self.limit = max(1, self.limit // 2)
            self._not_before = max(self._not_before, time.monotonic() + pause)
