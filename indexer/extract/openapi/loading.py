"""JSON or YAML as plain values."""

import json
import re
from contextlib import suppress
from typing import Any

import yaml

from indexer.errors import Unreadable

BASE_VALUES = 100_000
VALUES_PER_CHARACTER = 5
"""With these two, aliases may repeat a file's content dozens of times, but not without bound."""

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{0,30}[1-9]|\.0)?")
_FORBIDDEN_IN_YAML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def load(text: str) -> Any:
    """Raises `Unreadable`. The message is published, so it quotes nothing from the file."""
    language = "YAML"
    if text.lstrip().startswith("{"):
        language = "JSON"
        with suppress(ValueError):  # YAML can open with a brace too.
            return json.loads(text, strict=False)
    try:
        node = yaml.compose(_FORBIDDEN_IN_YAML.sub("", text), _LOADER)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise Unreadable(f"the spec is not valid {language}{place}; repair it, or exclude it") from None
    return node and _Values(BASE_VALUES + VALUES_PER_CHARACTER * len(text)).of(node)


class _Values:
    """Reads scalars as JSON would. PyYAML's own rules make a boolean of `no`, and 1.1 of version 1.10."""

    def __init__(self, limit: int) -> None:
        self._left = limit
        self._open: set[int] = set()
        self._done: dict[int, tuple[Any, int]] = {}
        """Each collection's value, and how many values it holds."""

    def of(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.ScalarNode):
            self._spend(1 + len(node.value) // 50)
            return node.value if node.style else _plain(node.value)
        if id(node) in self._done:
            value, size = self._done[id(node)]
            self._spend(size)
            return value
        if id(node) in self._open:
            return None  # An alias inside its own anchor has no JSON form.
        self._open.add(id(node))
        before = self._left
        self._spend(1)
        value = self._mapping(node) if isinstance(node, yaml.MappingNode) else [*map(self.of, node.value)]
        self._open.remove(id(node))
        self._done[id(node)] = value, before - self._left
        return value

    def _mapping(self, node: yaml.MappingNode) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own = {}
        for key, child in node.value:
            value = self.of(child)
            if key.value == "<<":
                for other in value if isinstance(value, list) else [value]:
                    merged = other | merged if isinstance(other, dict) else merged
            elif isinstance(key.value, str):
                own[key.value] = value
        return merged | own

    def _spend(self, values: int) -> None:
        self._left -= values
        if self._left < 0:
            raise Unreadable("its YAML aliases repeat too much; use $ref in their place, or exclude it")


def _plain(text: str) -> Any:
    if len(text) <= 5 and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    return json.loads(text) if _NUMBER.fullmatch(text) else text
