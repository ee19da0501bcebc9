"""Unreachable is not gone."""

import gzip

import pytest

from indexer.errors import DocdeltaError
from indexer.sources.site import fetching, frontier
from tests.support.scans import Scans
from tests.support.site import Answer, Site, page, redirect

LOGIN = '<title>Acme</title><form><input name="user"><input type="password"><button>Go</button></form>'
WALL = page("Anmeldung", text="Bitte melden Sie sich an.")
DOCS = {
    "/docs/": page("Home", "hub", "a", "b"),
    "/docs/hub": page("Hub", "leaf"),
    **{f"/docs/{name}": page(name) for name in ("leaf", "a", "b")},
}
FAULTS = {
    **{str(status): Answer(status=status) for status in (204, 400, 401, 403, 429, 500, 503)},
    **{fault: Answer(page("Hub"), fault=fault) for fault in ("stall", "drop", "truncate")},
    "bad gzip": Answer("text", headers={"Content-Encoding": "gzip"}),
    "bad location": redirect("http://["),
    "deep": "<div>" * 200_000,
    "empty": Answer(""),
    "json": Answer('{"error": 1}', type="application/json"),
    "password form": LOGIN,
    "sign-in button": page("Sign in - Acme", "/sso"),
    "sign-in sentence": page("Acme", text="Please log in to continue."),
    "error page": page("Service Unavailable"),
    "plain error": Answer("Internal Server Error", type="text/plain"),
    "German notice": WALL,
    "to a German notice": redirect("/docs/hinweis"),
    "challenge": page("Just a moment..."),
    "says not found": page("Page not found"),
    "bare not found": "<title>Acme</title><article>404 - Not found</article>",
    "shell": '<div id="root"></div><script src="/app.js"></script>',
    "to sign-in": redirect("/login?next=/docs/hub"),
    "to sign-in inside": redirect("/docs/login"),
    "to a notice": redirect("/notice.html", 307),
    "to a failure": redirect("/docs/broken", 301),
    "loop": lambda request: redirect(request.path),
    "endless": lambda request: redirect(request.path.partition("?")[0] + f"?{len(request.path) * 'x'}"),
}


@pytest.fixture(params=FAULTS)
def fault(request, site, monkeypatch):
    site.routes |= {"/docs/login": LOGIN, "/login": LOGIN, "/docs/broken": Answer(status=500)}
    site.routes["/docs/hinweis"] = WALL
    site.routes["/notice.html"] = page("Down for maintenance")

    def inflict(path):
        site.routes[path] = FAULTS[request.param]
        if request.param == "stall":
            monkeypatch.setattr(fetching, "SILENCE_SECONDS", 0.5)

    return inflict


def test_a_hub_that_fails_keeps_itself_and_its_leaf(crawl, site, fault):
    found = crawl(DOCS, render="never")
    fault("/docs/hub")
    site.routes["/docs/leaf"] = page("Edited")
    del site.routes["/docs/b"]
    expected = {path: DOCS[path] for path in ("/docs/", "/docs/hub", "/docs/a")} | {
        "/docs/leaf": page("Edited")
    }
    for _ in range(2):
        assert found.run().pages == expected
        assert "/docs/hub" in found.failed
    site.routes["/docs/hub"] = DOCS["/docs/hub"]
    assert (found.run().pages, found.failed) == (expected, {})


def test_a_start_page_that_fails_changes_nothing(crawl, fault):
    found = crawl(DOCS, render="never")
    fault("/docs/")
    try:
        assert "/docs/" in found.run().failed
    except DocdeltaError as error:
        assert "; " in str(error)
    assert found.pages == DOCS


def test_a_site_that_is_down_is_an_error():
    with Site() as site:
        url = site.url("/docs/")
    with pytest.raises(DocdeltaError, match="cannot connect"):
        Scans(site=url).run()


@pytest.mark.parametrize("wall", [LOGIN, page("Sign in"), redirect("/login"), Answer(status=401)])
def test_a_wall_at_the_first_crawl_names_the_remedy(crawl, wall):
    with pytest.raises(DocdeltaError, match="token_env"):
        crawl({"/docs/": wall, "/login": LOGIN})


@pytest.mark.parametrize("wall", [WALL, redirect("/docs/anmeldung"), redirect("/anmeldung")])
@pytest.mark.parametrize("unknown_paths_too", [True, False])
def test_a_wall_in_any_language_replaces_nothing(crawl, site, wall, unknown_paths_too):
    found = crawl(DOCS | {"/docs/anmeldung": WALL, "/anmeldung": WALL})
    site.routes |= dict.fromkeys(DOCS.keys() - {"/docs/"}, wall)
    if unknown_paths_too:
        site.fallback = wall
    assert found.run().pages == DOCS
    assert found.failed.keys() >= DOCS.keys() - {"/docs/"}
    site.routes["/docs/"] = wall
    with pytest.raises(DocdeltaError, match="same page for every address"):
        found.run()


