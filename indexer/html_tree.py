"""Bytes to a tree, within the limit on nesting."""

import codecs
import re
from contextlib import suppress
from itertools import accumulate

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from indexer.decoding import decode
from indexer.documents import Unreadable

MAX_DEPTH = 200
APP_ROOTS = "main, #root, #app, #__next, #__nuxt, #___gatsby, #__docusaurus, #swagger-ui, app-root, redoc"
"""Where scripts put a page's content."""
_META_CHARSET = re.compile(rb"<meta[^<>]*charset", re.IGNORECASE)
_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# The parser's time grows with the square of the depth, so a page with many tags is measured first.
_MANY_TAGS = 2_000
_CONTAINER = re.compile(
    rb"<(/?)(?:div|section|article|aside|blockquote|ul|ol|dl|table|details|figure|center|font)[\s>]",
    re.IGNORECASE,
)


def too_deep() -> Unreadable:
    return Unreadable(f"its elements nest over {MAX_DEPTH} deep; close its tags, or exclude the page")


def parse(body: bytes, charset: str | None = None) -> LexborHTMLParser:
    """As in a browser, a byte-order mark outranks `charset`, which outranks the page's `<meta>`."""
    if body.count(b"<") > _MANY_TAGS:
        depths = accumulate(-1 if closes else 1 for closes in _CONTAINER.findall(body))
        if max(depths, default=0) > 10 * MAX_DEPTH:
            raise too_deep()
    return LexborHTMLParser(_source(body, charset), encoding=True, options=LexborDocumentOptions.WO_EVENTS)


def _source(body: bytes, charset: str | None) -> str | bytes:
    """Bytes, where the parser can tell their encoding."""
    if body.startswith(_BOMS):
        return body
    if charset:
        with suppress(LookupError, UnicodeError):
            is_western = codecs.lookup(charset).name in ("ascii", "iso8859-1")
            return body.decode("cp1252" if is_western else charset, "replace")
    return body if _META_CHARSET.search(body, 0, 1024) else decode(body, None)
