"""Headings and their anchors."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.token import Token

from indexer.extract.markdown.attributes import ATTRIBUTE_LIST, read_attributes
from indexer.extract.markdown.parser import Node

# A heading may end in `{#id}`, `\{#id}`, `{/* #id */}`, `{/*id*/}`, `[#id]`, or a space and any attributes.
_ENDING = re.compile(
    r"(?:\\?\{/\*(?:\s*+#)?(?P<commented>[^\s{}*]++)\s*+\*/\}|\\?\[#(?P<bracketed>[\w.:-]++)\]"
    rf"|(?:\\|(?<=\s)|(?=\{{[:#]))(?P<list>{ATTRIBUTE_LIST}))\Z"
)
_HTML_ID = re.compile(r"""<(?:a|span|div|h[1-6])\s(?:[^<>]*?\s)?(?:id|name)=["']([^"'<>]+)""", re.IGNORECASE)
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*+>((?:(?!</?h[1-6]\b).)*+)</h\1\s*>", re.IGNORECASE | re.DOTALL)
_NOT_SPLIT = re.compile(r"<(?:table|pre|script|!--)", re.IGNORECASE)


class Heading(NamedTuple):
    level: int
    source: str
    explicit_id: str = ""
    aliases: tuple[str, ...] = ()
    names: tuple[str, ...] | None = None
    """These are what it defines, if its attributes say so, as those of an API entry do."""


def with_headings(nodes: list[Node]) -> Iterator[Node | Heading]:
    """Yield top-level blocks and headings, in Markdown or HTML. A bare anchor goes to the next heading."""
    waiting: list[str] = []
    for node in nodes:
        for item in _split(node):
            if isinstance(item, Heading):
                yield item._replace(aliases=(*waiting, *item.aliases))
                waiting = []
                continue
            if item.kind == "target":
                waiting.append(item.token.info)
                continue
            source = item.source if item.kind == "paragraph" else item.token.content
            if item.kind == "paragraph" and re.fullmatch(ATTRIBUTE_LIST, source):
                waiting += filter(None, [read_attributes(source).get("id")])
                continue
            is_bare = item.kind in ("paragraph", "html_block") and not re.sub(r"<[^<>]*>|\s", "", source)
            waiting = [*waiting[-9:], *_HTML_ID.findall(source)] if is_bare else []
            yield item


def _split(node: Node) -> Iterator[Node | Heading]:
    if node.kind == "heading":
        yield heading_of(node)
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


def heading_of(node: Node) -> Heading:
    level, source = int(node.token.tag[1]), node.source
    aliases = tuple(_HTML_ID.findall(source))
    ending = _ENDING.search(source)
    if not ending or not ending.start():
        return Heading(level, source, "", aliases)
    attributes = read_attributes(ending["list"] or "")
    return Heading(
        int(attributes["level"]) if re.fullmatch("[1-9][0-9]?", attributes.get("level", "")) else level,
        source[: ending.start()].strip(),
        ending["commented"] or ending["bracketed"] or attributes.get("id", ""),
        (*aliases, *attributes.get("aliases", "").split()),
        tuple(attributes["names"].split()) if "names" in attributes else None,
    )


def _html(source: str) -> Node:
    return Node("html_block", Token("html_block", "", 0, content=source))
