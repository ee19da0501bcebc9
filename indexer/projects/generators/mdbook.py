"""mdBook, from `book.toml` and `SUMMARY.md`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from indexer.projects import metadata, paths
from indexer.projects.context import Context, Files
from indexer.projects.generators.routes import readme_as_index
from indexer.projects.project import TEMPLATE, UNPUBLISHED, Project, Rule, Site
from indexer.projects.settings import Settings, table, text

_CHAPTER = re.compile(r"^[^\[\n]*+\[(.{0,500}?)\]\(<?([^<>\n]{1,500}?)>?\)[ \t]*$", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class MdBook(Site):
    generator = "mdbook"

    def route(self, page: str, fields: Mapping[str, Any], files: Files) -> str:
        return readme_as_index(page, self.docs, files) + ".html"

    def include(self, text: str, context: Context) -> str:
        from indexer.projects.includes import mdbook

        return mdbook.expand(text, context)


def read(settings: Settings, folder: str) -> list[Project]:
    config = settings.table(paths.join(folder, "book.toml"))
    docs = paths.join(folder, text(config, "book", "src") or "src")
    summary = paths.join(docs, "SUMMARY.md")
    if not settings.files.exists(summary):
        return []
    titles = {
        paths.join(docs, unquote(target)): re.sub(r"`|\\(?=\W)", "", title)
        for title, target in reversed(_CHAPTER.findall(settings.text(summary)))
    }
    html = table(config, "output", "html")
    url = metadata.site_url(text(html, "site-url"))
    if not url:
        url = metadata.site_url(f"https://{text(html, 'cname')}") or metadata.declared_url(settings, folder)
        if url and (base := text(html, "site-url")).startswith("/"):
            url = metadata.site_url("/".join(url.split("/")[:3]) + base)
    rules = (
        *Rule.of_paths(TEMPLATE, [paths.join(folder, text(html, "theme") or "theme")]),
        *Rule.of_paths(UNPUBLISHED, [summary]),
    )
    site = MdBook(docs=docs, url=url)
    language = text(config, "book", "language") or "en"
    return [Project(folder=folder, site=site, titles=titles, rules=rules, language=language, lists_all=True)]
