"""What a Word document's styles and numbering mean."""

import re
from dataclasses import dataclass, replace

from docx.document import Document as WordFile
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.parser import parse_xml
from lxml.etree import _Element as Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MAX_LEVEL = 8

_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|typewriter|\bcode\b", re.IGNORECASE)
_CODE_STYLE = re.compile(r"\bcode|verbatim|preformatted|listing\b", re.IGNORECASE)
_HEADING_STYLE = re.compile(r"heading ([1-9])", re.IGNORECASE)
_CONTENTS_STYLE = re.compile(r"toc (?:\d|heading)|table of figures|index \d", re.IGNORECASE)
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")


def value(parent: Element | None, *path: str) -> str | None:
    """The `val` of a descendant. It is empty if the element has none, and None if there is no element."""
    for name in path:
        parent = None if parent is None else next(parent.iterchildren(W + name), None)
    return None if parent is None else parent.get(W + "val", "")


def number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"[0-9]{1,9}", text) else default


def related_part(file: WordFile, kind: str) -> tuple[object, Element] | None:
    for relation in file.part.rels.values():
        if relation.reltype == kind and not relation.is_external:
            return relation.target_part, parse_xml(relation.target_part.blob)
    return None


@dataclass(frozen=True)
class Look:
    """The formatting that says what a paragraph or a run is."""

    heading: int | None = None
    """A heading's level, or 0 for the title."""
    numbering: str = ""
    depth: int = 0
    is_code: bool = False
    is_bold: bool = False
    is_struck: bool = False
    is_raised: bool = False
    is_hidden: bool = False
    is_quote: bool = False
    is_contents: bool = False

    def with_paragraph(self, properties: Element | None) -> "Look":
        look = self
        if (level := value(properties, "outlineLvl")) is not None:
            look = replace(look, heading=number(level, 9) + 1 if number(level, 9) <= MAX_LEVEL else None)
        if (numbering := value(properties, "numPr", "numId")) is not None:
            look = replace(look, numbering=numbering)
        if (depth := value(properties, "numPr", "ilvl")) is not None:
            look = replace(look, depth=min(number(depth, 0), MAX_LEVEL))
        return look

    def with_run(self, properties: Element | None) -> "Look":
        look = self
        for child in () if properties is None else properties:
            is_on = child.get(W + "val") not in ("0", "false", "off")
            if child.tag == W + "rFonts" and (font := child.get(W + "ascii")):
                look = replace(look, is_code=bool(_MONOSPACED.search(font)))
            elif child.tag == W + "b":
                look = replace(look, is_bold=is_on)
            elif child.tag in (W + "strike", W + "dstrike"):
                look = replace(look, is_struck=is_on)
            elif child.tag == W + "vertAlign":
                look = replace(look, is_raised=child.get(W + "val") == "superscript")
            elif child.tag == W + "vanish":
                look = replace(look, is_hidden=is_on)
        return look


class Styles:
    def __init__(self, file: WordFile) -> None:
        elements = file.styles.element.iterchildren(W + "style")
        self._elements = {style.get(W + "styleId"): style for style in elements}
        self._looks: dict[tuple[str, Look], Look] = {}

    def look(self, id: str | None, base: Look) -> Look:
        """`base` under a style. Built-in styles have English names in files of every language."""
        if id is None or id not in self._elements:
            return base
        if (id, base) not in self._looks:
            self._looks[id, base] = base  # A style that is based on itself ends here.
            style = self._elements[id]
            name = value(style, "name") or ""
            look = self.look(value(style, "basedOn"), base)
            look = look.with_paragraph(style.find(W + "pPr")).with_run(style.find(W + "rPr"))
            if heading := _HEADING_STYLE.fullmatch(name):
                look = replace(look, heading=int(heading[1]))
            elif name.lower() in ("title", "subtitle"):
                look = replace(look, heading=0 if name.lower() == "title" else None)
            elif _CONTENTS_STYLE.fullmatch(name):
                look = replace(look, is_contents=True)
            elif _CODE_STYLE.search(name):
                look = replace(look, is_code=True)
            elif re.search("quot|block text", name, re.IGNORECASE):
                look = replace(look, is_quote=True)
            self._looks[id, base] = look
        return self._looks[id, base]


class Numbering:
    """Word stores no numbers for lists and headings, so they are counted here."""

    def __init__(self, file: WordFile) -> None:
        self._lists: dict[str | None, tuple[str, dict[int, Element]]] = {}
        self._restarts: dict[str | None, dict[int, int]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        if not (part := related_part(file, RELATIONSHIP_TYPE.NUMBERING)):
            return
        patterns = {
            pattern.get(W + "abstractNumId"): {_depth(level): level for level in pattern.iter(W + "lvl")}
            for pattern in part[1].iterchildren(W + "abstractNum")
        }
        for each in part[1].iterchildren(W + "num"):
            pattern_id = value(each, "abstractNumId") or ""
            self._lists[each.get(W + "numId")] = pattern_id, patterns.get(pattern_id, {})
            self._restarts[each.get(W + "numId")] = {
                _depth(override): number(start, 1)
                for override in each.iterchildren(W + "lvlOverride")
                if (start := value(override, "startOverride"))
            }

    def next_label(self, look: Look) -> str | None:
        """The label of a paragraph, such as "-", "2." or "3.1"; None if it is in no list."""
        pattern_id, levels = self._lists.get(look.numbering, ("", {}))
        if look.depth not in levels:
            return None
        level = levels[look.depth]
        if value(level, "numFmt") in ("bullet", "none"):
            return "-"
        before = self._counts.get(pattern_id, {})
        counts = self._counts[pattern_id] = {depth: n for depth, n in before.items() if depth <= look.depth}
        following = counts[look.depth] + 1 if look.depth in counts else number(value(level, "start"), 1)
        counts[look.depth] = self._restarts[look.numbering].pop(look.depth, following)

        def written(placeholder: re.Match[str]) -> str:
            depth = int(placeholder[1]) - 1
            return _numeral(counts.get(depth, 1), value(levels.get(depth), "numFmt") or "")

        return re.sub(r"%([1-9])", written, (value(level, "lvlText") or "")[:100]).strip() or "-"


def _depth(element: Element) -> int:
    return number(element.get(W + "ilvl"), 0)


def _numeral(count: int, format: str) -> str:
    text = str(count)
    if format.endswith("Letter") and 1 <= count <= 26:
        text = chr(ord("a") + count - 1)
    elif format.endswith("Roman") and 1 <= count <= len(_ROMAN):
        text = _ROMAN[count - 1]
    return text.upper() if format.startswith("upper") else text
