"""The shape of a table: its rows, its header, and whether it fits a pipe table."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import holds
from indexer.extract.html.text import plain

_MAX_SPAN = 64
_MAX_GROWTH = 32
"""Spans are ignored if they would make this many cells of each one."""
_MAX_REPEATED = 80
"""Text up to this long is repeated in each row that its cell spans."""


class Row(NamedTuple):
    node: Node
    cells: list[Node]
    is_header: bool


def rows(table: Node) -> list[Row]:
    found = []
    for group in table.iter():
        for row in group.iter() if group.tag in ("thead", "tbody", "tfoot") else ():
            if cells := [cell for cell in row.iter() if cell.tag in ("td", "th")]:
                found.append(Row(row, cells, group.tag == "thead" or all(c.tag == "th" for c in cells)))
    return found


def is_grid(table: Node, rows: list[Row]) -> bool:
    """Say whether it has columns of data, each cell of which fits a line. If not, it is often a layout."""
    if all(len(row.cells) == 1 for row in rows) or holds(table, "pre, h1, h2, h3"):
        return False
    if len(table.css("table")) > 1 or table.attrs.get("role") == "presentation":
        return False
    return rows[0].is_header or len(rows) > 1


def labels(rows: list[Row]) -> list[str]:
    """Return the columns' names, if there is a header that has nothing more."""
    header = rows[0]
    if len(rows) == 1 or not header.is_header or holds(header.node, "pre, table, h1, h2, h3"):
        return []
    return [plain(cell.text(separator=" ")) for cell in header.cells]


def row_labels(row: Row, labels: list[str]) -> list[str]:
    """Return the names to put before a row's cells: none for a lone column, or if cells span columns."""
    return labels if len(labels) == len(row.cells) > 1 else []


def spread(rows: list[Row], texts: list[list[str]]) -> list[list[str]]:
    """Put each cell's text in its true column. One that spans rows is repeated, so each row stands alone."""
    if not any("colspan" in cell.attrs or "rowspan" in cell.attrs for row in rows for cell in row.cells):
        return texts
    lines = []
    room = _MAX_SPAN**2 + _MAX_GROWTH * sum(map(len, texts))
    above: dict[int, tuple[str, int]] = {}
    for row, row_texts in zip(rows, texts, strict=True):
        line = {column: text for column, (text, _) in above.items()}
        above = {column: (text, left - 1) for column, (text, left) in above.items() if left > 1}
        column = 0
        for cell, text in zip(row.cells, row_texts, strict=True):
            while column in line:
                column += 1
            height = _span(cell, "rowspan")
            for _ in range(_span(cell, "colspan")):
                line[column] = text
                if height > 1:
                    above[column] = (text if len(text) <= _MAX_REPEATED else "", height - 1)
                column, text = column + 1, ""
        room -= max(line) + 1
        if room < 0:
            return texts
        used = max((column for column, text in line.items() if text), default=0)
        lines.append([line.get(column, "") for column in range(used + 1)])
    return lines


def _span(cell: Node, attribute: str) -> int:
    value = (cell.attrs.get(attribute) or "").strip()
    return max(1, min(int(value[:4]), _MAX_SPAN)) if value.isdecimal() else 1
