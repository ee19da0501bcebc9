"""Change one key of a TOML text, and keep its comments and layout. `json_text` has the same functions."""

from collections.abc import Sequence
from typing import Any

import tomli
import tomlkit
from tomlkit.items import Comment, InlineTable, Table, Whitespace


def parse(text: str) -> Any:
    """Return the value of a text. Raise `ValueError` if it has none."""
    return tomli.loads(text)


def put(text: str, path: Sequence[str], value: object) -> str:
    """Set the key at `path`, and make the tables that lead to it."""
    document = tomlkit.parse(text)
    parent: Any = document
    key, *rest = path
    while rest and key in parent:
        parent = parent[key]
        key, *rest = rest
    for name in reversed(rest):
        value = {name: value}
    if isinstance(value, dict) and not isinstance(parent, InlineTable):
        # A new table goes at the end, where it comes between no comment and the table that it is about.
        appended = _with_table(text, path[: len(path) - len(rest)], value)
        if key not in parent and appended:
            return appended
    parent[key] = value
    return tomlkit.dumps(document)


def delete(text: str, path: Sequence[str]) -> str:
    """Remove the key at `path`. Comments at the end of a table are about what follows it, and stay."""
    document = tomlkit.parse(text)
    parent: Any = document
    for key in path[:-1]:
        parent = parent[key]
    ending = _ending(parent[path[-1]])
    del parent[path[-1]]
    shorter = tomlkit.dumps(document)
    if ending.strip():
        place = text.rindex(ending) + len(ending)
        following = text[place:]
        if shorter.endswith(following):
            shorter = shorter.removesuffix(following) + ending.lstrip("\n") + following
    # The blank line that set a last table apart goes with it.
    return shorter.removesuffix("\n") if shorter.endswith("\n\n") and not text.endswith("\n\n") else shorter


def _with_table(text: str, path: Sequence[str], value: object) -> str | None:
    """Return the text with one more table, or None if the way that its parent is written forbids that."""
    tables = {path[-1]: value}
    for name in reversed(path[:-1]):
        tables = {name: tables}
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    longer = text + gap + tomlkit.dumps(tables)
    try:
        parse(longer)
    except ValueError:
        return None
    return longer


def _ending(item: object) -> str:
    """Return the comments and blank lines that follow the last key of a table and of those within it."""
    if not isinstance(item, Table):
        return ""
    ending = ""
    for _, each in reversed(item.value.body):
        if not isinstance(each, Comment | Whitespace):
            return _ending(each) + ending
        ending = each.as_string() + ending
    return ending
