"""A page that would cost the crawler too much fails alone."""

import pytest

from indexer.sources.site import urls
from tests.support.site import Answer, page, sitemap

LINKS = [f"p{number}" for number in range(300)]


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("/docs/x", page("X", *LINKS)),
        ("/docs/x", page("X", *LINKS[:50], head=f'<base href="/docs/{"b" * 1900}/">')),
        ("/docs/x", Answer("".join(f"[a]({link})" for link in LINKS), type="text/markdown")),
        ("/sitemap.xml", sitemap(*LINKS)),
        ("/llms.txt", Answer("# Docs\n" + "".join(f"[a]({link})" for link in LINKS))),
    ],
    ids=["links", "base", "markdown", "sitemap", "llms.txt"],
)
def test_too_many_links_fail_one_page(crawl, monkeypatch, path, answer):
    monkeypatch.setattr(urls, "MAX_LINKS", 200)
    monkeypatch.setattr(urls, "MAX_LINK_CHARACTERS", 50_000)
    found = crawl({"/docs/": page("Home", "x"), path: answer})
    assert (found.pages.keys(), found.failed.keys()) == ({"/docs/"}, {path})
    assert "over 200 links" in found.failed[path]


def test_an_endless_entity_in_a_sitemap_is_one_odd_link(crawl):
    listing = sitemap(f"/docs/&#{'9' * 5000};", "/docs/a")
    found = crawl({"/docs/": page("Home"), "/docs/a": page("A"), "/sitemap.xml": listing})
    assert (found.pages.keys(), found.failed) == ({"/docs/", "/docs/a"}, {})
