"""The walk over a page's nodes, which turns text and inline elements into paragraphs."""

import re
from collections.abc import Callable
from typing import Any, ClassVar
from urllib.parse import quote

from selectolax.lexbor import LexborNode as Node

from indexer.content.documents import Block
from indexer.extract.html.items import Item
from indexer.extract.html.links import Site
from indexer.extract.html.text import BREAK, escape, inline_code, pad, paragraph
from indexer.extract.outline import MAX_URL
from indexer.text.html_limits import MAX_DEPTH, too_deep

LINK_SHARE = 0.7
"""Prose with this much of its text in links is a list of links."""
_UNSAFE_IN_TARGET = re.compile(r"[\s()<>`]")

Handler = Callable[[Any, Node], None]


class InlineWalker:
    """Elements without a handler are transparent."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.items: list[Item] = []
        self.parts: list[str] = []
        """These are the pieces of the paragraph so far."""
        self.pending: list[str] = []
        """These fragments were met since the last text. They land on whatever comes next."""
        self.fragments: list[str] = []
        """These fragments land in the current section."""
        self._seen: set[str] = set()
        self._linked = 0
        self.depth = 0
        self._marks = ""

    def walk(self, parent: Node) -> None:
        self.descend()
        handlers = self.handlers
        node = parent.first_child
        while node is not None:
            if node.is_text_node:
                text = node.text_content or ""
                if self.pending and not text.isspace():
                    self.settle()
                self.parts.append(text if text.isspace() else escape(text))
            else:
                if fragment := node.id:
                    self.meet(fragment)
                handler = handlers.get(node.tag or "")
                if handler is None:
                    self.walk(node)
                else:
                    handler(self, node)
            node = node.next
        self.depth -= 1

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep()

    def meet(self, fragment: str | None) -> None:
        """Note an anchor. Of several with one name, a browser goes to the first."""
        if fragment and fragment not in self._seen:
            self._seen.add(fragment)
            self.pending.append(fragment)

    def settle(self) -> None:
        self.fragments += self.pending
        self.pending = []

    def flush(self) -> None:
        """End the paragraph."""
        parts, linked = self.parts, self._linked
        if not parts:
            return
        self.parts, self._linked = [], 0
        if (len(parts) > 1 or not parts[0].isspace()) and (text := paragraph(parts)):
            share = LINK_SHARE / 2 if text.startswith("See also") else LINK_SHARE
            self.items.append(Block("links" if linked >= share * len(text) else "prose", text))

    def _inside(self, node: Node) -> str:
        """Walk `node` and take its text out of the paragraph, unless it is blank or holds a block."""
        parts = self.parts
        start = len(parts)
        parts.append("")  # This keeps code inside from joining code before.
        self.walk(node)
        text = "".join(parts[start:])
        if self.parts is not parts or not text or text.isspace():
            return ""
        del parts[start:]
        return text

    def _emphasise(self, node: Node, mark: str) -> None:
        marks = self._marks
        if mark in marks.split():
            self.walk(node)
            return
        self._marks = f"{marks} {mark}"
        text = self._inside(node)
        self._marks = marks
        core = text.strip().strip(BREAK)
        if not core or (core[0] == "`" == core[-1]):
            self._add(text)
        else:
            self.parts.append(text.replace(core, f"{mark}{core}{mark}", 1))

    def emphasis(self, node: Node) -> None:
        self._emphasise(node, "*")

    def strong(self, node: Node) -> None:
        self._emphasise(node, "**")

    def deleted(self, node: Node) -> None:
        self._emphasise(node, "~~")

    def superscript(self, node: Node) -> None:
        if text := self._inside(node):
            self.parts.append(text if text.startswith("[") else f"^{text}")

    def code(self, node: Node) -> None:
        self.literal(node.text())

    def literal(self, code: str) -> None:
        if self.pending:
            self.settle()
        self._add(inline_code(code))

    def _add(self, text: str) -> None:
        """Add to the paragraph. Code that touches other code joins it in one span."""
        parts = self.parts
        if parts and text[:1] == "`" != text[1:2] and parts[-1][-1:] == "`" and parts[-1][-2:-1] not in "`\\":
            parts[-1] = parts[-1][:-1] + text[1:]
        elif text:
            parts.append(text)

    def link(self, node: Node) -> None:
        attributes = node.attrs
        self.meet(attributes.get("name"))
        target = attributes.get("href")
        if target is None:
            self.walk(node)
        elif text := self._inside(node):
            if len(target) <= MAX_URL and self.site.is_foreign(target):
                target = _UNSAFE_IN_TARGET.sub(lambda match: quote(match[0]), target.strip())
                label = text.strip()
                text = pad(text, target if label == target else f"[{label}]({target})")
            self._linked += len(text)
            self._add(text)

    def image(self, node: Node) -> None:
        if alt := node.attrs.get("alt"):
            self.parts.append(escape(alt))

    def line_break(self, node: Node) -> None:
        self.parts.append(BREAK)

    def math(self, node: Node) -> None:
        source = node.css_first("annotation")
        self.literal(source.text() if source else node.attrs.get("alttext") or node.text())

    def skip(self, node: Node) -> None:
        """A reader doesn't see this node."""

    handlers: ClassVar[dict[str, Handler]] = {
        **dict.fromkeys(("em", "i", "var", "cite", "dfn"), emphasis),
        **dict.fromkeys(("strong", "b"), strong),
        **dict.fromkeys(("del", "s", "strike"), deleted),
        **dict.fromkeys(("code", "tt", "kbd", "samp"), code),
        "a": link,
        "br": line_break,
        "img": image,
        "math": math,
        "sup": superscript,
        "-comment": skip,
    }
