"""Sites that are built in the browser."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from indexer.errors import DocdeltaError
from indexer.sources.site.markup import read_html
from tests.support.site import Answer, page

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on the PATH")

SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'
APP = """
root.innerHTML = '<nav><a href="/docs/a">A</a> <a href="/docs/old">Old</a></nav><main>Loading…</main>';
if (location.pathname == '/docs/old') location.replace('/docs/a');
setInterval(() => fetch('/ping'), 1000);
setTimeout(async () => {
  const reply = await fetch('/api' + location.pathname);
  document.querySelector('main').innerHTML = reply.ok ? await reply.json() : '<h1>Nothing here</h1>';
}, 700);
"""


def script(source):
    return Answer(source, type="text/javascript")


def content(title):
    return Answer(json.dumps(f"<h1>{title}</h1><p>Written by a script.</p>"), type="application/json")


@pytest.fixture
def no_playwright(monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)


@pytest.mark.parametrize(
    ("html", "is_shell"),
    [
        (SHELL, True),
        ("<noscript>Turn on scripts.</noscript><app-root>Loading...</app-root><script></script>", True),
        (
            "<header>Acme</header><nav><li>Guide</nav><main></main><footer><p>©</footer><script></script>",
            True,
        ),
        ('<div class="menu"><a href="a">Guide</a></div><div id="app"></div><script></script>', True),
        (page("Short", head="<script></script>"), False),
        ('<h1>Loading data</h1><p>Call load.</p><div id="app"></div><script></script>', False),
        ("<h1>Loading data</h1><p>Call load.</p><script></script>", False),
        ("<main><h1>Loading</h1></main>", False),
    ],
)
def test_what_counts_as_a_shell(html, is_shell):
    assert read_html(html.encode(), None).is_shell is is_shell


@needs_chromium
def test_a_shell_is_rendered_on_every_crawl(crawl, site):
    site.fallback = lambda request: SHELL if request.path.startswith("/docs/") else Answer(status=404)
    found = crawl({"/app.js": script(APP), "/api/docs/": content("Home"), "/api/docs/a": content("Première")})
    assert (found.pages.keys(), found.failed) == ({"/docs/", "/docs/a"}, {})
    assert "<h1>Première</h1>" in found.pages["/docs/a"]
    assert site.paths().count("/app.js") == 1
    site.routes |= {"/api/docs/": content("Edited"), "/api/docs/a": Answer(status=503)}
    assert "Edited" in found.run().pages["/docs/"]
    assert "Première" in found.pages["/docs/a"] and "503" in found.failed["/docs/a"]


@needs_chromium
def test_routes_in_the_fragment_and_private_headers(crawl, site, elsewhere, monkeypatch):
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN", "s3cret")
    elsewhere.routes["/lib.js"] = script(
        """fetch('/poll');
        root.innerHTML = `<h1>At ${location.hash || '#/'}</h1><a href="#/">H</a><a href="#/a?id=x">A</a>`"""
    )
    site.routes["/app.js"] = Answer(status=302, headers={"Location": elsewhere.url("/lib.js")})
    framed = SHELL + f'<iframe src="{elsewhere.url("/frame")}"></iframe><img src="{elsewhere.url("/pixel")}">'
    found = crawl({"/docs/": framed, "/poll": Answer(fault="stall")}, token_env="DOCDELTA_SOURCE_TOKEN")
    assert (found.pages.keys(), found.failed) == ({"/docs/", "/docs/#/a"}, {})
    assert "At #/a" in found.pages["/docs/#/a"]
    assert {request.headers["Authorization"] for request in site.requests} == {"Bearer s3cret"}
    assert {(request.path, request.headers["Authorization"]) for request in elsewhere.requests} == {
        ("/lib.js", None)
    }


@needs_chromium
def test_only_always_renders_a_page_that_has_content(crawl):
    found = crawl({"/docs/": page("Home") + "<script>document.querySelector('p').append(6 * 7)</script>"})
    assert "42" not in found.pages["/docs/"]
    assert "42" in found.run(render="always").pages["/docs/"]


def test_without_the_extra_a_shell_is_reported_with_the_remedy(crawl, no_playwright):
    found = crawl({"/docs/": SHELL})
    assert found.pages == {} and "docdelta[browser]" in found.failed["/docs/"]
    with pytest.raises(DocdeltaError, match=r"docdelta\[browser\]"):
        found.run(render="always")


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """An empty folder, as the only place where a browser could be."""
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path


def test_the_command_that_installs_a_browser_needs_nothing_on_the_path(crawl, programs):
    command = re.search("`(.*)`", crawl({"/docs/": SHELL}).failed["/docs/"])[1]
    done = subprocess.run([*shlex.split(command), "--help"], capture_output=True, text=True, check=True)
    assert "install" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
@pytest.mark.parametrize("user", [0, 1000])
def test_only_root_goes_without_the_sandbox(crawl, programs, monkeypatch, user):
    chromium = programs / "chromium"
    chromium.write_text(f'#!/bin/sh\necho "$@" >> {programs}/calls\necho "No usable sandbox!" >&2\nexit 1')
    chromium.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert "could not set up its sandbox" in crawl({"/docs/": SHELL}).failed["/docs/"]
    assert ("--no-sandbox" in (programs / "calls").read_text()) is (user == 0)


def test_a_shell_with_a_twin_needs_no_browser(crawl, no_playwright):
    twin = '<link rel="alternate" type="text/markdown" href="index.md">'
    found = crawl({"/docs/": twin + SHELL, "/docs/index.md": Answer("# Home", type="text/markdown")})
    assert (found.pages, found.failed) == ({"/docs/": "# Home"}, {})
    assert (found.run().loaded, found.failed) == ([], {})
