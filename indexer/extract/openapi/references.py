"""The values of a spec, and where its `$ref`s lead."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from indexer.errors import Unreadable
from indexer.extract.openapi.bundles import Bundle, is_remote, locate
from indexer.extract.openapi.loading import load

MAX_HOPS = 20
_MISSING = object()

Place = tuple[str, tuple[str, ...]]
"""A file's path, and the keys that lead to a value in it."""


@dataclass(frozen=True, slots=True)
class Node:
    """A value, and the file that its references start from. A value of the wrong type reads as empty."""

    value: Any
    file: str
    spec: "Spec"

    def __bool__(self) -> bool:
        return bool(self.value)

    def __contains__(self, name: str) -> bool:
        return isinstance(self.value, dict) and name in self.value

    def __getitem__(self, name: str) -> "Node":
        return Node(self.value[name] if name in self else None, self.file, self.spec)

    def fields(self) -> Iterator[tuple[str, "Node"]]:
        if isinstance(self.value, dict):
            for name, value in self.value.items():
                yield str(name), Node(value, self.file, self.spec)

    def items(self) -> list["Node"]:
        values = self.value if isinstance(self.value, list) else []
        return [Node(value, self.file, self.spec) for value in values]

    def text(self, name: str) -> str:
        if name not in self:
            return ""
        value = self[name].resolved().value
        return "" if value is None or isinstance(value, dict | list) else str(value).strip()

    def line(self, name: str) -> str:
        return " ".join(self.text(name).split())

    def flag(self, name: str) -> bool:
        return self[name].value is True

    @property
    def reference(self) -> str | None:
        reference = self.value.get("$ref") if isinstance(self.value, dict) else None
        return reference if isinstance(reference, str) else None

    def target(self) -> "tuple[Place, Node] | None":
        """Where its `$ref` leads, if it has one that leads somewhere."""
        return None if self.reference is None else self.spec.find(self.reference, self.file)

    def resolved(self) -> "Node":
        """What it refers to in the end, with the fields beside each `$ref` on top; itself if it cannot."""
        node = self
        for _ in range(MAX_HOPS):
            if not (target := node.target()):
                return node
            beside = {name: value for name, value in node.value.items() if name != "$ref"}
            node = target[1]
            if beside and isinstance(node.value, dict):
                node = Node(node.value | beside, node.file, self.spec)
        self.spec.faults[self.file, self.reference or ""] = "circular $ref"
        return self


class Spec:
    def __init__(self, root: Any, bundle: Bundle) -> None:
        self.root = Node(root, bundle.root, self)
        self.faults: dict[tuple[str, str], str] = {}
        """What is wrong with each reference, by its file and text."""
        self._texts = bundle.files
        self._values: dict[str, Any] = {bundle.root: root}
        self._found: dict[tuple[str, str], tuple[Place, Node] | None] = {}

    def find(self, reference: str, base: str) -> tuple[Place, Node] | None:
        if (base, reference) not in self._found:
            self._found[base, reference] = self._find(reference, base)
        return self._found[base, reference]

    def _find(self, reference: str, base: str) -> tuple[Place, Node] | None:
        target, _, pointer = reference.partition("#")
        if is_remote(target):
            self.faults[base, reference] = "remote $ref"
            return None
        file = locate(target, base) if target else base
        if self._texts.get(file, "") is None:
            return None  # It was reported when the bundle was made.
        keys = tuple(key.replace("~1", "/").replace("~0", "~") for key in unquote(pointer).split("/") if key)
        value = self._file(file)
        for key in keys:
            if isinstance(value, list):
                value = {str(number): item for number, item in enumerate(value)}
            value = value.get(key, _MISSING) if isinstance(value, dict) else _MISSING
        if value is _MISSING:
            self.faults[base, reference] = "broken $ref"
            return None
        return (file, keys), Node(value, file, self)

    def _file(self, path: str) -> Any:
        if path not in self._values:
            text = self._texts.get(path)
            try:
                is_prose = posixpath.splitext(path)[1].lower() not in (".json", ".yaml", ".yml", "")
                self._values[path] = _MISSING if text is None else text if is_prose else load(text)
            except Unreadable:
                self._values[path] = _MISSING
        return self._values[path]
