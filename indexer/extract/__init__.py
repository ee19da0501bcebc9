"""Turn one page's bytes into clean Markdown, with the reader that `formats` names."""

import json

from indexer.config.settings import SourceConfig
from indexer.content.documents import Document
from indexer.content.formats import FORMATS
from indexer.content.pages import Format
from indexer.errors import Unreadable
from indexer.extract.finishing import finish
from indexer.extract.raw import RawPage

VERSION = 3
"""Raise it when code that all formats share gives other documents. Each format has a version too."""


def fingerprint(format: Format, config: SourceConfig) -> str:
    """Describe everything besides a page's key and bytes that decides its document."""
    row = FORMATS[format]
    versions = [FORMATS[name].version for name in (format, *row.builds_on)]
    settings = [getattr(config, name) for name in row.settings]
    return json.dumps([VERSION, format, versions, *settings], separators=(",", ":"))


def extract(
    body: bytes,
    key: str,
    format: Format,
    charset: str | None,
    config: SourceConfig,
    generator: str = "",
    title: str = "",
) -> Document:
    """Read one page. Raises `NotIndexable` or `Unreadable`."""
    try:
        return finish(RawPage(body, key, charset, config, generator, title).read_as(format))
    except RecursionError:
        raise Unreadable("its blocks nest too deep; flatten them, or exclude the page") from None
