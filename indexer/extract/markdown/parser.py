"""The block structure of Markdown, as a tree."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, lheading, reference, table
from markdown_it.token import Token

from indexer.extract.markdown.containers import container, unseen
from indexer.extract.nesting import is_admonition
from indexer.extract.outline import MAX_LABEL

MAX_DEPTH = 100
_UNDERLINE = re.compile(r"\n[ \t>]*+(?:-++|=++)[ \t]*+(?:\n|\Z)")

Flavor = Literal["github", "extended", "mdx"]
References = dict[str, dict[str, Any]]


@dataclass(slots=True)
class Node:
    kind: str
    token: Token
    children: list["Node"] = field(default_factory=list)

    @property
    def source(self) -> str:
        """Return the inline text of a paragraph or heading."""
        return self.children[0].token.content if self.children else ""


@cache
def parser(flavor: Flavor) -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH}).enable(["table", "strikethrough"])
    markdown.block.ruler.at("reference", _link_definition)
    markdown.block.ruler.at("lheading", _underlined_heading)
    markdown.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    if flavor != "github":
        interrupts = ["paragraph", "reference", "blockquote", "list"]
        markdown.block.ruler.before("table", "unseen", unseen, {"alt": interrupts})
        markdown.block.ruler.before("table", "container", container, {"alt": interrupts})
    return markdown.disable("code") if flavor == "mdx" else markdown


def parse_blocks(flavor: Flavor, text: str, references: References, generator: str = "") -> list[Node]:
    """Return the top-level blocks. Link definitions are added to `references`."""
    tokens: list[Token] = []
    # Most pages have no underlined heading, and looking for one reads each paragraph twice.
    env = {"references": references, "generator": generator, "has_underline": bool(_UNDERLINE.search(text))}
    parser(flavor).block.parse(text, parser(flavor), env, tokens)
    # Each open block has its children, and where the containers that are open among them start.
    levels: list[tuple[list[Node], list[int]]] = [([], [])]
    for token in tokens:
        siblings, openers = levels[-1]
        if token.nesting < 0:
            levels.pop()
        elif token.type == "closer":
            if openers:
                _close(siblings, openers.pop())
        else:
            if token.type == "opener":
                openers.append(len(siblings))
            siblings.append(Node(token.type.removesuffix("_open"), token))
            if token.nesting:
                levels.append((siblings[-1].children, []))
            if len(levels) > MAX_DEPTH:
                raise RecursionError  # markdown-it drops what lies deeper, without a word.
    return levels[0][0]


def _close(siblings: list[Node], start: int) -> None:
    """An admonition takes in its blocks. Those of a tab stay where they are, after its label."""
    if is_admonition(siblings[start].token.tag):
        siblings[start].children = siblings[start + 1 :]
        del siblings[start + 1 :]


def _link_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A footnote, `[^1]: text`, is content and not a definition."""
    is_footnote = state.src.startswith("[^", state.bMarks[start] + state.tShift[start])
    return not is_footnote and reference(state, start, end, silent)


def _underlined_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A long paragraph above `---`, such as a pasted log, is not meant as a heading."""
    if not state.env["has_underline"]:
        return False
    if not lheading(state, start, end, silent):
        return False
    opener, inline, closer = state.tokens[-3:]
    if len(inline.content) > MAX_LABEL:
        opener.type, closer.type = "paragraph_open", "paragraph_close"
    return True


class _Cells(list[Token]):
    """This stands in for the list of tokens while a table is read, and keeps only the cells' text."""

    def __init__(self) -> None:
        self.rows: list[list[str]] = []

    def append(self, token: Token) -> None:
        if token.type == "tr_open":
            self.rows.append([])
        elif token.type == "inline":
            super().append(token)  # It gets its content after this call.
        elif self:
            self.rows[-1].append(self.pop().content)


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read a table as one token with its rows in `meta`. Three tokens for each cell would take 1.5 kB."""
    if state.src.find("|", state.bMarks[start], state.eMarks[start]) < 0:
        return False
    if silent:
        return table(state, start, end, silent)
    tokens, cells = state.tokens, _Cells()
    state.tokens = cells
    found = table(state, start, end, silent)
    state.tokens = tokens
    if found:
        state.push("table", "table", 0).meta["rows"] = cells.rows
    return found
