"""A spec's descriptions, which are Markdown, and its literal values."""

import json
import re
from typing import Any

from indexer.content.documents import Block
from indexer.extract.markdown.headings import Heading, with_headings
from indexer.extract.markdown.page import MarkdownPage
from indexer.extract.markdown.parser import parse_blocks
from indexer.extract.outline import code_span, fence
from indexer.extract.secrets import blank_secrets

MAX_EXAMPLE_CHARS = 2000
MAX_LITERAL_CHARS = 100

_PLAIN = re.compile(r"[^\W\d_][^\n<\[&\\]*+")
_SENTENCE_END = re.compile(r"(?<=[\w)`]{2}[.!?])\s|\n")


class Prose:
    def __init__(self, key: str) -> None:
        self._page = MarkdownPage("", key)
        self._rendered: dict[str, list[Block]] = {"": []}

    @property
    def links(self) -> list[str]:
        return self._page.inline.links

    def blocks(self, markdown: str) -> list[Block]:
        """Headings become bold lines."""
        if _PLAIN.fullmatch(markdown):
            return [Block("prose", markdown)]
        if markdown not in self._rendered:
            nodes = parse_blocks("github", markdown, self._page.inline.references)
            self._rendered[markdown] = self._page.blocks(nodes)
        return self._rendered[markdown]

    def first_sentence(self, markdown: str) -> list[Block]:
        for block in self.blocks(markdown)[:1]:
            if block.kind == "prose":
                return [Block("prose", _SENTENCE_END.split(" ".join(block.text.split()), 1)[0])]
        return []

    def with_headings(self, markdown: str) -> list[Block | tuple[int, str]]:
        """Each heading is its level and its plain text."""
        parts: list[Block | tuple[int, str]] = []
        markdown = blank_secrets(markdown)  # A heading's text goes into its anchor.
        for item in with_headings(parse_blocks("github", markdown, self._page.inline.references)):
            if not isinstance(item, Heading):
                parts += self._page.blocks([item])
            elif text := self._page.plain(item.source):
                parts.append((item.level, text))
        return parts


def literal(value: Any) -> str:
    """A value as inline code."""
    text = value if isinstance(value, str) and value.strip() else json.dumps(value, ensure_ascii=False)
    return code_span(_shortened(" ".join(text.split()), MAX_LITERAL_CHARS))


def example(value: Any) -> Block:
    if isinstance(value, str):
        return fence(_shortened(value.strip("\n"), MAX_EXAMPLE_CHARS))
    return fence(_shortened(json.dumps(value, indent=2, ensure_ascii=False), MAX_EXAMPLE_CHARS), "json")


def _shortened(text: str, limit: int) -> str:
    """A key is blanked first, since a stump of one would not be recognised."""
    text = blank_secrets(text)
    return text if len(text) <= limit else text[:limit] + "…"
