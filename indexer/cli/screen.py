"""What kind of place the output goes to, and how it gets there."""

import os
import shlex
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

MAX_WIDTH = 100
"""Longer lines of prose are hard to read, however wide the window is."""
MIN_WIDTH = 30


def is_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def wants_style() -> bool:
    """Pipes, NO_COLOR and a terminal that has no Unicode all get plain text."""
    is_unicode = (sys.stdout.encoding or "").lower().startswith("utf")
    return is_terminal() and is_unicode and not os.environ.get("NO_COLOR")


def width() -> int:
    return max(min(shutil.get_terminal_size().columns, MAX_WIDTH), MIN_WIDTH)


def show(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


def page(text: str) -> None:
    """Show a text that is taller than the window in the user's pager, if there is one."""
    import subprocess

    command = _pager()
    if not command or _fits(text):
        show(text)
        return
    # The pager has its own use for Ctrl-C, and must not be left with the terminal after we have gone.
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        data = f"{text}\n".encode(sys.stdout.encoding or "utf-8", "replace")
        subprocess.run(command, input=data, env={"LESS": "FRX", **os.environ}, check=False)
    finally:
        signal.signal(signal.SIGINT, before)


def _fits(text: str) -> bool:
    from rich.text import Text

    columns, rows = shutil.get_terminal_size()
    if text.count("\n") >= rows:
        return False
    lines = Text.from_ansi(text).split(allow_blank=True)
    return sum(max(line.cell_len - 1, 0) // columns + 1 for line in lines) < rows


def _pager() -> list[str]:
    words = []
    with suppress(ValueError):
        words = shlex.split(os.environ.get("PAGER", "less"), posix=os.name == "posix")
    program = shutil.which(words[0]) if words and is_terminal() and sys.stdin.isatty() else None
    if program is None:
        return []
    # Whatever the user's own options for less are, it must pass colours and links on.
    return [program, *words[1:], *(["-R"] if Path(program).stem == "less" else [])]
