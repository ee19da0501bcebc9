"""The pages that are not worth indexing, and those that cannot be read without a browser."""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from indexer.content.documents import Block
from indexer.errors import NotIndexable, Unreadable
from indexer.extract.html.items import Heading, Item
from indexer.extract.html.nodes import holds, size
from indexer.text.shells import awaits_scripts

_GENERATED_PATHS = {
    "generated index": re.compile(
        r"(?:^|/)(?:genindex(?:-[^/]+)?|\w+-modindex|bookindex)(?:\.html?|/|/index\.html)?$"
    ),
    "generated source listing": re.compile(r"(?:^|/)_(?:modules|sources)/"),
}
_SEARCH = re.compile(r"(?:^|/)search(?:\.html?|/|/index\.html)?$")
_NOT_FOUND = re.compile(r"(?:^|/)404(?:\.html?|/|/index\.html)$")
_ONE_PAGE = re.compile(
    r"(?:^|/)(?:print(?:_page)?|all|(?:one|single)[_-]?(?:page|html))(?:\.html?|/|/index\.html)?$"
)
_REFRESH = re.compile(r"\s*[\d.]*\s*[;,]\s*\S")
_STUB = 400
"""A page with less text than this has nothing to say beside its function."""
_INDEX_LINKS = 30
_INDEX_SHARE = 0.85
_INDEX_NAME = re.compile(r"(?:[^/]index|sitemap)[^/]*$")
_CROSS_REFERENCE = re.compile(r"(?:cross-?ref|xref)[^/]*$")
_NAMED_INDEX_SHARE = 0.3


def path_of(key: str) -> str:
    return (urlsplit(key).path if "://" in key else key).lower()


def check_path(key: str) -> None:
    for reason, pattern in _GENERATED_PATHS.items():
        if pattern.search(path_of(key)):
            raise NotIndexable(reason)


def check_head(tree: LexborHTMLParser) -> None:
    for meta in tree.css("meta[http-equiv=refresh i]"):
        is_fallback = meta.parent is not None and meta.parent.tag == "noscript"
        leads_away = _REFRESH.match(meta.attrs.get("content") or "") and not is_fallback
        if leads_away and (tree.body is None or len(tree.body.css("p, pre, li")) < 4):
            raise NotIndexable("redirect")


def check_shell(key: str, body: Node) -> None:
    """Check a page that has scripts, once they are out of its tree."""
    if size(body) >= _STUB or holds(body, "pre"):
        return
    if awaits_scripts(body):
        if _NOT_FOUND.search(path_of(key)) or _SEARCH.search(path_of(key)):
            raise NotIndexable("generated page")
        raise Unreadable(
            "an empty shell that JavaScript fills; install 'docdelta[browser]' and crawl it as a site"
        )


def has_search_form(key: str, body: Node) -> bool:
    return bool(_SEARCH.search(path_of(key))) and holds(body, "input, [id*=search-results]")


def check_content(key: str, items: list[Item], links: int, *, has_form: bool) -> None:
    blocks = [item for item in items if isinstance(item, Block)]
    headings = [item for item in items if isinstance(item, Heading)]
    path = path_of(key)
    length = sum(len(block.text) for block in blocks)
    has_code = any(block.kind == "code" for block in blocks)
    if length < _STUB and not has_code and not headings:
        text = " ".join(block.text for block in blocks).lower()
        if _SEARCH.search(path) and (not text or has_form):
            raise NotIndexable("search page")
        if _NOT_FOUND.search(path) and ("find" in text or "found" in text or not text):
            raise NotIndexable("error page")
    if _ONE_PAGE.search(path) and (
        sum(heading.level == 1 for heading in headings) > 1 or len(headings) > 500
    ):
        raise NotIndexable("one-page copy")
    linked = sum(len(block.text) for block in blocks if block.kind == "links")
    share = _NAMED_INDEX_SHARE if _INDEX_NAME.search(path) else _INDEX_SHARE
    is_index = linked > share * length or (_CROSS_REFERENCE.search(path) and links > 5 * _INDEX_LINKS)
    if links >= _INDEX_LINKS and not has_code and is_index:
        raise NotIndexable("generated index")
