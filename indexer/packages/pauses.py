"""When to try a place again that could not be reached. This is for steps that a package can do without."""

import time
from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from indexer.errors import Unreachable
from indexer.packages.store import Store

SLOW_SECONDS = 3
PAUSE_SECONDS = 600

T = TypeVar("T")


class _Pause(Struct):
    until: float
    cause: str


def attempt(store: Store, place: str, step: Callable[[], T]) -> T:
    """Run a step. One that fails at once is tried at every update, and a slow one after a pause.

    Otherwise a network that drops its packets would cost a timeout for each package of each update.
    """
    check_pause(store, place)
    started = time.monotonic()
    try:
        return step()
    except Unreachable as error:
        if time.monotonic() - started > SLOW_SECONDS:
            pause(store, place, error.cause, PAUSE_SECONDS)
        raise


def pause(store: Store, place: str, cause: str, seconds: float) -> None:
    store.save(("pauses", place), _Pause(time.time() + seconds, cause))


def check_pause(store: Store, place: str) -> None:
    last = store.load(("pauses", place), _Pause)
    if last and time.time() < last.until:
        raise Unreachable(last.cause)
