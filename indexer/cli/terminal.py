"""Progress and notes, on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from indexer.system.observer import Advance, Observer
from indexer.text.lines import printable


class Terminal(Observer):
    def note(self, text: str) -> None:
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
                        desc=description,
                        unit=unit,
                        unit_scale=True,
                        delay=max(interval, 1),
                        mininterval=interval,
                        maxinterval=60,
                        smoothing=0.02,
                        leave=False,
                    )
                )
            bars[0].total = total or None
            bars[0].update(done - bars[0].n)

        try:
            yield report
        finally:
            for bar in bars:
                bar.close()
