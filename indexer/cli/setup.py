"""`setup`."""

import shlex
from argparse import Namespace
from typing import TYPE_CHECKING

from indexer.api.docs import Docs
from indexer.cli.common import AddCommand, Outcome
from indexer.cli.completion import completed
from indexer.cli.terminal import ask, can_ask

if TYPE_CHECKING:
    from indexer.api.clients.known import Client
    from indexer.api.clients.setting_up import Edit, Setup

CLIENT_NAMES = ("claude-code", "claude-desktop", "codex", "cursor", "gemini", "vscode")
"""They are repeated here so that `--help` imports none of the code that knows them."""
MAX_LIST_BYTES = 300
_WORDING = {
    "added": "added docdelta to {}",
    "updated": "updated docdelta in {}",
    "unchanged": "docdelta is already in {}",
    "removed": "removed docdelta from {}",
    "absent": "there is nothing to remove from {}",
}


def register(add: AddCommand) -> None:
    command = add("setup", "connect a coding agent to the indexes, over MCP", _setup)
    clients = command.add_argument(
        "clients",
        nargs="*",
        metavar="CLIENT",
        help=f"{', '.join(CLIENT_NAMES)} (default: offer those that are installed)",
    )
    completed(clients, lambda **_: list(CLIENT_NAMES))
    command.add_argument("--remove", action="store_true", help="take the entry, or the block, out again")
    command.add_argument(
        "--agents-md", action="store_true", help="add a short block to the project's AGENTS.md"
    )


def _setup(docs: Docs, args: Namespace) -> Outcome:
    from indexer.api.clients.known import client_named
    from indexer.api.clients.setting_up import Setup, clients_to_offer, set_up, undo

    clients = list(dict.fromkeys(map(client_named, args.clients)))
    found = []
    if not clients and not args.agents_md:
        found = clients_to_offer(args.remove)
        if not found or args.json or not can_ask():
            return Outcome(Setup(found=[client.name for client in found]), _offer(found, args))
        clients = [client for client in found if _agrees(client, args.remove)]
        if not clients:
            return Outcome(Setup(), "Nothing was changed.")
    setup = (undo if args.remove else set_up)(docs, clients, args.agents_md)
    setup.found = [client.name for client in found]
    has_failed = any(edit.change == "failed" for edit in setup.files)
    return Outcome(setup, _report(setup, args.remove), 1 if has_failed else 0)


def _offer(found: list["Client"], args: Namespace) -> str:
    if not found:
        if args.remove:
            return "No client has an entry for docdelta."
        return f"No client was found. Run `docdelta setup CLIENT` with one of: {', '.join(CLIENT_NAMES)}."
    titles = ", ".join(client.title for client in found)
    words = ["docdelta", "setup", *(client.name for client in found)]
    for option, value in (("--index", args.index), ("--config", args.config)):
        if value:
            words += [option, value]
    command = shlex.join(words)
    if args.remove:
        return (
            f"docdelta is set up in: {titles}. Nothing was changed. To remove it, run:\n  {command} --remove"
        )
    return f"Found: {titles}. Nothing was changed. To add docdelta, run:\n  {command}"


def _agrees(client: "Client", removing: bool) -> bool:
    action = "Remove docdelta from" if removing else "Add docdelta to"
    return ask(f"{action} {client.title}?", default=True)


def _report(setup: "Setup", removing: bool) -> str:
    from indexer.api.clients.naming import listed

    lines = [_line(edit) for edit in setup.files]
    advice = list(setup.notes)
    if not removing and any(edit.change != "failed" for edit in setup.files):
        if setup.sources:
            advice.append(f"Indexed here: {listed(setup.sources, MAX_LIST_BYTES)}.")
        else:
            advice.append("Nothing is indexed here yet; run `docdelta update SOURCE`.")
    if any(edit.client and edit.change in ("added", "updated", "removed") for edit in setup.files):
        advice.append("Restart any client that is running.")
    return "\n".join([*lines, "", *advice]).rstrip()


def _line(edit: "Edit") -> str:
    from indexer.api.clients.known import client_named

    subject = client_named(edit.client).title if edit.client else "Instructions for agents"
    return f"{subject}: {edit.error or _WORDING[edit.change].format(edit.path)}"
