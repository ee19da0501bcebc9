"""What the commands share: their result type, finding the index and config, and progress."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from indexer.choosing import choose_index, choose_indexes
from indexer.generations.index import Index


@dataclass(frozen=True)
class Outcome:
    data: object
    """Printed with `--json`."""
    text: str
    status: int = 0
    styled: bool = False
    """The text has colours of ours, and what came from pages is already made printable."""


AddCommand = Callable[[str, str, Callable[[Namespace], Outcome]], ArgumentParser]


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    """An argument type for numbers above zero."""

    def positive_number(text: str) -> float:
        if not (value := kind(text)) > 0:
            raise ValueError(text)
        return value

    return positive_number


def indexes_of(args: Namespace) -> list[Index]:
    return choose_indexes(args.index, args.config)


def one_index(args: Namespace) -> Index:
    return choose_index(args.index, args.config)


@contextmanager
def progress_bar(description: str, unit: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `report(done, total)`. Quick work shows nothing, and a log gets a line every half minute."""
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


def size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 100_000 else f"{count / 1e3:,.1f} kB"
