"""The `::: name` blocks of a Markdown page, which mkdocstrings and mkautodoc share."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

from indexer.text.markdown import fence_after

_DIRECTIVE = re.compile(r"(?P<indent> *+)(?P<hashes>#{1,6})? *::: ?(?P<name>[^\s:]\S*) *")
_HEADING = re.compile(r"#{1,6}(?=[^#])")
_CONTAINER = re.compile(r" *(!!!|\?\?\?|===|[-*+] |\d+\. |: )")


@dataclass(frozen=True, slots=True)
class Colons:
    name: str
    body: str
    """These are the indented lines below it."""
    own_level: int
    """This is the level that `### ::: name` gives itself, or 0."""
    level_above: int
    """This is the level of the last heading before it, or 1."""


def replace_colons(text: str, expand: Callable[[Colons], str]) -> str:
    """Return the page with each block replaced, unless it is shown as code."""
    lines = text.split("\n")
    out: list[str] = []
    opener, level, is_in_container = None, 1, False
    position = 0
    while position < len(lines):
        line = lines[position].expandtabs(4)
        found = None if opener else _DIRECTIVE.fullmatch(line)
        if found and (len(found["indent"]) < 4 or is_in_container):
            end = _end_of_body(lines, position, len(found["indent"]))
            body = textwrap.dedent("\n".join(lines[position + 1 : end]).expandtabs(4))
            expanded = expand(Colons(found["name"], body, len(found["hashes"] or ""), level))
            out += ["", textwrap.indent(expanded, found["indent"]), ""]
            position = end
            continue
        if opener is None and line[:1].strip():
            is_in_container = bool(_CONTAINER.match(line))
            level = len(heading[0]) if (heading := _HEADING.match(line)) else level
        opener = fence_after(line, opener)
        out.append(lines[position])
        position += 1
    return "\n".join(out)


def _end_of_body(lines: list[str], start: int, indent: int) -> int:
    """The body ends at a blank line, but its options may begin after one."""
    margin = " " * (indent + 2)
    end = start + 1
    if end + 1 < len(lines) and not lines[end].strip():
        end += lines[end + 1].lstrip().startswith(("options:", "handler:"))
    while end < len(lines) and lines[end].strip() and lines[end].expandtabs(4).startswith(margin):
        end += 1
    return end
