"""Styled lines, and the escape sequences that they become.

Text is only ever handed to rich as `Text`, so nothing in it is taken for markup. The styles use the
terminal's own palette and no background, so they suit light and dark themes alike.
"""

import io
from collections.abc import Iterable

from rich.color import ColorSystem
from rich.console import Console
from rich.style import Style
from rich.text import Text

from indexer.text.lines import printable, visible_line

TITLE = Style(bold=True)
HEADING = Style(bold=True, color="blue")
CODE = Style(color="cyan")
QUIET = Style(dim=True)
MATCH = Style(bold=True, dim=False, color="magenta")
GOOD = Style(color="green")
WARNING = Style(color="yellow")
BAD = Style(color="red")
LINK = Style(color="blue", underline=True)
_PLAIN = Style()

CONSOLE = Console(file=io.StringIO(), force_terminal=True, legacy_windows=False, width=80, height=25)
"""It only lays text out. Nothing is printed through it."""


def styled(text: str, style: Style = _PLAIN) -> Text:
    return Text.assemble((visible_line(printable(text)), style))


def linked(text: str, url: str | None, style: Style = LINK) -> Text:
    """The caller has checked the URL."""
    return styled(text, style + Style(link=printable(url)) if url else CODE)


def wrapped(text: Text, width: int) -> list[Text]:
    """Break lines between words. A word that is too long is folded, and never cut."""
    lines = list(text.wrap(CONSOLE, max(width, 10), overflow="fold"))
    for line in lines:
        line.rstrip()
    return lines


def indented(lines: Iterable[Text], first: Text | str, rest: Text | str | None = None) -> list[Text]:
    """Put `first` before the first line, and before the others `rest`, or else as many spaces."""
    rest = " " * len(first) if rest is None else rest
    result = []
    for number, line in enumerate(lines):
        result.append(Text.assemble(rest if number else first, line))
        if not line:
            result[-1].rstrip()
    return result


def to_ansi(lines: Iterable[Text]) -> str:
    """Each line stands alone, as a pager needs. One that is wider than the window is left to wrap there."""
    return "\n".join(
        "".join(
            (segment.style or _PLAIN).render(printable(segment.text), color_system=ColorSystem.STANDARD)
            for segment in line.render(CONSOLE)
        )
        for line in lines
    )
