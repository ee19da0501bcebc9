"""Rewrites what scripts and style sheets present (tabs, line numbers, permalinks) as plain elements."""

import re
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import (
    LEVELS,
    ancestors,
    classes,
    drop,
    following,
    holds,
    link_size,
    size,
    text_of,
)
from indexer.extract.html.tabs import label_tabs

_SELF_LINKS = "a[href^='#']"
_PERMALINK_SIGNS = frozenset("¶#§🔗↩")
_CONTROLS = "button, input, [hidden], [aria-hidden=true], [style*=none], [role=tooltip]"
_DISPLAY_NONE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_DECORATION = re.compile(
    r"""(?:^|\s)(?:
    (?P<permalink>headerlink|hash-link|header-anchor|anchor-?link|anchorjs-link|permalink|anchor|sl-anchor-link)
    | (?P<numbers>\S*(?:line-?nos?|line-?num|gutter|ln-numbers)\S*|lnt?)
    | (?P<line>(?:\S+-)?line)
    | (?P<language>lang)
    | (?P<source>src(?:link)?|source(?:-?link)?)
    | (?P<extra>viewcode-link|viewcode-back|sr-only|visually-?hidden|screen-reader-text|footnote-backref
        |ttc|twoslash-popup-container|twoslash-completion-list|tooltip-?text
        |copybtn|copy-?button|katex-html|material-icons|linkcode-link)
    )(?:\s|$)""",
    re.VERBOSE | re.IGNORECASE,
)
_CODE_CONTAINER = re.compile("code|fragment|highlight|cm-content", re.IGNORECASE)
_WORD = re.compile(r"\w")


def simplify(tree: LexborHTMLParser, root: Node) -> None:
    label_tabs(tree, root)
    for link in root.css(_SELF_LINKS):
        if link.text(strip=True) in _PERMALINK_SIGNS and not holds(link, "code"):
            _empty(link)
    for node in root.css(_CONTROLS):
        _drop_control(node)
    listings: dict[int, Node] = {}
    for node in root.css("[class]"):
        role = _decoration(node.attrs.get("class"))
        if role == "line":
            if node.tag == "div" and (parent := node.parent) is not None:
                listings[parent.mem_id] = parent
        elif role and _is_decoration(node, role):
            (_empty if role == "permalink" else drop)(node)
    for node in listings.values():
        _make_preformatted(tree, node)
    for pre in root.css("code pre, tt pre, samp pre, kbd pre"):
        for wrapper in list(ancestors(pre, 8)):
            if wrapper.tag in ("code", "tt", "samp", "kbd"):
                wrapper.unwrap()


def _empty(permalink: Node) -> None:
    """The link itself stays: its target tells which of a heading's anchors the site prefers."""
    for part in list(permalink.iter(include_text=True)):
        drop(part)


@lru_cache(maxsize=4096)
def _decoration(names: str | None) -> str | None:
    matches = (_DECORATION.search(name) for name in (names or "").split())
    roles = [match.lastgroup for match in matches if match]
    return "numbers" if "numbers" in roles else roles[0] if roles else None


def _is_decoration(node: Node, role: str) -> bool:
    if role == "permalink":
        text = text_of(node)
        return node.tag == "a" and (not _WORD.search(text) or text.lower() in ("link", "permalink"))
    if role == "numbers":
        if node.tag in ("pre", "code") or (holds(node, "pre, code") and node.tag != "td"):
            return False
        return "".join(node.text().split()).isdecimal()
    if role == "source":
        return node.tag == "a" and text_of(node).lower().strip("[]") in ("source", "src", "view source")
    if role == "language":
        return any(sibling.tag == "pre" for sibling in islice(following(node), 1))
    return "twoslash" in classes(node) or not holds(node, "pre")


def _drop_control(node: Node) -> None:
    """Drop a button or a hidden label. Hidden paragraphs and code are folded content, and stay."""
    attributes = node.attributes
    if node.tag == "button":
        if "aria-expanded" in attributes and any(parent.tag in LEVELS for parent in ancestors(node, 1)):
            return  # It is an accordion's question.
    elif node.tag != "input" and not (
        "hidden" in attributes
        or attributes.get("role") == "tooltip"
        or attributes.get("aria-hidden") == "true"
        or _DISPLAY_NONE.search(attributes.get("style") or "")
    ):
        return
    is_folded = holds(node, "pre") or (holds(node, "p, table") and link_size(node) <= size(node) / 2)
    if attributes.get("role") != "tabpanel" and not is_folded:
        drop(node)


def _make_preformatted(tree: LexborHTMLParser, node: Node) -> None:
    """Wrap code that is one `<div>` a line in a `<pre>`, if it is in none."""
    if node.tag == "pre" or any(parent.tag == "pre" for parent in ancestors(node, 8)) or holds(node, "pre"):
        return
    if node.tag == "code" or any(_CODE_CONTAINER.search(classes(n)) for n in (node, *ancestors(node, 2))):
        pre = tree.create_node("pre")
        node.insert_child(pre, move=True)
        for line in list(node.iter())[:-1]:
            pre.insert_child(line, move=True)
