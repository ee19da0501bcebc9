"""Finds the elements that hold a page's content."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, SelectolaxError
from selectolax.lexbor import LexborNode as Node

from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError
from indexer.extract.html.furniture import SHORT, remove_furniture
from indexer.extract.html.nodes import drop, holds, outermost, own_size, size
from indexer.extract.html.references import find_entries
from indexer.extract.html.references.reference import Entries
from indexer.extract.html.titles import drop_site_heading
from indexer.extract.html.widgets import simplify


class Content(NamedTuple):
    roots: list[Node]
    is_declared: bool
    """The page or the settings said where it is. If not, it is what remains of the body."""
    had_contents: bool
    """A table of contents was taken out."""
    oddities: list[str]
    entries: Entries


def find_content(
    tree: LexborHTMLParser, body: Node, key: str, config: SourceConfig, head_title: str
) -> Content:
    for selector in config.remove:
        for node in _select(body, selector, "remove"):
            drop(node)
    roots = outermost(_select(body, config.content, "content")) if config.content else []
    entries = find_entries(tree, body)
    if roots:
        for root in roots:
            simplify(tree, root)
        return Content(roots, True, False, [], entries)
    main = _declared(body)
    if main is None:
        drop_site_heading(body, head_title)
    root = main or body
    simplify(tree, root)
    had_contents = remove_furniture(root, key.rpartition("/")[2], is_declared=main is not None)
    oddities = ["no match for the `content` selector"] if config.content else []
    return Content([root], main is not None, had_contents, oddities, entries)


def _select(root: Node, selector: str, setting: str) -> list[Node]:
    try:
        return root.css(selector)
    except SelectolaxError as error:
        raise DocdeltaError(f"`{setting}` has the bad CSS selector {selector!r}; correct it") from error


def _declared(body: Node) -> Node | None:
    """Return the `<main>`, or the one `<article>` if next to nothing is outside it."""
    mains = outermost(body.css("main, [role=main]"))
    main = max(mains, key=size) if len(mains) > 1 else next(iter(mains), None)
    if main is not None and not size(main) and not holds(main, "img"):
        main = None  # A script would move the content into it.
    around = main or body
    articles = outermost(around.css("article"))
    if len(articles) == 1 and len(articles[0].css("pre, h1")) == len(around.css("pre, h1")):
        inside = own_size(articles[0])
        if own_size(around) - inside < min(SHORT, inside):
            return articles[0]
    return main
