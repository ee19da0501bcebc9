"""Change one member of a JSON text that may have comments and trailing commas, and no byte besides.

Such a text is a JavaScript expression, so that grammar finds its parts. It accepts much more than JSON,
and `json` has the last word on what is valid.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

_JAVASCRIPT = Language(tree_sitter_javascript.language())
_EXTRAS = Query(_JAVASCRIPT, '(comment) @comment "," @comma')
_BEFORE, _AFTER = b"(", b"\n)"
"""Without parentheses around it, an object would be read as a block of statements."""


def parse(text: str) -> Any:
    """Return the value of a text, which is `{}` for an empty one. Raise `ValueError` if it has none."""
    with suppress(ValueError):
        return json.loads(text)
    source = _wrapped(text)
    found = QueryCursor(_EXTRAS).captures(_tree(source))
    plain = bytearray(source)
    for node in [*found.get("comment", []), *filter(_is_trailing, found.get("comma", []))]:
        # Line ends stay, so that an error names the right line.
        plain[node.start_byte : node.end_byte] = re.sub(rb"[^\n]", b" ", node.text or b"")
    return json.loads(_unwrapped(bytes(plain)).rstrip() or "{}")


def put(text: str, path: Sequence[str], value: object) -> str:
    """Set the member at `path`, and make the objects that lead to it. A new member comes last."""
    source = _wrapped(text)
    parent = _top_object(source)
    if parent is None:
        return put(f"{text}\n{{}}\n" if text.strip() else "{}\n", path, value)
    key, *rest = path
    step = _indent_step(source, parent)
    while (member := _member(parent, key)) and rest:
        parent = _value_of(member)
        key, *rest = rest
    for name in reversed(rest):
        value = {name: value}
    if member:
        old = _value_of(member)
        written = _written(value, step, _indent_of(source, member))
        return _unwrapped(source[: old.start_byte] + written + source[old.end_byte :])
    return _unwrapped(_with_member(source, parent, key, value, step))


def delete(text: str, path: Sequence[str]) -> str:
    """Remove the member at `path`, with its comma and the space before it."""
    source = _wrapped(text)
    parent = _top_object(source)
    for key in path[:-1]:
        member = parent and _member(parent, key)
        parent = member and _value_of(member)
    member = parent and _member(parent, path[-1])
    if parent is None or member is None:
        return text
    start = len(source[: member.start_byte].rstrip())
    cuts = [(start, member.end_byte)]
    previous, following = _neighbours(member)
    if commas := [node for node in (following, previous) if node and node.type == ","]:
        cuts.append((commas[0].start_byte, commas[0].end_byte))
    if parent.named_child_count == 1:
        cuts = [(parent.start_byte + 1, parent.end_byte - 1)]
    elif _is_line_comment(member.prev_sibling) and not _ends_line(source, member):
        # The comment before it would swallow the rest of the member's line.
        cuts[0] = (member.start_byte, member.end_byte)
    for start, end in sorted(cuts, reverse=True):
        source = source[:start] + source[end:]
    # Of members that share a name the last one counts, and an earlier one must not take its place.
    return delete(_unwrapped(source), path)


def _with_member(source: bytes, parent: Node, key: str, value: object, step: bytes) -> bytes:
    last = next(reversed(_members(parent)), None)
    outer = _indent_of(source, parent)
    indent = _indent_of(source, last) if last and _starts_line(source, last) else outer + step
    member = b"\n" + indent + _written(key, step, indent) + b": " + _written(value, step, indent)
    end = len(source[: parent.end_byte - 1].rstrip())
    head, tail = source[:end], source[end:]
    if last is None:
        return head + member + (b"\n" + outer if tail.startswith(b"}") else b"") + tail
    _, following = _neighbours(last)
    if following and following.type == ",":
        return head + member + b"," + tail
    return head[: last.end_byte] + b"," + head[last.end_byte :] + member + tail


def _written(value: object, step: bytes, indent: bytes) -> bytes:
    text = json.dumps(value, indent=step.decode(), ensure_ascii=False)
    return text.encode().replace(b"\n", b"\n" + indent)


def _wrapped(text: str) -> bytes:
    return _BEFORE + text.encode() + _AFTER


def _unwrapped(source: bytes) -> str:
    return source[len(_BEFORE) : -len(_AFTER)].decode()


def _tree(source: bytes) -> Node:
    return Parser(_JAVASCRIPT).parse(source).root_node


def _top_object(source: bytes) -> Node | None:
    node: Node | None = _tree(source)
    while node and node.type != "object":
        node = next((child for child in node.named_children if child.type != "comment"), None)
    return node


def _members(parent: Node) -> list[Node]:
    return [child for child in parent.named_children if child.type == "pair"]


def _member(parent: Node, key: str) -> Node | None:
    named = (pair for pair in reversed(_members(parent)) if json.loads(pair.children[0].text or b"") == key)
    return next(named, None)


def _value_of(member: Node) -> Node:
    return member.child_by_field_name("value") or member


def _neighbours(node: Node) -> tuple[Node | None, Node | None]:
    """Return the nodes before and after one, apart from comments."""
    previous, following = node.prev_sibling, node.next_sibling
    while previous and previous.type == "comment":
        previous = previous.prev_sibling
    while following and following.type == "comment":
        following = following.next_sibling
    return previous, following


def _is_trailing(comma: Node) -> bool:
    previous, following = _neighbours(comma)
    return bool(previous and previous.is_named and following and following.type in ("}", "]"))


def _is_line_comment(node: Node | None) -> bool:
    return bool(node and node.type == "comment" and (node.text or b"").startswith(b"//"))


def _line_before(source: bytes, node: Node) -> bytes:
    return source[source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]


def _starts_line(source: bytes, node: Node) -> bool:
    return not _line_before(source, node).strip()


def _ends_line(source: bytes, node: Node) -> bool:
    return not source[node.end_byte : source.index(b"\n", node.end_byte)].strip(b", \t\r")


def _indent_of(source: bytes, node: Node) -> bytes:
    line = _line_before(source, node)
    return line[: len(line) - len(line.lstrip(b" \t"))]


def _indent_step(source: bytes, top: Node) -> bytes:
    """Return one level of the file's own indentation."""
    return next((_indent_of(source, member) for member in _members(top)), b"") or b"  "
