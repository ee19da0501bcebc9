"""Groups a page's blocks into sections."""

import re

from indexer.content.documents import Block, Section
from indexer.extract.html.entries import declared_names, is_generated, member_names
from indexer.extract.html.items import End, Heading, Item
from indexer.extract.outline import identifier_names

_MODULE = re.compile(r"module-([\w.]+)")


def group(title: Heading, items: list[Item]) -> list[Section]:
    modules = [match[1] for fragment in title.fragments if (match := _MODULE.fullmatch(fragment))]
    names = title.names or tuple(modules) or identifier_names(title.text)
    if not names and items and isinstance(items[0], Block) and items[0].kind == "code":
        names = declared_names(items[0].text)
    current = Section((), "", [Block("heading", f"# {title.text}")], names, _aliases(title.fragments, ""))
    sections = [current]
    enclosing = [(0, current)]
    for item in items:
        if isinstance(item, Block):
            current.blocks.append(item)
            continue
        while enclosing[-1][0] >= item.level:
            enclosing.pop()
        parent = enclosing[-1][1]
        if isinstance(item, End):
            current = Section(parent.headings, parent.anchor, aliases=_aliases(item.fragments, parent.anchor))
        else:
            headings = (*parent.headings, item.text)
            anchor = item.anchor or parent.anchor
            block = Block("heading", item.signature or f"{'#' * min(len(headings) + 1, 6)} {item.text}")
            names = member_names(parent, item.text, item.names)
            current = Section(headings, anchor, [block], names, _aliases(item.fragments, anchor))
            enclosing.append((item.level, current))
        sections.append(current)
    return [section for section in sections if section.blocks]


def _aliases(fragments: list[str], anchor: str) -> tuple[str, ...]:
    if not fragments or fragments == [anchor]:
        return ()
    return tuple(fragment for fragment in fragments if fragment != anchor and not is_generated(fragment))
