"""Finding a site's pages, each once."""

import gzip

import pytest

from indexer.config.settings import SourceConfig
from indexer.content.pages import Page
from indexer.errors import DocdeltaError
from indexer.sources import fetch_page
from indexer.sources.site import excluded_keys
from tests.support.site import Answer, page, redirect, sitemap

MARKDOWN = "text/markdown"


def canonical(href):
    return f'<link rel="canonical" href="{href}">'


def test_the_scope_is_matched_on_whole_segments_and_printed(crawl, site):
    routes = {path: page(path) for path in ("/manual/setup", "/manual-old/x", "/blog/y")}
    found = crawl(routes | {"/manual/intro": page("Intro", *routes)}, "/manual/intro")
    assert found.pages.keys() == {"/manual/intro", "/manual/setup"}
    assert (
        f"rejected 2 links outside the scope {site.url('/manual/')}, such as to /blog, /manual-old"
        in found.notes
    )
    assert "rejected 2 links" in found.run().notes
    assert not {"/manual-old/x", "/blog/y"} & set(site.paths())


@pytest.mark.parametrize(
    ("start", "links", "scope"),
    [
        ("/docs", ["/docs/a", "/blog"], "/docs/"),
        ("/docs", ["/blog"], "/docs/"),
        ("/en/kit", ["/en/kit/a", "/en/other"], "/en/kit/"),
        ("/kit/start/", ["../setup/"], "/kit/"),
        ("/kit/v2/", ["../v1/"], "/kit/v2/"),
        ("/kit/", ["/other/"], "/kit/"),
        ("/kit/a/b.html", ["../c.html"], "/kit/a/"),
    ],
)
def test_the_scope_of_a_start_page(crawl, site, start, links, scope):
    assert crawl({start: page("Start", *links)}, start).notes.startswith(f"crawling {site.url(scope)}\n")


def test_the_scope_covers_what_was_typed_after_a_redirect(crawl):
    routes = {"/kb": redirect("/kb~77"), "/kb~77": page("KB", "/kb/a", "kb/b", "/shop")}
    found = crawl(routes | {path: page(path) for path in ("/kb/a", "/kb/b", "/shop")}, "/kb")
    assert found.pages.keys() == found.run().pages.keys() == {"/kb~77", "/kb/a", "/kb/b"}


@pytest.mark.parametrize(
    "stub",
    [
        '<meta http-equiv="refresh" content="0; url=v3/">',
        "<META HTTP-EQUIV=Refresh CONTENT=\"3;URL='v3/'\"><p>Redirecting",
        '<noscript><meta http-equiv="refresh" content="1; url=v3/"></noscript><script>go()</script>',
    ],
)
def test_a_meta_refresh_is_a_redirect(crawl, stub):
    found = crawl({"/docs/": stub, "/docs/v3/": page("Three", "a"), "/docs/v3/a": page("A")})
    assert found.pages.keys() == found.run().pages.keys() == {"/docs/v3/", "/docs/v3/a"}


def test_a_refresh_for_browsers_without_scripts_does_not_hide_a_page(crawl):
    head = '<noscript><meta http-equiv="refresh" content="0; url=basic"></noscript>'
    assert crawl({"/docs/": page("Home", text="Words. " * 100, head=head)}).pages.keys() == {"/docs/"}


def test_a_server_s_directory_index_is_read_only_for_its_links(crawl):
    found = crawl({"/docs/": page("Index of /docs", "a.html"), "/docs/a.html": page("A")})
    assert found.pages.keys() == found.run().pages.keys() == {"/docs/a.html"}


def test_links_resolve_against_base(crawl):
    based = page("B", "api.html", head='<base href="/docs/">')
    routes = {"/docs/": page("Home", "a/b.html"), "/docs/a/b.html": based, "/docs/api.html": page("API")}
    assert crawl(routes).pages.keys() == routes.keys()


