"""Bytes to text."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE, BOM_UTF32_LE
from contextlib import suppress

from indexer.errors import Opaque

BYTE_ORDER_MARKS = (BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)


def decode(body: bytes, charset: str | None) -> str:
    """Return the text with no byte order mark, and with line feeds for line ends."""
    return _line_feeds(_text(body, charset).lstrip("\ufeff"))


def decode_unicode(data: bytes, errors: str = "replace") -> str:
    """Decode settings and lists, which are UTF-8 unless a byte order mark says otherwise."""
    encoding = "utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    return _line_feeds(data.decode(encoding, errors))


def _line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _text(body: bytes, charset: str | None) -> str:
    if body.startswith(BYTE_ORDER_MARKS) and not body.startswith(BOM_UTF32_LE):
        return decode_unicode(body)
    if b"\0" not in body:
        for encoding in filter(None, ("utf-8", charset)):
            with suppress(LookupError, ValueError):
                return body.decode(encoding)
        if _is_damaged_utf8(text := body.decode("utf-8", "replace")):
            return text

    from chardet import EncodingEra, detect

    era = EncodingEra.ALL & ~EncodingEra.LEGACY_MAC & ~EncodingEra.MAINFRAME
    detected = detect(body, encoding_era=era, prefer_superset=True)["encoding"]
    if detected is None:
        raise Opaque("binary file")
    return body.decode(detected, "replace")


def _is_damaged_utf8(text: str) -> bool:
    """chardet rules UTF-8 out for one stray byte. In any other encoding, most bytes are stray."""
    outside_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 3 * text.count("\ufffd") <= outside_ascii
