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
    """Pipes and files get this."""
    status: int = 0
    view: Callable[[int], str] | None = None
    """This draws it for a terminal of the given width. Without one, the text is wrapped as a report."""
    verbatim: bool = False
    """A terminal gets the text as it is, since its lines or columns matter."""
    paged: bool = False


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with a message that says where it leaves things."""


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
    if count >= 1e9:
        return f"{count / 1e9:,.2f} GB"
    return f"{count / 1e6:,.1f} MB" if count >= 100_000 else f"{count / 1e3:,.1f} kB"
