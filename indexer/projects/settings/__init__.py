"""A generator's configuration as plain data. It is parsed and never run, so what it computes is missing."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import tomli

from indexer.projects.context import Files, Unavailable

MAX_CHARACTERS = 1_000_000
MAX_SIZE = 5_000_000
"""This bounds what aliases and constants may expand to, in characters."""
_VALUE_SIZE = 10


@dataclass
class Settings:
    """Reads configuration files. One that is broken counts as empty, and leaves a line in `problems`."""

    files: Files
    prefetch: Callable[[Iterable[str]], None]
    """This names files that are about to be read, so that a repository can send them together."""
    problems: dict[str, str] = field(default_factory=dict)

    def text(self, path: str) -> str:
        try:
            return self.files.read(path)
        except Unavailable:
            return ""

    def load(self, path: str) -> Any:
        """The value of a YAML, TOML or JSON file, the variables of a Python one, or a script's objects."""
        source = self.text(path)
        try:
            if len(source) > MAX_CHARACTERS:
                raise ValueError("it is too large")
            return _Copier().copy(_parser(path)(source)) if source.strip() else None
        except (RecursionError, MemoryError):
            self.problems[path] = "it nests too deep"
        except (ValueError, SyntaxError) as error:
            self.problems[path] = " ".join(str(error).split())[:200]
        return None

    def table(self, path: str) -> dict[str, Any]:
        return table(self.load(path))


def _parser(path: str) -> Callable[[str], object]:
    extension = path.rpartition(".")[2]
    if extension == "toml":
        return tomli.loads
    if extension == "json":
        return json.loads
    from indexer.projects.settings import javascript, python, yaml_data

    if extension in ("yml", "yaml"):
        return yaml_data.parse
    return python.parse if extension == "py" else javascript.parse


class _Copier:
    """Turns a value that may share its parts, or contain itself, into a tree of bounded size."""

    def __init__(self) -> None:
        self._size = 0

    def copy(self, value: object) -> Any:
        self._size += _VALUE_SIZE + (len(value) if isinstance(value, str) else 0)
        if self._size > MAX_SIZE:
            raise ValueError("it expands to too much")
        if isinstance(value, Mapping):
            return {self.copy(str(key)): self.copy(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.copy(item) for item in value]
        if isinstance(value, set):
            return [self.copy(item) for item in sorted(value, key=str)]
        return value if value is None or isinstance(value, str | int | float) else str(value)


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table at `keys`. Anything else counts as an empty one."""
    found = _at(value, keys)
    return found if isinstance(found, dict) else {}


def items(value: object, *keys: str) -> list[Any]:
    found = _at(value, keys)
    return found if isinstance(found, list) else []


def text(value: object, *keys: str) -> str:
    found = _at(value, keys)
    return found if isinstance(found, str) else ""


def strings(value: object, *keys: str) -> list[str]:
    """The strings of the list at `keys`, or the one string there."""
    found = _at(value, keys)
    return [item for item in (found if isinstance(found, list) else [found]) if isinstance(item, str)]


def nested(value: object) -> Iterator[Any]:
    """The value and all that is in it, in the order in which it was written."""
    waiting = [value]
    while waiting:
        found = waiting.pop()
        yield found
        if isinstance(found, dict | list):
            waiting += reversed(found.values() if isinstance(found, dict) else found)


def merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Tables are merged at every depth. Any other value of `over` replaces that of `base`."""
    return base | {
        key: merged(table(base, key), value) if isinstance(value, dict) else value
        for key, value in over.items()
    }


def _at(value: object, keys: tuple[str, ...]) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
