"""How the crawler treats a host, and its user's secrets."""

import time
from base64 import b64encode
from email.utils import formatdate

import httpx
import pytest

from indexer.errors import DocdeltaError
from indexer.sources.site import fetching
from indexer.sources.site.pacing import MAX_CONCURRENCY, Pace
from tests.support.scans import Scans
from tests.support.site import Answer, page, redirect, sitemap

TOKEN = "s3cret-0123456789"


def test_robots_txt_is_obeyed(crawl, site):
    rules = "\ufeffUser-agent: docdelta\r\nDisallow: /docs/private\r\n\r\nUser-agent: *\r\nDisallow: /"
    routes = {"/docs/": page("Home", "private", "go"), "/docs/go": redirect("private/b")}
    found = crawl(routes | {"/robots.txt": redirect("/rules"), "/rules": Answer(rules)})
    assert found.skipped["/docs/private"] == "forbidden by robots.txt"
    assert not [path for path in site.paths() if "private" in path]
    assert all(request.headers["User-Agent"].startswith("docdelta") for request in site.requests)
    for answer in (Answer("User-agent: *\nDisallow: /"), Answer(status=503)):
        site.routes["/robots.txt"] = answer
        with pytest.raises(DocdeltaError, match=r"robots\.txt"):
            found.run()


def test_a_passing_fault_is_retried_when_the_server_says(crawl):
    asked = []

    def busy(request):
        asked.append(time.monotonic())
        ready = asked[-1] - asked[0] >= 1
        return page("A") if ready else Answer(status=429, headers={"Retry-After": "1"})

    assert crawl({"/docs/": page("Home", "a"), "/docs/a": busy}).pages["/docs/a"] == page("A")
    assert len(asked) == 2


def test_retry_after_may_be_a_date_or_nonsense():
    def seconds(value):
        return fetching.Reply(429, headers=httpx.Headers({"Retry-After": value})).retry_after

    assert 3000 < seconds(formatdate(time.time() + 3600)) <= 3600
    assert [seconds(value) for value in ("soon", "-5", "nan", "")] == [0, 0, 0, 0]


def test_a_host_that_wants_a_long_rest_gets_it(crawl, site):
    routes = {f"/docs/p{number}": page(f"Part {number}") for number in range(100)}
    found = crawl(routes | {"/docs/": page("Home", *routes)})
    site.routes |= dict.fromkeys(routes, Answer(status=503, headers={"Retry-After": "3600"}))
    site.requests.clear()
    assert (len(found.run().pages), found.failed.keys()) == (101, routes.keys())
    assert len(site.requests) < 40


def test_concurrency_follows_latency():
    pace = Pace()
    for _ in range(20):
        pace.answered(0.05)
    assert pace.limit == MAX_CONCURRENCY
    pace.refused()
    assert pace.limit == MAX_CONCURRENCY // 2
    for _ in range(5):
        pace.answered(2.0)
    assert pace.limit == 1


def test_an_unchanged_site_answers_only_304(crawl, site):
    date = "Mon, 01 Jan 2024 00:00:00 GMT"

    def dated(request):
        same = request.headers["If-Modified-Since"] == date
        return (
            Answer(status=304) if same else Answer(page("Leaf"), headers={"Last-Modified": date}, etag=False)
        )

    routes = {
        "/docs/": '<meta http-equiv="refresh" content="0;url=hub">',
        "/docs/hub": page("Hub", "leaf", "copy", "data"),
        "/docs/leaf": dated,
        "/docs/copy": page("Leaf"),
        "/docs/data": Answer("{}", type="application/json"),
        "/docs/listed": page("Listed"),
        "/sitemap.xml": sitemap("/docs/listed"),
    }
    found = crawl(routes)
    pages, known = found.pages, found.known
    site.requests.clear()
    assert (found.run().pages, found.known, len(pages)) == (pages, known, 3)
    assert {
        request.path: request.status for request in site.requests if request.status != 404
    } == dict.fromkeys(routes, 304)
    assert len(site.requests) == len(routes) + 5
    assert known[site.url("/docs/hub")].memo["links"] == "copy data leaf"


@pytest.mark.parametrize("way", ["token_env", "headers_env", "login", "query"])
def test_secrets_reach_their_own_origin_and_nothing_else(site, elsewhere, monkeypatch, way):
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN", TOKEN + "\n")
    url = site.url("/docs/")
    settings, proof = {
        "token_env": ({"site": url, "token_env": "DOCDELTA_SOURCE_TOKEN"}, f"Bearer {TOKEN}"),
        "headers_env": ({"site": url, "headers_env": {"X-Key": "DOCDELTA_SOURCE_TOKEN"}}, f"X-Key: {TOKEN}"),
        "login": ({"site": url.replace("//", f"//me:{TOKEN}@")}, b64encode(f"me:{TOKEN}".encode()).decode()),
        "query": ({"site": f"{url}?token={TOKEN}"}, f"?token={TOKEN}"),
    }[way]
    private = {
        "/docs/": page("Home", f"a?token={TOKEN}", "away", "broken", text=f"Your key is {TOKEN}."),
        "/docs/a": page("A"),
        "/docs/away": redirect(elsewhere.url(f"/?k={TOKEN}")),
        "/docs/broken": Answer(fault="drop"),
    }

    def guarded(request):
        allowed = proof in f"{request.path} {request.headers}"
        return (
            private.get(request.path.partition("?")[0], Answer(status=404)) if allowed else Answer(status=401)
        )

    site.fallback = guarded
    found = Scans(site.url(), **settings).run()
    assert (found.pages.keys(), elsewhere.requests) == ({"/docs/", "/docs/a"}, [])
    assert TOKEN not in repr((found.events, found.pages))


@pytest.mark.parametrize("value", ["", f"{TOKEN}\r\nX-Other: 1"])
def test_an_unusable_variable_is_named_but_not_shown(crawl, monkeypatch, value):
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN", value)
    with pytest.raises(DocdeltaError, match="DOCDELTA_SOURCE_TOKEN") as error:
        crawl({}, token_env="DOCDELTA_SOURCE_TOKEN")
    assert TOKEN not in str(error.value)
