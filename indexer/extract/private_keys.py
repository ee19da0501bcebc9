"""Blank the bodies of PEM, OpenSSH and PGP private keys, however their lines are indented or quoted."""

import re

BLANK = "…"
_MAX_GAP = 400
"""At most this many characters stand between two lines of a key: indents, quotes, tags and headers."""

_MARKER = re.compile(r"(BEGIN|END)[A-Z0-9 ]{0,30} PRIVATE KEY")
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)"
_LONG_RUN = re.compile(rf"{_BASE64}{{32,}}")
_PIECE = re.compile(
    rf"""\\+[nrt] | &\#?\w+; | </?\w+(?:\ [\w-]+="[\w\ -]{{0,30}}")*\ ?/?>   # These only frame the lines.
    | (?P<run>{_BASE64}++)(?P<call>\(|\.\w+\()?""",
    re.VERBOSE,
)
_SHORT_LAST_LINE = re.compile(
    rf"""(?:\\+[nrt]|[\s"'>\#*\0])++{_BASE64}++(?=[ \t]*(?:$|["'\\\0]))""", re.MULTILINE
)


def may_hold_key(text: str) -> bool:
    return "PRIVATE KEY" in text


def blank_private_keys(text: str) -> str:
    """Return the text with the same lines. A marker that no key follows, as in a parser, changes nothing."""
    if not may_hold_key(text):
        return text
    markers = list(_MARKER.finditer(text))
    parts, position = [], 0
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        if marker[1] == "BEGIN" and (body := _body(text, marker.end(), following)):
            start, end = body
            parts += [text[position:start], _PIECE.sub(_blank, text[start:end])]
            position = end
    return "".join([*parts, text[position:]])


def _body(text: str, after_marker: int, following: re.Match[str] | None) -> tuple[int, int] | None:
    """Find where the key starts and ends. It may have been cut off before its closing marker."""
    limit = following.start() if following else len(text)
    start, end = None, after_marker
    for run in _LONG_RUN.finditer(text, after_marker, limit):
        if run.start() - end > _MAX_GAP:
            break
        if _looks_random(run[0]):
            start, end = start or run.start(), run.end()
    if start is None:
        return None
    if text[start - 1] == "\\":
        start -= 1  # The run began with the `n` of an escaped line break, which is no part of the key.
    if following and following[1] == "END" and limit - end <= _MAX_GAP:
        return start, limit
    last_line = _SHORT_LAST_LINE.match(text, end, limit)
    return start, last_line.end() if last_line else end


def _looks_random(run: str) -> bool:
    """Paths and identifiers are shorter than a key's line, and have fewer capitals."""
    return len(run) >= 60 or sum(map(str.isupper, run)) >= len(run) / 5


def _blank(piece: re.Match[str]) -> str:
    """Code that joins the lines, such as `+` or `.append(`, stays."""
    run = piece["run"] or ""
    is_code = not run.strip("+/=") or (piece["call"] and not _LONG_RUN.match(run))
    return piece[0] if is_code else BLANK + (piece["call"] or "")
