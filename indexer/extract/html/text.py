"""A paragraph's text: white space as a browser shows it, and escapes only where Markdown needs them."""

import re

from indexer.extract.outline import code_span
from indexer.text.tokens import blank_tokens

# Unicode's noncharacters stand in for what cannot be settled until the paragraph is whole.
BREAK = "\ufdd0"
_SPACE = "\ufdd1"
_STAR = "\ufdd2"

_INVISIBLE = re.compile("[\u200b\u2060\u00ad\ufeff]")
_BREAKS = re.compile(f" ?{BREAK}[ {BREAK}]*")
_SPECIAL = re.compile(r"[*`\\<&\]]|_(?<!\w_)")
_MARKUP = re.compile(
    r"""(?P<name>(?<!\w)_\w+(?<=[^\W_]_)\b|(?<!\w)__\w+(?<=__)\b)
    | \\(?=[!-/:-@\[-`{-~]|\Z) | ` | <(?=[A-Za-z/!?]) | &(?=\#?\w{1,32};) | (?<=\])\(""",
    re.VERBOSE,
)
_LIVE_STAR = re.compile(f"(?<=\\S){_STAR}|{_STAR}(?=\\S)")
_BLOCK_START = re.compile(r"^(?=#{1,6}(?: |$)|>|[-+*] |~~~|[-=]+$|\[[^\]\n]{1,99}\]: \S+$)", re.MULTILINE)


def visible(text: str) -> str:
    """Return `text` without zero-width spaces and soft hyphens."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def plain(text: str) -> str:
    """Put `text` on one line."""
    return " ".join(visible(text).split())


def escape(text: str) -> str:
    """Write a text node as part of a paragraph. A name such as `__init__` stays literal, as code."""
    if _SPECIAL.search(text) is None:
        return text
    text = blank_tokens(text)  # An escape inside a token would hide its end.
    return _MARKUP.sub(lambda m: f"`{m[0]}`" if m["name"] else "\\" + m[0], text).replace("*", _STAR)


def inline_code(text: str) -> str:
    """Return the text of a `<code>` as part of a paragraph."""
    code = text.strip()
    if not code:
        return text and " "
    span = code_span(code.replace("\xa0", _SPACE))
    return span if len(code) == len(text) else pad(text, span)


def pad(text: str, replacement: str) -> str:
    """Return `replacement` with the white space that `text` has at its ends."""
    before = " " if text[0].isspace() else ""
    after = " " if text[-1].isspace() else ""
    return before + replacement + after


def paragraph(parts: list[str]) -> str:
    """Return the finished Markdown of a run of escaped text and inline markup."""
    text = plain("".join(parts))
    if not text.isascii():
        if BREAK in text:
            text = _BREAKS.sub("\n", text).strip()
        if _STAR in text:
            if len(_LIVE_STAR.findall(text)) + ("*" in text) > 1:
                text = _LIVE_STAR.sub(r"\\*", text)
            text = text.replace(_STAR, "*")
        text = text.replace(_SPACE, " ")
    if "\n" in text or not text[:1].isalpha():
        return _BLOCK_START.sub(r"\\", text)
    return text
