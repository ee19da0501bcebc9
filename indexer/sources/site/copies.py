"""Chooses, among the URLs of one page, the one that is indexed."""

import re
from collections.abc import Iterable

from indexer.sources.site.responses import Response
from indexer.sources.site.urls import stem

_SOURCES = ("markdown", "mdx", "notebook", "asciidoc")
"""A page may offer the file that it was built from, under its own name."""
_EXTENSION = re.compile(r"\.(?:ipynb|adoc|asciidoc)$")


def find_copies(pages: Iterable[Response], start_url: str) -> set[str]:
    """The URLs that repeat a page with a better one.

    Many sites name one canonical URL on every page, so that makes a copy only among spellings of one path.
    """

    def preference(page: Response) -> tuple[bool, bool, bool, int, str]:
        """The start page comes first, then a canonical URL, then one with no query, then the shortest."""
        return page.url != start_url, page.url != page.canonical, "?" in page.url, len(page.url), page.url

    ranked = sorted(pages, key=preference)
    html_stems = {stem(page.url) for page in ranked if page.format == "html"}
    text_hashes: set[str] = set()
    canonical_claims: set[tuple[str, str]] = set()
    copies = set()
    for page in ranked:
        claim = (stem(page.url), page.canonical)
        is_source_of_html = page.format in _SOURCES and stem(_EXTENSION.sub("", page.url)) in html_stems
        if page.traits.text_hash in text_hashes or claim in canonical_claims or is_source_of_html:
            copies.add(page.url)
            continue
        text_hashes.add(page.traits.text_hash)
        if page.canonical:
            canonical_claims.add(claim)
    return copies
