"""AsciiDoc's blocks as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import dedent
from typing import NamedTuple

from indexer.content.documents import Block
from indexer.extract.asciidoc.inline import ANCHOR, Inline
from indexer.extract.asciidoc.preprocessor import DIRECTIVE, ENTRY, is_underline, read_options
from indexer.extract.asciidoc.tables import Cell, read_rows
from indexer.extract.nesting import admonition, admonition_label, join, lead_in, listing, quote
from indexer.extract.outline import bold, code_span, fence, identifier_names, table

_HEADING = re.compile(r"(={1,6}+|#{1,6}+)[ \t]++(\S.*)")
_DELIMITER = re.compile(r"--|([-.=*_+/])\1{3,}+|[|,:!]={3,}+|```[^`]*+")
_OPTIONS = re.compile(r"\[(?![\[\s])(.*)\]")
_CAPTION = re.compile(r"\.(\.?[^\s.].*)")
_MACRO = re.compile(r"(image|video|audio|toc)::([^\[]*+)\[(.*)\]")
_ITEM = re.compile(r"\s*+(-|\*{1,5}+|\.{1,5}+|\d{1,9}\.|[a-zA-Z]\.|[ivx]++\)|<(?:\d{1,4}|\.)>)[ \t]++(\S.*)")
_TERM = re.compile(r"(?!//)\s*+(\S.{0,500}?)(:{2,4}+|;;)(?:[ \t]++(.*))?")
_ADMONITIONS = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")
_BREAKS = ("'''", "<<<", "---", "***", "+")
_REGION_MARK = re.compile(r"\W*+(?:tag|end)::\S+\[\]\W*+")


class Heading(NamedTuple):
    level: int
    """The title of a document is at level 0."""
    text: str
    markdown: str
    id: str
    aliases: tuple[str, ...]


class Entry(NamedTuple):
    """An item of a description list whose terms are identifiers, such as a command's options."""

    text: str
    markdown: str
    names: tuple[str, ...]
    blocks: list[Block]


@dataclass
class _Preamble:
    """What the lines above a block say about it."""

    style: str = ""
    caption: str = ""
    ids: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)


class _Item(NamedTuple):
    marker: str
    """Items with the same marker are siblings."""
    text: str
    term: str = ""


