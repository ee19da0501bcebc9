"""The paragraphs and tables of a Word document as Markdown."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from docx.document import Document as WordFile
from docx.opc.constants import RELATIONSHIP_TYPE
from lxml.etree import _Element as Element

from indexer.content.documents import Block
from indexer.extract.markdown.inline import Inline
from indexer.extract.nesting import join, listing, quote
from indexer.extract.outline import MAX_LABEL, bold, code_span, fence, table
from indexer.extract.word.styles import Look, Numbering, Styles, W, number, related_part, value

MAX_SPAN = 63

_LEFT_OUT = {
    *(W + name for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "tblPr", "trPr", "tcPr", "rt")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_CHARACTERS = {W + "tab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
_FORMULA_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_PICTURE = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}docPr"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_LOOKS_LIKE_MARKUP = re.compile(r"^(?=#+ |```|~~~)", re.MULTILINE)


class Heading(NamedTuple):
    level: int
    text: str


class _Piece(NamedTuple):
    text: str
    look: Look
    target: str


class _Paragraph(NamedTuple):
    kind: str
    """It is "code" or "item", which join their neighbours of the same kind."""
    text: str


class Body:
    def __init__(self, file: WordFile, key: str) -> None:
        self._styles, self._numbering = Styles(file), Numbering(file)
        self._inline = Inline(key)
        self._part: Any = file.part
        self._notes: dict[tuple[str, str | None], tuple[object, Element]] = {}
        for kind, relation in (
            ("footnote", RELATIONSHIP_TYPE.FOOTNOTES),
            ("endnote", RELATIONSHIP_TYPE.ENDNOTES),
        ):
            if found := related_part(file, relation):
                part, notes = found
                self._notes |= {(f"{W}{kind}Reference", note.get(W + "id")): (part, note) for note in notes}

    @property
    def links(self) -> list[str]:
        return self._inline.links

    def items(self, container: Element) -> Iterator[Block | Heading]:
        parts = (part for child in _children(container, "p", "tbl") for part in self._read(child))
        for kind, group in groupby(parts, lambda part: isinstance(part, _Paragraph) and part.kind):
            if not kind:
                yield from (part for part in group if not isinstance(part, _Paragraph))
            elif (text := "\n".join(part.text for part in group).strip("\n")).strip():
                yield fence(text) if kind == "code" else Block("prose", text)

    def _blocks(self, container: Element) -> list[Block]:
        return [bold(item.text) if isinstance(item, Heading) else item for item in self.items(container)]

    def _read(self, element: Element) -> Iterator[Block | Heading | _Paragraph]:
        if element.tag == W + "tbl":
            yield from self._table(element)
            return
        properties = element.find(W + "pPr")
        look = self._styles.look(value(properties, "pStyle"), Look()).with_paragraph(properties)
        if look.is_contents:
            return
        asides: list[Block] = []
        pieces = list(self._pieces(element, look, "", asides))
        plain = "".join(piece.text for piece in pieces).replace("\xa0", " ")
        if not plain.strip():
            if look.is_code:
                yield _Paragraph("code", "")
        elif look.heading is not None and len(plain) <= MAX_LABEL:
            label = self._numbering.next_label(look) or "-"
            yield Heading(look.heading, " ".join(plain.split() if label == "-" else [label, *plain.split()]))
        elif bullet := self._numbering.next_label(look):
            indent = "   " * look.depth
            marker = bullet if re.fullmatch(r"-|\d+[.)]", bullet) else f"- {bullet}"
            text = self._markdown(pieces).replace("\n", f"\n{indent}{' ' * len(marker)} ")
            yield _Paragraph("item", f"{indent}{marker} {text}")
        elif look.is_code or all(piece.look.is_code for piece in pieces if piece.text.strip()):
            yield _Paragraph("code", plain.rstrip())
        else:
            text = self._markdown(pieces)
            yield quote(text) if look.is_quote else Block("prose", text)
        yield from asides

    def _pieces(self, element: Element, look: Look, target: str, asides: list[Block]) -> Iterator[_Piece]:
        """The text inside a paragraph. Its notes and text boxes are added to `asides`."""
        for child in element:
            tag = child.tag
            if tag in _LEFT_OUT:
                continue
            if tag == W + "r":
                properties = child.find(W + "rPr")
                inner = self._styles.look(value(properties, "rStyle"), look).with_run(properties)
                if not inner.is_hidden:
                    yield from self._pieces(child, inner, target, asides)
            elif tag in (W + "t", _FORMULA_TEXT):
                yield _Piece(child.text or "", look, target)
            elif tag in _CHARACTERS:
                yield _Piece(_CHARACTERS[str(tag)], look, target)
            elif tag == _PICTURE:
                yield _Piece(f" {' '.join(child.get('descr', '').split())} ", Look(), target)
            elif tag == W + "hyperlink":
                relation = self._part.rels.get(child.get(_RELATION))
                yield from self._pieces(child, look, relation.target_ref if relation else "", asides)
            elif tag == W + "txbxContent":
                asides += self._blocks(child)
            elif note := self._notes.pop((str(tag), child.get(W + "id")), None):
                outer, self._part = self._part, note[0]
                asides.append(quote(f"Note: {join(self._blocks(note[1]))}"))
                self._part = outer
            else:
                yield from self._pieces(child, look, target, asides)

    def _markdown(self, pieces: list[_Piece]) -> str:
        parts = []
        for target, linked in groupby(pieces, lambda piece: piece.target):
            runs = groupby(linked, lambda piece: _mark(piece.look))
            text = "".join(_marked("".join(piece.text for piece in same), mark) for mark, same in runs)
            parts.append(self._inline.link(target, text) if target else text)
        lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
        return _LOOKS_LIKE_MARKUP.sub(r"\\", "\n".join(filter(None, lines)))

    def _table(self, element: Element) -> list[Block]:
        rows: list[list[list[Block]]] = []
        for row in _children(element, "tr"):
            if value(row, "trPr", "del") is not None:
                continue
            cells: list[list[Block]] = [[]] * min(number(value(row, "trPr", "gridBefore"), 0), MAX_SPAN)
            for cell in _children(row, "tc"):
                is_merged = value(cell, "tcPr", "vMerge") in ("", "continue")
                has_cell_above = bool(rows) and len(cells) < len(rows[-1])
                cells.append(rows[-1][len(cells)] if is_merged and has_cell_above else self._blocks(cell))
                cells += [[]] * (min(number(value(cell, "tcPr", "gridSpan"), 1), MAX_SPAN) - 1)
            if any(cells):
                rows.append(cells)
        if all(len(cells) == 1 for cells in rows):  # A table of one column is only a frame.
            return [block for cells in rows for block in cells[0]]
        inside = [block for cells in rows for cell in cells for block in cell]
        if any(
            block.kind == "table" or (block.kind == "code" and block.text.count("\n") > 2) for block in inside
        ):
            return [
                Block("prose", listing(join(block for cell in cells for block in cell) for cells in rows))
            ]
        return [table([[" ".join(map(_in_cell, cell)) for cell in cells] for cells in rows])]


def _mark(look: Look) -> str:
    """The one mark that matters most to a run's meaning."""
    marks = {"~~": look.is_struck, "`": look.is_code, "^": look.is_raised, "**": look.is_bold}
    return next((mark for mark, applies in marks.items() if applies), "")


def _marked(run: str, mark: str) -> str:
    core = run.strip()
    if not core or not mark:
        return run
    marked = code_span(core) if mark == "`" else f"^{core}" if mark == "^" else mark + core + mark
    return run.replace(core, marked, 1)


def _in_cell(block: Block) -> str:
    return code_span(block.text.split("\n")[1].strip()) if block.kind == "code" else block.text


def _children(element: Element, *names: str) -> Iterator[Element]:
    """The children with these names, also where content controls or tracked changes wrap them."""
    for child in element:
        if str(child.tag).removeprefix(W) in names:
            yield child
        elif child.tag not in _LEFT_OUT:
            yield from _children(child, *names)
