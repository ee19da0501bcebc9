"""The cells of an AsciiDoc table."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_SPAN = 50

# Before a cell's bar, `2*` repeats it, `2.3+` spans columns and rows, then alignment and style.
_SPECIFIER = re.compile(r"(?:(\d{1,4})?(?:\.(\d{1,4}))?([*+]))?[<^>]?(?:\.[<^>])?([adehlmsv])?")


class Cell(NamedTuple):
    text: str
    style: str = ""
    columns: int = 1
    rows: int = 1


def read_rows(lines: list[str], delimiter: str, options: dict[str, str]) -> list[list[Cell]]:
    """A cell that spans columns is followed by empty ones, and one that spans rows is repeated."""
    format = options.get("format") or {",": "csv", ":": "dsv"}.get(delimiter[0], "psv")
    if format in ("csv", "tsv", "dsv"):
        separator = options.get("separator", "")[:1] or {"csv": ",", "tsv": "\t", "dsv": ":"}[format]
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except (csv.Error, ValueError):
            rows = [line.split(separator) for line in lines]
        return [[Cell(text) for text in row] for row in rows if any(row)]

    separator = options.get("separator") or delimiter[0]
    text = "\n".join(line for line in lines if not re.match("//(?!/)", line)).strip()
    styles = _column_styles(options.get("cols", ""))
    first_line = _cells(text.partition("\n")[0], separator)
    width = len(styles) or sum(cell.columns for cell in first_line) or 1
    table: list[list[Cell]] = []
    row: list[Cell] = []
    spanning: dict[int, Cell] = {}
    for cell in _cells(text, separator):
        while len(row) in spanning and len(row) < width - 1:
            _place(spanning.pop(len(row)), row, spanning)
        is_header = not table and not cell.style
        style = cell.style or (styles[len(row)] if len(row) < len(styles) and not is_header else "")
        _place(cell._replace(style=style), row, spanning)
        while len(row) in spanning:
            _place(spanning.pop(len(row)), row, spanning)
        if len(row) >= width:
            table.append(row)
            row = []
    return [*table, row] if row else table


def _place(cell: Cell, row: list[Cell], spanning: dict[int, Cell]) -> None:
    if cell.rows > 1:
        spanning[len(row)] = cell._replace(rows=cell.rows - 1)
    row += [cell, *[Cell("")] * (cell.columns - 1)]


def _column_styles(columns: str) -> list[str]:
    if re.fullmatch(r"\d{1,3}", columns):
        return [""] * int(columns)
    styles = []
    for column in filter(None, columns and re.split("[,;]", columns.replace(" ", "") + " ")):
        repeat = re.match(r"(\d{1,2})\*", column)
        letter = column.strip()[-1:]
        styles += [letter if letter.isalpha() else ""] * (int(repeat[1]) if repeat else 1)
    return styles


def _cells(text: str, separator: str) -> Iterator[Cell]:
    before, *parts = re.split(rf"(?<!\\){re.escape(separator)}", text)
    specifier = _SPECIFIER.fullmatch(before.strip())
    if not specifier:
        yield Cell(before)
    for number, part in enumerate(parts, 1):
        last_word = part.rsplit(None, 1)[-1] if part[-1:].strip() else ""
        is_apart = last_word != part and number < len(parts)
        following = _SPECIFIER.fullmatch(last_word) if is_apart else None
        content = (part.removesuffix(last_word) if following else part).replace(f"\\{separator}", separator)
        across, down, operator, style = specifier.groups("") if specifier else ("", "", "", "")
        count, rows = (min(max(int(size or 1), 1), MAX_SPAN) for size in (across, down))
        if operator == "*":
            yield from [Cell(content, style)] * count
        else:
            yield Cell(content, style, count, rows)
        specifier = following
