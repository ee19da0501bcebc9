"""The `docdelta` command: arguments, progress and printing."""

import logging
import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence

from indexer import __version__
from indexer.api.docs import Docs
from indexer.cli import building, completion, distribution, examples, housekeeping, reading, setup
from indexer.cli.common import Handler, Interrupted, Outcome
from indexer.cli.output import complain, emit
from indexer.cli.terminal import Terminal
from indexer.errors import DocdeltaError, TimeLimitReached, UsageError, os_errors
from indexer.system.runtime import collect_garbage_rarely, logging_to_stderr

log = logging.getLogger(__name__)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="docdelta",
        description="Index documentation, keep it current, and search it offline.",
        epilog=examples.epilog(""),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("-V", "--version", action="version", version=f"docdelta {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(name: str, help: str, handler: Handler) -> ArgumentParser:
        command = commands.add_parser(
            name,
            help=help,
            description=help[0].upper() + help[1:] + ".",
            epilog=examples.epilog(name),
            formatter_class=RawDescriptionHelpFormatter,
        )
        command.set_defaults(handler=handler)
        return command

    for group in (building, reading, setup, housekeeping, distribution, completion):
        group.register(add)
    for command in commands.choices.values():
        _add_common_options(command)
    return parser


def _add_common_options(command: ArgumentParser) -> None:
    common = command.add_argument_group("common options")
    index = common.add_argument("--index", help="an index's name, or its path if that has a slash")
    completion.completed(index, completion.index_names)
    common.add_argument("--config", metavar="FILE", help="the config (default: the nearest docdelta.toml)")
    common.add_argument("--json", action="store_true", help="print one JSON object")
    common.add_argument("--verbose", action="store_true", help="log each step, and any traceback")


def main(arguments: Sequence[str] | None = None) -> int:
    collect_garbage_rarely()
    parser = build_parser()
    completion.answer_the_shell(parser)
    args = parser.parse_args(arguments)
    with logging_to_stderr("docdelta", args.verbose):
        return _run(args)


def _run(args: Namespace) -> int:
    try:
        with os_errors(), Docs(args.index, config=args.config, observer=Terminal()) as docs:
            outcome: Outcome = args.handler(docs, args)
        emit(outcome, args.json)
        return outcome.status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except DocdeltaError as error:
        status = 2 if isinstance(error, UsageError) else 4 if isinstance(error, TimeLimitReached) else 1
        return _fail(str(error), status)
    except Interrupted as interruption:
        return _fail(str(interruption), 130)
    except KeyboardInterrupt:
        return _fail("interrupted; the index is whole, and the next run reuses what was done", 130)


def _fail(message: str, status: int) -> int:
    log.debug("the command ends with status %d", status, exc_info=True)
    complain(message)
    return status
