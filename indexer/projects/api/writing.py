"""Write entries as Markdown or reStructuredText, which the extractors then read like any other page."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from indexer.extract.markdown.slugs import anchor_rule
from indexer.extract.outline import code_span
from indexer.extract.signatures import is_telling
from indexer.projects.api.definitions import Parameter
from indexer.projects.api.docstrings import Code, Listing, Part, Text
from indexer.projects.api.entries import Entry
from indexer.text.markdown import closing_fence, fence_after, fenced

_HEADING = re.compile(r"(#{1,6}) ++(.+)")
_SLUG = anchor_rule("mkdocs").slug
_OPENS_A_BLOCK = re.compile(r"```|~~~|[-*+] |\d+\. |!!!|\.\. |>>>")


@dataclass(frozen=True, slots=True)
class _Markup:
    span: Callable[[str], str]
    block: Callable[[Code], str]


_MARKDOWN = _Markup(code_span, lambda part: fenced(part.code, part.language))
_RST = _Markup(
    lambda code: f"``{code}``",
    lambda part: f".. code-block:: {part.language}\n\n{textwrap.indent(part.code, '   ')}",
)


def as_markdown(entry: Entry, level: int) -> str:
    """Return a heading for the entry and for each member, with attributes that hold its anchor and names.

    A member with nothing to say is a line of the entry that it is in, so that it is never a hit of its own.
    """
    bare = [member for member in entry.members if _is_bare(member)]
    blocks = [fenced(declaration(entry), "python")] if entry.signature else []
    lines = "\n".join(f"- {code_span(declaration(member))}" for member in bare)
    lists = [f"**Members:**\n\n{lines}"] if bare else []
    # Lists that follow a heading of the docstring are about the entry, and so move in front of it.
    later: list[str] = []
    for part in entry.parts:
        for text in _blocks([part], _MARKDOWN):
            before, after = _split_at_heading(text, entry.path, level)
            (later if later and not isinstance(part, Listing) else blocks).append(before)
            later += [after] if after else []
    blocks = list(filter(None, [*blocks, *lists, *later]))

    names = [name for one in (entry, *bare) for name in one.names] if blocks else []
    attributes = f'#{entry.path} names="{" ".join(names)}"'
    if bare:
        attributes += f' aliases="{" ".join(member.path for member in bare)}"'
    members = [as_markdown(member, level + 1) for member in entry.members if not _is_bare(member)]
    return "\n\n".join(
        [f"{'#' * min(level, 6)} `{entry.path}` {{{attributes}{_deep(level)}}}", *blocks, *members]
    )


def as_rst(entry: Entry, options: Sequence[str] = ()) -> str:
    """Return a directive of Sphinx's Python domain, and one for each member. Each takes `options`, too."""
    body = list(_blocks(entry.parts, _RST))
    members = [as_rst(member, options) for member in entry.members]
    if entry.kind == "module":
        head = [f".. py:module:: {entry.path}", *options]
        return "\n\n".join([_directive(head, body), *members])
    signature = " ".join(entry.signature.replace("\\", "\\\\").splitlines())
    head = [f".. py:{entry.kind}:: {entry.name}{signature}", f":module: {entry.path.rpartition('.')[0]}"]
    head += [f":{label}:" for label in entry.labels]
    if entry.names[1:]:
        head.append(f":canonical: {' '.join(entry.names[1:])}")
    return _directive([*head, *options], body + members)


def _directive(head: list[str], body: list[str]) -> str:
    return textwrap.indent("\n\n".join(["\n".join(head), *body]), "   ").lstrip()


def _is_bare(entry: Entry) -> bool:
    return not (entry.parts or entry.members or is_telling(entry.name + entry.signature))


def declaration(entry: Entry) -> str:
    """Return the entry's signature with its name and labels, as in `async classmethod buy(shop)`."""
    words = [*entry.labels, *([entry.kind] if entry.kind in ("class", "exception", "property") else [])]
    return " ".join([*words, entry.name + entry.signature])


def write_parts(parts: Sequence[Part], markup: Literal["markdown", "rst"]) -> str:
    return "\n\n".join(_blocks(parts, _MARKDOWN if markup == "markdown" else _RST))


def _blocks(parts: Sequence[Part], markup: _Markup) -> Iterator[str]:
    for part in parts:
        match part:
            case Text():
                if part.title:
                    yield f"**{part.title.rstrip(': ')}:**"
                if part.text.strip():
                    yield part.text.strip("\n")
            case Code():
                yield markup.block(part)
            case Listing():
                items = [_item(item, markup) for item in part.items]
                if len(items) == 1 and not part.items[0].name and "\n" not in items[0]:
                    yield f"**{part.title}:** {items[0]}"
                elif items:
                    yield f"**{part.title}:**"
                    yield "\n\n".join("- " + textwrap.indent(item, "  ").lstrip() for item in items)


def _item(item: Parameter, markup: _Markup) -> str:
    term = " ".join((str(item) if item.name else item.annotation).split())
    if not (term and item.doc):
        return markup.span(term) if term else item.doc
    return markup.span(term) + (":\n\n" if _OPENS_A_BLOCK.match(item.doc) else ": ") + item.doc


def _split_at_heading(text: str, anchor: str, level: int) -> tuple[str, str]:
    """Return a docstring's Markdown before its first heading, and from there on.

    Its headings go below the entry's, with the anchors that mkdocstrings gives them. No fence is left open.
    """
    before: list[str] = []
    after: list[str] = []
    opener = None
    for line in text.split("\n"):
        if opener is None and (heading := _HEADING.fullmatch(line.rstrip())):
            depth, title = level + len(heading[1]), heading[2].rstrip("# ")
            attributes = "" if title.endswith("}") else f" {{#{anchor}--{_SLUG(title)}{_deep(depth)}}}"
            after.append(f"{'#' * min(depth, 6)} {title}{attributes}")
        else:
            (after or before).append(line)
        opener = fence_after(line, opener)
    if opener:
        (after or before).append(closing_fence(opener))
    return "\n".join(before), "\n".join(after)


def _deep(level: int) -> str:
    return f' level="{level}"' if level > 6 else ""
