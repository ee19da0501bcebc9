"""Turn one page's bytes into clean Markdown. Parsers are imported on first use."""

import json
import re

from indexer.config import SourceConfig
from indexer.decoding import decode, decode_unicode
from indexer.documents import Document, NotIndexable, Unreadable
from indexer.extract.finishing import finish
from indexer.extract.private_keys import blank_private_keys
from indexer.pages import Format

VERSION = 2
"""Raise it when the same bytes would give a different document, so that updates extract them again."""
_OPENS_WITH_METADATA = re.compile(r"\s*+(?:---|\+\+\+|\{)")


def fingerprint(format: Format, config: SourceConfig) -> str:
    """Everything besides a page's key and bytes that decides its document."""
    settings: dict[Format, list[object]] = {
        "html": [config.preset, config.content, config.remove],
        "markdown": [config.preset],
        "text": [config.preset],
    }
    return json.dumps([VERSION, format, *settings.get(format, [])], separators=(",", ":"))


def extract(body: bytes, key: str, format: Format, charset: str | None, config: SourceConfig) -> Document:
    """Read one page. Raises `NotIndexable` or `Unreadable`."""
    try:
        if format == "html":
            from indexer.extract.html import extract_html

            _refuse_draft(decode_unicode(body[:10_000]))
            return finish(extract_html(body, key, charset, config))
        return finish(_from_text(blank_private_keys(decode(body, charset)), key, format, config))
    except RecursionError:
        raise Unreadable("its blocks nest too deep; flatten them, or exclude the page") from None


def _refuse_draft(text: str) -> None:
    """Site generators read front matter in any format."""
    if _OPENS_WITH_METADATA.match(text):
        from indexer.extract.markdown.front_matter import is_draft

        if is_draft(text):
            raise NotIndexable("draft")


def _from_text(text: str, key: str, format: Format, config: SourceConfig) -> Document:
    if not text.strip():
        raise NotIndexable("empty page")
    if format == "code":
        from indexer.extract.code import extract_code

        return extract_code(text, key)
    text = text.replace("\0", "")
    _refuse_draft(text)
    if format == "text":
        from indexer.extract.plain_text import extract_text, format_of_text

        if (format := format_of_text(text)) == "text":
            return extract_text(text, key)
    if format == "rst":
        from indexer.extract.rst.page import RstPage

        return RstPage(text, key).document()
    if format == "markdown" and config.preset == "mdn":
        from indexer.extract.mdn.page import MdnPage

        return MdnPage(text, key).document()

    from indexer.extract.markdown.page import MarkdownPage

    return MarkdownPage(text, key, "mdx" if format == "mdx" else "extended").document()
