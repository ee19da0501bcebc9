"""What publish and download share: counting, retrying and running in parallel."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from indexer.remotes.errors import Transient

log = logging.getLogger(__name__)


THREADS = 6
ATTEMPTS = 5
FIRST_WAIT_SECONDS = 0.25
MAX_WAIT_SECONDS = 300

Progress = Callable[[int, int], None]
"""It is called with the bytes done and the total, from any thread, but one call at a time."""

_T = TypeVar("_T")


@dataclass(frozen=True)
class Transfer:
    index: str
    remote: str
    generation: str | None
    """The receiving side now has this one active."""
    files_transferred: int = 0
    bytes_transferred: int = 0
    changed: bool = False
    """It is true if the receiving side's pointer moved."""
    missing: bool = False
    """It is true if a download found nothing published."""
    skipped: str | None = None
    """A download passed over this generation of the remote, because it was rolled back here."""
    public: bool = False
    """It is true if a publish went to a public Hub dataset."""


class Meter:
    """This counts the files and bytes that were moved, and reports progress."""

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
    """Call `action` until it succeeds, with waits that double. Raise the last attempt's error."""
    from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

    def wait(state: RetryCallState) -> float:
        assert state.outcome
        error = state.outcome.exception()
        log.info("Attempt %d of %d failed: %s", state.attempt_number, ATTEMPTS, error)
        backoff: float = FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1)
        asked = error.retry_after if isinstance(error, Transient) else 0
        return min(max(asked, backoff), MAX_WAIT_SECONDS)

    stop = stop_after_attempt(ATTEMPTS)
    return Retrying(retry=retry_if_exception_type(errors), wait=wait, stop=stop, reraise=True)(action)


def in_parallel(action: Callable[[_T], None], items: Sequence[_T]) -> None:
    """Call `action` on each item. After a failure, finish what has started, start nothing more, and raise it.

    The threads are daemons, which an executor's are not: a server must be able to exit mid-download.
    """
    waiting = deque(items)
    failures: list[BaseException] = []

    def work() -> None:
        while not failures:
            try:
                item = waiting.popleft()
            except IndexError:
                return
            try:
                action(item)
            except BaseException as error:
                failures.append(error)

    threads = [threading.Thread(target=work, daemon=True) for _ in range(min(THREADS, len(items)))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
