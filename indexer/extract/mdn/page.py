"""An MDN page as a document."""

import re
from collections.abc import Iterator
from dataclasses import replace

from indexer.content.documents import Block, Document
from indexer.extract.front_matter import text_field
from indexer.extract.markdown.headings import Heading
from indexer.extract.markdown.inline import Inline
from indexer.extract.markdown.page import MarkdownPage
from indexer.extract.markdown.parser import Node
from indexer.extract.mdn.macros import STATUS, Macros
from indexer.extract.mdn.names import page_names
from indexer.extract.mdn.references import DOCS
from indexer.extract.nesting import join, lead_in
from indexer.extract.outline import Anchors
from indexer.extract.raw import RawPage

_SITE = "https://developer.mozilla.org"
_NOTICE = "> **Status:** "
_DEMO = re.compile(r"\{\{\s*InteractiveExample\b", re.IGNORECASE)
_NOT_IN_ANCHORS = re.compile(r"""[*<>"$#%&+,/:;=?@\[\]^`{|}~'()\\]""")


def read(page: RawPage) -> Document:
    return MdnPage(page.text, page.key).document()


class MdnPage(MarkdownPage):
    def __init__(self, text: str, key: str) -> None:
        super().__init__(text, key, "github")
        self.anchors = Anchors("{anchor}_{ordinal}")
        self.inline = Inline(DOCS)
        self.macros = Macros(self.inline)

    def document(self) -> Document:
        status = self.fields.get("status")
        self.macros.notices += [text for name, text in STATUS.items() if name in str(status)]
        document = super().document()
        slug = text_field(self.fields, "slug")
        document.sections[0].names = page_names(document.title, slug)
        return replace(
            document,
            sections=self.outline.sections(drop_empty=True),
            url=DOCS + slug if slug else None,
            links=[_SITE + link if link.startswith("/") else link for link in document.links],
            oddities=self.macros.unknown,
        )

    def add(self, node: Node) -> None:
        if node.kind == "paragraph" and _DEMO.match(node.source):
            self.heading(Heading(2, "Try it"))
        blocks = self.blocks([node])
        if self.outline.current.headings == ("See also",):
            blocks = [Block("links", block.text) if block.kind == "prose" else block for block in blocks]
        self._announce()
        self.outline.add(*blocks)

    def _announce(self) -> None:
        """Turn the banners met so far into one short quote."""
        if self.macros.notices:
            self.outline.add(Block("prose", _NOTICE + " ".join(dict.fromkeys(self.macros.notices))))
            self.macros.notices.clear()

    def heading(self, heading: Heading) -> None:
        super().heading(heading._replace(source=self.macros.in_markdown(heading.source)))

    def slug(self, text: str) -> str:
        return re.sub(r"[\s_]+", "_", _NOT_IN_ANCHORS.sub("", text.lower())).strip("_")

    def text(self, source: str) -> str:
        return super().text(self.macros.in_markdown(source))

    def code(self, code: str, info: str) -> Iterator[Block]:
        """A `hidden` block only sets the stage for a live sample, and MDN does not show it."""
        if "hidden" not in info.split():
            yield from super().code(self.macros.in_code(code), info.replace("-nolint", ""))

    def html(self, source: str) -> list[Block]:
        return super().html(self.macros.in_html(source))

    def item(self, node: Node) -> str:
        """A term, with a nested item that starts with a colon, becomes `term: definition`."""
        last = node.children[-1] if len(node.children) > 1 else None
        if not last or last.kind != "bullet_list" or not _is_definition(last.children[0]):
            return super().item(node)
        term = join(self.blocks(node.children[:-1]))
        self.outline.current.aliases += (self.slug(term.partition(" (")[0]),)
        blocks = []
        for definition in last.children:
            if _is_definition(definition):
                inline = definition.children[0].children[0].token
                inline.content = inline.content[1:].lstrip()
            blocks += self.blocks(definition.children)
        return lead_in(f"{term}:", blocks) if blocks else term


def _is_definition(item: Node) -> bool:
    first = item.children[0] if item.children else None
    return first is not None and first.kind == "paragraph" and first.source[:2].strip() == ":"
