"""Our own reports on a terminal: the plain text's words, wrapped and in colour."""

import re

from rich.style import Style
from rich.text import Text

from indexer.cli.screen import wrap
from indexer.cli.views import canvas
from indexer.cli.views.canvas import indented, styled, to_ansi, wrapped
from indexer.text.lines import printable, visible_line

_DIFF_LINES = {"@": canvas.CODE, "-": canvas.BAD, "+": canvas.GOOD}
_OPENINGS = {
    re.compile(r" +(?:Failed|removed)\b"): canvas.BAD,
    re.compile(r" +(?:Unresolved|Noticed|changed)\b"): canvas.WARNING,
    re.compile(r" +added\b"): canvas.GOOD,
    re.compile(r" +(?:Pages|Chunks|Time):"): canvas.QUIET,
}


def sentence_lines(sentence: str, width: int, style: Style | None = None, hang: int = 0) -> list[Text]:
    texts = [styled(line, style or Style()) for line in wrap(visible_line(printable(sentence)), width, hang)]
    for text in texts:
        text.highlight_regex(r"`[^`]*`", canvas.CODE)
    return texts


def report_view(report: str, width: int) -> str:
    """A report has headlines at the margin, and details indented below them."""
    lines = []
    has_details = "\n " in report
    for line in report.split("\n"):
        is_detail = line.startswith(" ")
        own = sentence_lines(
            line, width, canvas.TITLE if has_details and not is_detail else None, 2 * is_detail
        )
        for opening, style in _OPENINGS.items():
            if found := opening.match(own[0].plain):
                own[0].stylize(style, 0, found.end())
        lines += own
    return to_ansi(lines)


def changes_view(report: str, width: int) -> str:
    """What pages say is indented by four. A line of a diff wraps to the right of its sign."""
    parts, is_diff = [], False
    for line in printable(report).split("\n"):
        if line.startswith("    "):
            style = _DIFF_LINES.get(line[4:5]) if is_diff else None
            lines = wrapped(styled(line[4:], style or Style()), width - 6)
            parts.append(to_ansi(indented(lines, "    ", "      ")))
        else:
            is_diff = not line.startswith("  changelog")
            parts.append(report_view(line, width))
    return "\n".join(parts)
