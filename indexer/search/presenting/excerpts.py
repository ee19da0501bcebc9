"""Cut text to a size, keeping the part that matters and every code fence closed."""

import re
from collections.abc import Collection
from itertools import accumulate

from indexer.search.results import GAP
from indexer.text.markdown import closing_fence, open_fence
from indexer.text.terms import terms

# A text may be cut after a line, or in a long line after a sentence, after a word or anywhere.
_PIECES = re.compile(r"[^\n]{1,160}\n|[^\n]{1,160}\Z|[^\n]{1,160}[.?!] |[^\n]{1,160} |[^\n]{1,160}|\n")


def standalone(text: str, start: int, end: int) -> str:
    """Slice Markdown, reopening the fence that the slice starts in and closing the one that it ends in."""
    part = text[start:end].rstrip("\n")
    if opener := open_fence(text[: text.rfind("\n", 0, start) + 1]):
        part = f"{opener}\n{part}"
    if unclosed := open_fence(part):
        part = f"{part}\n{closing_fence(unclosed)}"
    return part


def excerpt(text: str, wanted: Collection[str], room: int) -> str:
    """Return at most `room` characters: the stretch with the most of the wanted terms."""
    if len(text) <= room:
        return text
    pieces = _PIECES.findall(text)
    offsets = [0, *accumulate(map(len, pieces))]
    found = [set(terms(piece)).intersection(wanted) for piece in pieces]
    span = room - 2 * len(GAP + "\n")
    while span > 0:
        start, end = _best_stretch(offsets, found, span)
        result = standalone(text, start, end)
        if start > 0:
            result = f"{GAP}\n{result}"
        if end < len(text):
            result = f"{result}\n{GAP}"
        if len(result) <= room:
            return result
        span -= len(result) - room
    return GAP[: max(room, 0)]


def _best_stretch(offsets: list[int], found: list[set[str]], span: int) -> tuple[int, int]:
    """`found` has the wanted terms of each piece. Of stretches with as many, the earliest is taken."""
    best, best_count, end = (0, span), -1, 0
    for start in range(len(found)):
        while end < len(found) and offsets[end + 1] - offsets[start] <= span:
            end += 1
        if end > start and (start == 0 or found[start]):
            count = len(set().union(*found[start:end]))
            if count > best_count:
                best, best_count = (offsets[start], offsets[end]), count
    return best


def page_end(text: str, start: int, room: int) -> int:
    """Find where to stop reading: after a paragraph or line, if one ends in the second half of the room."""
    if len(text) - start <= room:
        return len(text)
    for mark in ("\n\n", "\n", " "):
        if (end := text.rfind(mark, start + room // 2, start + room)) > start:
            return end + len(mark)
    return start + room