@pytest.mark.parametrize("start", ["/docs/", "/docs/cli/"])
def test_urls_are_requested_as_written(crawl, site, start):
    routes = {"/docs/": page("Home", "cli/"), "/docs/cli/": page("CLI", "../env/"), "/docs/env/": page("Env")}
    assert crawl(routes, start).pages.keys() >= {"/docs/cli/", "/docs/env/"}
    assert "/docs/cli" not in site.paths()


def test_odd_links_do_no_harm(crawl, site):
    odd = [
        "mailto:a@b",
        "javascript:go()",
        "http://[",
        "http://a:b/",
        "#top",
        "%2e%2e/up",
        site.url("/docs/../up"),
    ]
    spellings = [
        " é x#a\n",
        "%c3%a9%20x",
        site.url("/docs/./é x").replace("http", "HTTP"),
        "logo.PNG",
        "x" * 3000,
    ]
    found = crawl(
        {"/docs/": page("Home", *odd, *spellings), "/docs/%C3%A9%20x": page("E"), "/up": page("Up")}
    )
    assert (found.pages.keys(), found.failed, found.skipped) == ({"/docs/", "/docs/%C3%A9%20x"}, {}, {})


def test_links_are_read_in_the_page_s_own_encoding(crawl):
    home = Answer(
        page("案内", "設定", head='<meta charset="shift_jis">').encode("shift_jis"), type="text/html"
    )
    next = Answer(page("設定", "é").encode("utf-16"), type="text/html; charset=utf-16")
    routes = {"/docs/": home, "/docs/%E8%A8%AD%E5%AE%9A": next, "/docs/%C3%A9": page("E")}
    assert crawl(routes).pages.keys() == routes.keys()


def test_a_sitemap_that_fails_prunes_nothing(crawl, site):
    routes = {f"/docs/{name}": page(name) for name in ("", "a", "b?x=1&copy=2", "c")}
    found = crawl(
        routes
        | {
            "/robots.txt": Answer(f"Sitemap: {site.url('/maps.xml')}", type="text/plain"),
            "/maps.xml": sitemap("/1.xml.gz", "/2.xml", "/3.xml", "/maps.xml", index=True),
            "/1.xml.gz": Answer(
                gzip.compress(sitemap(site.url("/docs/a")).body.encode()), type="application/gzip"
            ),
            "/2.xml": sitemap(site.url("/docs/b?x=1&amp;copy=2"), site.url("/blog/")),
            "/3.xml": sitemap(f"<![CDATA[{site.url('/docs/c')}]]>"),
        }
    )
    assert found.pages.keys() == routes.keys()
    for fault in (
        Answer(status=500),
        Answer("<urlset><url>"),
        page("Sign in"),
        Answer(b"\x1f\x8bx"),
        Answer(""),
    ):
        site.routes["/3.xml"] = fault
        assert (found.run().pages.keys(), found.failed.keys()) == (routes.keys(), {"/3.xml"})
    site.routes["/3.xml"] = Answer(status=500)
    assert found.fresh().pages.keys() == routes.keys() - {"/docs/c"}
    site.routes["/3.xml"] = sitemap()
    assert (found.run().pages.keys(), found.failed) == (routes.keys() - {"/docs/c"}, {})


def test_nothing_sends_the_crawler_to_another_host(crawl, elsewhere):
    away = elsewhere.url("/docs/x")
    twin = f'<link rel="alternate" type="text/markdown" href="{away}">'
    found = crawl(
        {
            "/docs/": page("Home", away, "moved", "stub", head=canonical(away) + twin),
            "/docs/moved": redirect(away, 301),
            "/docs/stub": f'<meta http-equiv="refresh" content="0;url={away}">',
            "/robots.txt": Answer(f"Sitemap: {elsewhere.url('/maps.xml')}"),
            "/maps.xml": sitemap(elsewhere.url("/pages.xml"), index=True),
            "/pages.xml": sitemap(elsewhere.url("/docs/a")),
            "/docs/sitemap.xml": redirect(away),
            "/llms.txt": Answer(f"# Docs\n- [B]({elsewhere.url('/docs/b')})"),
            "/docs/a": page("A"),
            "/docs/b": page("B"),
        }
    )
    assert (found.pages.keys(), found.failed, elsewhere.requests) == (
        {"/docs/", "/docs/a", "/docs/b"},
        {},
        [],
    )
    with pytest.raises(DocdeltaError, match="another host"):
        crawl({}, "/docs/moved")
    assert elsewhere.requests == []


