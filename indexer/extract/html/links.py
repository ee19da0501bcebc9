"""Which links leave the site, and which pages the content refers to."""

import re

from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import text_of
from indexer.extract.outline import is_internal

_HOST = re.compile(r"\s*(?:https?:|ftp:)?//([^/?#\s]+)", re.IGNORECASE)


class Site:
    def __init__(self, *urls: str | None) -> None:
        self._hosts = {match[1].lower() for url in urls if url and (match := _HOST.match(url))}

    def is_foreign(self, target: str) -> bool:
        """Say whether a link leads to another site on the web."""
        match = _HOST.match(target)
        return match is not None and match[1].lower() not in self._hosts


def content_links(root: Node) -> list[str]:
    """Return the links to other pages, each once."""
    found: dict[str, None] = {}
    for node in root.css("a[href]"):
        target = (node.attrs.get("href") or "").strip()
        if target[:1] not in "#" and (is_internal(target) or _HOST.match(target)) and text_of(node):
            found[target] = None
    return list(found)
