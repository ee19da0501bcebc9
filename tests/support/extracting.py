"""Extract a page from a string."""

from indexer.config.settings import SourceConfig
from indexer.content.formats import format_of
from indexer.extract import extract


def extracted(source, key="docs/page.md", *, preset=None, charset=None):
    body = source.encode() if isinstance(source, str) else source
    config = SourceConfig(name="docs", folder=".", preset=preset)
    return extract(body, key, format_of(key, code=True) or "openapi", charset, config)


def blocks_of(document, kind=None):
    blocks = [block for section in document.sections for block in section.blocks]
    return [block.text for block in blocks if kind in (None, block.kind)]


def body_of(document):
    """The page without its title."""
    return "\n\n".join(blocks_of(document)[1:])
