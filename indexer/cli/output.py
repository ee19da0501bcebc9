"""Print a command's result: as JSON, as plain text, or drawn for a terminal."""

import json
import sys

import msgspec

from indexer.cli import screen
from indexer.cli.common import Outcome
from indexer.text.lines import one_line, printable


def emit(outcome: Outcome, as_json: bool) -> None:
    if outcome.data is None:  # The command has printed as it went.
        return
    if as_json:
        print(json.dumps(msgspec.to_builtins(outcome.data)), flush=True)
        return
    if outcome.verbatim or not screen.wants_style():
        text = printable(outcome.text)
    elif outcome.view:
        text = outcome.view(screen.width())
    else:
        from indexer.cli.views.reports import report_view

        text = report_view(outcome.text, screen.width())
    if outcome.paged:
        screen.page(text)
    else:
        screen.show(text)


def complain(message: str) -> None:
    print(screen.for_stderr(f"docdelta: {one_line(message)}"), file=sys.stderr)
