"""A crawl stops when told, and the next run goes on from there."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import zlib
from collections import Counter
from contextlib import closing

import pytest

from indexer.config.settings import SourceConfig
from indexer.content.pages import Failed, Known, Page, Workspace
from indexer.errors import DocdeltaError, TimeLimitReached
from indexer.sources import fetch_page
from indexer.sources.site import journal
from tests.conftest import ROOT
from tests.support.site import Answer, page, redirect, scan, sitemap

PAST = 0.0
DOCS = {
    "/docs/": page("Home", "a", "b", "old", "copy", "gone"),
    "/docs/a": page("A", "c", head='<link rel="alternate" type="text/markdown" href="a.md">'),
    "/docs/a.md": Answer("# A", type="text/markdown"),
    "/docs/old": redirect("b", 301),
    "/docs/copy": page("b"),
    "/sitemap.xml": sitemap("/docs/listed"),
    "/robots.txt": Answer("User-agent: *\nCrawl-delay: 0.02"),
    "/docs/c": page("c", "d"),
    "/docs/d": page("d", "e"),
    **{f"/docs/{name}": page(name) for name in ("b", "e", "listed")},
}


@pytest.fixture
def run(site, tmp_path):
    site.routes = dict(DOCS)

    def run(deadline=None, known=None, **settings):
        return scan(site.url("/docs/"), known, Workspace(tmp_path / "pending", deadline), **settings)

    return run


def run_until_done(run, **arguments):
    for runs in range(1, 40):
        try:
            return run(PAST, **arguments), runs
        except TimeLimitReached as stop:
            assert "run the same command again" in str(stop)
    raise AssertionError("the runs make no progress")


def stop_after(site, run, path):
    """Run for no time, again and again, until a path has been asked for."""
    while path not in site.paths():
        with pytest.raises(TimeLimitReached):
            run(PAST)


def test_runs_with_no_time_at_all_add_up_to_one_crawl(site, run):
    site.fallback = lambda request: (
        page("Hoppla", text=f"Nichts unter {request.path}.")
        if "." not in request.path
        else Answer(status=404)
    )
    found, runs = run_until_done(run)
    assert runs > 3
    assert found == scan(site.url("/docs/"))

    known = {key: Known(e.hash, e.memo, isinstance(e, Page)) for key, e in found.items() if e.memo}
    site.routes["/docs/c"] = page("Edited")
    assert run_until_done(run, known=known)[0] == scan(site.url("/docs/"), known)


def test_what_was_answered_is_not_asked_for_again(site, run):
    stop_after(site, run, "/docs/c")
    site.requests.clear()
    found = run()
    assert not {"/robots.txt", "/docs/", "/sitemap.xml", "/docs/a"} & set(site.paths())
    site.requests.clear()
    assert (run(PAST), site.requests) == (found, [])


@pytest.mark.parametrize("fault", [Answer(status=503), page("Service Unavailable"), redirect("/login")])
@pytest.mark.parametrize("finishes", [True, False])
def test_a_failure_is_not_inherited(site, run, fault, finishes):
    site.routes["/docs/b"] = fault
    if finishes:
        assert isinstance(run()[site.url("/docs/b")], Failed)
    else:
        stop_after(site, run, "/docs/c")
    site.routes["/docs/b"] = DOCS["/docs/b"]
    site.requests.clear()
    found = run()
    assert "/docs/a" not in site.paths()
    assert found == scan(site.url("/docs/"))


def test_failures_that_last_do_not_keep_a_crawl_from_ending(site, run):
    site.routes |= {"/docs/b": Answer(status=500), "/docs/c": page("Bad gateway")}
    site.routes["/docs/listed"] = page("Access denied")
    assert run_until_done(run)[0] == scan(site.url("/docs/"))


def test_each_run_gets_the_cookie_that_the_start_page_redirects_for(site, run):
    def with_cookie(answer):
        return lambda request: answer if request.headers["Cookie"] else redirect("/cookie")

    site.routes |= {path: with_cookie(answer) for path, answer in DOCS.items() if path.startswith("/docs/")}
    site.routes["/cookie"] = Answer(
        status=302, headers={"Location": "/docs/", "Set-Cookie": "seen=1; Path=/"}
    )
    found, _ = run_until_done(run)
    assert found[site.url("/docs/e")].load == page("e")
    assert found == scan(site.url("/docs/"))
    assert fetch_page(site.url("/docs/")).load().decode() == DOCS["/docs/"]


def test_a_start_page_that_was_refused_is_asked_for_again(site, run):
    for refusal in ({"/docs/": page("Access denied")}, {"/robots.txt": Answer("User-agent: *\nDisallow: /")}):
        site.routes = DOCS | refusal
        with pytest.raises(DocdeltaError, match=r"not documentation|forbids"):
            run()
    site.routes = dict(DOCS)
    assert run() == scan(site.url("/docs/"))


@pytest.mark.parametrize("change", ["settings", "memos", "age", "damage"])
def test_saved_answers_that_no_longer_fit_are_dropped(site, run, tmp_path, monkeypatch, change):
    run()
    site.routes["/docs/c"] = page("Edited")
    if change == "age":
        monkeypatch.setattr(journal, "MAX_IDLE_SECONDS", 0)
    if change == "damage":
        (tmp_path / "pending" / journal.JOURNAL).write_bytes(b"junk" * 5000)
    arguments = {
        "settings": {"exclude": ("x",)},
        "memos": {"known": {site.url("/docs/x"): Known("1", {}, True)}},
    }
    assert run(**arguments.get(change, {}))[site.url("/docs/c")].load == page("Edited")


def test_two_answers_for_one_url_can_both_be_loaded():
    with journal.open_journal(None, SourceConfig(name="docs", site="http://127.0.0.1/"), {}) as saved:
        first, second = (saved.save("url", "page", b"", body) for body in (b"1", b"2"))
        assert (first.load_body(), second.load_body(), len(saved)) == (b"1", b"2", 1)


def test_no_credential_is_saved(site, tmp_path, monkeypatch):
    secrets = ["token-0123456789", "password-0123456789", "query-0123456789"]
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN", secrets[0])
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN_HOSTS", site.url(""))
    site.routes = {
        "/docs/": page("Home", f"a?token={secrets[2]}", text=" ".join(secrets)),
        "/docs/a": page("A"),
    }
    url = site.url(f"/docs/?token={secrets[2]}").replace("//", f"//me:{secrets[1]}@")
    scan(url, workspace=Workspace(tmp_path), token_env="DOCDELTA_SOURCE_TOKEN")
    with closing(sqlite3.connect(tmp_path / journal.JOURNAL)) as database:
        bodies = [zlib.decompress(body) for (body,) in database.execute("SELECT body FROM responses")]
    saved = b"".join([*bodies, *(path.read_bytes() for path in tmp_path.iterdir())])
    assert b"<h1>Home</h1>" in saved
    assert not [secret for secret in secrets if secret.encode() in saved]


WAITS = {
    "slow answer": {"/docs/c": Answer(fault="stall")},
    "Retry-After": {"/docs/c": Answer(status=429, headers={"Retry-After": "100"})},
    "Crawl-delay": {"/robots.txt": Answer("User-agent: *\nCrawl-delay: 60")},
    "rendering": {
        "/docs/c": '<div id="root"></div><script src="/app.js"></script>',
        "/app.js": Answer(fault="stall"),
    },
}
CRAWL = """
import signal
import sys
from pathlib import Path
from indexer.content.pages import Workspace
from indexer.sources.site import browser, fetching
from tests.support.site import scan
# A suite that a shell runs in the background starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
fetching.SILENCE_SECONDS = browser.CONTENT_SECONDS = 600
try:
    scan(sys.argv[1], workspace=Workspace(Path(sys.argv[2])))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("wait", WAITS)
def test_ctrl_c_ends_any_wait(site, run, tmp_path, wait):
    """Each of the waits would last a minute or more."""
    if wait == "rendering" and not shutil.which("chromium"):
        pytest.skip("Chromium is not on the PATH")
    site.routes |= WAITS[wait]
    last = {"Crawl-delay": "/docs/", "rendering": "/app.js"}.get(wait, "/docs/c")
    waiting, answer = threading.Event(), site.answer
    site.answer = lambda request: (request.path == last and waiting.set()) or answer(request)
    command = [sys.executable, "-c", CRAWL, site.url("/docs/"), tmp_path / "pending"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            assert waiting.wait(60)
            os.killpg(process.pid, signal.SIGINT)
            errors = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert (process.returncode, errors.decode()) == (130, "")
    if wait != "Crawl-delay":
        site.routes = dict(DOCS)
        assert run()[site.url("/docs/c")].load == DOCS["/docs/c"]
        assert Counter(site.paths())["/docs/a"] == 1
