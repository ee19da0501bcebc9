"""Shell completion. The shell runs `docdelta` with the line so far, and argcomplete answers for it."""

import os
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from indexer.api.choosing import Choice
from indexer.api.docs import Docs
from indexer.cli.common import AddCommand, Outcome
from indexer.errors import DocdeltaError
from indexer.generations.home import all_indexes
from indexer.generations.manifest import SourceInfo
from indexer.text.lines import one_line

SHELLS = ("bash", "zsh", "fish", "powershell")


def register(add: AddCommand) -> None:
    command = add("completion", "print a script for your shell's Tab key", _script)
    command.add_argument("shell", choices=SHELLS, metavar="SHELL", help=", ".join(SHELLS))


def _script(docs: Docs, args: Namespace) -> Outcome:
    from argcomplete.shell_integration import shellcode

    script = shellcode(["docdelta"], shell=args.shell)
    return Outcome({"script": script}, script, verbatim=True)


def answer_the_shell(parser: ArgumentParser) -> None:
    """If a shell is asking for completions, print them and exit."""
    if "_ARGCOMPLETE" in os.environ:
        from argcomplete import autocomplete

        autocomplete(parser, always_complete_options=False)


def completed(action: Action, completer: Callable[..., list[str]]) -> None:
    action.completer = completer  # type: ignore[attr-defined]


def index_names(**_: Any) -> list[str]:
    return [index.name for index in all_indexes()]


def source_names(parsed_args: Namespace, **_: Any) -> list[str]:
    return sorted({one_line(source.name) for source in _sources(parsed_args)})


def versions(parsed_args: Namespace, **_: Any) -> list[str]:
    name = getattr(parsed_args, "source", None) or getattr(parsed_args, "name", None)
    sources = [source for source in _sources(parsed_args) if name in (None, source.name)]
    return sorted({one_line(source.version) for source in sources if source.version})


def _sources(args: Namespace) -> Iterator[SourceInfo]:
    """The command itself will name whatever cannot be read. A Tab key should stay silent."""
    with suppress(DocdeltaError, OSError):
        for index in Choice.of(args.index, args.config).indexes():
            with suppress(DocdeltaError, OSError):
                yield from index.require_active().manifest.sources
