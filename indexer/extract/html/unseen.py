"""What a reader sees though the page has no text for it there, and what a reader never sees."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import (
    ancestors,
    children,
    classes,
    drop,
    element,
    holds,
    outermost,
    replace,
    size,
    text_of,
)
from indexer.text.html_tree import parse

_UNSEEN = (
    "script, style, noscript, template, svg, iframe, select, textarea, canvas, dialog, audio, video, rt, rp"
)
_ICONS = "i:empty, span:empty:not([id]), [aria-hidden=true]:not(svg)"
_SPOKEN = ".sr-only, .visually-hidden, .screen-reader-text"
_YES = re.compile(r"(?:^|[\s_-])(?:check|checkmark|tick|yes)(?:$|[\s_-])")
_NO = re.compile(r"[_-](?:times|x|xmark|cross|close|no)(?:$|\s|-circle|-mark|-lg)")
_SIGN = 4
"""A text shorter than this, such as a check mark, is an icon too."""
_FALLBACK = 400
"""A `<noscript>` with this much text is the content, and no request to turn scripts on."""


def settle_unseen(tree: LexborHTMLParser, body: Node) -> None:
    """Put text in the place of controls and icons that mean something, and drop the rest."""
    unseen = body.css(_UNSEEN)
    if _reveal(tree, body, [node for node in unseen if node.tag in ("template", "noscript")]):
        unseen = body.css(_UNSEEN)
    stand_ins = body.css("input, [data-cfemail]")
    icons = [icon for table in outermost(body.css("table")) for icon in table.css(_ICONS)]
    for node in (*stand_ins, *icons):
        if node.parent is not None and (text := _meaning(node)):
            _put_text(tree, node, text)
    for node in unseen:
        if node.tag == "svg" and (text := _icon_meaning(node)):
            _put_text(tree, node, text)
        else:
            drop(node)


def _reveal(tree: LexborHTMLParser, body: Node, holders: list[Node]) -> bool:
    """Put content that arrives late, or only for some readers, where it is shown. Say if there was any."""
    if not holders:
        return False
    # A server that streams a page leaves a `<template>` for each slow part, and sends the part at the end.
    parts = {node.id: node for node in body.css("[hidden][id^='S:']")}
    has_any = bool(parts)
    shown = size(body) - sum(map(size, body.css("script, style, noscript"))) if holds(body, "noscript") else 0
    for holder in holders:
        if holder.tag == "noscript":
            if size(holder) > max(_FALLBACK, shown):
                holder.unwrap()
                has_any = True
        elif "shadowrootmode" in holder.attrs:
            inner = (holder.html or "").partition(">")[2].removesuffix("</template>")
            if (content := parse(f"<body>{inner}".encode(errors="replace"), "utf-8").body) is not None:
                for node in children(content):
                    holder.insert_before(node)
                has_any = True
        elif (part := parts.pop(f"S:{(holder.id or '')[2:]}", None)) is not None:
            _fill(holder, part)
    return has_any


def _fill(place: Node, part: Node) -> None:
    """What stood in for the part, up to the comment that closes its place, goes."""
    if any(around.mem_id == part.mem_id for around in ancestors(place, 1000)):
        return
    if (place.id or "").startswith("B:"):
        stand_ins = []
        node = place.next
        while node is not None and not node.is_comment_node:
            stand_ins.append(node)
            node = node.next
        if node is not None and node.html == "<!--/$-->":
            for stand_in in stand_ins:
                drop(stand_in)
    replace(place, *children(part))
    drop(part)


def _put_text(tree: LexborHTMLParser, node: Node, text: str) -> None:
    replace(node, element(tree, "span", text, id=node.id))


def _meaning(node: Node) -> str:
    attributes = node.attributes
    if code := attributes.get("data-cfemail"):
        return _unprotected(code)
    if node.tag != "input":
        return _icon_meaning(node)
    if (attributes.get("type") or "").lower() not in ("checkbox", "radio"):
        is_shown = "readonly" in attributes and attributes.get("type") in (None, "text")
        return (attributes.get("value") or "") if is_shown else ""
    is_checked = "checked" in attributes
    if _empty_cell(node) is not None:
        return "Yes" if is_checked else "No"
    # A box that can be clicked usually opens a menu or a tab.
    is_task = "disabled" in attributes or any("task" in classes(n) for n in (node, *ancestors(node, 2)))
    return ("[x] " if is_checked else "[ ] ") if is_task else ""


def _unprotected(code: str) -> str:
    """A proxy hides whatever looks like an email address. The first byte is the key to the others."""
    with suppress(ValueError):
        key, *rest = bytes.fromhex(code)
        return bytes(byte ^ key for byte in rest).decode()
    return ""


def _empty_cell(node: Node) -> Node | None:
    """Return the table cell around `node`, if it shows no other text."""
    cell = next((around for around in ancestors(node, 4) if around.tag == "td"), None)
    if cell is None or sum(1 for _ in zip(cell.traverse(), range(50), strict=False)) == 50:
        return None
    return cell if size(cell) == size(node) + sum(map(size, cell.css(_SPOKEN))) else None


def _icon_meaning(icon: Node) -> str:
    """An icon counts where it is all that a cell holds, or where it has a label in running text."""
    around = list(ancestors(icon, 3))
    if any(node.tag in ("a", "button", "svg") for node in around):
        return ""
    title = icon.css_first("title")
    label = _label(icon) or (text_of(title) if title is not None else "")
    cell = _empty_cell(icon)
    if cell is None:
        is_in_text = bool(around) and around[0].tag in ("p", "li", "td")
        return label if is_in_text and icon.attrs.get("aria-hidden") != "true" else ""
    label = label or _label(around[0]) or " ".join(map(text_of, cell.css(_SPOKEN)))
    if not label and icon.tag != "svg" and size(icon) < _SIGN:
        label = text_of(icon)
    names = f"{classes(icon)} {icon.attrs.get('data-icon') or ''}"
    return label or ("Yes" if _YES.search(names) else "No" if _NO.search(names) else "")


def _label(node: Node) -> str:
    return node.attrs.get("aria-label") or node.attrs.get("title") or ""
