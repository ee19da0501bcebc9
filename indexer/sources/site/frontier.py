"""The URLs still to visit, and the limits that end an endless site."""

import re
from collections import Counter, deque
from dataclasses import dataclass

from indexer.sources.site.urls import path_of

MAX_URL_LENGTH = 2000
MAX_SEGMENTS = 40
MIN_SERIES = 1000
_ANCESTORS = 40
_REPEATS_OF_A_TRAP = 10


@dataclass(frozen=True, slots=True)
class Trail:
    """How a URL was reached."""

    shapes: tuple[str, ...] = ()
    """These are the shapes of the last URLs on the way. A shape is a path with its numbers made alike."""
    trap: str = ""
    """This shape recurs so often on the way here that all below it counts as its series."""
    redirects: int = 0


class Frontier:
    """The oldest URL is next. A series is the URLs of one shape that are reached only through each other."""

    def __init__(self, max_pages: int) -> None:
        self.queue: deque[tuple[str, Trail]] = deque()
        self.later: list[tuple[str, Trail]] = []
        """These URLs wait until the queue is empty."""
        self.seen: set[str] = set()
        self.cut: dict[str, tuple[str, str]] = {}
        """For each limit that was met, this has the first URL that was left out, and the reason."""
        self._series: Counter[str] = Counter()
        self._max_series = max(MIN_SERIES, max_pages // 200)

    def add(self, url: str, parent: Trail, redirected: bool = False, can_wait: bool = False) -> None:
        path = path_of(url)
        if len(url) > MAX_URL_LENGTH or path.count("/") > MAX_SEGMENTS:
            if len(parent.shapes) >= _REPEATS_OF_A_TRAP:  # Else it is one odd link, such as to a playground.
                self.cut.setdefault("", (url[:200], "links lead to ever longer addresses; `exclude` them"))
            return
        shape = re.sub(r"\d+", "0", path) + ("?" if "?" in url else "")
        repeats = parent.shapes.count(shape)
        trap = parent.trap
        if not trap and repeats >= _REPEATS_OF_A_TRAP:
            trap = shape
        if trap or repeats:
            series = trap or shape
            if self._series[series] >= self._max_series:
                reason = (
                    f"stopped after {self._max_series:,} pages like this that lead on to each other, "
                    "as a calendar's do; `exclude` them, or raise `max_pages`"
                )
                self.cut.setdefault(series, (url, reason))
                return
            self._series[series] += 1
        self.seen.add(url)
        redirects = parent.redirects + 1 if redirected else 0
        waiting = self.later if can_wait else self.queue
        waiting.append((url, Trail((*parent.shapes[-_ANCESTORS:], shape), trap, redirects)))

    def admit_later(self) -> None:
        self.queue.extend(self.later)
        self.later.clear()
