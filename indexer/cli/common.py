"""What the commands share: their form, their result, and small pieces of wording."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass

from indexer.api.docs import Docs


@dataclass(frozen=True)
class Outcome:
    data: object
    """Printed with `--json`."""
    text: str
    status: int = 0
    styled: bool = False
    """The text has colours of ours, and what came from pages is already made printable."""


Handler = Callable[[Docs, Namespace], Outcome]
AddCommand = Callable[[str, str, Handler], ArgumentParser]


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    """An argument type for numbers above zero."""

    def positive_number(text: str) -> float:
        if not (value := kind(text)) > 0:
            raise ValueError(text)
        return value

    return positive_number


def size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 100_000 else f"{count / 1e3:,.1f} kB"
