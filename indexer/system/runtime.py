"""Settings for a process that is all ours."""

import atexit
import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from indexer.text.lines import visible


class _PrintableFormatter(logging.Formatter):
    """Log lines quote pages and servers, which must not steer a terminal, nor pass for another line."""

    def format(self, record: logging.LogRecord) -> str:
        return visible(super().format(record)).replace("\n", "\n  | ")


@contextmanager
def logging_to_stderr(program: str, verbose: bool) -> Iterator[None]:
    """Show our own warnings, or with `verbose` all that we log. Libraries' logs may hold credentials."""
    handler = logging.StreamHandler(sys.stderr)
    layout = "%(asctime)s %(name)s: %(message)s" if verbose else f"{program}: %(message)s"
    handler.setFormatter(_PrintableFormatter(layout))
    loggers = [logging.getLogger(name) for name in ("indexer", "mcp_server")]
    for logger in loggers:
        logger.addHandler(handler)
        logger.setLevel(logging.DEBUG if verbose else logging.WARNING)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
            logger.setLevel(logging.NOTSET)


def collect_garbage_rarely() -> None:
    """Imports and page lists are millions of lasting objects, which the default walks again and again."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # Or it would walk them once more on the way out.


def switch_threads_promptly() -> None:
    """By default, a thread that comes back from the model may wait 5 ms for one that is running Python."""
    sys.setswitchinterval(0.0005)
