"""The indexes that a library reads. Each call sees one generation of each."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from indexer.errors import Damaged, DocdeltaError, NotFound, UsageError, os_errors
from indexer.generations.index import Generation, Index, Sound
from indexer.search.opening.follower import Follower, Opened
from indexer.search.results import Fault

if TYPE_CHECKING:
    from indexer.search.opening.snapshot import Snapshot

WATCH_SECONDS = 0.5
log = logging.getLogger(__name__)
_T = TypeVar("_T")


class NoIndex(NotFound):
    """None of the indexes has a generation yet."""


@dataclass(frozen=True, eq=False)
class Served:
    """The generation of one index that a call sees."""

    name: str
    """The index's name, which no other index on the shelf has."""
    opened: Opened
    follower: Follower
    preload: bool
    """This says whether so many searches will come that the full-text indexes are worth reading whole."""

    @property
    def generation(self) -> Generation:
        return self.opened.generation

    @property
    def index(self) -> Index:
        return self.follower.index

    def snapshot(self) -> "Snapshot":
        return self.opened.snapshot()


class Shelf:
    def __init__(self, indexes: Callable[[], Sequence[Index]]) -> None:
        self.preload = False
        self._indexes = indexes
        self._followers: dict[Index, Follower] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._watcher: threading.Thread | None = None

    def close(self) -> None:
        """Let go of every snapshot, with its table and its memory."""
        self._closed.set()
        if self._watcher:
            self._watcher.join()
        with self._lock:
            for follower in self._followers.values():
                follower.release()
            self._followers = {}

    def watch(self) -> None:
        """From now on, load each new generation in the background, and no call waits for a large one."""
        with self._lock:
            if self._watcher is None:
                self._watcher = threading.Thread(target=self._watch, daemon=True)
                self._watcher.start()

    def look(self, verify: bool = True, newest: bool = False) -> tuple[list[Served], list[Fault]]:
        """Return the generation of each index that can be read, and why the others cannot.

        A generation's files are hashed once, before it is first served. Without `verify`, their sizes do.
        With `newest`, this waits even for a generation that is being loaded in the background.
        """
        followers = self._follow()
        may_lag = self._watcher is not None and not newest
        paths = tuple(index.path for index in followers)
        # The indexes of a home share one file of their model, which is hashed for the first of them.
        sound: Sound = set()
        served, faults = [], []
        for index, follower in followers.items():
            name = _distinct_name(index.path, paths)
            if opened := follower.current(may_lag, sound) if verify else follower.peek(may_lag):
                served.append(Served(name, opened, follower, self.preload))
            elif fault := follower.fault:
                faults.append(Fault(name, fault))
        return served, faults

    def snapshots(self) -> list["Snapshot"]:
        return self.consistently(lambda served, _: [each.snapshot() for each in served])

    def consistently(self, work: Callable[[list[Served], list[Fault]], _T], verify: bool = True) -> _T:
        """Run `work` on the active generations, and again if a clean-up took away one that it read.

        An index that is damaged is left out, unless no other can answer.
        """
        served, faults = self.look(verify)
        while served:
            with_parents = [each.opened for each in served if each.opened.has_parent()]
            try:
                with os_errors():
                    result = work(served, faults)
                # A parent that went meanwhile may have been reported as damage.
                if all(opened.has_parent() for opened in with_parents):
                    return result
            except DocdeltaError as error:
                before = [each.generation.id for each in served]
                served, faults = self.look(verify, newest=True)
                is_replaced = before != [each.generation.id for each in served]
                if is_replaced or not all(opened.has_parent() for opened in with_parents):
                    log.debug("starting again, as a generation was replaced during the call: %s", error)
                    continue
                if faults and isinstance(error, NotFound):
                    # What is missing may well be in an index that was left out.
                    remedy = " ".join([f"{error.remedy}.", *(fault.warning for fault in faults)])
                    raise NotFound(error.cause, remedy) from error
                raise
        raise self._nothing_to_read(faults)

    def _follow(self) -> dict[Index, Follower]:
        with self._lock:
            if self._closed.is_set():
                raise UsageError("the library is closed", "open another")
            followers = {index: self._followers.get(index) or Follower(index) for index in self._indexes()}
            self._followers = followers
        return followers

    def _watch(self) -> None:
        # A call meets the same errors, and reports them.
        while not self._closed.wait(WATCH_SECONDS):
            with suppress(DocdeltaError, OSError):
                for follower in self._follow().values():
                    with suppress(DocdeltaError, OSError):
                        follower.catch_up()

    def _nothing_to_read(self, faults: list[Fault]) -> DocdeltaError:
        """Return the error for a call that found no index that it could read."""
        if faults:
            return all_damaged(faults)
        indexes = self._indexes()
        where = f"at {indexes[0].path}" if indexes else "yet"
        return NoIndex(f"there is no index {where}", "run `docdelta update` or `docdelta download`")


def all_damaged(faults: list[Fault]) -> Damaged:
    return Damaged("; ".join(f"{fault.index}: {fault.error}" for fault in faults))


@lru_cache(maxsize=1024)
def _distinct_name(path: Path, paths: tuple[Path, ...]) -> str:
    """Return a directory's name, after as many of its parents as tell it from the other directories."""
    others = [other.parts for other in paths if other != path]
    count = 1
    while count < len(path.parts) and any(other[-count:] == path.parts[-count:] for other in others):
        count += 1
    return Path(*path.parts[-count:]).as_posix()
