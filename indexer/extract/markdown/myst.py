"""MyST's directives as blocks. Those whose body is not Markdown are read as reStructuredText."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import indent
from typing import TYPE_CHECKING, NamedTuple

from indexer.content.documents import Block
from indexer.extract.directives import VERBATIM, split_options
from indexer.extract.markdown.parser import Node
from indexer.extract.nesting import admonition, admonition_label, is_admonition, join
from indexer.extract.outline import bold, table

if TYPE_CHECKING:
    from indexer.extract.markdown.page import MarkdownPage
    from indexer.extract.rst.page import Fragments

MAX_NESTING = 20

_HEAD = re.compile(r"\s*\{([a-zA-Z][\w:.-]*+)\}(.*)")
_AS_RST = re.compile(
    r"contents|csv-table|doctest|highlight|(literal)?include|index|math|meta|raw|toctree"
    r"|test(code|output|setup|cleanup)"
)
_VERSIONS = re.compile(r"version-?(added|changed|removed)|deprecated")
_TITLED = re.compile(
    r"(group-)?tab(-item)?|(grid-item-)?card|dropdown|topic|sidebar|margin|rubric|(list-)?table|toggle|prf:\w+"
)
_LAYOUT = re.compile(
    r"tabs|tab-set(-code)?|grid(-item)?|card-carousel|div|container|only|ifconfig|figure(-md)?|image|glossary"
    r"|epigraph|pull-quote|highlights|hlist|button-\w+|compound"
)
_CLASS = re.compile(r"(py:|js:)?(class|exception)")
_ENTRY = re.compile(
    r"\w+:[\w:-]+|(current)?module|class|function|method|attribute|option|confval|envvar|program"
)


class Directive(NamedTuple):
    name: str
    argument: str
    options: dict[str, str]
    body: str
    has_colons: bool

    def as_rst(self, *, with_body: bool = True) -> str:
        if self.name == "eval-rst":
            return self.body
        lines = [f":{name}: {value}" for name, value in self.options.items()]
        content = "\n".join([*lines, "", self.body if with_body else ""])
        return f".. {self.name}:: {self.argument}\n{indent(content, '   ')}\n"


def directive_of(node: Node) -> Directive | None:
    head = _HEAD.fullmatch(node.token.info) if node.kind == "fence" else None
    if not head:
        return None
    options, body = ({}, node.token.content) if head[1] == "eval-rst" else split_options(node.token.content)
    return Directive(head[1].lower(), head[2].strip(), options, body, node.token.markup == ":::")


class Directives:
    """This renders the directives of one page."""

    def __init__(self, page: "MarkdownPage") -> None:
        self._page = page
        self._depth = 0
        self._fragments: Fragments | None = None

    @property
    def _rst(self) -> "Fragments":
        from indexer.extract.rst.page import Fragments

        page = self._page
        self._fragments = self._fragments or Fragments(page.outline, page.anchors, page.inline.links)
        return self._fragments

    @property
    def oddities(self) -> list[str]:
        return self._fragments.oddities if self._fragments else []

    def add_sections(self, directive: Directive, owner: str = "") -> bool:
        """Add a top-level directive to the outline, if it is of a kind that opens sections.

        `owner` is the class whose entry holds it.
        """
        if directive.name == "eval-rst" or directive.name.startswith("auto"):
            self._rst.add(directive.as_rst())
            return True
        if not _is_entry(directive):
            return False
        if owner and not directive.argument.startswith(f"{owner}."):
            directive = directive._replace(argument=f"{owner}.{directive.argument}")
        self._rst.add(directive.as_rst(with_body=False), text_follows=bool(directive.body.strip()))
        owner = directive.argument.partition("(")[0] if _CLASS.fullmatch(directive.name) else ""
        with self._nested():
            for node in self._page.parse(directive.body):
                member = directive_of(node)
                if not (member and self.add_sections(member, owner)):
                    self._page.add(node)
        return True

    def blocks(self, directive: Directive) -> list[Block]:
        with self._nested():
            return list(self._render(directive))

    @contextmanager
    def _nested(self) -> Iterator[None]:
        """Each level of directives parses its text again, so their depth is bounded."""
        if self._depth >= MAX_NESTING:
            raise RecursionError
        self._depth += 1
        yield
        self._depth -= 1

    def _render(self, directive: Directive) -> Iterator[Block]:
        page = self._page
        name, argument, options, body, _ = directive
        if name == "eval-rst" or _AS_RST.fullmatch(name):
            yield from self._rst.blocks(directive.as_rst())
        elif _VERSIONS.fullmatch(name) and argument:
            label = "Deprecated since" if name == "deprecated" else f"{name[7:].strip('-').title()} in"
            version, _, text = argument.partition(" ")
            yield admonition(f"{label} version {version}", page.blocks(page.parse(f"{text}\n\n{body}")))
        elif is_admonition(name):
            yield admonition(admonition_label(name, page.text(argument)), page.blocks(page.parse(body)))
        elif _is_entry(directive):
            yield from self._rst.blocks(directive.as_rst(with_body=False))
            yield from page.blocks(page.parse(body))
        elif _LAYOUT.fullmatch(name):
            yield Block("prose", options.get("alt", ""))
            yield from page.blocks(page.parse(body))
        elif _TITLED.fullmatch(name) or (directive.has_colons and not VERBATIM.fullmatch(name)):
            yield bold(page.text(argument))
            nodes = page.parse(body)
            yield from self._list_table(nodes) if name == "list-table" else page.blocks(nodes)
        else:
            yield bold(page.text(options.get("caption", "")))
            yield from page.code(body, argument if name.startswith(("code", "sourcecode")) else name)

    def _list_table(self, nodes: list[Node]) -> list[Block]:
        """Read a list of rows, each a list of cells. Cells that hold fences are given in turn."""
        rows = [row.children for node in nodes for row in node.children]
        is_regular = all([part.kind for part in row] == ["bullet_list"] for row in rows)
        if not rows or not is_regular:
            return self._page.blocks(nodes)
        cells = [[self._page.blocks(cell.children) for cell in row[0].children] for row in rows]
        blocks = [block for row in cells for cell in row for block in cell]
        if any("```" in block.text for block in blocks):
            return blocks
        return [table([[join(cell) for cell in row] for row in cells])]


def _is_entry(directive: Directive) -> bool:
    return bool(_ENTRY.fullmatch(directive.name)) and not _TITLED.fullmatch(directive.name)
