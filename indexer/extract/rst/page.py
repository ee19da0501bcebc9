"""A reStructuredText page as a document: sections open at titles, API entries and terms of a glossary."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from docutils import nodes

from indexer.content.documents import Block, Document, Section
from indexer.errors import NotIndexable
from indexer.extract.nesting import listing
from indexer.extract.outline import Anchors, Outline, bold, code_span, file_title, identifier_names
from indexer.extract.raw import RawPage
from indexer.extract.rst.blocks import Renderer, is_unexpanded
from indexer.extract.rst.domains import Entry, Scope, sphinx_id
from indexer.extract.rst.parser import ENTRY, LAYOUT, directive, parse
from indexer.extract.signatures import is_telling
from indexer.extract.stubs import fold_empty, is_bare

_ENTRY_LEVEL = 100
"""Entries nest below headings of any level."""
_SERIAL = re.compile(r"id\d+")
_NO_ANCHOR = {"no-index", "noindex"}


def read(page: RawPage) -> Document:
    return RstPage(page.text, page.key).document()


class RstPage:
    def __init__(self, text: str, key: str) -> None:
        self._tree = parse(text)
        self._key = key

    def document(self) -> Document:
        top = next(filter(_is_section, self._tree.findall(nodes.section)), None)
        top = top if top and not any(map(_is_entry, _ancestors(top))) else None
        stated = [node[0] for node in self._tree.findall(directive) if node["name"] == "title"]
        own_title = _plain(top[0]) if top else "".join(map(_plain, stated[:1]))
        title = own_title or file_title(self._key)
        outline = Outline(title, names=identifier_names(own_title))
        links: list[str] = []
        fragments = Fragments(outline, Anchors(), links)
        fragments.add_tree(self._tree, top)
        sections = outline.sections()
        if all(map(is_bare, sections)):
            raise NotIndexable("empty page")
        return Document(title, fold_empty(sections), links=links, oddities=fragments.oddities)


@dataclass(slots=True)
class _Place:
    """This is a title or an entry whose content is being read."""

    section: Section
    """Its text goes here. After an inner entry, that is a new section with the same headings."""
    level: int
    """The titles directly inside it have this level."""
    owner: str = ""
    """This is the name of the innermost entry."""
    bare: list[Entry] = field(default_factory=list)
    """These entries have nothing to say. They become a list in it, and are never hits of their own."""
    modules: list[str] = field(default_factory=list)


class Fragments:
    """This adds reStructuredText to an outline: a whole page, or the pieces that a MyST page has in it."""

    def __init__(self, outline: Outline, anchors: Anchors, links: list[str]) -> None:
        self._outline = outline
        self._anchors = anchors
        self._renderer = Renderer(links)
        self._scope = Scope()
        self._top: nodes.section | None = None
        self._text_follows = False
        self.oddities: list[str] = []

    def add(self, text: str, *, text_follows: bool = False) -> None:
        """With `text_follows`, the piece is only the head of an entry, and the caller adds its text."""
        self._text_follows = text_follows
        self.add_tree(parse(text))

    def blocks(self, text: str) -> list[Block]:
        """Render a piece that lies in a list or an admonition, where no section can open."""
        return self._renderer.blocks(parse(text).children)

    def add_tree(self, tree: nodes.document, top: nodes.section | None = None) -> None:
        """`top` is the section whose title is the page's."""
        self._top = top
        current = self._outline.current
        self._fill(_Place(current, len(current.headings) + 2), tree.children)

    def _fill(self, place: _Place, children: Sequence[nodes.Node]) -> None:
        first = place.section
        self._walk(place, children)
        if place.bare:
            lines = (code_span(line) for entry in place.bare for line in entry.lines)
            first.blocks.append(Block("prose", listing(lines)))
            first.names += tuple(name for entry in place.bare for name in entry.names)
            first.aliases += tuple(anchor for entry in place.bare for anchor in entry.anchors)
        first.aliases += tuple(
            f"module-{module}" for module in place.modules if f"module-{module}" != first.anchor
        )
        # A name would make a chunk of a heading that has no text.
        if len(first.blocks) > 1:
            first.names = tuple(dict.fromkeys([*first.names, *place.modules]))

    def _walk(self, place: _Place, children: Sequence[nodes.Node]) -> None:
        for node in children:
            if isinstance(node, nodes.section):
                self._section(place, node)
            elif isinstance(node, directive):
                self._directive(place, node)
            elif isinstance(node, nodes.block_quote) and any(map(_is_entry, node.children)):
                self._walk(place, node.children)
            else:
                self._add(place, self._renderer.blocks([node]))

    def _add(self, place: _Place, blocks: list[Block]) -> None:
        if blocks and place.section is not self._outline.current:
            place.section = Section(place.section.headings, place.section.anchor)
            self._outline.sections().append(place.section)
        self._outline.add(*blocks)

    def _section(self, place: _Place, node: nodes.section) -> None:
        if not _is_section(node):
            return
        title, *children = node.children
        if node is self._top:
            place.section.aliases += tuple(node["ids"])
            self._walk(place, children)
            return
        # Sphinx prefers the anchor of a module that opens the section, and a label to a serial number.
        ids = sorted(node["ids"], key=lambda one: bool(_SERIAL.fullmatch(one)))
        if children and (module := _module_of(children[0])):
            ids.insert(0, f"module-{module}")
        anchor, *aliases = ids or [""]
        text = _plain(title)
        is_code = all(isinstance(child, nodes.literal) for child in title.children)
        markdown = f"{'#' * min(place.level, 6)} {self._renderer.text(title)}"
        names = identifier_names(text, is_code=is_code)
        self._outline.heading(
            place.level, text, self._anchors.unique(anchor), names, aliases=aliases, markdown=markdown
        )
        self._fill(_Place(self._outline.current, place.level + 1, place.owner), children)

    def _directive(self, place: _Place, node: directive) -> None:
        name = node["name"]
        self._scope.note(node)
        if is_unexpanded(node) or name == "automodule":
            self.oddities.append("unexpanded API directive")
        if module := _module_of(node):
            place.modules.append(module)
        if _is_entry(node):
            if not is_unexpanded(node):
                self._entry(place, node)
        elif name == "glossary":
            self._glossary(place, node)
        elif LAYOUT.fullmatch(name):
            if synopsis := node["options"].get("synopsis"):
                self._add(place, [Block("prose", synopsis)])
            self._walk(place, node.children[1:])
        else:
            self._add(place, self._renderer.blocks([node]))

    def _entry(self, place: _Place, node: directive) -> None:
        entry = self._scope.entry(node, place.owner)
        if _NO_ANCHOR & node["options"].keys():
            entry = entry._replace(anchors=())
        has_text = len(node.children) > 1 or self._text_follows
        if not has_text and not any(map(is_telling, entry.lines)):
            place.bare.append(entry)
            return
        level = max(place.level, _ENTRY_LEVEL)
        self._outline.heading(
            level,
            (*entry.names, *entry.lines, "")[0],
            self._anchors.unique(entry.anchors[0]) if entry.anchors else place.section.anchor,
            entry.names,
            aliases=(*entry.anchors[1:], *node["ids"]),
            markdown="\n".join(map(code_span, entry.lines)),
        )
        owner = entry.names[0] if entry.names else place.owner
        self._fill(_Place(self._outline.current, level + 1, owner), node.children[1:])

    def _glossary(self, place: _Place, node: directive) -> None:
        children = [child for child in node.children[1:] if not isinstance(child, nodes.system_message)]
        for before, child, after in zip([None, *children], children, [*children[1:], None], strict=False):
            if isinstance(child, nodes.definition_list):
                for term, *_, definition in (item.children for item in child.children):
                    self._term(place, [_plain(term)], definition.children)
            elif isinstance(child, nodes.paragraph) and isinstance(after, nodes.block_quote):
                # This is how docutils reads several terms above one definition.
                self._term(place, child.astext().split("\n"), after.children)
            elif not (isinstance(child, nodes.block_quote) and isinstance(before, nodes.paragraph)):
                self._walk(place, [child])

    def _term(self, place: _Place, terms: list[str], definition: Sequence[nodes.Node]) -> None:
        anchor, *aliases = (sphinx_id(f"term-{term}") for term in terms)
        text, level = ", ".join(terms), max(place.level, _ENTRY_LEVEL)
        names = [name for term in terms for name in identifier_names(term)]
        self._outline.heading(
            level, text, self._anchors.unique(anchor), names, aliases=aliases, markdown=bold(text).text
        )
        self._fill(_Place(self._outline.current, level + 1), definition)


def _plain(title: nodes.Node) -> str:
    return " ".join(title.astext().split())


def _is_section(node: nodes.section) -> bool:
    return "system-messages" not in node["classes"]


def _is_entry(node: nodes.Node) -> bool:
    return isinstance(node, directive) and bool(ENTRY.fullmatch(node["name"]) and node["arguments"])


def _module_of(node: nodes.Node) -> str:
    """Return the module that a directive documents, and gives an anchor."""
    if not (isinstance(node, directive) and re.fullmatch(r"(\w+:|auto)?module", node["name"])):
        return ""
    return "" if _NO_ANCHOR & node["options"].keys() else "".join(node["arguments"][:1])


def _ancestors(node: nodes.Node) -> Iterator[nodes.Node]:
    while node := node.parent:
        yield node
