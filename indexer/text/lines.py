"""Make text from pages safe to print."""

import re
from collections.abc import Iterable

_STEERING = "\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROLS = re.compile(f"[{_STEERING}]")
# Some programs break lines at Unicode's separators. Its tags spell text that a model reads and no one sees.
_UNSEEN = re.compile(f"[{_STEERING}\u2028\u2029\U000e0000-\U000e007f]")
# Right-to-left prose has these marks of direction, and a flag emoji has tags. Signs would only litter them.
_DROPPED = re.compile("[\u202a-\u202c\u2066-\u2069\U000e0000-\U000e007f]")
_PICTURE_OF_NUL = 0x2400


def printable(text: str) -> str:
    """Drop what would let a page steer a terminal."""
    return _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def visible(text: str) -> str:
    """Show each control character as a sign, such as `␛`. The text gets no longer, so budgets hold."""
    return _UNSEEN.sub(lambda found: _sign(found[0]), text)


def visible_line(text: str) -> str:
    """Show line feeds as signs too, so that a name, a title or a version cannot start a line of its own."""
    return visible(text).replace("\n", _sign("\n"))


def join_lines(lines: Iterable[str]) -> str:
    """Give each of these exactly one line, whatever it quotes."""
    return "\n".join(map(visible_line, lines))


def _sign(control: str) -> str:
    if _DROPPED.match(control):
        return ""
    if control in "\u2028\u2029":
        return " "
    return chr(_PICTURE_OF_NUL + ord(control)) if control < " " else "\N{REPLACEMENT CHARACTER}"
