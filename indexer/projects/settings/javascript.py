"""The object literals of a JavaScript or TypeScript file, with its constants filled in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_TOKEN = re.compile(
    r"""
    (?P<skip>\s+ | //[^\n]* | /\*.*?(?:\*/|\Z))
    | '(?:[^'\\\n]|\\.)*+'? | "(?:[^"\\\n]|\\.)*+"? | `(?:[^`\\]|\\.)*+`?
    | [\w$]+ | \.\.\. | \|\| | \?\? | =>
    # A slash starts a regular expression where it cannot divide.
    | (?:(?<=[(,=:\[]) | (?<=[(,=:\[]\s)) /(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,200}\]){1,200}+/
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STATEMENTS = frozenset(
    {";", "const", "let", "var", "export", "import", "function", "module", "return", "if"}
)
_PLACEHOLDER = re.compile(r"\$\{([^{}]*+)\}")
_MAX_LENGTH = 10_000


@dataclass(eq=False)
class _Group:
    """What stands between two brackets."""

    bracket: str
    parts: list["_Group | str"] = field(default_factory=list)


_Parts = list[_Group | str]


def parse(source: str) -> list[dict[str, Any]]:
    """Each object that is not the value of another's property, in order. What is computed is None."""
    root = _group(source)
    return list(_Script(root).objects(root))


def _group(source: str) -> _Group:
    stack = [_Group("")]
    for match in _TOKEN.finditer(source):
        token = match[0]
        if token in _CLOSERS:
            stack[-1].parts.append(group := _Group(token))
            stack.append(group)
        elif token == _CLOSERS.get(stack[-1].bracket):
            stack.pop()
        elif not match["skip"]:
            stack[-1].parts.append(token)
    return stack[0]


def _split(parts: _Parts, *separators: str) -> list[_Parts]:
    pieces: list[_Parts] = [[]]
    for part in parts:
        if part in separators:
            pieces.append([])
        else:
            pieces[-1].append(part)
    return pieces


class _Script:
    def __init__(self, root: _Group) -> None:
        self._declared: dict[str, _Parts] = {}
        self._constants: dict[str, Any] = {}
        self._declare(root)

    def _declare(self, group: _Group) -> None:
        for statement in _split(group.parts, *_STATEMENTS):
            match statement:
                case [str(name), "=" | ":", *_] if "=" in statement:
                    self._declared.setdefault(name, statement[statement.index("=") + 1 :])
        for part in group.parts:
            if isinstance(part, _Group):
                self._declare(part)

    def objects(self, group: _Group) -> Iterator[dict[str, Any]]:
        for part in group.parts:
            if isinstance(part, _Group):
                is_object = part.bracket == "{" and not any(each in _STATEMENTS for each in part.parts[:1])
                if is_object and (found := self._object(part)):
                    yield found
                else:
                    yield from self.objects(part)

    def _constant(self, name: str) -> Any:
        if name not in self._constants:
            self._constants[name] = None  # This ends a definition that refers to itself.
            self._constants[name] = self._value(self._declared.get(name, []))
        return self._constants[name]

    def _object(self, group: _Group) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for entry in _split(group.parts, ","):
            match entry:
                case ["...", *rest] if isinstance(spread := self._value(rest), dict):
                    found |= spread
                case [str(key), ":", *rest]:
                    found[key.strip("'\"")] = self._value(rest)
                case [str(name)]:
                    found[name] = self._constant(name)
        return found

    def _array(self, group: _Group) -> list[Any]:
        found: list[Any] = []
        for entry in filter(None, _split(group.parts, ",")):
            if entry[0] != "...":
                found.append(self._value(entry))
            elif isinstance(spread := self._value(entry[1:]), list):
                found += spread[: max(_MAX_LENGTH - len(found), 0)]
        return found

    def _value(self, parts: _Parts) -> Any:
        parts = _split(parts, "as", "satisfies")[0]
        if "?" in parts or "=>" in parts:
            return None
        if "||" in parts or "??" in parts:
            choices = map(self._value, _split(parts, "||", "??"))
            return next((choice for choice in choices if choice is not None), None)
        if "+" in parts:
            return _joined(list(map(self._value, _split(parts, "+"))))
        match parts:
            case [_Group(bracket="{") as group]:
                return self._object(group)
            case [_Group(bracket="[") as group]:
                return self._array(group)
            case [_Group() as group]:
                return self._value(group.parts)
            case ["true" | "false" as word]:
                return word == "true"
            case [str(token)]:
                return self._string(token) if token[0] in "'\"`" else self._constant(token)
            case [str(name), ".", str(key)] if isinstance(owner := self._constant(name), dict):
                return owner.get(key)
            case [*_, str(function), _Group(bracket="(") as call]:
                return self._result(function, [each for each in _split(call.parts, ",") if each])
        return None

    def _result(self, function: str, arguments: list[_Parts]) -> Any:
        """A wrapper such as `defineConfig` gives its object back, and `path.resolve` gives a path."""
        values = [self._value(argument) for argument in arguments if argument != ["__dirname"]]
        if function in ("resolve", "join") and values:
            return _joined(values, "/")
        return values[0] if values and isinstance(values[0], dict) else None

    def _string(self, token: str) -> str | None:
        text = re.sub(r"\\(.)", r"\1", token[1:-1])
        if token[0] != "`":
            return text
        pieces = _PLACEHOLDER.split(text)
        return _joined([self._constant(piece.strip()) if n % 2 else piece for n, piece in enumerate(pieces)])


def _joined(pieces: list[Any], separator: str = "") -> str | None:
    if all(isinstance(piece, str) for piece in pieces) and sum(map(len, pieces)) <= _MAX_LENGTH:
        return separator.join(pieces)
    return None
