"""What a vector sees of a chunk: its heading path and the start of its prose, as plain text.

Full-text search covers every word, so the vector only has to say what the chunk is about.
"""

import re
from collections.abc import Iterable

from indexer.config.settings import SourceConfig
from indexer.content.chunking import Chunk
from indexer.content.documents import Block
from indexer.text.markdown import fence_after, without_link_targets

OPENING_CHARS = 700
PATH_CHARS = 200
VECTOR_CHARS = 600
"""A new index's vectors see this much of each chunk but a page's first."""
MDN_VECTOR_CHARS = 220
"""MDN's pages are short and have one subject each, so their openings carry most of the meaning."""

_MARKUP = re.compile(
    r"^[ >]*(?:(?:[-*+]|\d+\.|#+) )?|`|\*\*|\\(?=[^\w\s])|\|(?: *:?-+:? *\|)*|<?https?://\S+", re.M
)
_EMPHASIS = re.compile(r"(?<!\w)([*_])([^\W_][^*_\n]{0,80})\1(?!\w)")


def default_vector_chars(sources: Iterable[SourceConfig]) -> int:
    return MDN_VECTOR_CHARS if {source.preset for source in sources} == {"mdn"} else VECTOR_CHARS


def rule_for(vector_chars: int) -> str:
    """Return the rule as a manifest records it."""
    return f"path:{PATH_CHARS} opening:{OPENING_CHARS} section:{vector_chars}"


def vector_chars_in(rule: str) -> int:
    found = re.search(r"section:([1-9]\d{1,3})\b", rule)
    return int(found[1]) if found else VECTOR_CHARS


def model_input(title: str, chunk: Chunk, opening: bool, vector_chars: int) -> str:
    """Return the text to embed for a chunk. `opening` says that it is the first of its page."""
    path = " > ".join((title, *chunk.headings))
    if len(path) > PATH_CHARS:
        half = PATH_CHARS // 2
        path = f"{title[:half]} > {path[-half:]}"
    budget = max(OPENING_CHARS, vector_chars) if opening else vector_chars
    prose = [block for block in chunk.blocks if block.kind in ("prose", "table", "source")]
    # Quotes are asides and notices, often the same on many pages.
    unquoted = [block for block in prose if not block.text.startswith(">")]
    body = _plain(unquoted, budget) or _plain(prose, budget)
    if not opening and all(block.kind in ("heading", "links") for block in chunk.blocks) and not chunk.names:
        # "See also" says nothing of its own, so every page's can share one vector.
        return " ".join(chunk.headings[-1:])[:PATH_CHARS]
    return f"{path}\n{body}".rstrip()


def _plain(blocks: list[Block], budget: int) -> str:
    words: list[str] = []
    for block in blocks:
        words += (block.text if block.kind == "source" else _unmarked(block.text)).split()
        if sum(map(len, words)) + len(words) > budget:
            break
    return _cut(" ".join(words), budget)


def _unmarked(markdown: str) -> str:
    """Return the words of Markdown, without its fences, link targets and marks."""
    lines = []
    opener: str | None = None
    for line in markdown.split("\n"):
        before, opener = opener, fence_after(line, opener)
        if before is None and opener is None:
            lines.append(line)
    return _EMPHASIS.sub(r"\2", _MARKUP.sub("", without_link_targets("\n".join(lines))))


def _cut(text: str, budget: int) -> str:
    """End at a sentence if one ends in the last third of the budget, else at a word."""
    if len(text) <= budget:
        return text
    for mark in (". ", " "):
        if (end := text.rfind(mark, budget * 2 // 3, budget + 1)) > 0:
            return text[: end + 1].rstrip()
    return text[:budget]