class Parser:
    """Reads a run of lines: a page, or the inside of a block."""

    def __init__(self, lines: list[str], inline: Inline, *, is_page: bool = False) -> None:
        self._lines = lines
        self._inline = inline
        self._is_page = is_page
        self._position = 0
        self._has_section = False

    def items(self) -> Iterator[Block | Heading | Entry]:
        while True:
            preamble = self._preamble()
            if self._position >= len(self._lines):
                return
            if heading := self._heading(preamble):
                is_section = self._is_page and preamble.style not in ("discrete", "float")
                yield heading if is_section else bold(heading.markdown)
                if is_section and heading.level == 0 and not self._has_section:
                    yield self._header()
                self._has_section |= is_section
            elif (
                self._has_section
                and (item := _item(self._line()))
                and item.term
                and not preamble.style.isupper()
            ):
                yield bold(preamble.caption)
                yield from self._entries(item.marker)
            else:
                yield from self._block(preamble, ())

    def _header(self) -> Block:
        """Under a document's title, the lines for its authors and revision mix with attribute entries."""
        lines = []
        while (line := self._line()) and not (_HEADING.fullmatch(line) or _DELIMITER.fullmatch(line)):
            if entry := ENTRY.fullmatch(line):
                self._inline.attributes.assign(entry)
            elif _is_options(line) or ANCHOR.fullmatch(line) or _item(line):
                break
            elif not _is_comment(line):
                lines.append(line)
            self._position += 1
        return self._prose(lines)

    def _entries(self, marker: str) -> Iterator[Block | Entry]:
        plain: list[str] = []
        for terms, blocks in self._list_items(marker, ()):
            texts = [" ".join(term.replace("`", "").split()) for term in terms]
            names = tuple(name for text in texts for name in identifier_names(text))
            if names and blocks:
                yield Block("prose", listing(plain))
                yield Entry(", ".join(texts), ", ".join(map(code_span, texts)), names, blocks)
                plain = []
            else:
                plain.append(_item_text(terms, blocks))
        yield Block("prose", listing(plain))

    def _line(self, ahead: int = 0) -> str:
        position = self._position + ahead
        return self._lines[position].rstrip() if position < len(self._lines) else ""

    def _inside(self, lines: list[str]) -> list[Block]:
        return [item for item in Parser(lines, self._inline).items() if isinstance(item, Block) and item.text]

    def _preamble(self) -> _Preamble:
        """Read up to the next block, past blank lines, comments and attribute entries."""
        preamble = _Preamble()
        while self._position < len(self._lines):
            line = self._line()
            if entry := ENTRY.fullmatch(line):
                self._inline.attributes.assign(entry)
            elif anchor := ANCHOR.fullmatch(line):
                preamble.ids.append(anchor[1])
            elif caption := _CAPTION.fullmatch(line):
                preamble.caption = self._inline.rewrite(caption[1])
            elif _is_options(line):
                options = read_options(self._inline.attributes.substitute(line[1:-1]))
                style, *shorthands = re.split(r"(?=[#.%])", options.pop("1", ""))
                preamble.style = style or preamble.style
                preamble.ids += [part[1:] for part in shorthands if part.startswith("#")]
                preamble.ids += [options["id"]] if "id" in options else []
                preamble.options |= options
            elif line and not _is_comment(line):
                break
            self._position += 1
        return preamble

    def _heading(self, preamble: _Preamble) -> Heading | None:
        line = self._line()
        if found := _HEADING.fullmatch(line):
            level, source = len(found[1]) - 1, found[2].removesuffix(f" {found[1]}")
            self._position += 1
        elif self._is_page and is_underline(line, self._line(1)):
            level, source = "=-~^+".index(self._line(1)[0]), line
            self._position += 2
        else:
            return None
        # An anchor after a heading's text is its ID, but one within the text only leads to it too.
        aliases = [*ANCHOR.findall(source), *preamble.ids]
        id = aliases.pop() if preamble.ids or (source.endswith("]]") and " [[" in source and aliases) else ""
        markdown = self._inline.rewrite(source)
        level += self._inline.attributes.level_offset
        return Heading(level, self._inline.plain(markdown), markdown, id, tuple(aliases))

    def _block(self, preamble: _Preamble, open_lists: tuple[str, ...]) -> list[Block]:
        line = self._line()
        if _DELIMITER.fullmatch(line):
            blocks = self._delimited(line, preamble)
        elif line in _BREAKS or _MACRO.fullmatch(line):
            self._position += 1
            options = read_options(line.partition("[")[2][:-1]) if line.startswith("image") else {}
            blocks = [Block("prose", self._inline.rewrite(options.get("alt") or options.get("1", "")))]
        elif (item := _item(line)) and preamble.style not in ("source", "listing", "literal"):
            blocks = [self._list(item.marker, open_lists)]
        else:
            blocks = self._paragraph(preamble, bool(open_lists))
        if preamble.style == "comment":
            return []
        if preamble.style in _ADMONITIONS:
            return [
                admonition(admonition_label(preamble.style.lower(), preamble.caption.rstrip(".")), blocks)
            ]
        blocks = [block for block in blocks if block.text]
        return [bold(preamble.caption), *blocks] if preamble.caption and blocks else blocks

    def _delimited(self, line: str, preamble: _Preamble) -> list[Block]:
        closer = "```" if line.startswith("```") else line
        self._position += 1
        start = self._position
        while self._position < len(self._lines) and self._line() != closer:
            self._position += 1
        lines = self._lines[start : self._position]
        self._position += 1
        if closer == "```":
            return self._code(lines, line[3:].strip(), preamble)
        if line[0] in "|,:!":
            return self._table(lines, line, preamble)
        if line[0] == "/":
            return []
        if line[0] == "+" and preamble.style not in ("stem", "latexmath", "asciimath"):
            return _html(lines, self._inline)
        if (line != "--" and line[0] in "-.+") or preamble.style in ("source", "listing", "literal"):
            return self._code(lines, self._language(preamble), preamble)
        blocks = self._inside(lines)
        return (
            [self._quotation(blocks, preamble)] if line[0] == "_" and not preamble.style.isupper() else blocks
        )

    def _paragraph(self, preamble: _Preamble, is_in_list: bool) -> list[Block]:
        is_code = preamble.style in ("source", "listing", "literal", "verse")
        lines = [self._line()]
        self._position += 1
        lines += self._rest_of_paragraph(is_in_list, is_code)
        if is_code or (lines[0][:1] in " \t" and preamble.style != "normal"):
            return self._code(dedent("\n".join(lines)).split("\n"), self._language(preamble), preamble)
        kind, colon, rest = lines[0].partition(": ")
        if colon and kind in _ADMONITIONS:
            preamble.style, lines[0] = kind, rest
        blocks = [self._prose(lines)]
        return [self._quotation(blocks, preamble)] if preamble.style == "quote" else blocks

    def _rest_of_paragraph(self, is_in_list: bool, is_code: bool = False) -> list[str]:
        lines = []
        while line := self._line():
            if is_in_list and (line == "+" or (not is_code and _item(line))):
                break
            if not is_code and (_DELIMITER.fullmatch(line) or _is_options(line) or ANCHOR.fullmatch(line)):
                break
            if is_code or not _is_comment(line):
                lines.append(line)
            self._position += 1
        return lines

    def _prose(self, lines: list[str]) -> Block:
        return Block("prose", self._inline.rewrite("\n".join(_unescaped(line).strip() for line in lines)))

    def _language(self, preamble: _Preamble) -> str:
        if preamble.style not in ("", "source"):
            return "" if preamble.style in ("listing", "literal", "verse") else preamble.style
        default = self._inline.attributes.get("source-language", "") if preamble.style else ""
        return preamble.options.get("2") or preamble.options.get("language") or default

    def _code(self, lines: list[str], language: str, preamble: _Preamble) -> list[Block]:
        code = "\n".join(_unescaped(line) for line in lines if not _REGION_MARK.fullmatch(line))
        if re.search(r"(?<![-\w])(?:attributes|normal)", preamble.options.get("subs", "")):
            code = self._inline.attributes.substitute(code)
        if preamble.options.get("indent") == "0":
            code = dedent(code)
        return [fence(code.strip("\n"), "".join(language.split()[:1]))] if code.strip() else []

    def _quotation(self, blocks: list[Block], preamble: _Preamble) -> Block:
        origin = ", ".join(filter(None, map(preamble.options.get, ("2", "3"))))
        return quote(
            join([*blocks, Block("prose", f"— {self._inline.rewrite(origin)}")] if origin else blocks)
        )

    def _table(self, lines: list[str], delimiter: str, preamble: _Preamble) -> list[Block]:
        rows = [[*map(self._cell, row)] for row in read_rows(lines, delimiter, preamble.options)]
        if not any(
            block.kind != "prose" or "```" in block.text for row in rows for cell in row for block in cell
        ):
            return [table([[join(cell) for cell in row] for row in rows])] if rows else []
        # Code does not fit in a pipe table, so each row is a list item.
        return [Block("prose", listing(join(block for cell in row for block in cell) for row in rows))]

    def _cell(self, cell: Cell) -> list[Block]:
        if not (text := cell.text.strip()):
            return []
        if cell.style == "a":
            return self._inside(text.split("\n"))
        if cell.style == "l" and "\n" in text:
            return [fence(text)]
        text = text if cell.style == "l" else self._inline.rewrite(text)
        return [Block("prose", code_span(text) if cell.style in ("l", "m") and "`" not in text else text)]

    def _list(self, marker: str, open_lists: tuple[str, ...]) -> Block:
        texts = [_item_text(terms, blocks) for terms, blocks in self._list_items(marker, open_lists)]
        return Block("prose", listing(texts, None if marker[0] in "-*:;" else 1))

    def _list_items(
        self, marker: str, open_lists: tuple[str, ...]
    ) -> Iterator[tuple[list[str], list[Block]]]:
        """Each item's terms, if it is in a description list, and its blocks."""
        terms: list[str] = []
        while (item := _item(self._line())) and item.marker == marker:
            self._position += 1
            if item.term:
                terms.append(self._inline.rewrite(item.term))
            if blocks := self._item_blocks(item, (*open_lists, marker)):  # Terms in a row share their blocks.
                yield terms, blocks
                terms = []
        if terms:
            yield terms, []

    def _item_blocks(self, item: _Item, open_lists: tuple[str, ...]) -> list[Block]:
        """Read an item's text, the blocks that `+` attaches to it, and the lists inside it."""
        if not item.text:  # A term's description may follow blank lines.
            start = self._position
            self._skip_blank_lines()
            if _HEADING.fullmatch(self._line()) or is_underline(self._line(), self._line(1)):
                self._position = start
        opening = self._prose([item.text, *self._rest_of_paragraph(is_in_list=True)])
        blocks = [opening] if opening.text else []
        while self._position < len(self._lines):
            start = self._position
            is_apart = self._skip_blank_lines()
            line = self._line()
            anchored = _item(self._line(1)) if ANCHOR.fullmatch(line) else None
            following = _item(line) or anchored
            if following and following.marker in open_lists:
                self._position += bool(anchored)
                break
            if line == "+":
                self._position += 1
            elif not (following or line[:1].isspace() or (not is_apart and _is_options(line))):
                self._position = start
                break
            preamble = self._preamble()
            if self._position < len(self._lines):
                if (sibling := _item(self._line())) and sibling.marker in open_lists:
                    break
                blocks += self._block(preamble, open_lists)
        return blocks

    def _skip_blank_lines(self) -> bool:
        start = self._position
        while self._position < len(self._lines) and not self._line():
            self._position += 1
        return self._position > start


def _item(line: str) -> _Item | None:
    if found := _ITEM.fullmatch(line):
        marker = re.sub(r"[a-z]+", "a", re.sub(r"\d+|(?<=<)\.", "1", found[1]))
        return _Item(re.sub(r"[A-Z]", "A", marker), found[2])
    if ("::" in line or ";;" in line) and (found := _TERM.fullmatch(line)):
        return _Item(found[2], found[3] or "", found[1])
    return None


def _item_text(terms: list[str], blocks: list[Block]) -> str:
    return lead_in(", ".join(terms) + ":", blocks) if terms and blocks else ", ".join(terms) or join(blocks)


def _is_options(line: str) -> bool:
    """A paragraph can start and end with brackets too."""
    return bool(_OPTIONS.fullmatch(line)) and (line.count("]") == 1 or '"' in line)


def _is_comment(line: str) -> bool:
    return line.startswith("//") and not line.startswith("///")


def _unescaped(line: str) -> str:
    return line[1:] if line.startswith("\\") and DIRECTIVE.fullmatch(line[1:]) else line


def _html(lines: list[str], inline: Inline) -> list[Block]:
    from indexer.extract.html import fragment_blocks

    return fragment_blocks("\n".join(lines), inline.links)
