"""Progress and notes, on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from indexer.cli.screen import for_stderr
from indexer.system.observer import Advance, Observer
from indexer.text.lines import printable

_COUNT = "{desc}: {n:,}{unit}, {elapsed}"
_COUNTS = "{desc}: {percentage:3.0f}% {bar} {n:,}/{total:,}{unit}, {remaining} left"


class Terminal(Observer):
    def __init__(self) -> None:
        self._bars: list[Any] = []

    def note(self, text: str) -> None:
        """A note may come while a bar is shown, and then goes above it."""
        text = for_stderr(printable(text))
        if self._bars:
            self._bars[-1].write(text, file=sys.stderr)
        else:
            print(text, file=sys.stderr)

    @contextmanager
    def progress(self, description: str, unit: str) -> Iterator[Advance]:
        """Quick work shows nothing, and a log gets a line every half minute."""
        bars: list[Any] = []

        def report(done: int, total: int) -> None:
            if not bars:
                from tqdm import tqdm

                interval = 0.2 if sys.stderr.isatty() else 30
                bars.append(
                    tqdm(
                        desc=printable(description),
                        unit=unit,
                        unit_scale=unit == "B",
                        delay=max(interval, 1),
                        mininterval=interval,
                        maxinterval=60,
                        smoothing=0.02,
                        leave=False,
                    )
                )
                self._bars += bars
            bars[0].total = total or None
            if unit != "B":
                bars[0].bar_format = _COUNTS if total and done <= total else _COUNT
            bars[0].update(done - bars[0].n)

        try:
            yield report
        finally:
            for bar in bars:
                self._bars.remove(bar)
                bar.close()
