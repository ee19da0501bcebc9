"""What publish and download share: counting, retrying and running in parallel."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from indexer.remotes.errors import Transient

THREADS = 6
ATTEMPTS = 5
FIRST_WAIT_SECONDS = 0.25
MAX_WAIT_SECONDS = 300

Progress = Callable[[int, int], None]
"""Called with the bytes done and the total, from any thread, one call at a time."""

_T = TypeVar("_T")


@dataclass(frozen=True)
class Transfer:
    index: str
    remote: str
    generation: str | None
    """What the receiving side now has active."""
    files_transferred: int = 0
    bytes_transferred: int = 0
    changed: bool = False
    """Whether its pointer moved."""
    missing: bool = False
    """Whether a download found nothing published."""
    skipped: str | None = None
    """The remote's generation, if a download passed over it because it was rolled back here."""
    public: bool = False
    """Whether a publish went to a public Hub dataset."""


class Meter:
    def __init__(self, progress: Progress | None) -> None:
        self.files = self.bytes = 0
        self._done = self._total = 0
        self._progress = progress
        self._lock = threading.Lock()

    def expect(self, total: int) -> None:
        self._done, self._total = 0, total
        self.advance(0)

    def advance(self, size: int) -> None:
        with self._lock:
            self._done += size
            if self._progress and self._total:
                self._progress(self._done, self._total)

    def count(self, size: int) -> None:
        """Record one file as moved."""
        with self._lock:
            self.files += 1
            self.bytes += size


def with_retries(
    action: Callable[[], _T], errors: type[Exception] | tuple[type[Exception], ...] = Transient
) -> _T:
    from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

    def wait(state: RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "retry_after", 0)
        return float(min(max(asked, FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1)), MAX_WAIT_SECONDS))

    stop = stop_after_attempt(ATTEMPTS)
    return Retrying(retry=retry_if_exception_type(errors), wait=wait, stop=stop, reraise=True)(action)


def in_parallel(action: Callable[[_T], None], items: Sequence[_T]) -> None:
    """After a failure, finish what has started, start nothing more, and raise it.

    The threads are daemons, which an executor's are not: a server must be able to exit mid-download.
    """
    waiting = deque(items)
    failures: list[BaseException] = []

    def work() -> None:
        with suppress(IndexError):
            while not failures:
                item = waiting.popleft()
                try:
                    action(item)
                except BaseException as error:
                    failures.append(error)

    threads = [threading.Thread(target=work, daemon=True) for _ in items[:THREADS]]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
