"""What holds for every document, whatever its format: it has no private key, and its labels are short.

The title, URL, headings and anchor are copied into each row, so a long one would multiply. What is
cut from a label is still in the text.
"""

from functools import cache

from indexer.content.documents import Block, Document
from indexer.errors import Unreadable
from indexer.extract.outline import MAX_LABEL, MAX_URL
from indexer.extract.private_keys import blank_private_keys, may_hold_key

MAX_HEADINGS = 12


def finish(document: Document) -> Document:
    if document.url and len(document.url) > MAX_URL:
        raise Unreadable(f"its URL has over {MAX_URL:,} characters; shorten it, or exclude the page")
    if not document.language:
        _blank_keys_in_blocks(document)
    document.title = _label(document.title)
    document.links = [link for link in document.links if len(link) <= MAX_URL]
    label_of = cache(_label)
    for section in document.sections:
        path = section.headings
        if len(path) > MAX_HEADINGS:
            path = (*path[: MAX_HEADINGS - 1], path[-1])
        section.headings = tuple(map(label_of, path))
        section.anchor = section.anchor[:MAX_LABEL]
        if section.names:
            section.names = tuple(name for name in section.names if len(name) <= MAX_LABEL)
        if section.aliases:
            section.aliases = tuple(alias[:MAX_LABEL] for alias in section.aliases)
    return document


def _label(text: str) -> str:
    text = blank_private_keys(text)
    return text if len(text) <= MAX_LABEL else text[: MAX_LABEL - 1] + "…"


def _blank_keys_in_blocks(document: Document) -> None:
    """Markup can hide a key until it is rendered, and can spread it over several blocks."""
    texts = [block.text for section in document.sections for block in section.blocks]
    if not any(map(may_hold_key, texts)):
        return
    blanked = iter(blank_private_keys("\0".join(text.replace("\0", "") for text in texts)).split("\0"))
    for section in document.sections:
        section.blocks = [Block(block.kind, next(blanked)) for block in section.blocks]
