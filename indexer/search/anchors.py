"""Which chunks of a page an anchor stands for, and how a URL names them."""

import re
from collections.abc import Container, Sequence
from typing import Protocol
from urllib.parse import quote

_ESCAPED = re.compile(r"[%#\s\x00-\x1f]")


class Placed(Protocol):
    """A chunk's place in the outline of its page."""

    @property
    def headings(self) -> list[str]: ...
    @property
    def anchor(self) -> str: ...


def section_url(url: str, anchor: str, pages: Container[str]) -> str:
    """A file's name may hold a `#`. If one of `pages` is named like this section, the anchor is escaped."""
    if not anchor:
        return url
    cited = f"{url}#{_ESCAPED.sub(lambda found: quote(found[0]), anchor)}"
    return f"{url}#%{anchor.encode().hex('%')}" if cited in pages else cited


def section_from(chunks: Sequence[Placed], start: int, levels_up: int = 0) -> range:
    """Return the chunks from `start` to the end of its section, or of the one `levels_up` above it."""
    first = chunks[start]
    path = first.headings[: len(first.headings) - levels_up]
    end = start + 1
    while end < len(chunks) and continues(chunks[end], path, None if levels_up else first.anchor):
        end += 1
    return range(start, end)


def continues(chunk: Placed, path: list[str], anchor: str | None) -> bool:
    """Tell whether a chunk is in the section at `path`. A sibling with that heading has another anchor."""
    if chunk.headings[: len(path)] != path:
        return False
    return len(chunk.headings) > len(path) or not path or anchor in (None, chunk.anchor)
