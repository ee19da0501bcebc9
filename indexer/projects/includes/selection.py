"""The parts of a file that an include can ask for. One that isn't there raises `NotIncluded`.

A page may take thousands of parts from one file, so what is learned of a whole file is cached.
"""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from indexer.extract.markdown.patterns import FENCE, FLAGS
from indexer.projects.includes.expansion import CACHED_FILES, TOO_LARGE, NotIncluded

NO_PART = "missing part of an include"
Span = tuple[int | None, int | None]
"""A span is its first and last line, from 1, or from the end if negative. None is an open end."""

_MAX_REPEATS = 4
_HEADING = re.compile(rf"{FENCE}|^(?P<marks>\#{{1,6}})(?=[ \t])(?P<text>[^\n]*+)", FLAGS)


class Markers(NamedTuple):
    """These patterns find the lines that open and close a region. The first group is its name."""

    start: re.Pattern[str]
    end: re.Pattern[str]

    def is_marker(self, line: str) -> bool:
        return bool(self.start.search(line) or self.end.search(line))


@lru_cache(CACHED_FILES)
def lines_of(text: str) -> tuple[str, ...]:
    return tuple(text.removesuffix("\n").split("\n"))


@lru_cache(CACHED_FILES)
def marked_lines(text: str, marker: re.Pattern[str]) -> Mapping[str, list[int]]:
    """Return where a marker is in `lines_of(text)`, by the name in its first group."""
    places = defaultdict(list)
    for place, line in enumerate(lines_of(text)):
        if found := marker.search(line):
            places[found[1]].append(place)
    return dict(places)


def number(text: str) -> int | None:
    """Return None if the text is empty."""
    if not text.strip():
        return None
    if not re.fullmatch(r"\s*[-+]?[0-9]{1,9}\s*", text):
        raise NotIncluded("malformed include")
    return int(text)


def spans(ranges: Iterable[str], dash: str) -> list[Span]:
    """Read ranges such as `3`, `5-9`, `5-` and `-9`."""
    parts = (text.partition(dash) for text in ranges if text.strip())
    return [(number(first), number(last if is_range else first)) for first, is_range, last in parts]


def numbered(text: str, wanted: Iterable[Span]) -> str:
    lines = lines_of(text)
    selected: list[str] = []
    for first, last in wanted:
        start = first - 1 if first and first > 0 else first
        end = len(lines) + last + 1 if last and last < 0 else last
        selected += lines[start : None if end is None else max(end, 0)]
        if len(selected) > _MAX_REPEATS * len(lines):
            raise NotIncluded(TOO_LARGE)
    if not selected:
        raise NotIncluded(NO_PART)
    return "\n".join(selected)


def region(text: str, name: str, markers: Markers, *, every: bool = False) -> str:
    """Return the first region of that name, or `every` one, without any marker's line.

    An end marker with no name closes the innermost region.
    """
    lines, starts = lines_of(text), marked_lines(text, markers.start).get(name)
    if not starts:
        raise NotIncluded(NO_PART)
    selected: list[str] = []
    depth = 0
    found = False
    for place in range(starts[0], len(lines)):
        line = lines[place]
        if end := markers.end.search(line):
            if end[1] == name:
                depth = 0
            elif depth > 1 or not end[1]:
                depth = max(depth - 1, 0)
            if found and not depth and (not every or place > starts[-1]):
                break
        elif start := markers.start.search(line):
            if depth or start[1] == name:
                depth += 1
                found = True
        elif depth:
            selected.append(line)
    if not found:
        raise NotIncluded(NO_PART)
    return "\n".join(selected)


def between(text: str, after: str, before: str) -> str:
    """Return the text after one string and before the next. An empty string is an open end."""
    start = _find(text, after) + len(after)
    return text[start : _find(text, before, start) if before else None]


def from_line(text: str, marker: str, *, inclusive: bool) -> str:
    """Return the text from the first line that holds the marker."""
    start, end = _line_around(text, _find(text, marker))
    if not (rest := text[start if inclusive else end + 1 :]):
        raise NotIncluded(NO_PART)
    return rest.removesuffix("\n")


def to_line(text: str, marker: str, *, inclusive: bool) -> str:
    """Return the text up to the first line with the marker. An exclusive end is never line 1."""
    start, end = _line_around(text, _find(text, marker, 0 if inclusive else _line_around(text, 0)[1]))
    return text[: end if inclusive else start - 1]


def _line_around(text: str, position: int) -> tuple[int, int]:
    end = text.find("\n", position)
    return text.rfind("\n", 0, position) + 1, len(text) if end < 0 else end


def _find(text: str, marker: str, start: int = 0) -> int:
    position = text.find(marker, start)
    if position < 0:
        raise NotIncluded(NO_PART)
    return position


def python_object(text: str, name: str) -> str:
    """Return a class, function or method, by its dotted name, with its decorators."""
    if not (span := _python_objects(text).get(name)):
        raise NotIncluded(NO_PART)
    return numbered(text, [span])


@lru_cache(CACHED_FILES)
def _python_objects(text: str) -> Mapping[str, Span]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return dict(_spans_in(ast.parse(text), ""))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}


def _spans_in(scope: ast.AST, prefix: str) -> Iterator[tuple[str, Span]]:
    """Of several definitions with one name, the last counts."""
    for name, node in {node.name: node for node in _definitions(scope)}.items():
        yield prefix + name, (min(line.lineno for line in (node, *node.decorator_list)), node.end_lineno)
        yield from _spans_in(node, f"{prefix}{name}.")


def _definitions(scope: ast.AST) -> Iterator[ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield node
        elif not isinstance(node, ast.expr):
            yield from _definitions(node)


def headings(markdown: str) -> list[re.Match[str]]:
    """Return the `#` lines outside fences, with the groups `marks` and `text`."""
    return [match for match in _HEADING.finditer(markdown) if match["marks"]]


def shift_headings(markdown: str, offset: int) -> str:
    def shifted(match: re.Match[str]) -> str:
        if not match["marks"]:
            return match[0]
        return "#" * min(max(len(match["marks"]) + offset, 1), 6) + match["text"]

    return _HEADING.sub(shifted, markdown) if offset else markdown
