"""Takes out what is the site's and not the page's: menus, bars, footers and tables of contents.

A name such as `sidebar` is never enough. The element's text must look the part too.
"""

import re
from functools import cached_property, lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import (
    HEADINGS,
    LEVELS,
    ancestors,
    classes,
    drop,
    first_element,
    following,
    holds,
    link_size,
    outermost,
    own_size,
    preceding,
    size,
)
from indexer.text.html_limits import MAX_DEPTH

SHORT = 200
"""A menu has at most this many characters outside its links, unless the links have more."""
_SENTENCE = 50
_CELL_DEPTH = 16
_MAX_STEPS = 12
_FOOTER = 1000
_LANDMARKS = "nav, search, [role=navigation], [role=search], [role=banner], [role=contentinfo], [role=dialog]"
_BOXES = "div, ul, ol, aside, header, footer, form, table, details, a[class], a[rel]"
_NAMED = re.compile(
    r"""(?:^|[ _-])(?:
    (?P<contents>toc\d?|toctree|table[ _-]?of[ _-]?contents|contents[ ]local|local[ ]contents)
    | (?P<menu>(?:top|side|sub|main|site|doc|search)?(?:nav|menu)(?:bar|header|footer|links?|igation)?
        |\w*sidebar\w*|breadcrumbs?|pagination|paginator|pager|prev[ _-]?next|related|skip|searchbox|toolbar
        |(?:version|language)s?[ _-](?:picker|switcher|selector|dropdown))
    | (?P<notice>feedback|(?:cookie|consent|announce(?:ment)?|version)[ _-](?:bar|banner|badge|notice|consent)
        |tagline|last[ _-]?(?:updated?|modified)|edit[ _-](?:this[ _-]page|link|page|meta)|source-file
        |back[ _-]to[ _-]top|content__button)
    | (?P<edge>header|footer|hd|ft|masthead|banner|topbar|copyright|logo)
    )(?:$|[ _-])""",
    re.VERBOSE,
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_PROSE = frozenset({*LEVELS, "p", "pre"})
_IN_PROSE = frozenset({"section", "blockquote", "details", "li", "dd", "p"})


def remove_furniture(root: Node, file_name: str, *, is_declared: bool) -> bool:
    """Return True if a table of contents was among it."""
    had_contents = _NamedFurniture(root, is_declared).remove()
    for node in root.css(_LANDMARKS):
        if node.mem_id != root.mem_id and not holds(node, "pre, main, article"):
            had_contents |= is_declared
            drop(node)
    if not is_declared:
        _remove_logos_and_steps(root)
        _remove_menus_around_title(root)
        _remove_menu_columns(root)
    return _remove_page_contents(root, file_name) or had_contents


@lru_cache(maxsize=4096)
def _role(names: str) -> str | None:
    if len(names) > SHORT or "admonition" in names:
        return None
    match = _NAMED.search(_CAMEL_HUMP.sub("-", names).lower())
    return match and match.lastgroup


class _NamedFurniture:
    def __init__(self, root: Node, is_declared: bool) -> None:
        self._root = root
        self._is_declared = is_declared

    def remove(self) -> bool:
        had_contents = False
        gone = {self._root.mem_id}
        for node in self._root.css(_BOXES):
            if node.mem_id not in gone and (role := self._role(node)) and self._looks_like(node, role):
                had_contents |= role == "contents"
                gone.update(inner.mem_id for inner in node.css(_BOXES))
                drop(node)
        return had_contents

    def _role(self, node: Node) -> str | None:
        attributes, tag = node.attributes, node.tag
        role = _role(attributes.get("class") or "")
        if tag == "a":
            if attributes.get("rel") in ("prev", "next", "edit"):
                role = "menu"
            return role if role in ("menu", "notice") and not _is_in_sentence(node) else None
        if role is None and (role := _role(attributes.get("id") or "")) and _is_section(node):
            return None
        if role is None and tag == "aside" and not self._is_declared:
            return "aside"
        return role or ("edge" if tag in ("header", "footer") else None)

    def _looks_like(self, node: Node, role: str) -> bool:
        if holds(node, "pre, dt[id]") or self._holds_title(node):
            return False
        linked = link_size(node)
        own = size(node) - linked
        if role == "contents" and own < 4 * linked:
            return True
        if role == "edge" and self._is_declared:
            return own < min(SHORT, 2 * linked) and not holds(node, HEADINGS) and not _is_in_prose(node)
        if role in ("menu", "aside") and own < linked:
            return own < SHORT or not self._is_most(own)
        if role == "aside" or _is_in_prose(node) or self._is_most(own) or _explains(node, role, own, linked):
            return False
        if role == "edge":
            return own < _FOOTER and (linked > 0 or any(n.tag == "body" for n in ancestors(node, 3)))
        if role == "notice":
            return own < 2 * SHORT
        return own < SHORT and (linked > 0 or node.tag == "form" or holds(node, "form"))

    def _holds_title(self, node: Node) -> bool:
        """The site's name is in an `<h1>` too, but then that is a link, or the page has another."""
        titles = [title for title in node.css("h1") if own_size(title)]
        return bool(titles) and (self._is_declared or len(titles) >= self._title_count)

    def _is_most(self, own: int) -> bool:
        """Say whether so much text is nearly all there is, as in a wrapper called `has-sidebar`."""
        return own > 0.9 * self._page_size

    @cached_property
    def _title_count(self) -> int:
        return sum(own_size(title) > 0 for title in self._root.css("h1"))

    @cached_property
    def _page_size(self) -> int:
        return own_size(self._root)


def _is_in_sentence(link: Node) -> bool:
    return any(n and n.is_text_node and n.text().strip(" \n\t|") for n in (link.prev, link.next))


def _is_section(node: Node) -> bool:
    """Say whether its id comes from a heading, which may well be "Navigation"."""
    if "sect" in classes(node):
        return True
    first = first_element(node)
    return first is not None and first.tag in LEVELS and link_size(node) < size(node) / 2


def _explains(node: Node, role: str, own: int, linked: int) -> bool:
    """Say whether it reads like documentation, as the section on a component called "Sidebar" does."""
    if own <= 2 * linked:
        return False
    has_heading = holds(node, "h2, h3, h4")
    if role == "menu":
        has_prose = any(has_heading or _is_sentence(part, ".") for part in node.css("p, dd"))
        return holds(node, "code, th") or (has_prose and not holds(node, "form"))
    return has_heading and holds(node, "code, th")


def _is_sentence(node: Node, ending: str) -> bool:
    return size(node) >= _SENTENCE and node.text().rstrip().endswith(ending)


def _is_in_prose(node: Node) -> bool:
    if any(n.tag in _IN_PROSE or "section" in classes(n).split() for n in ancestors(node, 3)):
        return True
    before, after = next(preceding(node), None), next(following(node), None)
    return before is not None and after is not None and before.tag in _PROSE and after.tag in _PROSE


def _remove_logos_and_steps(root: Node) -> None:
    for image in root.css("a img"):
        if "logo" in f"{classes(image)} {image.attrs.get('alt')} {image.attrs.get('src')}".lower():
            drop(image)
    for link in root.css("a[accesskey=n i], a[accesskey=p i], a[accesskey=u i]")[:_MAX_STEPS]:
        bars = [
            node for node in ancestors(link, 4) if node.tag not in ("body", "html") and size(node) < SHORT
        ]
        if bars := [bar for bar in bars if not holds(bar, f"pre, {HEADINGS}")]:
            drop(next((bar for bar in bars if bar.tag == "table"), bars[0]))


def _remove_menus_around_title(root: Node) -> None:
    """Take out runs of links above the first heading, or beside it in a layout table."""
    titles = (node for tag in ("h1", "h2", "h3", "p") for node in root.css(tag) if own_size(node))
    if (title := next(titles, None)) is None:
        return
    for inner in (title, *ancestors(title, MAX_DEPTH)):
        if inner.mem_id == root.mem_id or inner.parent is None:
            break
        for sibling in list(inner.parent.iter()):
            if sibling.mem_id == inner.mem_id:
                if inner.tag != "td":
                    break
            elif sibling.is_element_node and sibling.tag not in LEVELS and _is_menu(sibling):
                drop(sibling)


def _remove_menu_columns(root: Node) -> None:
    """Take out a cell with lists of links, when most of the page's text is in the cells beside it."""
    cells = {n.mem_id: n for menu in root.css("td ul") for n in ancestors(menu, _CELL_DEPTH) if n.tag == "td"}
    half = own_size(root) / 2 if cells else 0
    for cell in cells.values():
        if _is_menu(cell) and cell.parent is not None and own_size(cell.parent) - own_size(cell) > half:
            drop(cell)


def _is_menu(node: Node) -> bool:
    return link_size(node) > 2 * own_size(node) and not holds(node, "pre, h1")


def _remove_page_contents(root: Node, file_name: str) -> bool:
    """Take out lists that only link to the page's own sections, unless a sentence leads into them."""

    def stays_here(link: Node) -> bool:
        return (link.attrs.get("href") or "").partition("#")[0] in ("", file_name)

    firsts = filter(stays_here, root.css("li > a[href*='#']:first-child, li > p > a[href^='#']:first-child"))
    found = False
    for node in outermost([n for link in firsts for n in ancestors(link, 3) if n.tag in ("ul", "ol")]):
        links = list(filter(stays_here, node.css("a[href]")))
        is_announced = any(n.tag == "p" and _is_sentence(n, ":") for n in islice(preceding(node), 1))
        if len(links) > 2 and sum(map(size, links)) > 0.9 * size(node) and not is_announced:
            drop(node)
            found = True
    return found
