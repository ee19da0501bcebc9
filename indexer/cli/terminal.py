"""Progress, notes and questions, on stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from indexer.cli.screen import for_stderr
from indexer.system.observer import Advance, Observer
from indexer.text.lines import one_line, visible_line

LOG_SECONDS = 30
"""A file or a pipe gets a line of progress this often."""
_COUNT = "{desc}: {n:,}{unit}, {elapsed}"
_COUNTS = "{desc}: {percentage:3.0f}% {bar} {n:,}/{total:,}{unit}, {remaining} left"


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str, *, default: bool) -> bool:
    """An empty line takes the default, and the end of the input says no."""
    print(one_line(question), "[Y/n]" if default else "[y/N]", end=" ", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer.strip():
        return default and bool(answer)
    return answer.strip().lower() in ("y", "yes")


class Terminal(Observer):
    def __init__(self) -> None:
        self._bars: list[Any] = []

    def note(self, text: str) -> None:
        """A note may come while a bar is shown, and then goes above it."""
        text = for_stderr(visible_line(text))
        if self._bars:
            self._bars[-1].write(text, file=sys.stderr)
        else:
            print(text, file=sys.stderr)

    def confirm(self, question: str) -> bool:
        return can_ask() and ask(question, default=False)

    @contextmanager
    def progress(self, description: str, unit: str) -> Iterator[Advance]:
        """Quick work shows nothing. A terminal gets a bar, and a log gets whole lines."""
        if sys.stderr.isatty():
            with self._bar(one_line(description), unit) as advance:
                yield advance
        else:
            yield _progress_lines(one_line(description), unit)

    @contextmanager
    def _bar(self, description: str, unit: str) -> Iterator[Advance]:
        bars: list[Any] = []

        def report(done: int, total: int) -> None:
            if not bars:
                from tqdm import tqdm

                bars.append(
                    tqdm(
                        desc=description,
                        unit=unit,
                        unit_scale=unit == "B",
                        delay=1,
                        mininterval=0.2,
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


def _progress_lines(description: str, unit: str) -> Advance:
    last_line = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= LOG_SECONDS:
            last_line = time.monotonic()
            amount = f"{done:,} of {total:,}" if done <= total else f"{done:,}"
            print(f"{description}: {amount}{' bytes' if unit == 'B' else unit}", file=sys.stderr, flush=True)

    return report
