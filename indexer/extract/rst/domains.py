"""What the entries of Sphinx's domains define, and the anchors that its built pages give them."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from indexer.extract.outline import MAX_LABEL, identifier_names
from indexer.extract.rst.parser import directive

_NAME = re.compile(r"(?<![\w.:$])((?:[^\W\d]|\$)[\w.:$]*+)\s*+(?:[(\[=]|$)")
_PYTHON_NAME = re.compile(r"(?:(?:async|class|def) |@)*+([^\W\d][\w.]*+)")
_FUNCTION_POINTER = re.compile(r"[^(]*+\(\s*+\*\s*+(\w[\w.:]*+)\s*+\)")
_C_NAME = re.compile(r"~?\w++(?:(?:\.|::)~?\w++)*+")
_OPTION = re.compile(r"[^\s=\[]+")
_STANDARD = ("cmdoption", "confval", "describe", "envvar", "object", "option")
_PREFIXED = ("confval", "directive", "envvar", "role")
_SHOWN_KINDS = ("class", "classmethod", "exception", "property", "staticmethod")
_SHOWN_OPTIONS = ("abstractmethod", "async", "classmethod", "staticmethod")


class Entry(NamedTuple):
    lines: list[str]
    """These are its signatures, as a reader sees them."""
    names: tuple[str, ...]
    anchors: tuple[str, ...]


@dataclass(slots=True)
class Scope:
    """This holds what earlier directives of the page have said about the entries that follow."""

    module: str = ""
    program: str = ""
    namespace: str = ""

    def note(self, node: directive) -> None:
        argument = "".join(node["arguments"][:1])[:MAX_LABEL]
        value = "" if argument in ("None", "NULL", "0") else argument
        if node["name"].endswith("module"):
            self.module = value
        elif node["name"] == "program":
            self.program = value
        elif node["name"].endswith(":namespace"):
            self.namespace = value

    def entry(self, node: directive, owner: str) -> Entry:
        """`owner` is the name of the entry that this one is inside."""
        domain, _, kind = node["name"].removeprefix("auto").rpartition(":")
        lines = signatures(node)
        if kind in ("option", "cmdoption") and domain in ("", "std"):
            return self._option(lines)
        if kind in _PREFIXED:
            names = _distinct([re.sub(r"^\.\. |::.*", "", line).strip() for line in lines])
            return Entry(lines, names, tuple(sphinx_id(f"{kind}-{name}") for name in names))
        if domain in ("c", "cpp"):
            joint = "." if domain == "c" else "::"
            found = [name for line in lines for name in _c_names(line)]
            names = _distinct([_qualify(owner or self.namespace, name, joint) for name in found])
            return Entry(lines, names, tuple(f"c.{name}" if domain == "c" else name for name in names))
        if domain == "http":
            paths = [re.sub(r"[{}]", "", re.sub(r"[<>:/]", "-", line)) for line in lines]
            return Entry(
                [f"{kind.upper()} {line}" for line in lines], (), tuple(f"{kind}-{p}" for p in paths)
            )
        if domain in ("", "py", "js") and kind not in _STANDARD:
            return self._in_module(node, kind, lines, owner)
        names = _distinct([name for line in lines for name in _names(line)])
        return Entry(lines, names, names)

    def _in_module(self, node: directive, kind: str, lines: list[str], owner: str) -> Entry:
        options = node["options"]
        outer = options.get("module", owner or self.module)[:MAX_LABEL]
        words = [word for word in _SHOWN_OPTIONS if word in options]
        if kind in _SHOWN_KINDS:
            words.append(kind)
        prefix = "@" if kind.startswith("decorator") else ""
        suffix = f": {options['type']}" if options.get("type") else ""
        suffix += f" = {options['value']}" if options.get("value") else ""
        shown, names, anchors = [], [], []
        for line in lines:
            found = _PYTHON_NAME.match(line)
            name = found[1] if found else "".join(_names(line))
            if name:
                names.append(_qualify(outer, name, "."))
                # Sphinx puts the module in front, even of a name that starts with it.
                anchors.append(sphinx_id(names[-1] if owner or not outer else f"{outer}.{name}"))
            if name and line.startswith(name) and not owner:
                line = names[-1] + line.removeprefix(name)
            shown.append(" ".join([*words, prefix + line + suffix]))
            suffix = ""
        return Entry(shown, _distinct([*names, *options.get("canonical", "").split()]), _distinct(anchors))

    def _option(self, lines: list[str]) -> Entry:
        words = [word for line in lines for part in line.split(", ") for word in _OPTION.findall(part)[:1]]
        anchors = []
        for word in words:
            kind = "" if word.startswith(("-", "/")) else "arg"
            anchors.append(sphinx_id(f"cmdoption-{self.program}-{kind}-{word}"))
        names = [name for line in lines for name in _names(line)]
        return Entry(lines, _distinct(names), _distinct(anchors))


def signatures(entry: directive) -> list[str]:
    lines = "\n".join(entry["arguments"]).replace("\\\n", "").replace(",\n", ", ").split("\n")
    return [re.sub(r"\\(.)", r"\1", line) for line in lines if line]


def sphinx_id(text: str) -> str:
    """Unlike the anchor of a title, that of an entry keeps its letter case, dots and underscores."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w.]+", "-", letters).lstrip("-._0123456789").rstrip("-")


def _names(signature: str) -> tuple[str, ...]:
    if signature.startswith("-"):
        return identifier_names(signature)
    return tuple(_NAME.findall(signature)[:1])


def _c_names(declaration: str) -> list[str]:
    """A declaration's name is the last before its parameters, bounds, value or bases."""
    if pointer := _FUNCTION_POINTER.match(declaration):
        return [pointer[1]]
    for _ in range(3):
        declaration = re.sub(r"<[^<>]*+>", " ", declaration)
    return _C_NAME.findall(re.split(r"[(\[={]| : ", declaration, maxsplit=1)[0])[-1:]


def _qualify(scope: str, name: str, joint: str) -> str:
    """`Client.send` inside the class `api.Client` is `api.Client.send`."""
    outer, _, inner = scope.rpartition(joint)
    if not scope or name.startswith(scope + joint):
        return name
    return (outer if outer and name.startswith(inner + joint) else scope) + joint + name


def _distinct(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))
