"""A Markdown page as a document."""

import re
from collections.abc import Iterable, Iterator

from indexer.content.documents import Block, Document
from indexer.errors import NotIndexable
from indexer.extract.front_matter import split_front_matter, text_field
from indexer.extract.markdown.fence_info import language_and_label
from indexer.extract.markdown.headings import Heading, heading_of, with_headings
from indexer.extract.markdown.inline import Inline, formulas_as_tex
from indexer.extract.markdown.mdx import BADGE, as_markdown, holds_mdx
from indexer.extract.markdown.myst import Directives, directive_of
from indexer.extract.markdown.parser import Flavor, Node, parse_blocks
from indexer.extract.markdown.slugs import anchor_rule
from indexer.extract.markdown.titles import top_heading
from indexer.extract.nesting import admonition, admonition_label, is_admonition, join, listing, quote
from indexer.extract.outline import (
    Anchors,
    Outline,
    bold,
    code_span,
    fence,
    file_title,
    github_slug,
    identifier_names,
    table,
)
from indexer.extract.raw import RawPage
from indexer.extract.stubs import fold_empty, is_bare

_ALERT = re.compile(r"\A\[!(\w+)\][+-]?\s*")
_ENDPOINT = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|WEBHOOK) (\S+)", re.IGNORECASE)
_CONTENTS = re.compile(r"\[TOC\]|\[\[_?(?:toc|TOC)_?\]\]")
_MOSTLY = 0.6


def read(page: RawPage) -> Document:
    return MarkdownPage(page.text, page.key, "extended", page.generator, page.title).document()


def read_mdx(page: RawPage) -> Document:
    return MarkdownPage(page.text, page.key, "mdx", page.generator, page.title).document()


class MarkdownPage:
    """A dialect overrides the steps that it does differently."""

    def __init__(
        self, text: str, key: str, flavor: Flavor = "extended", generator: str = "", title: str = ""
    ) -> None:
        """The site's `generator` decides the anchors. Its `title` is for a page that gives itself none."""
        self.key = key
        self.generator = generator
        self._given_title = " ".join(title.split())
        self.fields, body = split_front_matter(text)
        if flavor == "extended" and (generator == "docusaurus" or holds_mdx(body)):
            flavor = "mdx"
        self.flavor: Flavor = flavor
        self.body = as_markdown(body) if flavor == "mdx" else body
        self.inline = Inline(key, is_extended=True, has_autorefs=generator.startswith("mkdocs"))
        self._rule = anchor_rule(generator)
        self.anchors = Anchors(self._rule.repeats)
        self.outline = Outline("")
        self._directives = Directives(self)
        self._stubs = 0
        self._nested_anchors: list[str] = []

    def document(self) -> Document:
        items = list(with_headings(self.parse(self.body)))
        top, title = top_heading(items, self.plain, text_field(self.fields, "title"), self._given_title)
        top_text = self.plain(top.source) if top else ""
        self.outline = Outline(title or file_title(self.key), names=identifier_names(title))
        if top:
            opening = self.outline.current
            opening.aliases = self._anchors(top, top_text)
            if top.names is not None or not opening.names:
                opening.names = _names(top, top_text)
        if top_text not in title:
            self.outline.add(Block("prose", f"**{top_text}**"))
        self._add_front_matter()

        for item in items:
            if isinstance(item, Node):
                self.add(item)
            elif item is not top:
                self._settle_anchors()
                self.heading(item)
        self._settle_anchors()
        sections = self.outline.sections()
        oddities = ["unexpanded API directive"] * self._stubs + self._directives.oddities
        if self.generator or oddities:
            is_empty = all(map(is_bare, sections))
            sections = fold_empty(sections)
        else:
            is_empty = not (title and self.body.strip()) and len(sections) == len(sections[0].blocks) == 1
        if is_empty:
            raise NotIndexable("empty page")
        return Document(title or file_title(self.key), sections, links=self.inline.links, oddities=oddities)

    def _settle_anchors(self) -> None:
        self.outline.current.aliases += tuple(self._nested_anchors)
        self._nested_anchors.clear()

    def _add_front_matter(self) -> None:
        """Add what a site shows of it, such as the page's endpoint and its description."""
        for name in ("api", "openapi", "endpoint"):
            if endpoint := _ENDPOINT.search(text_field(self.fields, name)):
                self.outline.add(Block("prose", code_span(f"{endpoint[1].upper()} {endpoint[2]}")))
        if text_field(self.fields, "deprecated").lower() == "true":
            self.outline.add(bold("Deprecated"))
        if (description := text_field(self.fields, "description")) not in self.body:
            self.outline.add(Block("prose", description))

    def parse(self, text: str) -> list[Node]:
        return parse_blocks(self.flavor, text, self.inline.references, self.generator)

    def add(self, node: Node) -> None:
        directive = directive_of(node)
        if not (directive and self._directives.add_sections(directive)):
            self.outline.add(*self.blocks([node]))

    def heading(self, heading: Heading) -> None:
        if text := self.plain(heading.source):
            anchor, *aliases = self._anchors(heading, text)
            self.outline.heading(
                heading.level,
                text,
                anchor,
                _names(heading, text),
                aliases=aliases,
                markdown=f"{'#' * min(heading.level, 6)} {' '.join(self.text(heading.source).split())}",
            )

    def _anchors(self, heading: Heading, text: str) -> tuple[str, ...]:
        """Return its anchor, then its aliases. Under a generator, GitHub's anchor is one of those."""
        if heading.explicit_id:
            return self.anchors.unique(heading.explicit_id), *heading.aliases
        slug = self.slug(self.plain(BADGE.sub("", heading.source)) if "<" in heading.source else text)
        anchor = self.anchors.unique(slug)
        if self.generator and not anchor:
            anchor = self.anchors.unique(slug)
        if self.generator and github_slug(text) not in (slug, ""):
            return anchor, *heading.aliases, github_slug(text)
        return anchor, *heading.aliases

    def _nested_heading(self, heading: Heading) -> Block:
        """One inside a list or an admonition opens no section, so its anchor leads to the current one."""
        if self.flavor != "github" and (text := self.plain(heading.source)):
            self._nested_anchors += self._anchors(heading, text)
        return bold(self.text(heading.source))

    def slug(self, text: str) -> str:
        return self._rule.slug(text)

    def text(self, source: str) -> str:
        return self.inline.rewrite(source)

    def plain(self, source: str) -> str:
        return self.inline.plain(source)

    def blocks(self, nodes: Iterable[Node]) -> list[Block]:
        return [block for node in nodes for block in self._render(node) if block.text]

    def _render(self, node: Node) -> Iterator[Block]:
        token = node.token
        match node.kind:
            case "paragraph" if not _CONTENTS.fullmatch(node.source):
                yield Block("prose", self.text(node.source))
            case "heading":
                yield self._nested_heading(heading_of(node))
            case "stub":
                self._stubs += 1
            case "fence" if directive := directive_of(node):
                yield from self._directives.blocks(directive)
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
        """An empty fence is what remains of an include that was not resolved."""
        if code.strip() or self.flavor == "github":
            language, label = language_and_label(info)
            yield bold(label)
            yield fence(code, language)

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
    if heading.names is not None:
        return heading.names
    return identifier_names(text, is_code=heading.source[:1] == heading.source[-1:] == "`")
