"""What a PDF repeats for the sake of paper: running heads, page numbers and tables of contents."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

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


def drop_running_heads(pages: list[Page], style: Style) -> None:
    """Drop rows from the edges of the pages inwards, so long as they are alike from page to page."""
    for _ in range(MAX_ROWS):
        for is_top in (False, True):
            rows = {number: _outer_row(page, is_top, style) for number, page in enumerate(pages)}
            running = _running({number: row for number, row in rows.items() if row}, len(pages))
            emptied = sum(len(rows[number]) == len(pages[number].lines) for number in running)
            if 2 * emptied <= len(running):  # Otherwise the rows are all that the pages say.
                for number in running:
                    pages[number].lines = [line for line in pages[number].lines if line not in rows[number]]


def _outer_row(page: Page, is_top: bool, style: Style) -> list[Line]:
    """The lines that are nearest to an edge, if they are in the margin and stand apart from the text."""
    upright = [line for line in page.lines if line.is_upright]

    def depth(line: Line) -> float:
        return page.top - line.baseline if is_top else line.baseline - page.bottom

    depths = sorted({round(depth(line)) for line in upright})
    if not depths or depths[0] > MARGIN * (page.top - page.bottom):
        return []
    row = [line for line in upright if depth(line) < depths[0] + style.size / 2]
    inner = [each for each in depths if each >= depths[0] + style.size / 2][:MAX_ROWS]
    steps = [after - before for before, after in zip(depths[:1] + inner, inner, strict=False)]
    is_deep_in_margin = depths[0] < MARGIN / 2 * (page.top - page.bottom)
    gap = max(steps if is_deep_in_margin else steps[:1], default=page.top - page.bottom)
    is_apart = gap > (style.leading + 0.3) * style.size
    return row if is_apart and all(line.size <= 1.25 * style.size for line in row) else []


def _running(rows: dict[int, list[Line]], page_count: int) -> list[int]:
    """The pages whose row is at a height where most rows repeat, or count the pages."""
    by_height: defaultdict[int, list[int]] = defaultdict(list)
    for number, row in rows.items():
        by_height[round(row[0].baseline / 2)].append(number)
    running: list[int] = []
    for numbers in by_height.values():
        marks = {number: set(_marks(rows[number], number)) for number in numbers}
        counts = Counter(mark for found in marks.values() for mark in found)
        alike = [number for number in numbers if any(counts[mark] > 1 for mark in marks[number])]
        if len(alike) >= 0.6 * len(numbers) and len(alike) >= max(min(page_count, 3), 0.2 * page_count):
            running += numbers
        else:
            running += (number for number in numbers if _is_only_its_number(rows[number], number, counts))
    return running


def _marks(row: list[Line], page: int) -> Iterator[str | int]:
    """What a running head shares with others: its words, or how far its number is from the page's."""
    text = " ".join(line.text for line in row)
    yield _ROMAN.sub("", text)
    numbers = [int(number) for number in _NUMBER.findall(text)]
    yield from (number - page for number in numbers)


def _is_only_its_number(row: list[Line], page: int, counts: Counter[str | int]) -> bool:
    text = " ".join(line.text for line in row)
    return bool(_NUMBER.fullmatch(text)) and (int(text) == page + 1 or counts[int(text) - page] > 1)


def drop_contents(pages: list[Page]) -> None:
    """Drop the entries of tables of contents and indexes: lines whose dots lead to a page's number."""
    for page in pages:
        leaders = (_LEADER.search(line.text) for line in page.lines)
        are_entries = [bool(end and (end[1].isalpha() or int(end[1]) <= len(pages))) for end in leaders]
        if sum(are_entries) >= MIN_ENTRIES:
            page.lines = [
                line for line, is_entry in zip(page.lines, are_entries, strict=True) if not is_entry
            ]
