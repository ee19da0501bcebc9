"""Our own reports on a terminal: the plain text's words, wrapped and in colour."""

import re

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from indexer.cli.views import canvas
from indexer.cli.views.canvas import indented, styled, to_ansi
from indexer.text.lines import printable

_WORD = re.compile(r"(?:`[^`]*`|\S)+ *")
"""A command in backticks counts as one word, so that it can be copied from one line."""
_DIFF_LINES = {"@": canvas.CODE, "-": canvas.BAD, "+": canvas.GOOD}
_OPENINGS = {
    re.compile(r" +(?:Failed|removed)\b"): canvas.BAD,
    re.compile(r" +(?:Unresolved|Noticed|changed)\b"): canvas.WARNING,
    re.compile(r" +added\b"): canvas.GOOD,
    re.compile(r" +(?:Pages|Chunks|Time):"): canvas.QUIET,
}


def sentence_lines(sentence: str, width: int, style: Style | None = None, hang: int = 0) -> list[Text]:
    """Wrap one line of a report. A path or an address is never broken, and later lines hang by `hang`."""
    sentence = printable(sentence)
    margin = len(sentence) - len(sentence.lstrip(" "))
    lines = [" " * margin]
    for word in _WORD.findall(sentence):
        if lines[-1].strip() and cell_len(lines[-1] + word.rstrip()) > width:
            lines.append(" " * (margin + hang))
        lines[-1] += word
    texts = [styled(line.rstrip(), style or Style()) for line in lines]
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
    """What pages say is indented by four, and is left as it is."""
    parts, is_diff = [], False
    for line in printable(report).split("\n"):
        if line.startswith("    "):
            style = _DIFF_LINES.get(line[4:5]) if is_diff else None
            parts.append(to_ansi(indented([styled(line[4:], style or Style())], "    ")))
        else:
            is_diff = not line.startswith("  changelog")
            parts.append(report_view(line, width))
    return "\n".join(parts)
