"""Where the page's own text begins and ends: its title, and the site's closing lines."""

import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from indexer.content.documents import Block
from indexer.extract.html.entries import unnumbered
from indexer.extract.html.items import Heading, Item
from indexer.extract.html.nodes import ancestors, drop, text_of

_SEPARATOR = re.compile(r" (?:[|·•»—–-]|::) ")
_CONTENTS = ("contents", "table of contents", "on this page", "in this article")
_MAX_CANDIDATES = 4
_PREAMBLE = 200
"""Less text than this above the title is the site's, where the page doesn't mark its content."""
_COLOPHON = re.compile(
    r"""[*> ]*(?:(?:this\ )?(?:page\ )?(?:was\ )?last\ (?:updated?|modified|edited|built|generated)\b(?=.*\d)
    | (?:built|generated|updated|created)(?:\ on|\ at|:)?\ (?:\w{3,9},?\ ){0,2}\d+[-/.,\ ]+\w+[-/.,\ ]*\d
    | (?:built|generated|made|created|powered)\ (?:with|by|using)\ \[
    | \[?edit\ (?:this\ page|on\ git) | © | copyright\ (?:©|\(c\)|\d)).{0,160}""",
    re.VERBOSE | re.IGNORECASE,
)
_STEPS = re.compile(
    r"\W{0,6}(?:prev(?:ious)?|next|up|home|back to|top)(?: page| top)? ?(?:[^\w ]|$)", re.IGNORECASE
)


def drop_colophon(items: list[Item]) -> None:
    """Remove closing lines that date or credit the build, or step to the next page."""
    while items and isinstance(last := items[-1], Block) and _is_colophon(last):
        items.pop()


def drop_contents_headings(items: list[Item]) -> None:
    """Remove the heading of a table of contents that has gone, which would enclose later sections."""
    items[:] = [
        item
        for item, after in zip_longest(items, items[1:])
        if isinstance(after, Block) or not (isinstance(item, Heading) and item.text.lower() in _CONTENTS)
    ]


def _is_colophon(block: Block) -> bool:
    return bool(_COLOPHON.fullmatch(block.text) or (block.kind == "links" and _STEPS.match(block.text)))


def take_title(items: list[Item], head_title: str, *, is_declared: bool) -> Heading | None:
    """Remove and return what heads the page: not the site's name, nor a first section's heading."""
    candidates = list(islice(_opening_headings(items, head_title), _MAX_CANDIDATES))
    candidates = [c for c in candidates if not c.heading.leads_away] or [
        c for c in candidates if is_declared or c.heading.text == head_title
    ]
    if not candidates:
        return None
    first = candidates[0]
    if is_declared:  # The site's name is not in there, unless as the title's peer.
        candidates = [c for c in candidates if c.heading.level <= first.heading.level]
    place, title, above = next((c for c in candidates[1:] if _outranks(c, first, head_title)), first)
    if not _is_named(title, head_title):
        peers = sum(isinstance(item, Heading) and item.level <= title.level for item in items[place:])
        if above >= _PREAMBLE or (head_title and (peers > 1 or title.level > 2)):
            return None
    blocks = [item for item in items[:place] if isinstance(item, Block)]
    is_content = is_declared or above >= _PREAMBLE or any(block.kind == "code" for block in blocks)
    items[: place + 1] = blocks if is_content else []
    return title


class _Candidate(NamedTuple):
    place: int
    heading: Heading
    above: int
    """This is the length of the text above it."""


def _opening_headings(items: list[Item], head_title: str) -> Iterator[_Candidate]:
    """Yield the first heading, and those that follow before the page's text is under way."""
    above, has_heading = 0, False
    for place, item in enumerate(items):
        if isinstance(item, Heading):
            if item.signature is not None:
                return
            has_heading = True
            yield _Candidate(place, item, above)
        elif isinstance(item, Block):
            if not has_heading and item.text.strip("*") == head_title:
                yield _Candidate(place, Heading(1, head_title, "", []), above)
                return
            above += len(item.text)
            if has_heading and above >= _PREAMBLE:
                return


def _outranks(later: _Candidate, first: _Candidate, head_title: str) -> bool:
    """Say whether the first heading is the site's name, and a later one the page's."""
    if later.heading.text == first.heading.text or not _is_named(later.heading, head_title):
        return False
    if not _is_named(first.heading, head_title):  # The `<title>` may be the site's name and no more.
        return later.heading.level <= first.heading.level or later.above == first.above
    is_adjacent_peer = later.above == first.above and later.heading.level <= first.heading.level
    return is_adjacent_peer or head_title.startswith(later.heading.text)


def _is_named(heading: Heading, head_title: str) -> bool:
    """Say whether the `<title>` is the heading, with at most a site's name beside it."""
    before, found, after = (
        unnumbered(head_title).replace("`", "").casefold().partition(unnumbered(heading.text).casefold())
    )
    is_whole = not after or _SEPARATOR.match(after) or after.startswith((": ", " ("))
    return bool(
        found and is_whole and (not before or before.endswith(": ") or _SEPARATOR.search(before[-4:]))
    )


def without_site_name(head_title: str) -> str:
    """Return a `<title>` less its last part, which by custom names the site."""
    separators = list(_SEPARATOR.finditer(head_title))
    return head_title[: separators[-1].start()] if separators else head_title


def drop_site_heading(body: Node, head_title: str) -> None:
    """Take out an `<h1>` in the banner that is the end of the `<title>`, if a later heading is its start."""
    page_name = without_site_name(head_title)
    site_name = _SEPARATOR.sub("", head_title[len(page_name) :], 1).casefold()
    if not site_name or site_name == page_name.casefold():
        return
    page_name = page_name.replace("`", "")
    first, *later = body.css("h1, h2")[:_MAX_CANDIDATES] or [body]
    is_site = first.tag == "h1" and text_of(first).casefold() == site_name
    is_in_banner = any(around.tag == "header" for around in ancestors(first, 3))
    if is_site and is_in_banner and any(text_of(node).startswith(page_name) for node in later):
        drop(first)


def find_site_name(tree: LexborHTMLParser) -> str:
    """Return the first of the breadcrumbs, if the `<title>` starts with it."""
    title = tree.css_first("title")
    if title is None or " : " not in title.text():
        return ""
    home = tree.css_first("[class*=breadcrumb] a, [id*=breadcrumb] a")
    return text_of(home) if home is not None else ""


def without_prefix(title: str, site_name: str) -> str:
    """Wikis put the name of the site or space before each title: "Platform : Rotate keys"."""
    return title.removeprefix(f"{site_name} : ") if site_name else title
