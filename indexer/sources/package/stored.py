"""A repository that a package names. What was downloaded of it once is in the store for every project."""

import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from indexer.config.settings import SourceConfig
from indexer.content.pages import MAX_PAGE_BYTES
from indexer.errors import DocdeltaError, Refused, Unreachable
from indexer.packages import pauses
from indexer.packages.repositories import HOSTS_VARIABLE, Address
from indexer.packages.store import Store
from indexer.sources.git.repository import THROTTLED, Entry, Repository
from indexer.sources.local_git import ask_git

ANSWER_SECONDS = 8
OUTAGE_SECONDS = 30
MAX_LISTING_BYTES = 50_000_000
"""This is about 400,000 files. A small repository can repeat one folder until it has billions."""
REFUSAL_PAUSE_SECONDS = 24 * 3600

_REFUSAL = re.compile(r"not found|could not read Username|Authentication failed")

_outages: dict[str, tuple[float, Unreachable]] = {}
"""Each public host that could not be reached has the time and the error, which its other packages share."""

T = TypeVar("T")


class StoredRepository:
    """It answers from the store, and asks the host only for what is not there."""

    def __init__(self, address: Address, store: Store, stack: ExitStack) -> None:
        self._address, self._store = address, store
        # When an update is interrupted, a thread that fetches a package may still be writing there.
        folder = stack.enter_context(TemporaryDirectory(prefix="docdelta-git-", ignore_cleanup_errors=True))
        self.location = ask_git(Path(folder), "ls-remote", "--get-url", address.url) or address.url
        """This is where git will really go, which the user's `insteadOf` may have changed."""
        if not (address.is_public or address.is_listed or self.location != address.url):
            raise Refused(
                f"it is on {address.host}, which is not a well-known host",
                f"to read it, add {address.host} to {HOSTS_VARIABLE}",
            )
        self._place = f"{self.location} {address.is_listed}"
        # A stranger's package must not lead to what only the user may read.
        config = SourceConfig(name="package", git=address.url)
        self.clone = Repository(config, folder, stack, is_anonymous=not address.is_listed)
        self._lock = threading.RLock()

    def attempt(self, step: Callable[[], T]) -> T:
        """A host that is silent pauses all its repositories, and one that refuses pauses only this one."""

        def as_unreachable() -> T:
            try:
                return step()
            except DocdeltaError as error:
                raise Unreachable(error.cause + self._advice(error)) from error

        # Listing a host brings the user's credentials, so it ends that host's pauses.
        host = f"{'/'.join(self.location.split('/')[:3])} {self._address.is_listed}"
        pauses.check_pause(self._store, self._place)
        when, outage = _outages.get(host, (0.0, None))
        if outage and time.monotonic() - when < OUTAGE_SECONDS:
            raise outage
        try:
            return pauses.attempt(self._store, host, as_unreachable)
        except Unreachable as error:
            if _REFUSAL.search(error.cause):
                pauses.pause(self._store, self._place, error.cause, REFUSAL_PAUSE_SECONDS)
            elif self._address.is_public and self.location == self._address.url:
                reason = error.cause.rpartition(": ")[2]
                _outages[host] = time.monotonic(), Unreachable(f"cannot reach {self._address.host}: {reason}")
            raise

    def _advice(self, error: DocdeltaError) -> str:
        if not THROTTLED.search(error.cause):
            return ""
        if self._address.is_listed:
            return f" (check that git has a credential helper that knows {self._address.host})"
        return f" (to use your git credentials there, add {self._address.host} to {HOSTS_VARIABLE})"

    def tags(self) -> list[str]:
        if not self.clone.answers_within(ANSWER_SECONDS):
            raise Unreachable(f"{self._address.host} does not answer")
        return self.clone.tags()

    def knows(self, commit: str) -> bool:
        return self._listing(commit) is not None

    def keep(self, commit: str) -> None:
        """Store the list of a fetched commit's files."""
        if self.clone.listing_exceeds(commit, MAX_LISTING_BYTES):
            cause = f"the list of files in {self._address.title} is past {MAX_LISTING_BYTES // 1_000_000} MB"
            pauses.pause(self._store, self._place, cause, REFUSAL_PAUSE_SECONDS)
            raise Unreachable(cause)
        listing = [(each.mode, each.id, each.path.decode("latin-1")) for each in self.clone.entries(commit)]
        self._store.save(("commits", commit), listing)

    def entries(self, commit: str) -> Iterator[Entry]:
        return (Entry(mode, id, path.encode("latin-1")) for mode, id, path in self._listing(commit) or ())

    def has(self, blob: str) -> bool:
        return self._store.find(blob) is not None or self._store.load(("sizes", blob), int) is not None

    def download(self, blobs: Iterable[str]) -> None:
        """Of a file that is too large to use, only the size is stored."""
        with self._lock:
            missing = sorted({blob for blob in blobs if not self.has(blob)})
            if absent := [blob for blob in missing if not self.clone.has(blob)]:
                self.attempt(lambda: self.clone.download(absent))
            for blob in missing:
                if self.clone.size(blob) <= MAX_PAGE_BYTES:
                    self._store.add(self.clone.read(blob), blob)
                else:
                    self._store.save(("sizes", blob), self.clone.size(blob))

    def size(self, blob: str) -> int:
        place = self._store.find(blob)
        return Path(place).stat().st_size if place else self._store.load(("sizes", blob), int) or 0

    def read(self, blob: str) -> bytes:
        place = self._store.find(blob)
        return Path(place).read_bytes() if place else self.clone.read(blob)

    def _listing(self, commit: str) -> list[tuple[str, str, str]] | None:
        return self._store.load(("commits", commit), list[tuple[str, str, str]])
