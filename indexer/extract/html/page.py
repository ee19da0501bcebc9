"""The walk over a whole page, in which headings and API entries open sections."""

from itertools import takewhile
from urllib.parse import unquote

from selectolax.lexbor import LexborNode as Node

from indexer.extract.html import entries, tables
from indexer.extract.html.blocks import BlockWalker, bold, merge
from indexer.extract.html.items import End, Heading, Item
from indexer.extract.html.links import Site
from indexer.extract.html.nodes import LEVELS, classes, drop, first_element, following, holds, text_of
from indexer.extract.html.references.reference import Entries
from indexer.extract.html.text import plain
from indexer.extract.outline import code_span, identifier_names

_ANCHORS = "[id], a[name]"
_ENTRY_STEP = 10
"""An entry's level is this much deeper than its parent's, which leaves room for the headings in it."""
_BOLD_LEVEL = 7
_MAX_BOLD = 300


class PageWalker(BlockWalker):
    def __init__(self, site: Site, marked: Entries) -> None:
        super().__init__(site)
        self._marked = marked
        self._command = ""
        """On a manual page, this is the command that it describes."""
        self._base = 0
        """This is the level of the entry that the walk is in."""
        self._last_row = ""

    def heading(self, node: Node) -> None:
        text = text_of(node) or plain(" ".join(i.attrs.get("alt") or "" for i in node.css("img")))
        if self.quoted or not text:
            self.label(node)
            return
        if holds(node, "pre, p, table, ul"):  # An end tag is missing.
            self.block(node)
            return
        self.flush()
        anchor, fragments = self._anchors([node])
        level = self._base + LEVELS[node.tag or ""]
        if entry := self._marked.get(node.mem_id):
            signature = code_span(entry.signature) or None
            self._open(Heading(level, entry.label, anchor, fragments, entry.names, signature))
            return
        first = first_element(node)
        code = text_of(first) if first is not None and first.tag == "code" else ""
        names = entries.heading_names(anchor, text, code)
        if level == 1 and not self._command:
            self._command = entries.command_of(text)
        self._open(Heading(level, text, anchor, fragments, names, leads_away=_leads_away(node, text)))

    def _anchors(self, nodes: list[Node]) -> tuple[str, list[str]]:
        """Return the anchor to cite for a heading or a run of terms, and all that land on it."""
        before, self.pending = self.pending, []
        permalinks = []
        for node in nodes:
            for inner in node.css("[id], a"):
                attributes = inner.attributes
                self.meet(attributes.get("id"))
                if inner.tag == "a":
                    self.meet(attributes.get("name"))
                    if (target := attributes.get("href") or "").startswith("#"):
                        permalinks.append(unquote(target[1:]))
        inside, self.pending = self.pending, []
        own = [fragment for fragment in before[-1:] if fragment == nodes[0].id]
        return entries.best_anchor([*own, *inside, *reversed(before)], permalinks), before + inside

    def _open(self, mark: Heading | End) -> None:
        self.fragments = mark.fragments
        self.items.append(mark)

    def _close(self) -> None:
        self._open(End(self._base))
        self._base -= _ENTRY_STEP

    def definition(self, terms: list[Node], meanings: list[Node]) -> None:
        named = [term for term in terms if term.tag == "dt"]
        is_anchored = self._is_entry(named)
        if self.quoted or not named or not meanings or not (is_anchored or self._is_option(named)):
            super().definition(terms, meanings)
            return
        signatures = [_signature(term) for term in named]
        if not any(signatures) or any(holds(term, "pre") for term in named):
            super().definition(terms, meanings)
            return
        anchor, fragments = self._anchors(terms)
        names: dict[str, None] = {}
        for term, lines in zip(named, signatures, strict=True):
            for line in lines:
                if line.startswith("-") or not is_anchored:
                    names |= dict.fromkeys(entries.option_names(line))
                elif term.id or not names:
                    names |= dict.fromkeys(entries.entry_names(term.id or anchor, line))
        lines = [line for lines in signatures for line in lines]
        is_code = bool(names) or any(holds(term, "code, .sig") for term in named)
        signature = "\n".join(code_span(line) if is_code else bold(line) for line in lines)
        self._base += _ENTRY_STEP
        label = entries.label(lines[0], list(names))
        if self._command:
            names |= dict.fromkeys(entries.command_names(self._command, names, lines[0]))
        self._open(Heading(self._base, label, anchor, fragments, tuple(names), signature))
        items = self.gather(meanings)
        self.items += items
        if items:
            self._close()
        else:  # What follows a bare signature describes it.
            self._base -= _ENTRY_STEP

    def _is_entry(self, terms: list[Node]) -> bool:
        """Say whether a term has an anchor, or is a signature. Footnotes have only serial numbers."""
        for term in terms:
            if term.id:
                return not entries.is_generated(term.id) or holds(term, "code")
            if "sig-object" in classes(term):
                return True
            before = term.prev
            if before is not None and before.is_empty_text_node:
                before = before.prev
            if holds(term, _ANCHORS) or (before is not None and before.tag == "a" and self.pending):
                return True
        return False

    def _is_option(self, terms: list[Node]) -> bool:
        """Say whether terms without an anchor are entries all the same: flags, settings, or a manual's terms.

        Inside an entry, terms other than flags are its parameters or its values.
        """
        texts = [text_of(term) for term in terms]
        if any(text.startswith("-") and entries.option_names(text) for text in texts):
            return True
        if any(holds(term, "a[href]:not([href^='#'])") for term in terms):
            return False  # It is defined where the link leads.
        return not self._base and (bool(self._command) or any(map(entries.option_names, texts)))

    def is_grid(self, node: Node, rows: list[tables.Row]) -> bool:
        """A table is not one when most of its rows are entries."""
        has_anchors = not self.quoted and holds(node, "tr[id], td [id], td a[name]")
        if has_anchors and 2 * sum(_row_name(row) is not None for row in rows) > len(rows):
            return False
        return super().is_grid(node, rows)

    def record(self, row: tables.Row, labels: list[str]) -> None:
        """A row that defines a function, and has an anchor, is an entry."""
        name = None if self.quoted else _row_name(row)
        term = _row_term(row)
        if name is None:
            # An overload without an anchor of its own continues the entry above it.
            last = self.items[-1] if self.items else None
            continues = isinstance(last, End) and self._last_row == entries.called_name(text_of(term))
            ending = [self.items.pop()] if continues else []
            super().record(row, labels)
            self.items += ending
            return
        self._last_row = name
        # Further paragraphs of the signature's class are its variants.
        style = classes(term) if term.tag == "p" else ""
        terms = [term, *takewhile(lambda node: style and classes(node) == style, following(term))]
        lines = [text_of(node) for node in terms]
        names = tuple(dict.fromkeys([name, *filter(None, map(entries.called_name, lines))]))
        anchor, fragments = self._anchors(terms)
        self._base += _ENTRY_STEP
        signature = "\n".join(map(code_span, lines))
        self._open(Heading(self._base, entries.label(name, names), anchor, fragments, names, signature))
        cells, labels = row.cells, tables.row_labels(row, labels)
        if term.tag == "p":
            for node in terms:
                drop(node)
        else:  # The signature was the whole first cell.
            cells, labels = cells[1:], labels[1:]
        items = self.labelled(cells, labels)
        self.items += merge(items, "\n")
        self._close()

    def paragraph(self, node: Node) -> None:
        """Hand-written pages often head a section with an anchor and a paragraph in bold."""
        self.flush()
        if not self.pending or self.quoted or not _is_bold_heading(node, self.pending):
            self.block(node)
            return
        lines = _signature(node)
        anchor, fragments = self._anchors([node])
        names = entries.entry_names(anchor, lines[0])
        signature = "\n".join(f"**{line}**" for line in lines)
        text = entries.label(lines[0].rstrip(":;"), ())
        self._open(Heading(self._base + _BOLD_LEVEL, text, anchor, fragments, names, signature))

    def page(self, roots: list[Node]) -> tuple[list[str], list[Item]]:
        """Return the fragments that come before any heading, and everything in order."""
        opening = self.fragments
        for root in roots:
            self.meet(root.id)
            self.items += self.stray(root)
        self.settle()
        return opening, self.items

    handlers = {  # noqa: RUF012
        **BlockWalker.handlers,
        **dict.fromkeys(LEVELS, heading),
        "p": paragraph,
    }


