"""Which parameters of a URL are credentials, and which tell pages apart."""

import pytest

from tests.support.site import Answer, page


@pytest.mark.parametrize("name", ["key", "jwt", "accessToken", "X-Api-Key", "client_secret"])
def test_a_secret_in_the_start_url_is_sent_and_not_stored(crawl, site, name):
    secret = f"{name}=q7Zx0pLm42Rt"
    pages = {"/docs/": page("Home", f"a?{secret}"), "/docs/a": page("A")}

    def guarded(request):
        path, _, query = request.path.partition("?")
        return Answer(pages[path]) if query == secret and path in pages else Answer(status=404)

    site.fallback = guarded
    scans = crawl({}, start=f"/docs/?{secret}")
    assert scans.pages.keys() == {"/docs/", "/docs/a"}
    assert "q7Zx0pLm42Rt" not in repr((scans.pages, scans.known, scans.notes))


def test_pages_that_differ_by_key_stay_apart(crawl):
    keys = (
        "intro",
        "getting-started",
        "httpClient",
        "MAX_SIZE",
        "KB-1042",
        "17",
        "api/v2",
        "9f86d081884c7d65",
    )
    pages = {f"/docs/?key={key}": page(f"About {key}") for key in keys}
    assert crawl({"/docs/": page("Home", *pages), **pages}).pages.keys() == {"/docs/", *pages}


def test_a_start_urls_key_is_never_stored_even_if_it_names_a_page(crawl):
    pages = {"/docs/?key=zebra": page("Home", "?key=setup"), "/docs/?key=setup": page("Setup", "?key=zebra")}
    scans = crawl(pages, start="/docs/?key=zebra")
    assert scans.pages.keys() == {"/docs/", "/docs/?key=setup"}
    assert "zebra" not in repr((scans.pages, scans.known, scans.notes))
