"""One page that gives way to a notice is kept, in any language. One that was really cut gets through."""

import pytest

from indexer.content.pages import Failed, Page
from indexer.errors import DocdeltaError
from tests.support.site import page, redirect, scan

PROSE = "Set the size of the pool before the first connection is made. " * 8
DOCS = {
    "/docs/": page("Home", "pools", "a", text=PROSE),
    "/docs/pools": page("Pools", "leaf", text=PROSE),
    "/docs/leaf": page("Leaf"),
    "/docs/a": page("A"),
}
NOTICES = {
    "Swahili": page("Ingia", text="Tafadhali ingia ili kuendelea."),
    "Welsh, without a heading": "<title>Acme</title><p>Mewngofnodwch i barhau.",
    "Basque, on maintenance": page("Mantentze-lanak", text="Laster itzuliko gara."),
    "Georgian, in the site's template": page("შესვლა", "a", text="გთხოვთ გაიაროთ ავტორიზაცია.", footer=PROSE),
    "Japanese, under the page's heading": page("Pools", text="続きを読むにはログインしてください。"),
    "Zulu, under the page's heading": page("Pools", text='<a href="/login?next=pools">Ngena ngemvume</a>'),
}


@pytest.mark.parametrize("notice", NOTICES)
def test_a_notice_replaces_nothing_until_the_user_says(crawl, site, notice):
    found = crawl(DOCS)
    site.routes["/docs/pools"] = NOTICES[notice]
    for _ in range(2):
        assert (found.run().pages, found.failed.keys()) == (DOCS, {"/docs/pools"})
    assert "--allow-shrink" in found.failed["/docs/pools"]
    allowed = scan(site.url("/docs/"), found.known, allow_shrink=True)
    assert allowed[site.url("/docs/pools")].load == NOTICES[notice]


@pytest.mark.parametrize("answer", [NOTICES["Swahili"], redirect("/docs/ingia")])
def test_a_notice_in_place_of_the_start_page_changes_nothing(crawl, site, answer):
    found = crawl(DOCS)
    site.routes |= {"/docs/": answer, "/docs/ingia": NOTICES["Swahili"]}
    with pytest.raises(DocdeltaError, match="short notice"):
        found.run()
    assert scan(site.url("/docs/"), found.known, allow_shrink=True)


def test_a_wall_that_unknown_paths_get_too_is_no_sign_that_a_page_is_gone(crawl, site):
    found = crawl(DOCS)
    site.routes["/docs/pools"] = site.fallback = page("Connexion", text="Veuillez vous connecter.")
    assert (found.run().pages, found.failed.keys()) == (DOCS, {"/docs/pools"})


def test_a_heading_that_every_page_has_does_not_vouch_for_one(crawl, site):
    routes = {f"/docs/{name}": page("Acme", "a", "b", text=name + PROSE) for name in ("", "a", "b")}
    found = crawl(routes)
    site.routes["/docs/a"] = page("Acme", text="Tafadhali ingia.")
    assert found.run().pages == routes


@pytest.mark.parametrize(
    "edit",
    [
        page("Pools", "leaf", text="Pools were removed in 3.0."),
        page("Sessions", "leaf", text="A session holds one connection for as long as it lives. " * 6),
        page("Sessions", "leaf", text="<pre>kit open</pre>"),
        page("Anmeldung", "leaf", text="Zur Anmeldung braucht man einen Schlüssel. " * 20),
    ],
)
def test_a_page_that_was_shortened_or_rewritten_is_updated(crawl, site, edit):
    found = crawl(DOCS)
    site.routes["/docs/pools"] = edit
    assert (found.run().pages["/docs/pools"], found.failed) == (edit, {})


def test_a_short_page_about_signing_in_can_be_added_and_edited(crawl, site):
    found = crawl(DOCS | {"/docs/a": page("Anmeldung", text="Melden Sie sich mit dem Befehl an.")})
    site.routes["/docs/a"] = page("Anmeldung", text="Melden Sie sich mit dem neuen Befehl an.")
    assert (found.run().loaded, found.failed) == (["/docs/a"], {})


def test_a_page_that_now_reads_like_an_english_wall_can_get_through(crawl, site):
    found = crawl(DOCS)
    site.routes["/docs/a"] = page("Sign in", text="Run the command.")
    for allow_shrink, expected in ((False, Failed), (True, Page)):
        events = scan(site.url("/docs/"), found.known, allow_shrink=allow_shrink)
        assert isinstance(events[site.url("/docs/a")], expected)
