"""Add the server's entry to a client's file, bring it up to date, or take it out."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from indexer.api.clients import json_text, toml_text
from indexer.api.clients.command import SERVER_MODULE, Command
from indexer.api.clients.files import TextFile
from indexer.api.clients.known import Client
from indexer.errors import Refused

ENTRY = "docdelta"
Change = Literal["added", "updated", "unchanged", "removed", "absent"]
Option = tuple[str, str]
"""This is an option of the server with its value, such as `("--project", "/home/me/shop")`."""


class ClientFile:
    """A client's file while it is edited. Each edit is read back, and must have done just what was meant."""

    def __init__(self, client: Client) -> None:
        self._file = TextFile.read(client.file())
        self._syntax = toml_text if self._file.path.suffix == ".toml" else json_text
        self._text = self._file.text
        try:
            self.value = self._syntax.parse(self._text)
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"cannot be parsed ({error})") from error
        if not isinstance(self.value, dict):
            raise self.refusal("does not hold an object")
        if not isinstance(self.value.get(client.key, {}), dict):
            raise self.refusal(f"has a `{client.key}` that does not list servers by name")
        self.entry = self.value.get(client.key, {}).get(ENTRY)

    def refusal(self, fault: str, remedy: str = "correct it") -> Refused:
        return Refused(f"{self._file.path} {fault}, and was left as it is", f"{remedy}, and run this again")

    def set(self, path: Sequence[str], value: object) -> None:
        """Give the key at `path` a value, or with None remove it."""
        expected = parent = deepcopy(self.value)
        for key in path[:-1]:
            parent = parent.setdefault(key, {})
        if parent.get(path[-1]) == value:
            return
        if value is None:
            del parent[path[-1]]
        else:
            parent[path[-1]] = value
        with suppress(ValueError):
            edit = self._syntax
            text = edit.delete(self._text, path) if value is None else edit.put(self._text, path, value)
            found = edit.parse(text)
            # In TOML, a table that has no heading of its own goes with its last key.
            if expected in (found, {path[0]: {}} | found):
                self._text, self.value = text, found
                return
        raise self.refusal(
            "is laid out in a way that cannot be edited safely", "simplify its list of servers"
        )

    def save(self) -> bool:
        """Write the file if it has changed, and say whether it had."""
        if self._text == self._file.text:
            return False
        self._file.write(self._text, new_mode=0o600)
        return True


@dataclass(frozen=True)
class Registration:
    change: Change
    options: list[str]
    """These are the arguments that the server gets."""
    former_home: str | None
    """The entry served the indexes in this other folder until now."""


def register(client: Client, command: Command, wanted: Sequence[Option]) -> Registration:
    """An entry that exists keeps its other options, variables and settings, and gains the `wanted` ones."""
    file = ClientFile(client)
    is_new = file.entry is None
    old = {} if is_new else file.entry
    held = [] if is_new else _server_options(old)
    if held is None or not isinstance(old.get("env", {}), dict):
        raise file.refusal(f"has an entry `{ENTRY}` of another kind", "rename or remove that")
    options = _with_options(held, wanted)
    entry: dict[str, object] = {"type": "stdio"} if client.wants_type else {}
    entry |= {"command": command.program, "args": [*command.arguments, *options]}
    if is_new:
        file.set([client.key, ENTRY], entry | {"env": command.environment})
    else:
        for key, value in entry.items():
            file.set([client.key, ENTRY, key], value)
        for name, value in ({"PYTHONPATH": None} | command.environment).items():
            file.set([client.key, ENTRY, "env", name], value)
    is_changed = file.save()
    former_home = old.get("env", {}).get("DOCDELTA_HOME")
    return Registration(
        "added" if is_new else "updated" if is_changed else "unchanged",
        options,
        None if former_home == command.environment["DOCDELTA_HOME"] else former_home,
    )


def unregister(client: Client) -> Change:
    file = ClientFile(client)
    if _server_options(file.entry) is None:
        return "absent"
    file.set([client.key, ENTRY], None)
    # A list that is now empty, and follows the client's own settings, was made for our entry.
    if file.value.get(client.key) == {} and list(file.value)[1:][-1:] == [client.key]:
        file.set([client.key], None)
    file.save()
    return "removed"


def is_registered(client: Client) -> bool:
    with suppress(Refused, OSError):
        return _server_options(ClientFile(client).entry) is not None
    return False


def values_of(flag: str, options: Sequence[str]) -> list[str]:
    return [value for before, value in pairwise(options) if before == flag]


def _server_options(entry: Any) -> list[str] | None:
    """Return the arguments that an entry gives our server, or None if it starts something else."""
    if not isinstance(entry, dict) or not isinstance(entry.get("args", []), list):
        return None
    words = [str(word) for word in (entry.get("command"), *entry.get("args", []))]
    for place, word in enumerate(words):
        # This kind of path takes both kinds of slash.
        if PureWindowsPath(word).stem == "docdelta-mcp" or words[place - 1 : place + 1] == [
            "-m",
            SERVER_MODULE,
        ]:
            return words[place + 1 :]
    return None


def _with_options(held: list[str], wanted: Sequence[Option]) -> list[str]:
    """Add the options that are missing, and drop the projects whose folders have gone."""
    options = list(held)
    for folder in values_of("--project", held):
        if Path(folder).is_absolute() and not Path(folder).is_dir():
            place = options.index(folder)
            del options[place - 1 : place + 1]
    for flag, value in wanted:
        if value not in values_of(flag, options):
            options += [flag, value]
    return options
