"""What the crawler needs to know of a page: where it leads, and whether it is one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from indexer.decoding import decode
from indexer.documents import NotIndexable, Unreadable
from indexer.html_tree import APP_ROOTS, parse
from indexer.sources.site.notices import NOTICE_CHARACTERS, mentions_signing_in

BRIEF_CHARACTERS = 1500

_MAX_BASE_LENGTH = 2000
_REFRESH = "meta[http-equiv=refresh i]"
_UNSEEN = ["script", "style", "noscript", "template", "svg"]
_FURNITURE = ["nav", "footer", "aside", "dialog"]
_MOUNTS = f"{APP_ROOTS}, article, [role=main], #content"
_PLACEHOLDER = re.compile(
    r"\W*((loading|please wait)(\W+\w+){0,2}\W*|.{0,80}\b(enable|requires?) javascript\b.{0,80})?", re.I
)
_MARKDOWN_LINK = re.compile(
    r"\]\(\s*<?([^\s()<>]+(?:\([^\s()]*\)[^\s()<>]*)?)|^\[[^\]\n]+\]: *<?([^\s>]+)", re.M
)


@dataclass(slots=True)
class Markup:
    text: str
    """All that a reader sees."""
    titles: list[str]
    hrefs: Iterable[str] = ()
    content: str = ""
    """The text without menus, cut off once it is no longer brief."""
    size: int = 0
    """The length of the main part of `content`."""
    mentions_signing_in: bool = False
    base: str = ""
    canonical: str = ""
    twin: str = ""
    refresh: str = ""
    has_code: bool = False
    asks_password: bool = False
    is_shell: bool = False
    """Scripts have yet to fill it."""
    unreadable: str = ""
    """Why it was not parsed."""

    @property
    def is_brief(self) -> bool:
        return len(self.content) < BRIEF_CHARACTERS and not self.has_code


def markdown_links(text: str) -> Iterator[str]:
    return (match[1] or match[2] for match in _MARKDOWN_LINK.finditer(text))


def read_text(data: bytes, charset: str | None) -> Markup:
    try:
        text = decode(data, charset)
    except NotIndexable:
        return Markup("", titles=[])
    content = _squeeze(text)
    return Markup(
        text,
        titles=[text.lstrip("# \n")[:200].partition("\n")[0]],
        hrefs=markdown_links(text),
        content=content,
        size=len(content),
        mentions_signing_in=len(content) < NOTICE_CHARACTERS and mentions_signing_in(content, ()),
        has_code="```" in text,
    )


def read_html(data: bytes, charset: str | None) -> Markup:
    try:
        tree = parse(data, charset)
    except Unreadable as error:
        return Markup("", titles=[], unreadable=str(error))
    except NotIndexable:
        return Markup("", titles=[])

    def first(selector: str, attribute: str) -> str:
        node = tree.css_first(selector)
        return (node.attrs.get(attribute) or "") if node else ""

    hrefs = [
        node.attrs.get("href") for node in tree.css("a[href], area[href], link[rel=next], link[rel=prev]")
    ]
    hrefs += [node.attrs.get("src") for node in tree.css("frame[src]")]
    refresh = re.match(
        r"\s*+([\d.]*)\s*+[;,]\s*+(?:url\s*=\s*)?['\"]?([^'\"]+)", first(_REFRESH, "content"), re.I
    )
    markup = Markup(
        "",
        titles=[],
        hrefs=[href for href in hrefs if href],
        base=first("base[href]", "href")[:_MAX_BASE_LENGTH],
        canonical=first("link[rel=canonical i]", "href"),
        twin=first("link[rel~=alternate i][type^='text/markdown' i]", "href"),
    )
    scripted = tree.css_first("script:not([type*=json])") is not None
    tree.strip_tags(_UNSEEN)
    markup.titles = [_squeeze(node.text()) for node in map(tree.css_first, ("title", "h1")) if node]
    markup.text = markup.content = tree.body.text(separator=" ") if tree.body else ""
    markup.has_code = tree.css_first("pre") is not None
    at_once = refresh and refresh[1] in ("", "0") and tree.css_first(_REFRESH) is not None
    if not markup.has_code and tree.body:
        tree.strip_tags(_FURNITURE)
        markup.content = tree.body.text(separator=" ")
    markup.content = _squeeze(markup.content)
    main = tree.css_first("main, [role=main]")
    main_text = (_squeeze(main.text(separator=" ")) if main else "") or markup.content
    markup.size = len(main_text)
    may_be_shell = scripted and markup.is_brief and not _shows_pictures(tree)
    if not markup.has_code:
        # A header may offer every page's reader to sign in. It is removed, since a selector that looks
        # at ancestors takes time in the square of the depth.
        tree.strip_tags(["header"])
        markup.asks_password = tree.css_first("input[type=password i]") is not None
        if markup.size < NOTICE_CHARACTERS:
            markup.mentions_signing_in = mentions_signing_in(main_text, _addresses_in_main_part(tree))
    if refresh and (at_once or len(markup.content) < 300):
        markup.refresh = refresh[2]
    markup.is_shell = may_be_shell and not markup.asks_password and _awaits_scripts(tree)
    return markup


def _addresses_in_main_part(tree: LexborHTMLParser) -> list[str]:
    part = tree.css_first("main, [role=main]") or tree.body
    leads = part.css("a[href], form[action]")[:100] if part else []
    return [node.attrs.get("href") or node.attrs.get("action") or "" for node in leads]


def _shows_pictures(tree: LexborHTMLParser) -> bool:
    parts = tree.css("main, article")[:20]
    return tree.css_first("frame") is not None or any(part.css_first("img") for part in parts)


def _squeeze(text: str) -> str:
    return " ".join(text.split(maxsplit=BRIEF_CHARACTERS)[:BRIEF_CHARACTERS])


def _awaits_scripts(tree: LexborHTMLParser) -> bool:
    tree.strip_tags(["button"])

    def blank(text: str) -> bool:
        return _PLACEHOLDER.fullmatch(_squeeze(text)) is not None

    if blank(tree.body.text(separator=" ") if tree.body else ""):
        return True
    mounts = [blank(node.text()) for node in tree.css(_MOUNTS)[:20]]
    prose = [node for node in tree.css("p, li, td, dd")[:200] if not blank(node.text())]
    return any(mounts) and not prose
