"""When an unfinished generation is worth what it costs to write."""

from time import monotonic

from indexer.update.interim import Interim

SHARE = 0.03
"""Unfinished generations may take this much of the time that embedding does."""
LEAST_SECONDS = 8.0
"""With less embedding than this to come, the finished generation is near enough."""
LEAST_GAP_SECONDS = 30.0
"""A server loads each generation afresh, so vectors are not handed to it more often than this."""
TRIAL_SECONDS = 0.3
"""Embedding runs for this long before its speed is judged."""
SECONDS_PER_ROW = 5e-5
"""This stands for the cost of a generation until one has been written."""
READING_SHARE = 0.1
"""Between sources they may take this much of the time, of which embedding then takes many times as much."""
READING_SECONDS = 3.0
"""Sources that have been read wait at least this long for those that have not."""


class ReadingPace:
    """While sources are being read, each unfinished generation is paid for by the reading before it."""

    def __init__(self, interim: Interim, rows: int) -> None:
        self._interim, self._guess, self._since = interim, rows * SECONDS_PER_ROW, monotonic()

    def is_due(self, before_long_wait: bool) -> bool:
        cost = self._interim.seconds or self._guess
        if not before_long_wait and monotonic() - self._since < max(READING_SECONDS, cost / READING_SHARE):
            return False
        if not self._interim.would_only_add():
            return False
        self._since = monotonic()
        return True


class EmbeddingPace:
    """Each unfinished generation is paid for by the embedding that follows it, up to the next one."""

    def __init__(self, interim: Interim, rows: int, gains_vectors: bool) -> None:
        """Without `gains_vectors`, the model that is being served is not the one that is embedding."""
        self._interim, self._guess, self._gains_vectors = interim, rows * SECONDS_PER_ROW, gains_vectors
        self._has_arrivals = interim.has_arrivals()
        self._lacks_pages = self._has_arrivals and not interim.is_up_to_date()
        self._mark: tuple[float, int] | None = None
        """The time, and the number of texts left, at the first batch since the last generation."""

    @property
    def has_news(self) -> bool:
        """Whether a generation that was written now would be better than the active one."""
        return self._lacks_pages or (self._has_arrivals and self._gains_vectors)

    def is_due(self, left: int) -> bool:
        """Ask after each batch, with the number of texts that are still to be embedded."""
        if not left or not self.has_news:
            return False
        now = monotonic()
        if self._mark is None:
            self._mark = now, left
            return False
        elapsed, done = now - self._mark[0], self._mark[1] - left
        gap = (self._interim.seconds or self._guess) / SHARE
        if self._lacks_pages:
            wait, needed = TRIAL_SECONDS, max(gap, LEAST_SECONDS)
        else:
            wait = needed = max(gap, LEAST_GAP_SECONDS)
        if elapsed < wait or left * elapsed / done < needed:
            return False
        self._lacks_pages, self._mark = False, None
        return True
