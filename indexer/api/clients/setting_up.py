"""What `docdelta setup` does, from the clients that it is given to a report of each file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from indexer.api.clients import agents_file, entries
from indexer.api.clients.command import server_command
from indexer.api.clients.entries import Change, Option
from indexer.api.clients.known import CLIENTS, Client
from indexer.api.clients.naming import labels
from indexer.api.clients.projects import own_indexes, project_folders
from indexer.api.docs import Docs
from indexer.api.scope import Scope
from indexer.config.parents import upwards
from indexer.config.project import CONFIG_NAME
from indexer.errors import DocdeltaError, os_errors
from indexer.search.results import SourceStatus


@dataclass(frozen=True)
class Edit:
    """What became of one file."""

    client: str | None
    """This is None for `AGENTS.md`."""
    path: str
    change: Change | Literal["failed"]
    error: str | None = None


@dataclass
class Setup:
    files: list[Edit] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    """These are the sources that answer here, with their versions."""
    notes: list[str] = field(default_factory=list)
    found: list[str] = field(default_factory=list)
    """If no client was named, these are the ones that were offered."""


def clients_to_offer(removing: bool) -> list[Client]:
    is_offered = entries.is_registered if removing else Client.is_installed
    return [client for client in CLIENTS if is_offered(client)]


def set_up(docs: Docs, clients: Sequence[Client], agents_md: bool) -> Setup:
    """A file that cannot be edited does not stop the others."""
    wanted = _options_for(docs)
    setup = Setup(sources=labels(_sources(docs)))
    if clients:
        _register(clients, wanted, setup)
    if agents_md:
        # The general indexes are the user's own affair, unless the project has nothing else.
        with Docs(own_indexes(docs.choice.scope())) as own:
            names = sorted({source.name for source in _sources(own)})
        setup.files.append(_edit_agents_file(docs, names))
    return setup


def undo(docs: Docs, clients: Sequence[Client], agents_md: bool) -> Setup:
    setup = Setup()
    for client in clients:
        path = str(client.file())
        try:
            with os_errors():
                setup.files.append(Edit(client.name, path, entries.unregister(client)))
        except DocdeltaError as error:
            setup.files.append(Edit(client.name, path, "failed", str(error)))
    if agents_md:
        setup.files.append(_edit_agents_file(docs, None))
    return setup


def _register(clients: Sequence[Client], wanted: list[Option], setup: Setup) -> None:
    command = server_command()
    if command.copy:
        setup.notes.append(
            f"docdelta is running from a cache, so clients will start a copy of it in {command.copy}. "
            "Run `docdelta setup` again after you upgrade."
        )
    for client in clients:
        path = str(client.file())
        try:
            with os_errors():
                done = entries.register(client, command, wanted)
        except DocdeltaError as error:
            setup.files.append(Edit(client.name, path, "failed", str(error)))
            continue
        setup.files.append(Edit(client.name, path, done.change))
        if done.former_home:
            setup.notes.append(f"{client.title} no longer gets the indexes in {done.former_home}.")
        named = entries.values_of("--index", done.options) + entries.values_of("--remote", done.options)
        if named and "--project" not in done.options:
            setup.notes.append(
                f"{client.title} gets only the indexes that its entry names: {', '.join(named)}. "
                f"To serve every index, run `docdelta setup {client.name} --remove`, and set it up again."
            )


def _options_for(docs: Docs) -> list[Option]:
    """Name the project's folder rather than its index, so that an index that it gets later is found."""
    scope = docs.choice.scope()
    if docs.choice.named:
        docs.status()  # A mistyped name is reported now, and not by a server that nobody watches.
    if docs.choice.named or (scope.config and scope.config.path.name != CONFIG_NAME):
        return [("--index", str(index.path)) for index in own_indexes(scope)]
    return [("--project", str(folder)) for folder in project_folders(scope)]


def _sources(docs: Docs) -> list[SourceStatus]:
    return [source for index in docs.status(allow_empty=True).indexes for source in index.sources]


def _edit_agents_file(docs: Docs, names: list[str] | None) -> Edit:
    """Write the block for these sources, or with None remove it."""
    path = _top_folder(Scope() if docs.choice.named else docs.choice.scope()) / agents_file.FILE_NAME
    try:
        with os_errors():
            change = agents_file.remove_block(path) if names is None else agents_file.add_block(path, names)
    except DocdeltaError as error:
        return Edit(None, str(path), "failed", str(error))
    return Edit(None, str(path), change)


def _top_folder(scope: Scope) -> Path:
    """Return the top of the project that the working directory is in, or else the working directory."""
    here, folders = Path.cwd(), project_folders(scope)
    return next((folder for folder in upwards(here) if folder in folders), here)