def test_copies_are_one_page_but_a_shared_canonical_makes_no_copy(crawl):
    same = page("T", head=canonical("/d/t"))
    routes = {"/d/t.html": same, "/d/t": same, "/d/t/": page("T", head=canonical("/d/t"), footer="12:01")}
    routes |= {f"/d/{name}": page(name, head=canonical("/d/")) for name in "xy"}
    found = crawl(routes | {"/d/": page("Home", "t?utm_source=x", "t?from=menu", *routes)}, "/d/")
    assert found.pages.keys() == {"/d/", "/d/t", "/d/x", "/d/y"}


def test_a_copy_takes_over_when_its_original_goes_but_not_when_it_fails(crawl, site):
    found = crawl({"/docs/": page("Home", "a", "copy"), "/docs/a": page("A"), "/docs/copy": page("A")})
    site.routes["/docs/a"] = Answer(status=503)
    assert found.run().pages.keys() == {"/docs/", "/docs/a"}
    del site.routes["/docs/a"]
    assert found.run().pages == {"/docs/": site.routes["/docs/"], "/docs/copy": page("A")}


@pytest.mark.parametrize(
    "unknown",
    [
        lambda site, request: redirect("/docs/"),
        lambda site, request: redirect("/"),
        lambda site, request: site.routes["/docs/"],
        lambda site, request: page("Nicht gefunden", "deeper/x"),
        lambda site, request: page("Hoppla", text=f"Kein Dokument unter {request.path}."),
        lambda site, request: page("Page not found", text=f"Request {len(site.requests)}"),
    ],
)
def test_a_page_that_is_answered_as_unknown_paths_are_is_gone(crawl, site, unknown):
    site.fallback = lambda request: unknown(site, request)
    found = crawl(
        {"/docs/": page("Home", "a", "old", "no/such"), "/docs/a": page("A"), "/docs/old": page("Old")}
    )
    assert (found.pages.keys(), found.failed) == ({"/docs/", "/docs/a", "/docs/old"}, {})
    del site.routes["/docs/old"]
    assert (found.run().pages.keys(), found.failed) == ({"/docs/", "/docs/a"}, {})


def test_a_markdown_twin_is_indexed_under_its_page_s_address(crawl, site):
    found = crawl(
        {
            "/docs/": page("Home", "a", "b/", "d.html", "d.md"),
            "/docs/a": page("A", head='<link rel="alternate" type="text/markdown" href="a.md">'),
            "/docs/b/": page("B"),
            "/docs/d.html": page("D"),
            "/docs/llms.txt": Answer("# Docs\n\n- [B](b/index.md): b\n- [C](/docs/c.md)", type="text/plain"),
            **{f"/docs/{name}.md": Answer(f"# {name}", type=MARKDOWN) for name in ("a", "b/index", "c", "d")},
        }
    )
    twins = {"/docs/a": "# a", "/docs/b/": "# b/index", "/docs/c.md": "# c"}
    assert found.pages == twins | {path: site.routes[path] for path in ("/docs/", "/docs/d.html")}
    assert [event.format for event in found.events if isinstance(event, Page)].count("markdown") == 3
    assert found.outdate().run().pages.items() >= twins.items()
    site.routes["/docs/a.md"] = Answer("# edited", type=MARKDOWN)
    assert (found.run().loaded, found.pages["/docs/a"]) == (["/docs/a"], "# edited")
    site.routes["/docs/a.md"] = Answer(status=503)
    assert found.run().pages["/docs/a"] == "# edited"
    del site.routes["/docs/a.md"]
    assert found.run().pages["/docs/a"] == site.routes["/docs/a"]
    assert found.run(content="main").pages["/docs/b/"] == page("B")


