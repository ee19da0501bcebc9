"""What holds for every document, whatever its format: it has no secret, and its labels are short.

The title, URL, headings and anchor are copied into each row, so a long one would multiply. What is
cut from a label is still in the text.
"""

from collections.abc import Iterator
from functools import cache

from indexer.content.documents import Block, Document
from indexer.errors import Unreadable
from indexer.extract.outline import MAX_LABEL, MAX_URL
from indexer.extract.secrets import blank_secrets
from indexer.text.tokens import blank_tokens, holds_token

MAX_HEADINGS = 12


def finish(document: Document) -> Document:
    if document.url and len(document.url) > MAX_URL:
        raise Unreadable(f"its URL has over {MAX_URL:,} characters; shorten it, or exclude the page")
    if not document.language:
        _blank_secrets_in_blocks(document)
    document.title = _label(document.title)
    document.links = [link for link in document.links if len(link) <= MAX_URL]
    if holds_token(" ".join(_references(document))):
        _blank_tokens_in_references(document)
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
    text = blank_secrets(text)
    return text if len(text) <= MAX_LABEL else text[: MAX_LABEL - 1] + "…"


def _blank_secrets_in_blocks(document: Document) -> None:
    """Markup can hide a secret until it is rendered, and can spread a key over several blocks."""
    texts = (block.text for section in document.sections for block in section.blocks)
    whole = "\0".join(text.replace("\0", "") for text in texts)
    if (blanked := blank_secrets(whole)) == whole:
        return
    parts = iter(blanked.split("\0"))
    for section in document.sections:
        section.blocks = [Block(block.kind, next(parts)) for block in section.blocks]


def _references(document: Document) -> Iterator[str]:
    yield from (document.url or "", *document.links, *document.oddities)
    for section in document.sections:
        yield from (section.anchor, *section.names, *section.aliases)


def _blank_tokens_in_references(document: Document) -> None:
    document.url = document.url and blank_tokens(document.url)
    document.links = list(map(blank_tokens, document.links))
    document.oddities = list(map(blank_tokens, document.oddities))
    for section in document.sections:
        section.anchor = blank_tokens(section.anchor)
        section.names = tuple(name for name in section.names if not holds_token(name))
        section.aliases = tuple(alias for alias in section.aliases if not holds_token(alias))
