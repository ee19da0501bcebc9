"""Where a PDF's sections start: at the entries of its outline, or else at its larger lines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from indexer.extract.pdf.paragraphs import Style
from indexer.extract.pdf.reading import HYPHEN, Bookmark, Line, Page

LARGER = 1.15
"""A line is a heading if its size is this many times that of the text."""
MAX_LINES = 3
MAX_CHARS = 150

_NUMBERING = re.compile(r"\A(?:(?:chapter|appendix|part|section) \w{1,4}\b|(?:[a-z]|\d+)(?:\.\d+)*\.? )")


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    """It takes the place of the page's lines from `start` up to `end`, which may be none."""
    end: int


def from_bookmarks(bookmarks: list[Bookmark], pages: list[Page]) -> dict[int, list[Heading]]:
    """Each page's headings, in the order of its lines."""
    by_page: defaultdict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    return {number: list(_placed(found, pages[number].lines)) for number, found in by_page.items()}


def _placed(bookmarks: list[Bookmark], lines: list[Line]) -> Iterator[Heading]:
    printed: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for start in range(len(lines)):
        for end in range(start + 1, min(start + MAX_LINES, len(lines)) + 1):
            text = " ".join(line.text for line in lines[start:end]).lower()
            for spelling in {_letters(text), _letters(_NUMBERING.sub("", text))}:
                printed[spelling].append((start, end))

    position = 0
    for level, title, _, height in bookmarks:
        # A bookmark's height is near the top of its heading, or near its baseline.
        below = (n for n in range(position, len(lines)) if height is None or lines[n].baseline <= height + 2)
        near = next(below, len(lines))
        spellings = {_letters(title.lower()), _letters(_NUMBERING.sub("", title.lower()))} - {""}
        spans = [span for spelling in spellings for span in printed[spelling] if span[0] >= position]
        if height is not None and (close := [span for span in spans if abs(span[0] - near) <= MAX_LINES]):
            spans = close
        elif height is not None:
            spans = [span for span in spans if span[0] > near]
        # Of the places where the title is printed, the heading is the largest, and then the first.
        start, end = min(spans, key=lambda span: (-lines[span[1] - 1].size, span), default=(near, near))
        yield Heading(level, title, start, end)
        position = end


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def by_size(pages: list[Page], style: Style, title: str) -> dict[int, list[Heading]]:
    runs = {number: list(_large_runs(page.lines, style)) for number, page in enumerate(pages)}
    runs[0] = [run for run in runs[0] if _text(pages[0].lines[run]) != title]
    sizes = sorted({pages[number].lines[run.start].size for number in runs for run in runs[number]})
    levels = {size: level for level, size in enumerate(reversed(sizes))}
    return {
        number: [
            Heading(levels[page.lines[run.start].size], _text(page.lines[run]), run.start, run.stop)
            for run in runs[number]
        ]
        for number, page in enumerate(pages)
    }


def largest_line(page: Page, style: Style) -> str:
    """The page's largest heading, which on a first page is the title. It is empty if there is none."""
    runs = _large_runs(page.lines, style)
    largest = max(runs, key=lambda run: page.lines[run.start].size, default=None)
    return _text(page.lines[largest]) if largest else ""


def _large_runs(lines: list[Line], style: Style) -> Iterator[slice]:
    start = 0
    for end in range(1, len(lines) + 1):
        first = lines[start]
        if end < len(lines) and lines[end].size == first.size:
            is_close = 0 <= lines[end - 1].baseline - lines[end].baseline < 1.6 * first.size
            if is_close:
                continue
        if first.size >= LARGER * style.size and first.is_upright and end - start <= MAX_LINES:
            text = _text(lines[start:end])
            if len(text) <= MAX_CHARS and re.search(r"[^\W\d_]{2}", text):
                yield slice(start, end)
        start = end


def _text(lines: list[Line]) -> str:
    return " ".join(line.text for line in lines).replace(HYPHEN + " ", "").replace(HYPHEN, "")