def test_a_file_that_every_page_names_is_no_twin(crawl):
    head = '<link rel="alternate" type="text/markdown" href="/docs/all.md">'
    routes = {"/docs/": page("Home", "a", head=head), "/docs/a": page("A", head=head)}
    assert crawl(routes | {"/docs/all.md": Answer("# All", type=MARKDOWN)}).pages.items() >= routes.items()


def test_globs_may_spell_out_the_scope_and_excluded_pages_are_not_requested(crawl, site):
    routes = {"/docs/": page("Home", "hub", "old/a"), "/docs/hub": page("Hub", "api/a", "api/b?print=1")}
    routes |= {path: page(path) for path in ("/docs/old/a", "/docs/api/a", "/docs/api/b")}
    found = crawl(routes, include=("/docs/api/**",), exclude=(site.url("/docs/old/"), "*print=*"))
    assert found.pages.keys() == {"/docs/api/a"}
    assert "/docs/old/a" not in site.paths()


def test_exclusions_apply_to_stored_pages_without_a_request(crawl, site):
    routes = {path: page(path) for path in ("/kit/hr/pay", "/kit/a/hr/b", "/kit/hr", "/kit/hrefs")}
    found = crawl(routes | {"/kit/intro": page("Intro", *routes)}, "/kit/intro")
    site.requests.clear()
    config = SourceConfig(name="docs", site=site.url("/kit/intro"), exclude=("/hr/",))
    assert excluded_keys(config, found.known) == {site.url("/kit/hr/pay"), site.url("/kit/hr")}
    assert site.requests == []


def test_a_wider_scope_finds_links_that_were_rejected(crawl, site):
    routes = {"/a/b/": page("B", "c"), "/a/b/c": page("C", "../d"), "/a/d": page("D"), "/a/": page("A", "b/")}
    assert crawl(routes, "/a/b/").run(site=site.url("/a/")).pages.keys() == routes.keys()


def test_one_url_can_be_previewed(site, elsewhere, monkeypatch):
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN", "s3cret")
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN_HOSTS", site.url(""))
    config = SourceConfig(name="docs", site=site.url("/docs/"), token_env="DOCDELTA_SOURCE_TOKEN")
    for server, authorization in ((site, "Bearer s3cret"), (elsewhere, None)):
        server.routes = {"/old": redirect("/new"), "/new": page("New")}
        found = fetch_page(server.url("/old#part"), config)
        assert (found.key, found.load().decode()) == (server.url("/new"), page("New"))
        assert server.requests[0].headers["Authorization"] == authorization
    with pytest.raises(DocdeltaError, match="not found"):
        fetch_page(site.url("/absent"), None)


@pytest.mark.parametrize(
    ("encoding", "type"), [("utf-16", MARKDOWN), ("cp1252", f"{MARKDOWN}; charset=windows-1252")]
)
def test_links_and_rules_are_read_in_the_encoding_that_they_were_saved_in(crawl, encoding, type):
    routes = {
        "/robots.txt": Answer("User-agent: *\r\nDisallow: /docs/private".encode("utf-16"), type="text/plain"),
        "/docs/": page("Home", "a.md", "private"),
        "/docs/a.md": Answer("# A\r\n\r\nSee [more](café).".encode(encoding), type=type),
        "/docs/caf%C3%A9": page("Café"),
        "/docs/private": page("Private"),
    }
    assert crawl(routes, "/docs/").pages.keys() == {"/docs/", "/docs/a.md", "/docs/caf%C3%A9"}
