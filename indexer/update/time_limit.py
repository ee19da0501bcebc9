"""Keep a time limit from stopping every run at the same place.

A run that resumes must first read again what the stopped one had read, which may alone take longer than the
limit. So the limit stops only new work, and only once the run has done some.
"""

import threading
import time
from pathlib import Path

from indexer.errors import TimeLimitReached
from indexer.generations.index import Index

MAX_EXTRA_SECONDS = 300
BEGUN = "packages.begun"
"""This file in a source's part of `pending/` has a line for each package that a run has begun to read."""


class TimeLimit:
    """The limit of one run. Threads may share it."""

    def __init__(self, index: Index, deadline: float | None) -> None:
        self._deadline, self._started = deadline, time.monotonic()
        self._is_catching_up = index.pending.exists()
        self._has_new_package = False
        self._lock = threading.Lock()

    def begin_new_work(self) -> float | None:
        """Return the deadline. A resumed run gets as long for new work as it took to catch up.

        That is never longer than the limit itself, or than `MAX_EXTRA_SECONDS`.
        """
        if self._is_catching_up and self._deadline is not None:
            now, limit = time.monotonic(), self._deadline - self._started
            self._deadline = max(self._deadline, now + min(now - self._started, limit, MAX_EXTRA_SECONDS))
        self._is_catching_up = False
        return self._deadline

    def begin_package(self, folder: Path | None, label: str) -> None:
        """Raise `TimeLimitReached` if the package must wait for the next run. A dry run has no `folder`."""
        if self._deadline is None:
            return
        with self._lock:
            if folder and label in _begun(folder):
                return
            self.begin_new_work()
            if self._has_new_package and time.monotonic() > self._deadline:
                raise TimeLimitReached(
                    "stopped at the time limit with packages left to read",
                    "the work is saved, so run the same command again",
                )
            self._has_new_package = True
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
                with (folder / BEGUN).open("a", encoding="utf-8") as file:
                    file.write(f"{label}\n")


def _begun(folder: Path) -> list[str]:
    try:
        return (folder / BEGUN).read_text("utf-8", "replace").splitlines()
    except FileNotFoundError:
        return []
