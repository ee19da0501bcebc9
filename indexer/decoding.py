"""Bytes to text."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress

from indexer.documents import NotIndexable


def decode(body: bytes, charset: str | None) -> str:
    """The text with no byte order mark, and with line feeds for line ends."""
    return _line_feeds(_text(body, charset).lstrip("\ufeff"))


def decode_unicode(data: bytes, errors: str = "replace") -> str:
    """For settings and lists, which are UTF-8 unless a byte order mark says otherwise."""
    encoding = "utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    return _line_feeds(data.decode(encoding, errors))


def _line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _text(body: bytes, charset: str | None) -> str:
    if b"\0" not in body:
        for encoding in filter(None, ("utf-8", charset)):
            with suppress(LookupError, ValueError):
                return body.decode(encoding)

    from chardet import detect

    detected = detect(body)["encoding"]
    if detected is None:
        raise NotIndexable("binary file")
    return body.decode(detected, "replace")
