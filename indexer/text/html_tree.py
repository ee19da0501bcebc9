"""Bytes to a tree, within the limits of `html_limits`."""

import codecs
import re
from contextlib import suppress

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from indexer.text.decoding import BYTE_ORDER_MARKS, decode
from indexer.text.html_limits import check_limits

APP_ROOTS = "main, #root, #app, #__next, #__nuxt, #___gatsby, #__docusaurus, #swagger-ui, app-root, redoc"
"""Scripts put a page's content in these elements."""
_META_CHARSET = re.compile(rb"<meta[^<>]*charset", re.IGNORECASE)


def parse(body: bytes, charset: str | None = None, *, is_isolated: bool = False) -> LexborHTMLParser:
    """As in a browser, a byte order mark outranks `charset`, which outranks the page's `<meta>`.

    Raises `Unreadable` for a page past a limit, and `NotIndexable` for a binary file.
    """
    source = _source(body, charset)
    check_limits(
        source if isinstance(source, bytes) else source.encode(errors="replace"), is_isolated=is_isolated
    )
    return LexborHTMLParser(source, encoding=True, options=LexborDocumentOptions.WO_EVENTS)


def _source(body: bytes, charset: str | None) -> str | bytes:
    """Return the text, or the bytes if the parser can tell their encoding from a `<meta>`."""
    if body.startswith(BYTE_ORDER_MARKS):
        return decode(body, None)
    if charset:
        with suppress(LookupError, UnicodeError):
            is_western = codecs.lookup(charset).name in ("ascii", "iso8859-1")
            return body.decode("cp1252" if is_western else charset, "replace")
    return body if _META_CHARSET.search(body, 0, 1024) else decode(body, None)
