"""What kind of place the output goes to, and how it gets there."""

import os
import re
import shlex
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

MAX_WIDTH = 100
"""Longer lines of prose are hard to read, however wide the window is."""
MIN_WIDTH = 30
_WORD = re.compile(r"(?:`[^`]*`|\S)+(?: [kMG]B\b\S*)? *")
"""A command in backticks counts as one word, so that it can be copied from one line. So does a size."""


def is_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def wants_style() -> bool:
    """Pipes, NO_COLOR and a terminal that has no Unicode all get plain text."""
    is_unicode = (sys.stdout.encoding or "").lower().startswith("utf")
    return is_terminal() and is_unicode and not os.environ.get("NO_COLOR")


def width() -> int:
    return max(min(shutil.get_terminal_size().columns, MAX_WIDTH), MIN_WIDTH)


def wrap(sentence: str, width: int, hang: int = 0) -> list[str]:
    """Break a line of ours between words, and never in a path or an address. Later lines hang by `hang`."""
    margin = len(sentence) - len(sentence.lstrip(" "))
    lines = [" " * margin]
    for word in _WORD.findall(sentence):
        if lines[-1].strip() and len(lines[-1] + word.rstrip()) > width:
            lines.append(" " * (margin + hang))
        lines[-1] += word
    return [line.rstrip() for line in lines]


def for_stderr(message: str) -> str:
    """A log gets each message on one line."""
    if not sys.stderr.isatty():
        return message
    return "\n".join(line for each in message.split("\n") for line in wrap(each, width(), 2))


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
        subprocess.run(command, input=data, env={"LESS": "FRX", **os.environ}, shell=True, check=False)
    finally:
        signal.signal(signal.SIGINT, before)


def _fits(text: str) -> bool:
    from rich.text import Text

    columns, rows = shutil.get_terminal_size()
    if text.count("\n") >= rows:
        return False
    lines = Text.from_ansi(text).split(allow_blank=True)
    return sum(max(line.cell_len - 1, 0) // columns + 1 for line in lines) < rows


def _pager() -> str:
    """Return a command for the shell, which is how other programs take PAGER too."""
    command, words = os.environ.get("PAGER", "less"), []
    with suppress(ValueError):
        words = shlex.split(command, posix=os.name == "posix")
    if not (words and is_terminal() and sys.stdin.isatty() and shutil.which(words[0].strip('"'))):
        return ""
    # Whatever the user's own options for less are, it must pass colours and links on.
    return f"{command} -R" if Path(words[0]).stem == "less" and "|" not in command else command
