"""What a PDF repeats for the sake of paper: running heads, page numbers and tables of contents."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from indexer.extract.pdf.paragraphs import Style
from indexer.extract.pdf.reading import Line, Page

MARGIN = 0.17
"""The share of a page's height, at the top and at the bottom, in which a running head can be."""
MAX_ROWS = 3
"""How many rows a head or a foot can have."""
MIN_ENTRIES = 4

_ROMAN = re.compile(r"\A[ivxlc]{1,7}\b|\b[ivxlc]{1,7}\Z")
_NUMBER = re.compile(r"(?<![\d.])\d{1,5}(?!\.?\d)")
_LEADER = re.compile(r"(?<![.·])(?<![.·] )(?:[.·] ?){2,}+ ?(\d{1,5}|[ivxlc]{1,7})(?:, ?\d{1,5})*+\Z")


class _Row(NamedTuple):
    """The lines that are nearest to an edge of a page."""

    lines: list[Line]
    is_apart: bool
    """There is more space between it and the text than between two lines."""

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


def drop_running_heads(pages: list[Page], style: Style) -> None:
    """Drop rows from the edges of the pages inwards, so long as they are alike from page to page."""
    for _ in range(MAX_ROWS):
        for is_top in (False, True):
            found = enumerate(_outer_row(page, is_top, style) for page in pages)
            rows = {number: row for number, row in found if row}
            running = list(_running(rows, len(pages)))
            emptied = sum(len(rows[number].lines) == len(pages[number].lines) for number in running)
            if 2 * emptied <= len(running):  # Otherwise the rows are all that the pages say.
                for number in running:
                    pages[number].lines = [
                        line for line in pages[number].lines if line not in rows[number].lines
                    ]


def _outer_row(page: Page, is_top: bool, style: Style) -> _Row | None:
    """None if the outermost text is not in the margin, or is as large as a heading."""
    upright = [line for line in page.lines if line.is_upright]

    def depth(line: Line) -> float:
        return page.top - line.baseline if is_top else line.baseline - page.bottom

    height = page.top - page.bottom
    depths = sorted({round(depth(line)) for line in upright})
    if not depths or depths[0] > MARGIN * height:
        return None
    lines = [line for line in upright if depth(line) < depths[0] + style.size / 2]
    if any(line.size > 1.25 * style.size for line in lines):
        return None
    # Far out in the margin, the space may come after further rows of the same head.
    rows_ahead = MAX_ROWS if depths[0] < MARGIN / 2 * height else 1
    inner = [each for each in depths if each >= depths[0] + style.size / 2][:rows_ahead]
    gap = max((after - before for before, after in pairwise([depths[0], *inner])), default=height)
    return _Row(lines, gap > (style.leading + 0.3) * style.size)


def _running(rows: dict[int, _Row], page_count: int) -> Iterator[int]:
    """The pages whose row is at a height where most rows stand apart, and repeat or count the pages."""
    by_height: defaultdict[int, list[int]] = defaultdict(list)
    for number, row in rows.items():
        by_height[round(row.lines[0].baseline / 2)].append(number)
    for numbers in by_height.values():
        marks = {number: set(_marks(rows[number], number)) for number in numbers}
        counts = Counter(mark for found in marks.values() for mark in found)
        alike = {number for number in numbers if any(counts[mark] > 1 for mark in marks[number])}
        apart = {number for number in numbers if rows[number].is_apart}
        if len(alike & apart) >= max(0.6 * len(numbers), 0.2 * page_count, min(page_count, 3)):
            yield from alike | apart
        else:
            for number in apart:
                text = rows[number].text
                if _NUMBER.fullmatch(text) and (number in alike or int(text) == number + 1):
                    yield number


def _marks(row: _Row, page: int) -> Iterator[str | int]:
    """What a running head shares with others: its words, or how far its number is from the page's."""
    yield _ROMAN.sub("", row.text)
    yield from (int(number) - page for number in _NUMBER.findall(row.text))


def drop_contents(pages: list[Page]) -> None:
    """Drop the entries of tables of contents and indexes: lines whose dots lead to a page's number."""
    for page in pages:
        leaders = (_LEADER.search(line.text) for line in page.lines)
        are_entries = [bool(end and (end[1].isalpha() or int(end[1]) <= len(pages))) for end in leaders]
        if sum(are_entries) >= MIN_ENTRIES:
            page.lines = [
                line for line, is_entry in zip(page.lines, are_entries, strict=True) if not is_entry
            ]
