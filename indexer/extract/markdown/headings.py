"""Headings and their anchors."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.token import Token

from indexer.extract.markdown.parser import Node

# A heading may end in `{#id}`, `{: #id .class }`, `\{#id}`, `{/* #id */}` or `[#id]`.
_EXPLICIT_ID = re.compile(r"\\?(?:\{(?::|/\*)?\s*+#([^\s{}\\*]++)[^{}]*+\}|\[#([\w.:-]++)\])\Z")
_HTML_ID = re.compile(r"""<(?:a|span|div|h[1-6])\s(?:[^<>]*?\s)?(?:id|name)=["']([^"'<>]+)""", re.IGNORECASE)
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*+>((?:(?!</?h[1-6]\b).)*+)</h\1\s*>", re.IGNORECASE | re.DOTALL)
_NOT_SPLIT = re.compile(r"<(?:table|pre|script|!--)", re.IGNORECASE)
_TARGET = re.compile(r"\(([\w.:-]+)\)=")


class Heading(NamedTuple):
    level: int
    source: str
    explicit_id: str = ""
    aliases: tuple[str, ...] = ()


def with_headings(nodes: list[Node]) -> Iterator[Node | Heading]:
    """Yield top-level blocks and headings, in Markdown or HTML. A bare anchor goes to the next heading."""
    waiting: list[str] = []
    for node in nodes:
        for item in _split(node):
            if isinstance(item, Heading):
                yield item._replace(aliases=(*waiting, *item.aliases))
                waiting = []
                continue
            source = item.source if item.kind == "paragraph" else item.token.content
            if item.kind == "paragraph" and (target := _TARGET.fullmatch(source)):
                waiting.append(target[1])
                continue
            is_bare = item.kind in ("paragraph", "html_block") and not re.sub(r"<[^<>]*>|\s", "", source)
            waiting = [*waiting[-9:], *_HTML_ID.findall(source)] if is_bare else []
            yield item


def _split(node: Node) -> Iterator[Node | Heading]:
    if node.kind == "heading":
        source = node.source
        explicit = _EXPLICIT_ID.search(source)
        yield Heading(
            int(node.token.tag[1]),
            source[: explicit.start()].strip() if explicit else source,
            explicit[1] or explicit[2] if explicit else "",
            tuple(_HTML_ID.findall(source)),
        )
    elif node.kind == "html_block" and not _NOT_SPLIT.search(source := node.token.content):
        position = 0
        for match in _HTML_HEADING.finditer(source):
            yield _html(source[position : match.start()])
            ids = _HTML_ID.findall(match[0])
            yield Heading(int(match[1]), match[2].strip(), "".join(ids[:1]), tuple(ids[1:]))
            position = match.end()
        yield _html(source[position:])
    else:
        yield node


def _html(source: str) -> Node:
    return Node("html_block", Token("html_block", "", 0, content=source))
