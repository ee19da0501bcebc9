"""Small questions about tree-sitter's nodes."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

_DOTTED = re.compile(r"[\w$]++(?:\.[\w$]++)*+")


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def part(node: Node | None, field: str) -> Node | None:
    return node.child_by_field_name(field) if node else None


def name_of(node: Node | None) -> str:
    """An identifier, or a string without its quotes."""
    return text(node).strip("\"'")


def dotted(node: Node | None) -> str:
    """The node's text, if it is only a name such as `a.b.c`."""
    is_short = node is not None and node.end_byte - node.start_byte < 200
    return text(node) if is_short and _DOTTED.fullmatch(text(node)) else ""


def children(node: Node | None, *kinds: str) -> list[Node]:
    """The named children of these kinds or, with none given, all but comments."""
    found = node.named_children if node else []
    return [child for child in found if (child.type in kinds if kinds else child.type != "comment")]


def has_word(node: Node, word: str) -> bool:
    return any(child.type == word for child in node.children)


def with_comments(nodes: Iterable[Node], *, any_style: bool = False) -> Iterator[tuple[Node, str]]:
    """Yield each node with the `/** */` comment before it or, with `any_style`, the `//` lines above it."""
    comment, last_row, code_row = "", -2, -1
    lines: list[str] = []
    for node in nodes:
        if node.type == "comment":
            written = text(node)
            if written.startswith("/**") and not re.search(r"@(license|typedef|callback|file)\b", written):
                comment = written
            elif written.startswith("//#"):
                comment = ""  # A bundler has left it behind, from the file before.
            elif any_style and written.startswith("//") and node.start_point.row != code_row:
                lines = lines if node.start_point.row == last_row + 1 else []
                lines.append(written)
                last_row = node.end_point.row
        elif node.is_named and node.type != "decorator":
            is_adjacent = node.start_point.row == last_row + 1
            yield node, comment or ("\n".join(lines) if is_adjacent else "")
            comment, lines, code_row = "", [], node.end_point.row
