"""Highlighted code."""

import re
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import Token, _TokenType
from rich.style import Style
from rich.text import Text

MAX_CHARS = 200_000
MAX_LINE_CHARS = 1000
"""Past either of these, code is shown without colour, since some lexers take minutes on such input."""

_STYLES = {
    Token.Comment: Style(dim=True),
    Token.Keyword: Style(color="blue"),
    Token.Operator.Word: Style(color="blue"),
    Token.Name.Tag: Style(color="blue"),
    Token.Name.Attribute: Style(color="cyan"),
    Token.Name.Builtin: Style(color="cyan"),
    Token.Name.Decorator: Style(color="cyan"),
    Token.Name.Class: Style(bold=True),
    Token.Name.Function: Style(bold=True),
    Token.Literal.String: Style(color="green"),
    Token.Literal.Number: Style(color="yellow"),
    Token.Generic.Prompt: Style(dim=True),
    Token.Generic.Inserted: Style(color="green"),
    Token.Generic.Deleted: Style(color="red"),
}


def highlighted(code: str, language: str) -> Text:
    """A lexer only chooses the colours. The characters are always those of the code."""
    text = Text(code)
    if len(code) > MAX_CHARS or max(map(len, code.split("\n"))) > MAX_LINE_CHARS:
        return text
    language = re.split(r"[,:{}]", language.lower().lstrip("{."))[0]
    if language.startswith("py") and code.startswith(">>> "):
        language = "pycon"
    if lexer := _lexer(language):
        start = 0
        for kind, value in lexer.get_tokens(code):
            if style := _style_of(kind):
                text.stylize(style, start, start + len(value))
            start += len(value)
    return text


@cache
def _lexer(language: str) -> Lexer | None:
    """Asked for a name that it does not have, Pygments would search every installed package."""
    is_known = any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return get_lexer_by_name(language, stripnl=False) if is_known and language != "raw" else None


@cache
def _style_of(kind: _TokenType) -> Style | None:
    """A kind with no style of its own has that of the kind above it."""
    return _STYLES.get(kind) or (_style_of(kind.parent) if kind.parent else None)
