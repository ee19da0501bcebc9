"""A Markdown page as a document."""

import re
from collections.abc import Iterable, Iterator

from indexer.content.documents import Block, Document
from indexer.errors import NotIndexable
from indexer.extract.front_matter import split_front_matter, text_field
from indexer.extract.markdown.headings import Heading, with_headings
from indexer.extract.markdown.inline import Inline, formulas_as_tex
from indexer.extract.markdown.mdx import as_markdown, holds_mdx
from indexer.extract.markdown.parser import Flavor, Node, parse_blocks
from indexer.extract.nesting import admonition, admonition_label, is_admonition, join, listing, quote
from indexer.extract.outline import (
    Anchors,
    Outline,
    bold,
    fence,
    file_title,
    github_slug,
    identifier_names,
    table,
)
from indexer.extract.raw import RawPage

_ALERT = re.compile(r"\A\[!(\w+)\][+-]?\s*")
_LANGUAGE = re.compile(r"[\s{.]*+([\w+#-]*)")
_CAPTION = re.compile(r"""\b(?:title|filename|tab)=["']([^"']+)|\s\[([^\[\]]+)\]""")
_DIRECTIVE = re.compile(r"\s*\{([a-z-]+)\}(.*)")
_MOSTLY = 0.6


def read(page: RawPage) -> Document:
    return MarkdownPage(page.text, page.key).document()


def read_mdx(page: RawPage) -> Document:
    return MarkdownPage(page.text, page.key, "mdx").document()


class MarkdownPage:
    """A dialect overrides the steps that it does differently."""

    def __init__(self, text: str, key: str, flavor: Flavor = "extended") -> None:
        self.key = key
        self.fields, body = split_front_matter(text)
        self.flavor: Flavor = "mdx" if flavor == "extended" and holds_mdx(body) else flavor
        self.body = as_markdown(body) if self.flavor == "mdx" else body
        self.inline = Inline(key)
        self.anchors = Anchors()
        self.outline = Outline("")

    def document(self) -> Document:
        items = list(with_headings(parse_blocks(self.flavor, self.body, self.inline.references)))
        headings = [item for item in items if isinstance(item, Heading) and self.plain(item.source)]
        title = text_field(self.fields, "title")
        top = self._top_heading(headings, title, items)
        top_text = self.plain(top.source) if top else ""
        title = title or top_text
        self.outline = Outline(title or file_title(self.key), names=identifier_names(title))
        if top:
            self.outline.current.aliases = (self._anchor(top, top_text), *top.aliases)
            self.outline.current.names = self.outline.current.names or _names(top, top_text)
        if top_text not in title:
            self.outline.add(Block("prose", f"**{top_text}**"))
        if (description := text_field(self.fields, "description")) not in self.body:
            self.outline.add(Block("prose", description))

        for item in items:
            if isinstance(item, Node):
                self.add(item)
            elif item is not top:
                self.heading(item)
        sections = self.outline.sections()
        if not title and len(sections) == len(sections[0].blocks) == 1:
            raise NotIndexable("empty page")
        return Document(title or file_title(self.key), sections, links=self.inline.links)

    def _top_heading(
        self, headings: list[Heading], title: str, items: list[Node | Heading]
    ) -> Heading | None:
        """Return the first heading, if it names the page and not just its first section."""
        if not headings:
            return None
        first = headings[0]
        is_alone = all(other.level > first.level for other in headings[1:])
        if title:
            repeats_title = (first.level == 1 or first is items[0]) and self.plain(first.source) == title
            return first if repeats_title or (first.level == 1 and is_alone) else None
        return first if first.level == 1 or is_alone else None

    def add(self, node: Node) -> None:
        self.outline.add(*self.blocks([node]))

    def heading(self, heading: Heading) -> None:
        if text := self.plain(heading.source):
            self.outline.heading(
                heading.level,
                text,
                self._anchor(heading, text),
                _names(heading, text),
                aliases=heading.aliases,
                markdown=f"{'#' * heading.level} {' '.join(self.text(heading.source).split())}",
            )

    def _anchor(self, heading: Heading, text: str) -> str:
        return self.anchors.unique(heading.explicit_id or self.slug(text))

    def slug(self, text: str) -> str:
        return github_slug(text)

    def text(self, source: str) -> str:
        return self.inline.rewrite(source)

    def plain(self, source: str) -> str:
        return self.inline.plain(source)

    def blocks(self, nodes: Iterable[Node]) -> list[Block]:
        return [block for node in nodes for block in self._render(node) if block.text]

    def _render(self, node: Node) -> Iterator[Block]:
        token = node.token
        match node.kind:
            case "paragraph":
                yield Block("prose", self.text(node.source))
            case "heading":
                yield bold(self.text(node.source))
            case "fence" | "code_block":
                yield from self.code(token.content, token.info)
            case "bullet_list" | "ordered_list":
                yield self._list(node)
            case "blockquote":
                text = join(self.blocks(node.children))
                yield quote(_ALERT.sub(lambda alert: f"**{alert[1].title()}:** ", text))
            case "opener" if is_admonition(token.tag):
                yield admonition(
                    admonition_label(token.tag, self.text(token.info)), self.blocks(node.children)
                )
            case "opener":
                yield bold(self.text(token.info))
            case "table":
                yield table([[self.text(cell) for cell in row] for row in token.meta["rows"]])
            case "html_block" if token.content.strip():
                yield from self.html(token.content)

    def code(self, code: str, info: str) -> Iterator[Block]:
        if directive := _DIRECTIVE.fullmatch(info):
            name, argument = directive[1], directive[2].strip()
            if is_admonition(name):
                nodes = parse_blocks(self.flavor, code, self.inline.references)
                yield admonition(admonition_label(name, self.text(argument)), self.blocks(nodes))
                return
            info = argument if name.startswith("code") else name
        if caption := _CAPTION.search(info):
            yield bold(caption[1] or caption[2])
        yield fence(code, "".join(_LANGUAGE.findall(info)[:1]))

    def html(self, source: str) -> list[Block]:
        from indexer.extract.html import fragment_blocks

        return fragment_blocks(formulas_as_tex(source), self.inline.links)

    def item(self, node: Node) -> str:
        """Return a list item without its marker."""
        return join(self.blocks(node.children))

    def _list(self, node: Node) -> Block:
        linked = self.inline.linked
        start = int(node.token.attrs.get("start", 1)) if node.kind == "ordered_list" else None
        text = listing(map(self.item, node.children), start)
        return Block("links" if self.inline.linked - linked > _MOSTLY * len(text) else "prose", text)


def _names(heading: Heading, text: str) -> tuple[str, ...]:
    return identifier_names(text, is_code=heading.source[:1] == heading.source[-1:] == "`")
