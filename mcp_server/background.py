"""What the handshake doesn't wait for: loading the indexes, and downloading remotes."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from indexer.api.docs import Docs
from indexer.errors import DocdeltaError
from indexer.generations.index import Index
from indexer.generations.manifest import POINTER
from indexer.search.results import Status
from indexer.system.observer import Advance, Observer
from mcp_server.workplace import ServedDocs, Workplace

HANDSHAKE_SECONDS = 0.25
FIRST_RETRY_SECONDS = 5
log = logging.getLogger(__name__)


class _Download(Observer):
    """Keeps one index's line in `lines` up to date."""

    def __init__(self, index: Index, lines: dict[Index, str]) -> None:
        self._index, self._lines = index, lines

    @contextmanager
    def progress(self, description: str, unit: str) -> Iterator[Advance]:
        def advance(done: int, total: int) -> None:
            amount = f"{done / 1e6:,.1f} of {total / 1e6:,.1f} MB"
            self._lines[self._index] = f"{self._index.name} is being downloaded ({amount}); try again shortly"

        yield advance


class Background:
    def __init__(
        self, workplace: Workplace, remotes: dict[Index, str], refresh_seconds: float, idle_seconds: float
    ) -> None:
        self.library = ServedDocs(workplace, idle_seconds)
        self._catalog = ServedDocs(workplace)
        """This describes the indexes while `library` is busy loading them. It opens none."""
        self._remotes, self._refresh_seconds = remotes, refresh_seconds
        self._wanted, self._loaded = threading.Event(), threading.Event()
        self._progress = {index: f"{index.name} is being downloaded; try again shortly" for index in remotes}

    def verify_ahead(self) -> None:
        """Hash the indexes' files on another core. That imports nothing, so it can run beside imports."""
        threading.Thread(target=_attempt, args=(self.library.shelf.look,), daemon=True).start()

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def hurry(self) -> None:
        """The handshake is over."""
        self._wanted.set()

    def wait_until_loaded(self) -> None:
        """A call that ran beside the first loading would only slow it down."""
        self.hurry()
        self._loaded.wait()

    def status(self) -> Status:
        """Describe the indexes without waiting for them. A tool call meets any error, and reports it."""
        with suppress(DocdeltaError, OSError):
            return (self.library if self._loaded.is_set() else self._catalog).status(allow_empty=True)
        return Status([], [], [])

    def awaited(self) -> list[str]:
        """Name the indexes that do not exist until their first download ends."""
        return [index.name for index in self._missing()]

    def pending(self) -> list[str]:
        """Say how far each of those downloads has come."""
        return [self._progress[index] for index in self._missing()]

    def _missing(self) -> list[Index]:
        return [index for index in self._remotes if not (index.path / POINTER).exists()]

    def _run(self) -> None:
        # Imports hold the interpreter, so starting them at once would delay the handshake.
        self._wanted.wait(HANDSHAKE_SECONDS)
        try:
            _attempt(lambda: self.library.search("warm up"))
        finally:
            self._loaded.set()
        self.library.keep_warm()
        for index, remote in self._remotes.items():
            threading.Thread(target=self._refresh, args=(index, remote), daemon=True).start()

    def _refresh(self, index: Index, remote: str) -> None:
        docs = Docs(index, observer=_Download(index, self._progress))
        retry = FIRST_RETRY_SECONDS
        while True:
            try:
                transferred = docs.download(remote).files_transferred
                log.info("refreshed %s, which took %d files", index.name, transferred)
                wait, retry = self._refresh_seconds, FIRST_RETRY_SECONDS
            except (DocdeltaError, OSError) as error:
                self._progress[index] = (
                    f"{index.name} could not be downloaded, and will be tried again: {error}"
                )
                log.warning("could not refresh %s: %s", index.name, error)
                wait, retry = min(retry, self._refresh_seconds), retry * 2
            time.sleep(wait)


def _attempt(preparation: Callable[[], object]) -> None:
    """A tool call meets the same error, and reports it."""
    with suppress(DocdeltaError, OSError):
        preparation()
