"""Progress and notes, on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from indexer.system.observer import Advance, Observer
from indexer.text.lines import printable


class Terminal(Observer):
    def __init__(self) -> None:
        self._bars: list[Any] = []

    def note(self, text: str) -> None:
        """A note may come while a bar is shown, and then goes above it."""
        if self._bars:
            self._bars[-1].write(printable(text), file=sys.stderr)
        else:
            print(printable(text), file=sys.stderr)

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
                        unit_scale=True,
                        delay=max(interval, 1),
                        mininterval=interval,
                        maxinterval=60,
                        smoothing=0.02,
                        leave=False,
                    )
                )
                self._bars += bars
            bars[0].total = total or None
            bars[0].update(done - bars[0].n)

        try:
            yield report
        finally:
            for bar in bars:
                self._bars.remove(bar)
                bar.close()
