"""Where a source file's sections start, and what each defines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from indexer.extract.code.grammars import GRAMMARS, load
from indexer.extract.outline import Anchors

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_DEPTH = 60
"""Definitions deeper than this in the syntax tree stay in the section around them."""

# Where patterns disagree about a node, the first of these wins.
_ROLES = ("scope", "extension", "definition", "variable", "member", "local")
_LEADING = re.compile(r"comment|^decorator$|^attribute_item$")
_WRAPPER = re.compile(r"decorated_definition|template_declaration|export_statement")
_CPP_ONLY = re.compile(
    rb"^[ \t]*(?:(?:class|namespace)\s+\w+\s*[{:]|template\s*<|public:|private:)", re.MULTILINE
)
_NAME = re.compile(r"[&*\[`]*([\w$#~]+(?:(?:::|\.)\w+)*|[-+*/%<>=!&|^~?]+\Z)")
# C's grammars cannot know these macros: one alone on a line, and the one in `class API Name {`.
_C_MACRO = re.compile(
    rb"^_*[A-Z][A-Z0-9]*_[A-Z0-9_]+$"
    rb"|(?:(?<=class )|(?<=struct ))[A-Z_][A-Z0-9_]+(?= (?!final)\w+\s*(?:final\s*)?[:{])",
    re.MULTILINE,
)


@dataclass(slots=True)
class Start:
    line: int
    path: tuple[str, ...] = ()
    anchor: str = ""
    names: list[str] = field(default_factory=list)
    gathers: bool = False
    """It holds one-line variables, and takes in the next."""


class _Match(NamedTuple):
    role: str
    node: "Node"
    names: list[tuple[str, ...]]


def outline_of(source: bytes, language: str) -> list[Start]:
    """Return the starts in order of line. The first is at line 0."""
    if language not in GRAMMARS:
        return [Start(0)]
    if language == "c" and _CPP_ONLY.search(source):
        language = "cpp"  # Both languages use `.h`.
    if language in ("c", "cpp"):
        source = _C_MACRO.sub(lambda macro: b" " * len(macro[0]), source)
    separator, anchors = GRAMMARS[language].separator, Anchors()
    lines = source.split(b"\n")
    starts = [Start(0)]
    scopes: list[tuple[int, tuple[str, ...], Start]] = []
    hidden_until = last_line = -1
    for role, node, names in _matches(source, language):
        while scopes and scopes[-1][0] <= node.start_byte:
            scopes.pop()
        if node.start_byte < hidden_until:
            continue
        if role not in ("scope", "extension"):
            hidden_until = node.end_byte
        if not names:
            continue
        outer = scopes[-1][1] if scopes else ()
        # `typedef struct Point {...} Point` is one thing, not one inside another.
        if scopes and node.parent and node.parent.type == "type_definition":
            outer = outer[:-1]
        path, current = outer + names[0], starts[-1]
        is_small = role == "variable" and node.end_point[0] - node.start_point[0] < 2
        line = _first_line(node, lines)
        stays = (
            role == "member"
            or (is_small and (current.gathers or (scopes and current is scopes[-1][2])))
            or (current.path == path and role == "definition")  # It is an overload, or a setter.
            or line <= last_line
        )
        if not stays:
            if not any(map(bytes.strip, lines[current.line : line])):
                line = starts.pop().line
            current = Start(line, path, anchors.unique(separator.join(path)), gathers=is_small)
            starts.append(current)
            last_line = node.start_point[0]
        if role != "extension":
            current.names += [separator.join(outer + name) for name in names]
        if role in ("scope", "extension"):
            scopes.append((node.end_byte, path, current))
    return starts


def _matches(source: bytes, language: str) -> Iterator[_Match]:
    """Outer nodes come before the ones inside them."""
    syntax, query = load(language)
    from tree_sitter import Parser, QueryCursor

    cursor = QueryCursor(query)
    cursor.set_max_start_depth(MAX_DEPTH)
    found: dict[int, _Match] = {}
    for _, captures in cursor.matches(Parser(syntax).parse(source).root_node):
        role = next(role for role in _ROLES if role in captures)
        node = captures[role][0]
        match = found.get(node.id)
        if match is None or _ROLES.index(role) < _ROLES.index(match.role):
            match = found[node.id] = _Match(role, node, [])
        owner = tuple(part for owner in captures.get("owner", []) for part in _parts(owner))
        owner = tuple(part for part in owner if part not in ("module", "exports", "prototype", "this"))
        match.names.extend(owner + parts for name in captures.get("name", []) if (parts := _parts(name)))
    yield from sorted(found.values(), key=lambda match: (match.node.start_byte, -match.node.end_byte))


def _parts(name: "Node") -> tuple[str, ...]:
    """`*Buffer<T>::get(int)` gives `Buffer`, `get`."""
    if name.type == "qualified_identifier":
        children = [*name.children_by_field_name("scope"), *name.children_by_field_name("name")]
        return tuple(part for child in children for part in _parts(child))
    for inner in ("declarator", "type", "bound_identifier"):
        if child := name.child_by_field_name(inner):
            return _parts(child)
    if name.type.endswith("_declarator") and name.named_children:
        return _parts(name.named_children[-1])
    text = (name.text or b"")[:200].decode(errors="replace")
    if name.type == "operator_name":
        return ("".join(text.split()),)
    if name.type == "string":
        return (text[1:-1],)
    dotted = _NAME.match(text)
    return tuple(re.split(r"::|\.", dotted[1])) if dotted else ()


def _first_line(node: "Node", lines: list[bytes]) -> int:
    """A definition starts with the comments and decorators right above it."""
    while (parent := node.parent) and parent.parent:
        if parent.start_point[0] < node.start_point[0] and not _WRAPPER.fullmatch(parent.type):
            break
        node = parent
    line = node.start_point[0]
    while (before := node.prev_sibling) and _LEADING.search(before.type):
        row, column = before.start_point
        last = before.end_point[0] - (before.end_point[1] == 0)
        if last < line - 1 or lines[row][:column].strip():
            break
        node, line = before, row
    return line
