"""Tables that lose nothing, however narrow the window is."""

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from indexer.cli.views import canvas
from indexer.cli.views.canvas import CONSOLE, indented, styled, to_ansi, wrapped

GAP = 3
MIN_PROSE_WIDTH = 18
"""A column of sentences that is narrower than this is harder to read than a list."""


def rows_view(rows: list[list[str]], notes: list[str], width: int) -> str:
    """The first row names the columns."""
    header, *body = [list(map(styled, row)) for row in rows]
    below = [line for note in notes for line in wrapped(styled(note, canvas.WARNING), width)]
    return to_ansi([*table_lines(header, body, width), *below])


def table_lines(header: list[Text], rows: list[list[Text]], width: int) -> list[Text]:
    for cell in header:
        cell.stylize_before(canvas.TITLE)
    widths = _widths([header, *rows], width)
    if widths is None:
        return _records(header, rows, width)
    is_wrapped = any(cell.cell_len > room for row in rows for cell, room in zip(row, widths, strict=True))
    table = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        show_header=any(header),
        show_lines=is_wrapped,
        border_style=canvas.QUIET,
    )
    for cell, room in zip(header, widths, strict=True):
        table.add_column(cell, width=room, overflow="fold")
    for row in rows:
        table.add_row(*row)
    drawn = CONSOLE.render_lines(table, CONSOLE.options.update_width(width + GAP), pad=False)
    lines = [Text.assemble(*((segment.text, segment.style or "") for segment in line)) for line in drawn]
    for line in lines:
        line.rstrip()
    return lines


def _widths(rows: list[list[Text]], width: int) -> list[int] | None:
    """Give each column room for its longest word, and share out the rest. Return None if that is too much."""
    columns = list(zip(*rows, strict=True))
    wanted = [max(1, *(cell.cell_len for cell in column)) for column in columns]
    widths = [
        max([min(most, MIN_PROSE_WIDTH), *(cell_len(word) for cell in column for word in cell.plain.split())])
        for column, most in zip(columns, wanted, strict=True)
    ]
    spare = width - sum(widths) - GAP * (len(columns) - 1)
    if spare < 0:
        return None
    for _ in range(spare):
        if short := [place for place, room in enumerate(widths) if room < wanted[place]]:
            widths[min(short, key=widths.__getitem__)] += 1
    return widths


def _records(header: list[Text], rows: list[list[Text]], width: int) -> list[Text]:
    """Show each row as a list of its cells, under the names of their columns."""
    if not rows:
        return [line for cell in header for line in wrapped(cell, width)]
    lines: list[Text] = []
    for row in rows:
        if lines:
            lines.append(Text())
        for name, cell in zip(header, row, strict=True):
            if name or cell:
                text = Text.assemble(name, ": " if name else "", cell)
                lines += indented(wrapped(text, width - 2), "", "  ")
    return lines
