"""AsciiDoc as Asciidoctor reads it. Its parsers for Python are under the GPL, or are not finished."""

import re
from collections.abc import Iterator

from indexer.content.documents import Block, Document
from indexer.errors import NotIndexable
from indexer.extract.asciidoc.blocks import Entry, Heading, Parser
from indexer.extract.asciidoc.inline import Inline
from indexer.extract.asciidoc.preprocessor import Attributes, Preprocessor
from indexer.extract.front_matter import split_front_matter, text_field
from indexer.extract.outline import Anchors, Outline, file_title, identifier_names
from indexer.extract.raw import RawPage

_ENTRY_LEVEL = 100
_NOT_IN_ID = re.compile(r"[^ \w.-]+")


def read(page: RawPage) -> Document:
    oddities: list[str] = []

    def leave_out(target: str, options: str) -> Iterator[str]:
        """Only a folder or a repository has files to include, and there they have been included."""
        oddities.append("unresolved include")
        return iter(())

    fields, text = split_front_matter(page.text)
    lines = list(Preprocessor(leave_out).lines(text))
    inline = Inline(page.key, Attributes())
    inline.learn_titles(lines)
    items = [item for item in Parser(lines, inline, is_page=True).items() if item.text]
    if not items:
        raise NotIndexable("empty page")
    top = _top_heading(items)
    title = (
        (top.text if top else inline.attributes.get("doctitle"))
        or text_field(fields, "title")
        or file_title(page.key)
    )
    outline = Outline(title, names=identifier_names(title) if top else ())
    if top:
        outline.current.aliases = tuple(filter(None, (top.id, *top.aliases)))
    _fill(outline, [item for item in items if item is not top], inline.attributes)
    return Document(title, outline.sections(), links=inline.links, oddities=oddities)


def _top_heading(items: list[Block | Heading | Entry]) -> Heading | None:
    """The first heading, if it names the page. A file that is meant to be included starts lower."""
    headings = [item for item in items if isinstance(item, Heading)]
    if not headings:
        return None
    first = headings[0]
    is_above_all = first is items[0] and all(other.level > first.level for other in headings[1:])
    return first if first.level == 0 or is_above_all else None


def _fill(outline: Outline, items: list[Block | Heading | Entry], attributes: Attributes) -> None:
    anchors = Anchors("{anchor}" + attributes.get("idseparator", "")[:1].strip("{}") + "{ordinal}")
    has_parts = any(isinstance(item, Heading) and item.level == 0 for item in items)
    section: tuple[int, str, str] | None = None  # The level, text and anchor of the last heading.
    for previous, item in zip([None, *items], items, strict=False):
        if isinstance(item, Heading):
            level = max(item.level + (2 if has_parts else 1), 2)
            section = level, item.text, anchors.unique(item.id or _generated_id(item.text, attributes))
            names = identifier_names(item.text, is_code=item.markdown == f"`{item.text}`")
            outline.heading(
                *section, names, aliases=item.aliases, markdown=f"{'#' * min(level, 6)} {item.markdown}"
            )
        elif isinstance(item, Entry):
            outline.heading(
                _ENTRY_LEVEL, item.text, anchors.unique(item.names[-1]), item.names, markdown=item.markdown
            )
            outline.add(*item.blocks)
        else:
            if isinstance(previous, Entry) and section:
                # The text after a list of entries goes on with the section that holds them.
                outline.heading(*section)
                outline.current.blocks.clear()
            outline.add(item)


def _generated_id(text: str, attributes: Attributes) -> str:
    prefix, separator = attributes.get("idprefix", "_"), attributes.get("idseparator", "_")[:1]
    slug = prefix + _NOT_IN_ID.sub("", text.lower())
    if not separator:
        return slug.replace(" ", "")
    slug = re.sub(f"[ .{re.escape(separator)}-]+", lambda _: separator, slug).removesuffix(separator)
    return slug if prefix else slug.removeprefix(separator)
