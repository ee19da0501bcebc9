"""How the crawler treats a host, and its user's secrets."""

import os
import threading
import time
from base64 import b64encode
from contextlib import closing
from email.utils import formatdate
from socketserver import BaseRequestHandler, ThreadingTCPServer

import httpx
import pytest

from indexer.content.pages import Known, Page, content_hash
from indexer.errors import DocdeltaError
from indexer.sources.credentials import Credentials
from indexer.sources.site import fetching
from indexer.sources.site.halting import Halt
from indexer.sources.site.memos import CRAWLER_VERSION
from indexer.sources.site.pacing import MAX_CONCURRENCY, Pace
from tests.support.scans import Scans
from tests.support.site import Answer, page, redirect, scan, sitemap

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


@pytest.mark.parametrize(
    ("agent", "is_us"),
    [("DOC", False), ("docdelta-beta", False), ("d*", False), ("DocDelta/1.0", True), ("* # all", True)],
)
def test_robots_txt_names_us_by_our_whole_name(crawl, agent, is_us):
    rules = f"User-agent: Zealbot\nUser-agent: {agent}\nDisallow: /docs/a\n"
    found = crawl({"/docs/": page("Home", "a"), "/docs/a": page("A"), "/robots.txt": Answer(rules)})
    assert ("/docs/a" not in found.pages) is is_us


def test_robots_txt_may_be_on_another_host_which_gets_no_credential(crawl, elsewhere, monkeypatch):
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN", TOKEN)
    elsewhere.routes["/rules"] = Answer("User-agent: *\nDisallow: /docs/a")
    routes = {"/docs/": page("Home", "a"), "/robots.txt": redirect(elsewhere.url("/rules"), 301)}
    found = crawl(routes, token_env="DOCDELTA_SOURCE_TOKEN")
    assert found.skipped == {"/docs/a": "forbidden by robots.txt"}
    assert [request.headers["Authorization"] for request in elsewhere.requests] == [None]


def test_a_public_site_cannot_send_us_into_a_private_network(monkeypatch):
    monkeypatch.setattr(fetching, "is_public", lambda host: host.endswith(".example"))
    with closing(fetching.Fetcher("https://a.example/", Credentials(None, None, {}, ""), Halt())) as fetcher:
        assert fetcher.may_follow("https://b.example/robots.txt")
        assert not fetcher.may_follow("http://localhost/robots.txt")


def test_the_start_of_a_huge_robots_txt_is_obeyed(crawl):
    agents = "".join(f"User-agent: bot{number}\n" for number in range(10_000))
    rules = agents + "User-agent: *\n" + "Disallow: /docs/a\n" * 1_200_000
    found = crawl({"/docs/": page("Home", "a"), "/robots.txt": Answer(rules)})
    assert found.skipped == {"/docs/a": "forbidden by robots.txt"}


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda value: monkeypatch.setenv("ALL_PROXY", value)


@pytest.mark.parametrize("value", ["socks4://me:hunter2@127.0.0.1:9", "http://me:hunter2@127.0.0.1:port"])
def test_a_bad_proxy_setting_is_one_line_without_its_password(crawl, proxy, value):
    proxy(value)
    with pytest.raises(DocdeltaError, match=r"^the proxy in ALL_PROXY cannot be used; .*$") as error:
        crawl({})
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("speaks_socks", [True, False])
def test_a_socks_proxy_is_used(crawl, proxy, speaks_socks):
    class Socks(BaseRequestHandler):
        """Grants any connection, and then answers for the site itself."""

        def handle(self):
            self.request.recv(999)
            self.request.sendall(b"\5\0" if speaks_socks else b"HTTP/1.1 400 Bad Request\r\n\r\n")
            if self.request.recv(999):
                self.request.sendall(b"\5\0\0\1" + bytes(6))
                found = self.request.recv(9999).startswith(b"GET /docs/ ")
                head = f"HTTP/1.0 {200 if found else 404} -\r\nContent-Type: text/html\r\n\r\n"
                self.request.sendall((head + page("Proxied")).encode())

    with ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        proxy(f"socks5://127.0.0.1:{server.server_address[1]}")
        if speaks_socks:
            assert crawl({}).pages == {"/docs/": page("Proxied")}
        else:
            with pytest.raises(DocdeltaError, match="the proxy did not connect"):
                crawl({})
        server.shutdown()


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
    pace = Pace(Halt())
    for _ in range(20):
        pace.answered(0.05)
    assert pace.limit == MAX_CONCURRENCY
    pace.refused()
    assert pace.limit == MAX_CONCURRENCY // 2
    for _ in range(5):
        pace.answered(2.0)
    assert pace.limit == 1


def test_memos_in_the_form_of_format_1_stand_in_for_their_pages(site):
    site.routes = {
        path: Answer(status=304) for path in ("/docs/", "/docs/a", "/docs/a.md", "/docs/old", "/docs/files/")
    }
    rules = (CRAWLER_VERSION, site.url("/docs/"), site.url(), ("/docs/",), "auto")
    common = {"crawl": content_hash(repr(rules).encode())[:6], "etag": '"1"'}
    memos = {
        "/docs/": {
            "text": "t0",
            "title": "h",
            "prefixes": ["/docs/"],
            "links": "a files/ old",
            "rejected": 2,
        },
        "/docs/a": {"text": "t1", "hash": "html", "twin": "a.md", "refusal": "sign-in page", "brief": True},
        "/docs/a.md": {"text": "t2", "format": "markdown", "charset": "utf-8", "aside": True},
        "/docs/old": {"kind": "redirect", "target": "a", "aside": True},
        "/docs/files/": {"text": "t3", "reason": "directory index", "canonical": ".", "aside": True},
    }
    known = {
        site.url(path): Known("stored", common | memo, "aside" not in memo) for path, memo in memos.items()
    }
    found = scan(site.url("/docs/"), known)
    assert {url: (event.hash, event.memo) for url, event in found.items()} == {
        url: (entry.hash, entry.memo) for url, entry in known.items()
    }
    assert [url for url, event in found.items() if isinstance(event, Page)] == list(known)[:2]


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
def test_secrets_reach_their_own_origin_and_nothing_else(site, elsewhere, monkeypatch, caplog, way):
    caplog.set_level("INFO", logger="httpx")
    caplog.set_level("DEBUG", logger="indexer")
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
    assert f"GET {site.url('/docs/a')}: HTTP 200" in caplog.text
    assert TOKEN not in repr((found.events, found.pages, caplog.text))


@pytest.mark.parametrize("value", ["", f"{TOKEN}\r\nX-Other: 1"])
def test_an_unusable_variable_is_named_but_not_shown(crawl, monkeypatch, value):
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN", value)
    with pytest.raises(DocdeltaError, match="DOCDELTA_SOURCE_TOKEN") as error:
        crawl({}, token_env="DOCDELTA_SOURCE_TOKEN")
    assert TOKEN not in str(error.value)
