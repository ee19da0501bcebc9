"""Paragraphs, lists, quotes, admonitions, code and tables as Markdown blocks."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from selectolax.lexbor import LexborNode as Node

from indexer.content.documents import Block
from indexer.extract.html import tables
from indexer.extract.html.code import code_block
from indexer.extract.html.inline import LINK_SHARE, Handler, InlineWalker
from indexer.extract.html.items import Item
from indexer.extract.html.links import Site
from indexer.extract.html.nodes import LEVELS, classes, drop, first_element, holds, size, text_of
from indexer.extract.html.text import escape, paragraph
from indexer.extract.nesting import list_item, quote, with_lead
from indexer.extract.outline import table

_KINDS = "note|tip|hint|info|important|warning|caution|danger|attention"
_KIND = re.compile(rf"(?:^|[\s_-])({_KINDS})(?:rmation)?(?:\s|$)")
_ADMONITION = re.compile(
    r"(?:^|\s)(?:(?:theme-)?admonition|callout|(?:markdown-)?alert|custom-block|notecard|starlight-aside"
    r"|note|tip|hint|important|warning|caution|danger|attention)(?:\s|$)"
    rf"|(?:macro|admonition|callout|alert|message|notice|box)[_-]+(?:{_KINDS})(?:rmation)?(?:\s|$)"
)
_TITLE = re.compile("title|heading|header", re.IGNORECASE)
_MARKER = re.compile(r"- |\d+\. ")
_PLAIN_BLOCKS = (
    "p section article main header footer nav figure figcaption caption center address hr form fieldset "
    "details hgroup li dt dd tr td th"
)


def merge(items: Iterable[Item], separator: str = "\n\n") -> list[Item]:
    """Join neighbouring prose. Code and tables stay blocks of their own, so code is never indented."""
    merged: list[Item] = []
    run: list[Block] = []
    for item in (*items, None):
        if isinstance(item, Block) and item.kind in ("prose", "links"):
            run.append(item)
            continue
        if len(run) > 1:
            text = separator.join(block.text for block in run)
            linked = sum(len(block.text) for block in run if block.kind == "links")
            run = [Block("links" if linked >= LINK_SHARE * len(text) else "prose", text)]
        merged += run
        run = []
        if item is not None:
            merged.append(item)
    return merged


def _bullet(items: list[Item], number: int | None = None) -> list[Item]:
    """Make a list item. What follows its first code block or table is not indented."""
    items = merge(items)
    if items and isinstance(first := items[0], Block) and first.kind in ("prose", "links"):
        items[0] = Block(first.kind, list_item(first.text.replace("\n\n- ", "\n- "), number))
    return items


def _lead(items: list[Item], label: str) -> None:
    """Put `label` before the items. Only a first block can share its line, not a heading."""
    opening = [item for item in items[:1] if isinstance(item, Block)]
    items[: len(opening)] = with_lead(label, opening)


def _is_list_item(item: Item) -> bool:
    return isinstance(item, Block) and _MARKER.match(item.text) is not None


def bold(text: str) -> str:
    return f"**{paragraph([escape(text)])}**"


@lru_cache(maxsize=4096)
def _is_admonition(names: str) -> bool:
    return _ADMONITION.search(names) is not None


class BlockWalker(InlineWalker):
    """This renders a piece of a page, in which a heading is only bold text."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.quoted = 0
        """This counts the quotes and data cells around the node. Nothing in them opens a section."""

    def collect(self, node: Node, handler: Handler | None = None) -> list[Item]:
        """Return what is in `node`, or what `handler` makes of it, apart from the rest."""
        self.flush()
        outer, self.items = self.items, []
        self.descend()
        (handler or InlineWalker.walk)(self, node)
        self.depth -= 1
        self.flush()
        inner, self.items = self.items, outer
        return inner

    def block(self, node: Node) -> None:
        self.flush()
        self.walk(node)
        self.flush()

    def division(self, node: Node) -> None:
        names = classes(node)
        if _is_admonition(names) or (node.tag == "aside" and "footnote" not in names):
            self._quote(node, self._admonition_title(node, names))
        elif names.startswith("footnote ") or names == "footnote":
            self._footnote(node)
        else:
            self.block(node)

    def label(self, node: Node) -> None:
        self.flush()
        self.strong(node)
        self.flush()

    def preformatted(self, node: Node) -> None:
        self.flush()
        self.settle()
        if block := code_block(node):
            self.items.append(block)

    def blockquote(self, node: Node) -> None:
        first = first_element(node)
        is_indent = first is not None and first.tag in ("table", "dl") and size(first) == size(node)
        if is_indent:
            self.block(node)
        else:
            self._quote(node, "")

    def _admonition_title(self, node: Node, names: str) -> str:
        first = first_element(node)
        is_title = first is not None and (first.tag in LEVELS or _TITLE.search(classes(first)))
        if first is not None and is_title and not holds(first, "pre") and 0 < len(text_of(first)) < 200:
            self.meet(first.id)
            drop(first)
            title = text_of(first)
            return title.capitalize() if title.isalpha() and title.islower() else title
        kind = _KIND.search(names)
        return kind[1].capitalize() if kind and not text_of(node).lower().startswith(kind[1]) else ""

    def _quote(self, node: Node, title: str) -> None:
        self.quoted += 1
        items = self.collect(node)
        self.quoted -= 1
        if title:
            _lead(items, bold(title if title[-1] in ".:?!" else f"{title}:"))
        for item in merge(items):
            if isinstance(item, Block) and item.kind in ("prose", "links"):
                item = Block(item.kind, quote(item.text).text)
            self.items.append(item)

    def _footnote(self, node: Node) -> None:
        items = self.collect(node)
        if len(items) > 1 and isinstance(label := items[0], Block) and label.text.endswith("]"):
            del items[0]
            _lead(items, label.text)
        self.items += items

    def bullets(self, node: Node) -> None:
        self.flush()
        start = node.attrs.get("start") or ""
        number = int(start) if start.isdecimal() and len(start) < 10 else 1
        items: list[Item] = []
        for child in node.iter(include_text=True, skip_empty=True):
            self.meet(child.id)
            if child.tag == "li":
                items += _bullet(self.collect(child), number if node.tag == "ol" else None)
                number += 1
            else:
                items += self.stray(child)
        for _, run in groupby(items, _is_list_item):
            self.items += merge(run, "\n")

    def stray(self, node: Node) -> list[Item]:
        """Return what a node makes where the walk doesn't reach it, as between a list's items."""
        if node.is_text_node:
            text = paragraph([escape(node.text())])
            return [Block("prose", text)] if text else []
        return self.collect(node, self.handlers.get(node.tag or ""))

    def definitions(self, node: Node) -> None:
        self.flush()
        terms: list[Node] = []
        meanings: list[Node] = []
        for child in (*node.iter(include_text=True, skip_empty=True), None):
            tag = child and child.tag
            if tag != "dd" and (meanings or (terms and tag not in ("dt", "a", "-comment"))):
                self.definition(terms, meanings)
                terms, meanings = [], []
            if child is None:
                break
            if tag == "dd":
                meanings.append(child)
            elif tag == "dt" or (terms and tag == "a"):
                terms.append(child)
            elif tag == "div" and holds(child, "dt"):
                self.meet(child.id)
                self.items += self.collect(child, BlockWalker.definitions)
            else:
                self.meet(child.id)
                self.items += self.stray(child)

    def definition(self, terms: list[Node], meanings: list[Node]) -> None:
        names = merge(self.gather(terms), ", ")
        items = self.gather(meanings)
        if (
            len(names) == 1
            and isinstance(name := names[0], Block)
            and name.kind in ("prose", "links")
            and items
        ):
            term = name.text.replace("\n", ", ")
            _lead(items, term if term.rstrip("*").endswith(":") else f"{term}:")
            self.items += _bullet(items)
        else:
            self.items += names + items

    def gather(self, nodes: list[Node]) -> list[Item]:
        """Return what is in several elements that the walk has not met."""
        items: list[Item] = []
        for node in nodes:
            self.meet(node.id)
            items += self.collect(node)
        return items

    def table(self, node: Node) -> None:
        self.flush()
        rows = tables.rows(node)
        for caption in node.iter():
            if caption.tag == "caption":
                self.label(caption)
        if not rows:
            return
        if "footnote" in classes(node):
            self._footnote(node)
        elif self.is_grid(node, rows):
            self._grid(rows)
        else:
            self.descend()
            self.records(rows)
            self.depth -= 1

    def is_grid(self, node: Node, rows: list[tables.Row]) -> bool:
        return tables.is_grid(node, rows)

    def _grid(self, rows: list[tables.Row]) -> None:
        self.quoted += 1
        texts = []
        for row in rows:
            self.meet(row.node.id)
            texts.append([self.cell_text(cell) for cell in row.cells])
        self.quoted -= 1
        lines = [line for line in tables.spread(rows, texts) if any(line)]
        if lines:
            has_header = rows[0].is_header or all(text[:2] in ("**", "") for text in lines[0])
            has_header |= not lines[0][0] and rows[0].cells[-1].tag == "th"
            self.items.append(table(lines if has_header and len(lines) > 1 else [[], *lines]))

    def cell_text(self, cell: Node) -> str:
        return " ".join(item.text for item in self.gather([cell]) if isinstance(item, Block))

    def records(self, rows: list[tables.Row]) -> None:
        """Write a table that pipes cannot hold row by row, with each cell under its column's name."""
        labels = tables.labels(rows)
        if len(labels) == 1 and labels[0]:
            self.items.append(Block("prose", bold(labels[0])))
        for row in rows[1:] if labels else rows:
            self.meet(row.node.id)
            self.record(row, labels)

    def record(self, row: tables.Row, labels: list[str]) -> None:
        if labels:
            self.items += merge(self.labelled(row.cells, tables.row_labels(row, labels)), "\n")
        else:
            self.items += self.gather(row.cells)

    def labelled(self, cells: list[Node], labels: list[str]) -> list[Item]:
        items: list[Item] = []
        for column, cell in enumerate(cells):
            inner = self.gather([cell])
            if inner and labels[column:] and labels[column]:
                _lead(inner, bold(f"{labels[column]}:"))
            items += inner
        return items

    handlers = {  # noqa: RUF012
        **InlineWalker.handlers,
        **dict.fromkeys(_PLAIN_BLOCKS.split(), block),
        **dict.fromkeys((*LEVELS, "summary", "legend"), label),
        **dict.fromkeys(("div", "aside"), division),
        **dict.fromkeys(("ul", "ol", "menu"), bullets),
        **dict.fromkeys(("pre", "xmp", "listing"), preformatted),
        "blockquote": blockquote,
        "dl": definitions,
        "table": table,
    }
