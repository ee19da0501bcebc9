"""How long work tells its caller that it is getting on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int, int], None]
"""Takes the amount done and the total, which is 0 while it is not known."""


class Observer:
    """This one is silent. Override its methods to show a bar or a line, or to ask a question."""

    @contextmanager
    def progress(self, description: str, unit: str) -> Iterator[Advance]:
        """Last for one step, such as "Embedding", and yield the function that the step calls as it goes."""
        yield lambda done, total: None

    def note(self, text: str) -> None:
        """Take a line for the user, such as the scope of a crawl."""

    def confirm(self, question: str) -> bool:
        """Tell whether the user agrees to something that a config asks for, such as sending a credential."""
        return False
