"""Ending a crawl early. Every wait of the crawler goes through here, so none outlasts the crawl."""

import time
from concurrent.futures import Future, wait
from typing import TypeVar

POLL_SECONDS = 0.1

T = TypeVar("T")


class Halted(Exception):
    """The crawl was stopped, or its time is up."""


class Halt:
    """Threads may share it. The deadline counts only once the run has achieved something."""

    def __init__(self, deadline: float | None = None) -> None:
        self._deadline = deadline
        self._stopped = self._has_progressed = False

    def stop(self) -> None:
        self._stopped = True

    def note_progress(self) -> None:
        self._has_progressed = True

    def lift_deadline(self) -> None:
        self._deadline = None

    def check(self) -> None:
        """Raise `Halted` if no more should be asked of the site."""
        is_late = self._deadline is not None and time.monotonic() > self._deadline
        if self._stopped or (is_late and self._has_progressed):
            raise Halted

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.check()
            time.sleep(min(left, POLL_SECONDS))

    def result(self, future: Future[T], timeout: float = float("inf")) -> T:
        """Wait for a future. Raises `TimeoutError` after `timeout` seconds."""
        end = time.monotonic() + timeout
        while not wait([future], POLL_SECONDS).done:
            self.check()
            if time.monotonic() > end:
                raise TimeoutError
        return future.result()
