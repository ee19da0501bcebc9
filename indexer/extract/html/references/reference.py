"""A page that is being rewritten, and the steps that several generators need."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from indexer.extract.html.nodes import HEADINGS, drop_all, element, retag, text_of

_LOOSE_SPACE = re.compile(r"(?<=[(\[]) | (?=[,)\]])")


class Entry(NamedTuple):
    label: str
    names: tuple[str, ...]
    signature: str = ""


Entries = dict[int, Entry]
"""This has the entry that a heading opens, by the heading's `mem_id`."""


@dataclass
class Reference:
    tree: LexborHTMLParser
    body: Node
    entries: Entries = field(default_factory=dict)
    namespace: list[str] = field(default_factory=list)
    """These packages or modules hold what the page is about, outermost first."""
    separator: str = "."
    is_generated: bool = False
    """A generator of references is known to have written the page, so its title names what it is about."""

    def qualified(self, *names: str) -> str:
        return self.separator.join(filter(None, [*self.namespace, *names]))

    def heading(self, tag: str, anchor: str | None, entry: Entry) -> Node:
        """Make the heading of an entry that has none."""
        node = element(self.tree, tag, entry.label, id=anchor)
        self.entries[node.mem_id] = entry
        return node

    def keep_in_one_section(self, description: Node) -> None:
        """Turn headings such as "Returns" and "Examples" into labels, so that their entry stays whole."""
        for heading in description.css(HEADINGS):
            drop_all(heading, "a[href^='#'].doc-anchor")
            retag(self.tree, heading, "legend")


def one_line(signature: Node) -> str:
    """Return a signature that is laid out over several lines or cells."""
    for part in signature.css("br, div, td"):
        if part.mem_id != signature.mem_id:
            part.insert_before(" ")
            part.insert_after(" ")
    return _LOOSE_SPACE.sub("", text_of(signature))
