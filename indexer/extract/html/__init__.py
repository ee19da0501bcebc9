"""HTML to clean Markdown."""

from pathlib import PurePosixPath

from indexer.config.settings import SourceConfig
from indexer.content.documents import Block, Document
from indexer.errors import NotIndexable
from indexer.extract.html import skipping
from indexer.extract.html.blocks import BlockWalker
from indexer.extract.html.content import find_content
from indexer.extract.html.items import Heading
from indexer.extract.html.links import Site, content_links
from indexer.extract.html.nodes import text_of
from indexer.extract.html.page import PageWalker
from indexer.extract.html.references.listings import check_listing
from indexer.extract.html.sections import group
from indexer.extract.html.titles import (
    drop_colophon,
    drop_contents_headings,
    find_site_name,
    take_title,
    without_prefix,
    without_site_name,
)
from indexer.extract.html.unseen import settle_unseen
from indexer.extract.html.widgets import simplify
from indexer.extract.raw import RawPage, refuse_draft
from indexer.text.decoding import decode_unicode
from indexer.text.html_tree import parse

_FRONT_MATTER_BYTES = 10_000


def read(page: RawPage) -> Document:
    refuse_draft(decode_unicode(page.body[:_FRONT_MATTER_BYTES]))
    return extract_html(page.body, page.key, page.charset, page.config)


def extract_html(body: bytes, key: str, charset: str | None, config: SourceConfig) -> Document:
    """Read the content of the page at `key`, which is a URL or a relative path."""
    skipping.check_path(key)
    tree = parse(body, charset, is_isolated=True)
    skipping.check_head(tree)
    check_listing(tree, body, skipping.path_of(key))
    page = tree.body
    if page is None:
        raise NotIndexable("empty page")
    has_scripts = tree.css_first("script") is not None
    settle_unseen(tree, page)
    if has_scripts:
        skipping.check_shell(key, page)
    has_form = skipping.has_search_form(key, page)
    head_title = text_of(head) if (head := tree.css_first("title")) else ""
    site_name = find_site_name(tree)

    content = find_content(tree, page, key, config, head_title)
    links = [link for root in content.roots for link in content_links(root)]
    site = Site(key, config.base_url)
    opening, items = PageWalker(site, content.entries).page(content.roots)
    drop_colophon(items)
    title = take_title(items, head_title, is_declared=content.is_declared)
    drop_contents_headings(items)
    if not items and (content.had_contents or title is None):
        raise NotIndexable("table of contents" if content.had_contents else "empty page")
    internal_links = sum(not site.is_foreign(link) for link in links)
    skipping.check_content(key, items, internal_links, has_form=has_form)

    title = title or Heading(1, without_site_name(head_title) or PurePosixPath(key).stem or key, "", [])
    title.text = without_prefix(title.text, site_name)
    title.fragments += opening
    return Document(title.text, group(title, items), links=links, oddities=content.oddities)


def fragment_blocks(html: str, links: list[str]) -> list[Block]:
    """Return the blocks of a piece of HTML, such as a table in Markdown. Its links are added to `links`."""
    tree = parse(f"<body>{html}".encode(errors="replace"), "utf-8")
    body = tree.body
    if body is None:
        return []
    settle_unseen(tree, body)
    simplify(tree, body)
    links += content_links(body)
    return [item for item in BlockWalker(Site()).collect(body) if isinstance(item, Block)]
