"""The `docdelta` command: arguments, progress and printing."""

import json
import logging
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import msgspec

from indexer import __version__
from indexer.api.docs import Docs
from indexer.cli import building, distribution, reading
from indexer.cli.common import Handler, Outcome
from indexer.cli.terminal import Terminal
from indexer.errors import DocdeltaError, TimeLimitReached, UsageError, os_errors
from indexer.system.runtime import collect_garbage_rarely, logging_to_stderr
from indexer.text.lines import one_line, printable

log = logging.getLogger(__name__)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="docdelta", description="Current documentation, offline.")
    parser.add_argument("--version", action="version", version=f"docdelta {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(name: str, help: str, handler: Handler) -> ArgumentParser:
        command = commands.add_parser(name, help=help, description=help[0].upper() + help[1:] + ".")
        command.add_argument("--index", help="a name under DOCDELTA_HOME, or a path if it has a slash")
        command.add_argument(
            "--config", metavar="FILE", help="the config (default: the nearest docdelta.toml)"
        )
        command.add_argument("--json", action="store_true", help="print one JSON object")
        command.add_argument("--verbose", action="store_true", help="log each step, and any traceback")
        command.set_defaults(handler=handler)
        return command

    for group in (building, reading, distribution):
        group.register(add)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    collect_garbage_rarely()
    args = build_parser().parse_args(arguments)
    with logging_to_stderr("docdelta", args.verbose):
        return _run(args)


def _run(args: Namespace) -> int:
    try:
        with os_errors(), Docs(args.index, config=args.config, observer=Terminal()) as docs:
            outcome: Outcome = args.handler(docs, args)
        if args.json:
            print(json.dumps(msgspec.to_builtins(outcome.data)), flush=True)
        else:
            encoding = sys.stdout.encoding or "utf-8"
            text = outcome.text if outcome.styled else printable(outcome.text)
            print(text.encode(encoding, "replace").decode(encoding), flush=True)
        return outcome.status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except DocdeltaError as error:
        status = 2 if isinstance(error, UsageError) else 4 if isinstance(error, TimeLimitReached) else 1
        return _fail(str(error), status)
    except KeyboardInterrupt:
        return _fail("interrupted; the index is whole, and the next run reuses what was done", 130)


def _fail(message: str, status: int) -> int:
    log.debug("the command ends with status %d", status, exc_info=True)
    print("docdelta:", one_line(message), file=sys.stderr)
    return status
