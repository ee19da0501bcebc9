"""Check marks and other icons, as the words that they stand for."""

import html
import re

ICON = r"""<input\s(?=[^<>]*?\btype=["']?(?:checkbox|radio))[^<>]*+>
    | <svg\b(?:(?!</?svg\b).)*+</svg\s*>
    | <(?:i|span)\s[^<>]*+></(?:i|span)>
    | (?<![\w:]):(?:material|fontawesome|octicons|simple|lucide)-[a-z0-9-]++:"""
"""An icon is in HTML, or as Material for MkDocs writes it."""

_NAME = re.compile(r"""\b(?:aria-label|title)=["']([^"']++)|<title\b[^<>]*+>([^<>]++)""")
_CLASS = re.compile(r"""\bclass(?:Name)?=["']([^"']++)""")
_YES = re.compile(r"\b(?:check|checkmark|tick|yes)\b")
_NO = re.compile(r"\b(?:x|xmark|close|cross|times|no)\b")


def icon_text(source: str, *, is_alone: bool) -> str:
    """An icon that `is_alone`, as in a table's cell, answers a question."""
    if source.startswith("<input"):
        is_checked = bool(re.search(r"""\schecked(?!=["'{]?false)\b""", source))
        return ("Yes" if is_checked else "No") if is_alone else ("[x]" if is_checked else "[ ]")
    if name := _NAME.search(source):
        return html.unescape(name[1] or name[2]).strip()
    classes = " ".join(_CLASS.findall(source)[:1]) if source.startswith("<") else source
    return answer(classes) if is_alone else ""


def answer(name: str) -> str:
    """Return what an icon of this name says, such as `fa-check` or `CrossIcon`. Most say nothing."""
    words = re.sub(r"(?<=[a-zA-Z])(?=[A-Z][a-z])", " ", name).lower()
    return "Yes" if _YES.search(words) else "No" if _NO.search(words) else ""
