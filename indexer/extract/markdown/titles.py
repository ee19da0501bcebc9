"""Which heading, if any, names the page and not just its first section."""

import re
from collections.abc import Callable

from indexer.extract.markdown.headings import Heading
from indexer.extract.markdown.parser import Node

_DECORATION = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<[^<>]*+>|\[[^\[\]]*+\]|\([^()\s]*+\)|\{[^{}]*+\}", re.DOTALL
)
_SENTENCE = re.compile(r"\w[.!?:](?:\s|$)|[。！？]|(?:\b[^\W\d]++,? ){5}")
_CONTENT = ("fence", "code_block", "table", "bullet_list", "ordered_list")


def top_heading(
    items: list[Node | Heading], plain: Callable[[str], str], own_title: str, given_title: str
) -> tuple[Heading | None, str]:
    """Return the heading that the title replaces, and the title, which may be empty.

    The front matter's `own_title` comes first, then a heading that opens the page, then the generator's.
    """
    headings = [item for item in items if isinstance(item, Heading) and plain(item.source)]
    title = own_title or given_title
    if not headings or (headings[0].names is not None and headings[0].level > 1):
        return None, title
    first, text = headings[0], plain(headings[0].source)
    before = [item for item in items[: items.index(first)] if isinstance(item, Node)]
    is_alone = all(other.level > first.level for other in headings[1:])
    opens_page = not before if own_title else not any(map(_is_shown, before))
    if title and text in (title, plain(title)) and (first.level == 1 or opens_page):
        return first, own_title or text
    # Badges and notices stand above a title. A heading that follows the page's own text is a section.
    if any(_is_text(node) or (own_title and _is_shown(node)) for node in before):
        return None, title or (text if first.level == 1 and is_alone else "")
    if own_title:
        return (first if first.level == 1 and is_alone else None), own_title
    return (first, text) if first.level == 1 or (is_alone and not given_title) else (None, title)


def _is_text(node: Node) -> bool:
    if node.kind == "fence" and node.token.info.startswith("{"):
        return False
    return node.kind in _CONTENT or (node.kind == "paragraph" and _has_sentence(node.source))


def _is_shown(node: Node) -> bool:
    source = node.token.content if node.kind in ("html_block", "inline") else ""
    return _is_text(node) or _has_sentence(source) or any(map(_is_shown, node.children))


def _has_sentence(source: str) -> bool:
    return bool(_SENTENCE.search(_DECORATION.sub("", source)))