def test_pages_about_errors_and_signing_in_are_pages(crawl, site):
    form = page("Forms", text='Like this: <input type="password"><pre>&lt;input&gt;</pre>')
    routes = {
        "/docs/status/503": page("503 Service Unavailable"),
        "/docs/status/404": page("404 Not Found"),
        "/docs/cli/login": page("login"),
        "/docs/a": page("Sign in", text="Run the command."),
        "/docs/b": page("Access denied", text="Check the role. " * 200),
        "/docs/c": form,
        "/docs/d": page("D", footer='<input type="password">', head="<script></script>"),
    }
    found = crawl(
        routes
        | {
            "/docs/": page("Home", *routes, "account/login"),
            "/docs/account/login": page("Log in", text=LOGIN),
        }
    )
    assert (found.pages.keys(), found.failed) == ({"/docs/", *routes}, {})
    site.routes["/docs/a"] = page("Sign in", text="Run the new command.")
    assert (found.run().loaded, found.failed) == (["/docs/a"], {})


def test_a_link_that_moved_to_a_failing_page_loses_nothing(crawl, site):
    found = crawl(DOCS)
    site.routes |= {"/docs/hub": page("Hub"), "/docs/a": Answer(status=503), "/docs/leaf": page("Edited")}
    assert found.run().pages["/docs/leaf"] == page("Edited")
    site.routes["/docs/a"] = page("a")
    assert "/docs/leaf" not in found.run().pages


def test_dead_links_are_no_failure_even_where_they_answer_403(crawl, site):
    site.fallback = Answer(status=403)
    found = crawl(
        {"/docs/": page("Home", "a", "dead", "gone"), "/docs/a": page("A"), "/docs/gone": Answer(status=410)}
    )
    assert (found.pages.keys(), found.failed) == ({"/docs/", "/docs/a"}, {})
    del site.routes["/docs/a"]
    assert (found.run().pages.keys(), found.failed.keys()) == ({"/docs/", "/docs/a"}, {"/docs/a"})


def test_pages_that_really_moved_are_followed(crawl, site):
    found = crawl(DOCS)
    for path in ("/docs/a", "/docs/b", "/docs/leaf"):
        site.routes |= {path: redirect(path + "-new"), path + "-new": DOCS[path]}
    assert (found.run().pages, found.failed) == (found.fresh().pages, {})
    assert "/docs/a-new" in found.pages


def calendar(request):
    month = int(request.path.split("/")[3])
    return page(request.path, *(f"/docs/cal/{month + 1}/{day}" for day in ("", "a", "b")))


TRAPS = {
    "cal/1/": calendar,
    "find?q=": lambda request: page(request.path, request.path + "a", request.path + "b"),
    "deep/": lambda request: page(request.path, "deep/"),
}


@pytest.mark.parametrize("entrance", TRAPS)
def test_a_trap_ends_with_a_message_and_loses_nothing(crawl, site, monkeypatch, entrance):
    monkeypatch.setattr(frontier, "MIN_SERIES", 50)
    found = crawl(DOCS, max_pages=5000)
    trap = TRAPS[entrance]
    site.fallback = lambda request: (
        trap(request) if f"/{entrance[:3]}" in request.path else Answer(status=404)
    )
    site.routes["/docs/"] = page("Home", entrance, "hub", "a", "b")
    pages = found.run().pages
    assert DOCS.keys() <= pages.keys() and len(pages) < 100
    assert found.failed and all("`exclude`" in reason for reason in found.failed.values())
    assert found.run().pages == pages
    assert (found.run(exclude=(entrance[:3] + "*",)).pages.keys(), found.failed) == (DOCS.keys(), {})


def test_numbered_pages_that_a_contents_page_lists_are_no_trap(crawl, monkeypatch):
    monkeypatch.setattr(frontier, "MIN_SERIES", 10)
    routes = {f"/docs/{number}": page(f"Part {number}", f"{number + 1}") for number in range(40)}
    found = crawl(routes | {"/docs/": page("Home", *routes)}, max_pages=1000)
    assert (len(found.pages), found.failed) == (41, {})


def test_max_pages_stops_a_crawl_and_removes_nothing(crawl):
    found = crawl(DOCS)
    assert found.run(max_pages=5).failed == {}
    assert found.run(max_pages=2).pages == DOCS
    assert ["max_pages" in reason for reason in found.failed.values()] == [True]
    assert len(found.fresh().pages) == 2


def test_the_size_limit_counts_bytes_after_decompression(crawl):
    bomb = Answer(gzip.compress(b" " * 30_000_000, 1), headers={"Content-Encoding": "gzip"})
    small = Answer(gzip.compress(page("A").encode()), headers={"Content-Encoding": "gzip"})
    found = crawl({"/docs/": page("Home", "a", "bomb"), "/docs/a": small, "/docs/bomb": bomb})
    assert (found.pages["/docs/a"], found.skipped) == (page("A"), {"/docs/bomb": "larger than 20 MB"})
