"""Calls and loading take turns, since each would slow the other down."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Gate:
    """Calls pass while it is open. It starts closed."""

    def __init__(self) -> None:
        self._is_open = False
        self._calls = 0
        self._changed = threading.Condition()

    @contextmanager
    def call(self) -> Iterator[None]:
        """Wait until the gate is open, and count as a call until the block ends."""
        with self._changed:
            self._calls += 1
            self._changed.wait_for(lambda: self._is_open)
        try:
            yield
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify_all()

    def wait_for_calls(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._calls, seconds)

    @contextmanager
    def closed(self) -> Iterator[None]:
        self._is_open = False
        try:
            yield
        finally:
            with self._changed:
                self._is_open = True
                self._changed.notify_all()
