"""Cut text to a size, keeping the part that matters and every code fence closed."""

import re
from collections.abc import Collection, Iterator
from itertools import accumulate

from indexer.search.results import GAP
from indexer.text.markdown import closing_fence, fence_after, open_fence
from indexer.text.terms import terms

_SENTENCES = re.compile(r".*?(?:[.?!][)\"”]?(?<!e\.g\.)(?<!i\.e\.)(?<!\d\.)\s+|[。？！]\s*|\Z)", re.DOTALL)
_WORDS = re.compile(r"[^\n]{1,80}\s|[^\n]{1,80}|\n")
_ONE_LINE_BLOCK = re.compile(r"[ >]*(?:\||#+ |…$|$)")
_LIST_ITEM = re.compile(r"[ >]*(?:[-*+]|\d+\.) ")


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
    span = room - 2 * len(GAP + "\n")
    pieces = _pieces(text, span)
    offsets = [0, *accumulate(map(len, pieces))]
    found = [set(terms(piece)).intersection(wanted) for piece in pieces]
    while span > 0:
        start, end = _best_stretch(offsets, found, span)
        result = standalone(text, start, end).rstrip(" ")
        if start > 0:
            result = f"{GAP}\n{result}"
        if end < len(text):
            result = f"{result}\n{GAP}"
        if len(result) <= room:
            return result
        span -= len(result) - room
    return GAP[: max(room, 0)]


def _pieces(text: str, span: int) -> list[str]:
    """Split a text wherever it may be cut. Only what is longer than the span is split into words."""
    pieces: list[str] = []
    for piece in _sentences_and_lines(text):
        pieces += _WORDS.findall(piece) if len(piece) > span else [piece]
    return pieces


def _sentences_and_lines(text: str) -> Iterator[str]:
    """Yield each sentence, however it is wrapped, and each heading, row and line of code."""
    opener, prose = None, ""
    for line in text.splitlines(keepends=True):
        before, opener = opener, fence_after(line.rstrip("\n"), opener)
        stands_alone = before or opener or _ONE_LINE_BLOCK.match(line)
        if prose and (stands_alone or _LIST_ITEM.match(line)):
            yield from filter(None, _SENTENCES.findall(prose))
            prose = ""
        if stands_alone:
            yield line
        else:
            prose += line
    yield from filter(None, _SENTENCES.findall(prose))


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