def _signature(node: Node) -> list[str]:
    """Return the lines of a term."""
    for line_break in node.css("br"):
        line_break.replace_with("\u2028")
    return [line for part in node.text().split("\u2028") if (line := plain(part))]


def _leads_away(heading: Node, text: str) -> bool:
    links = [link for link in (heading.parent, first_element(heading)) if link and link.tag == "a"]
    return any((link.attrs.get("href") or "#")[0] != "#" and text_of(link) == text for link in links)


def _row_term(row: tables.Row) -> Node:
    first = first_element(row.cells[0])
    return first if first is not None and first.tag == "p" else row.cells[0]


def _row_name(row: tables.Row) -> str | None:
    """Return what a row with an anchor defines: a function, or a name that the anchor repeats."""
    term = _row_term(row)
    mark = row.node if row.node.id else term.css_first(_ANCHORS)
    if row.is_header or mark is None or holds(term, "pre, table"):
        return None
    text = text_of(term)
    word, _, rest = text.partition(" ")
    is_code = holds(term, "code, tt")
    if is_code and (name := entries.called_name(text)):
        return name
    is_anchor = not rest and (mark.id or mark.attrs.get("name") or "").lower().endswith(word.lower())
    is_defined = is_anchor or (is_code and rest.startswith("→"))
    return word if is_defined and identifier_names(word, is_code=True) else None


def _is_bold_heading(node: Node, pending: list[str]) -> bool:
    first = first_element(node)
    if first is None or first.tag not in ("b", "strong") or all(map(entries.is_generated, pending)):
        return False
    parent = node.parent
    if parent is not None and parent.id == pending[-1]:  # It is a table's or figure's caption.
        return False
    return (
        not node.text(deep=False).strip()
        and 0 < len(text_of(node)) < _MAX_BOLD
        and not holds(node, "a[href]")
    )
