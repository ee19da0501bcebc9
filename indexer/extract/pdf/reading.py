"""A PDF as lines of text with their places. Only this module talks to PDFium."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from indexer.errors import Opaque, Unreadable
from indexer.extract.secrets import blank_secrets
from indexer.text.lines import one_line

raw = pdfium.raw

HYPHEN = "\xad"
"""This ends a line whose last word goes on in the next."""

_LINE = re.compile(r"[^\s\ufffe\x02][^\r\n\ufffe\x02]*+[\ufffe\x02]?")
_MONOSPACED = re.compile(
    rb"mono(?!type)|courier|consol|menlo|monaco|typewriter|code|(?:cm|sf|ec|tx)[a-z]?tt", re.I
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_FIXED_PITCH = 1


@dataclass(frozen=True, slots=True)
class Line:
    """Lengths are in points, along and across the text, whichever way the page is turned."""

    text: str
    left: float
    right: float
    baseline: float
    """It falls from each line to the next."""
    size: float
    is_code: bool
    is_upright: bool = True


@dataclass
class Page:
    lines: list[Line]
    bottom: float
    top: float
    is_picture: bool = False


class Bookmark(NamedTuple):
    level: int
    title: str
    page: int
    height: float | None


class Pdf(NamedTuple):
    title: str
    pages: list[Page]
    bookmarks: list[Bookmark]


def read_pdf(body: bytes) -> Pdf:
    try:
        with closing(pdfium.PdfDocument(body)) as document:
            pages = [_page(document[number]) for number in range(len(document))]
            _blank_secrets(pages)
            return Pdf(one_line(document.get_metadata_value("Title")), pages, list(_bookmarks(document)))
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Opaque("encrypted PDF") from None
        raise Unreadable("it is not a PDF, or is damaged; export it again, or exclude it") from None


def _bookmarks(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    """A bookmark that leads nowhere only groups others, and starts where the next one does."""
    waiting: list[tuple[int, str]] = []
    for bookmark in document.get_toc():
        waiting = [entry for entry in waiting if entry[0] < bookmark.level]
        waiting.append((bookmark.level, blank_secrets(_clean(bookmark.get_title()))))
        destination = bookmark.get_dest()
        page = destination.get_index() if destination else None
        if page is None or page >= len(document):
            continue
        mode, place = destination.get_view()
        position = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0, raw.PDFDEST_VIEW_FITBH: 0}.get(mode, 9)
        height = place[position] or None if position < len(place) else None
        yield from (Bookmark(level, title, page, height) for level, title in waiting if title)
        waiting = []


def _page(page: pdfium.PdfPage) -> Page:
    with closing(page), closing(page.get_textpage()) as text_page:
        lines = list(_Characters(text_page).lines())
        _, bottom, _, top = page.get_bbox()
        is_picture = not lines and any(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
        return Page(lines, bottom, top, is_picture)


class _Characters:
    """Asking about every character would be slow, so a line is judged by three of them."""

    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._page = text_page.raw
        self._text: str = text_page.get_text_range(errors="replace")
        self._x, self._y, self._flags = ctypes.c_double(), ctypes.c_double(), ctypes.c_int()
        self._matrix, self._name = raw.FS_MATRIX(), ctypes.create_string_buffer(200)

    def lines(self) -> Iterator[Line]:
        # PDFium counts in UTF-16, where some characters take two places.
        position = offset = 0
        for found in _LINE.finditer(self._text):
            offset += _utf16_length(self._text[position : found.start()])
            position = found.start()
            text = found[0].rstrip()
            if cleaned := _clean(text.replace("\ufffe", HYPHEN).replace("\x02", HYPHEN)):
                middle = len(text[: len(text) // 2 + 1].rstrip()) - 1
                places = (offset + _utf16_length(text[:end]) for end in (0, middle, len(text) - 1))
                yield self._line(
                    cleaned, [raw.FPDFText_GetCharIndexFromTextIndex(self._page, at) for at in places]
                )

    def _line(self, text: str, samples: list[int]) -> Line:
        raw.FPDFText_GetMatrix(self._page, samples[1], self._matrix)
        matrix = self._matrix
        angle = math.atan2(matrix.b, matrix.a)
        (left, _), (_, baseline), (last, _) = (self._origin(sample, angle) for sample in samples)
        size = raw.FPDFText_GetFontSize(self._page, samples[1]) * math.hypot(matrix.c, matrix.d)
        size = round(size, 1) if 0.1 < size < 10_000 else 10.0
        is_code = all(map(self._is_monospaced, samples))
        return Line(text, left, last + 0.6 * size, baseline, size, is_code, abs(angle) < 0.1)

    def _origin(self, index: int, angle: float) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._page, index, self._x, self._y)
        x, y, cosine, sine = self._x.value, self._y.value, math.cos(angle), math.sin(angle)
        return x * cosine + y * sine, y * cosine - x * sine

    def _is_monospaced(self, index: int) -> bool:
        if not raw.FPDFText_GetFontInfo(self._page, index, self._name, len(self._name), self._flags):
            return False
        name = self._name.value.replace(b"nicode", b"")
        return bool(self._flags.value & _FIXED_PITCH or _MONOSPACED.search(name))


def _utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def _clean(text: str) -> str:
    return one_line(_LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text))


def _blank_secrets(pages: list[Page]) -> None:
    """This comes first, while a key's lines are as they were printed."""
    whole = "\n".join(line.text for page in pages for line in page.lines)
    if (blanked := blank_secrets(whole)) != whole:
        texts = iter(blanked.split("\n"))
        for page in pages:
            page.lines = [replace(line, text=next(texts)) for line in page.lines]
