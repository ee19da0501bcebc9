"""What the crawler needs to know of a page: where it leads, and whether it is one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser

from indexer.errors import NotIndexable, Unreadable
from indexer.sources.site.notices import NOTICE_CHARACTERS, mentions_signing_in
from indexer.text.decoding import decode
from indexer.text.html_tree import parse
from indexer.text.shells import FURNITURE, awaits_scripts

BRIEF_CHARACTERS = 1500

_MAX_BASE_LENGTH = 2000
_REFRESH = "meta[http-equiv=refresh i]"
_UNSEEN = ["script", "style", "noscript", "template", "svg"]
_MAIN = "main, [role=main]"
_REFRESH_CONTENT = re.compile(r"\s*+([\d.]*)\s*+[;,]\s*+(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_VIEWER = re.compile(rb"spec-url|SwaggerUI|Redoc\.init")
_VIEWER_CALL = re.compile(
    r"""(?:Redoc\.init\(|SwaggerUI\w*\(\s*\{[^{}]{0,2000}?\burl["']?\s*:)\s*["']([^"'\s]{1,2000})["']"""
)
_MARKDOWN_LINK = re.compile(
    r"\]\(\s*<?([^\s()<>]+(?:\([^\s()]*\)[^\s()<>]*)?)|^\[[^\]\n]+\]: *<?([^\s>]+)", re.M
)


@dataclass(frozen=True, slots=True)
class Markup:
    text: str = ""
    """This is all that a reader sees."""
    titles: list[str] = field(default_factory=list)
    """These are the title and the main heading, as far as the page has them."""
    hrefs: Iterable[str] = ()
    content: str = ""
    """This is the text without menus, cut off once it is no longer brief."""
    size: int = 0
    """The main part of `content` has this many characters."""
    mentions_signing_in: bool = False
    base: str = ""
    canonical: str = ""
    twin: str = ""
    refresh: str = ""
    """A `<meta>` refresh leads here, if it takes the place of the page."""
    has_code: bool = False
    asks_password: bool = False
    is_shell: bool = False
    unreadable: str = ""
    """If the page could not be parsed, this is the cause and the remedy."""

    @property
    def is_brief(self) -> bool:
        return _is_brief(self.content, self.has_code)


def markdown_links(text: str) -> Iterator[str]:
    return (match[1] or match[2] for match in _MARKDOWN_LINK.finditer(text))


def read_text(data: bytes, charset: str | None) -> Markup:
    try:
        text = decode(data, charset)
    except NotIndexable:
        return Markup()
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
    """Each step takes more out of the tree, so the order of the steps matters."""
    try:
        tree = parse(data, charset)
    except Unreadable as error:
        return Markup(unreadable=str(error))
    except NotIndexable:
        return Markup()

    hrefs = _hrefs(tree)
    base = _attribute(tree, "base[href]", "href")[:_MAX_BASE_LENGTH]
    canonical = _attribute(tree, "link[rel=canonical i]", "href")
    twin = _attribute(tree, "link[rel~=alternate i][type^='text/markdown' i]", "href")
    spec = _viewed_spec(tree, data)
    refresh = _REFRESH_CONTENT.match(_attribute(tree, _REFRESH, "content"))
    has_scripts = tree.css_first("script:not([type*=json])") is not None

    tree.strip_tags(_UNSEEN)
    titles = [_squeeze(node.text()) for node in map(tree.css_first, ("title", "h1")) if node]
    text = _body_text(tree)
    has_code = tree.css_first("pre") is not None
    # A refresh that was inside `<noscript>` is gone by now, and is meant only for some readers.
    refreshes_at_once = refresh and refresh[1] in ("", "0") and tree.css_first(_REFRESH) is not None

    if not has_code:
        tree.strip_tags(FURNITURE)
    content = _squeeze(text if has_code else _body_text(tree))
    main = tree.css_first(_MAIN)
    main_text = (_squeeze(main.text(separator=" ")) if main else "") or content
    is_shell = has_scripts and _is_brief(content, has_code) and _is_unfilled(tree)

    asks_password = asks_to_sign_in = False
    if not has_code:
        # A header may offer every page's reader to sign in. It is removed, since a selector that looks
        # at ancestors takes time in the square of the depth.
        tree.strip_tags(["header"])
        asks_password = tree.css_first("input[type=password i]") is not None
        if len(main_text) < NOTICE_CHARACTERS:
            asks_to_sign_in = mentions_signing_in(main_text, _addresses_in_main_part(tree))

    return Markup(
        text,
        titles,
        [*hrefs, spec] if spec else hrefs,
        content,
        size=len(main_text),
        mentions_signing_in=asks_to_sign_in,
        base=base,
        canonical=canonical,
        twin=twin or (spec if is_shell else ""),
        refresh=refresh[2] if refresh and (refreshes_at_once or len(content) < 300) else "",
        has_code=has_code,
        asks_password=asks_password,
        is_shell=is_shell,
    )


def _hrefs(tree: LexborHTMLParser) -> list[str]:
    links = tree.css("a[href], area[href], link[rel=next], link[rel=prev]")
    hrefs = [node.attrs.get("href") for node in links]
    hrefs += [node.attrs.get("src") for node in tree.css("frame[src], iframe[src]")]
    hrefs += [node.attrs.get("data") for node in tree.css("object[data][type='text/html' i]")]
    return [href for href in hrefs if href]


def _viewed_spec(tree: LexborHTMLParser, data: bytes) -> str:
    """The address of the OpenAPI description that Redoc, Swagger UI or a like viewer would load."""
    if not _VIEWER.search(data):
        return ""
    if address := _attribute(tree, "[spec-url]", "spec-url"):
        return address
    calls = (_VIEWER_CALL.search(script.text()) for script in tree.css("script:not([src])"))
    return next((call[1] for call in calls if call), "")


def _attribute(tree: LexborHTMLParser, selector: str, name: str) -> str:
    node = tree.css_first(selector)
    return (node.attrs.get(name) or "") if node else ""


def _body_text(tree: LexborHTMLParser) -> str:
    return tree.body.text(separator=" ") if tree.body else ""


def _addresses_in_main_part(tree: LexborHTMLParser) -> list[str]:
    part = tree.css_first(_MAIN) or tree.body
    leads = part.css("a[href], form[action]")[:100] if part else []
    return [node.attrs.get("href") or node.attrs.get("action") or "" for node in leads]


def _is_unfilled(tree: LexborHTMLParser) -> bool:
    # A frame of another site is more often an advertisement or a video than the content.
    if tree.css_first("frame, iframe[src]:not([src*='//']):not([src^='about:'])") is not None:
        return False
    return tree.body is None or awaits_scripts(tree.body)


def _is_brief(content: str, has_code: bool) -> bool:
    return len(content) < BRIEF_CHARACTERS and not has_code


def _squeeze(text: str) -> str:
    """Collapse white space, and keep no more words than it takes to show that a text is not brief."""
    return " ".join(text.split(maxsplit=BRIEF_CHARACTERS)[:BRIEF_CHARACTERS])
