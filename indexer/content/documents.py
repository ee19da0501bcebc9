"""A page as clean Markdown: the contract between `extract` and `chunking`."""

from dataclasses import dataclass, field
from typing import Literal

BlockKind = Literal["heading", "prose", "code", "table", "links", "source"]


@dataclass(frozen=True, slots=True)
class Block:
    """A block is Markdown that stands alone, with no blank line around it.

    - `heading`: the `#` line or API signature that opens a section.
    - `prose`: a paragraph, list, quote or admonition. It may hold indented or quoted fences.
    - `code`: one fence, from its opening line to its closing line.
    - `table`: a pipe table: header, rule, then one row a line.
    - `links`: prose that is mostly links, such as "See also". The model doesn't see it.
    - `source`: not Markdown but whole lines of a source file, each with its line feed.
    """

    kind: BlockKind
    text: str


@dataclass(slots=True)
class Section:
    headings: tuple[str, ...]
    """These are plain text, outermost first, without the page's title. The page's opening has none."""
    anchor: str
    """This fragment lands on it. It is not percent-encoded, and is empty if there is none."""
    blocks: list[Block] = field(default_factory=list)
    names: tuple[str, ...] = ()
    """It defines these, named as exactly as is known: `os.path.join`, `work_mem`, `Client.send`."""
    aliases: tuple[str, ...] = ()
    """These other fragments land on it too."""


@dataclass(slots=True)
class Document:
    title: str
    sections: list[Section]
    """Their blocks, in order and joined by blank lines (`source` blocks by nothing), are the page."""
    url: str | None = None
    """This is the real URL, where a preset knows it."""
    links: list[str] = field(default_factory=list)
    """The content links to these other pages, as written. In the text those links are only words."""
    language: str = ""
    """This is the programming language of a source file. It is empty for documentation."""
    oddities: list[str] = field(default_factory=list)
    """The report counts these, so each occurrence is one entry: "unknown macro Foo"."""
