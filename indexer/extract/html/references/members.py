"""A page about one type, whichever generator wrote it: its members get their names and signatures."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import (
    ancestors,
    classes,
    drop,
    element,
    first_element,
    following,
    preceding,
    retag,
    size,
    text_of,
)
from indexer.extract.html.references.reference import Entry, Reference, one_line

_TITLE = re.compile(
    r"""(?:(?P<type>Class|Interface|Struct|Union|Trait|Record(?:\ Class)?|Enum(?:eration|\ Class)?
        |Annotation\ (?:Type|Interface)|Exception\ Class)
    |Type(?:\ [Aa]lias|\ Definition)?|Primitive\ Type|Function|Variable|Constant|Static|(?:\w+\ )?Macro
    |Module|Namespace|Package|Crate)
    \ (?P<name>[\w$]+(?:(?:\.|::)[\w$]+)*)(?:\ ?<.*>)?""",
    re.VERBOSE,
)
_MEMBER = re.compile(r"[#]?[\w$]+|\[[\w.$]+\]")
_BADGES = "[class*=tag], [class*=badge], [class*=flag]"
_SIGNATURE = re.compile(r"(?:^|[\s_-])signature(?:\s|$)|[a-z]Signature(?:\s|$)")
_LONG_SIGNATURE = 400
"""A longer signature keeps its lines, in a code block."""


def find_title(reference: Reference) -> tuple[Node, re.Match[str]] | None:
    """Find a heading such as "Class Pool<T>"."""
    title = reference.body.css_first("h1")
    if title is None:
        return None
    if reference.is_generated:
        title = reference.body.css_first("main h1, [role=main] h1") or title
    match = _TITLE.fullmatch(_without_badges(title))
    return (title, match) if match else None


def mark(reference: Reference) -> None:
    if found := find_title(reference):
        title, match = found
        has_members = _mark_members(reference, match["name"], is_type=bool(match["type"]))
        if has_members or reference.is_generated:
            reference.entries[title.mem_id] = Entry(match[0], (reference.qualified(match["name"]),))
            _move_badges_below(reference, title)
    if reference.is_generated:
        for node in reference.body.css("div[class*=signature]"):
            if _is_signature(node):
                retag(reference.tree, node, "pre")


def _mark_members(reference: Reference, owner: str, *, is_type: bool) -> bool:
    """A member's heading is one name. A signature follows it, or its anchor spells that name."""
    found = False
    for heading in reference.body.css("h2, h3, h4"):
        name = _without_badges(heading)
        if heading.mem_id in reference.entries or not _MEMBER.fullmatch(name):
            continue
        signature = _signature_after(heading)
        is_anchored = is_type and _anchor_spells(heading, name)
        if signature is not None and not (name in signature.text() or name == "constructor"):
            signature = None
        if not is_anchored and (signature is None or signature.tag == "pre"):
            continue
        found = True
        text = ""
        if signature is not None and size(signature) <= _LONG_SIGNATURE:
            text = one_line(signature)
            if signature.id:
                heading.insert_child(element(reference.tree, "span", id=signature.id), move=True)
            drop(signature)
        _move_badges_below(reference, heading)
        reference.entries[heading.mem_id] = Entry(name, (reference.qualified(owner, name),), text)
    return found


def _without_badges(heading: Node) -> str:
    """Return a heading's text without marks such as "Optional" and "Static"."""
    if size(heading) > _LONG_SIGNATURE:
        return ""
    copy = heading.clone()
    for node in copy.css(f"{_BADGES}, button"):
        if node.mem_id != copy.mem_id:
            drop(node)
    return text_of(copy).strip("¶#§ ")


def _move_badges_below(reference: Reference, heading: Node) -> None:
    badges = [node for node in heading.css(_BADGES) if node.mem_id != heading.mem_id]
    if words := ", ".join(filter(None, map(text_of, badges))):
        heading.insert_after(element(reference.tree, "p", element(reference.tree, "i", words)), move=True)
    for badge in badges:
        drop(badge)


def _is_signature(node: Node) -> bool:
    return _SIGNATURE.search(classes(node)) is not None


def _signature_after(heading: Node) -> Node | None:
    """It may be the first of a list of overloads, or be in a wrapper."""
    node = next(following(heading), None)
    if node is not None and node.tag == "pre":
        return node
    for _ in range(3):
        if node is None or _is_signature(node):
            break
        node = first_element(node)
    return node if node is not None and _is_signature(node) else None


def _anchor_spells(heading: Node, name: str) -> bool:
    """The anchor is on the heading, on what it opens, or just before. "Examples" is no such name."""
    for node in (heading, *ancestors(heading, 3)):
        for holder in (node, *islice(preceding(node), 1)):
            anchor = holder.id or holder.attrs.get("name") or ""
            is_same_word = anchor == name and not name.istitle()
            if is_same_word or anchor.startswith((f"{name}(", f"{name}-", "<init>(")):
                return True
    return False
