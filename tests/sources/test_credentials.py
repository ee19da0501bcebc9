"""A credential goes only where its owner meant it to."""

import re

import pytest

from indexer.bindings import BINDINGS
from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError
from indexer.sources import credentials, fetch_page
from mcp_server.main import build_parser
from tests.conftest import ROOT
from tests.support.scans import Scans
from tests.support.site import page

VARIABLE = "DOCDELTA_SOURCE_TOKEN"
TOKEN = "s3cret-0123456789"


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv(VARIABLE, TOKEN)


def authorize(configs):
    """The user says yes to whatever they are asked."""
    credentials.authorize(configs, agrees=lambda question: True)


def sources(*urls, variable=VARIABLE):
    return [SourceConfig(name="docs", site=url, token_env=variable) for url in urls]


@pytest.mark.parametrize("variable", ["DOCDELTA_TOKEN", "DOCDELTA_token", "DOCDELTA_TOKEN_DOCS_EXAMPLE"])
@pytest.mark.parametrize("kind", ["site", "git"])
def test_the_server_s_and_a_mirror_s_token_reach_no_source(site, monkeypatch, variable, kind):
    monkeypatch.setenv(variable, TOKEN)
    for setting in ({"token_env": variable}, {"headers_env": {"X-Key": variable}}):
        with pytest.raises(DocdeltaError, match=f"{variable} is .* such as {VARIABLE}"):
            Scans(**{kind: site.url("/docs/")}, **setting).run()
    assert site.requests == []


def test_no_setting_can_be_named():
    settings = re.findall(r"DOCDELTA_\w+", build_parser().format_help())
    assert len(settings) >= 7
    workflow = (ROOT / ".github/workflows/update.yml").read_text()
    settings += [name for name in re.findall(r"DOCDELTA_\w+", workflow) if name != VARIABLE]
    for variable in (*settings, "DOCDELTA_HOME", "DOCDELTA_REMOTE", f"{VARIABLE}_HOSTS"):
        with pytest.raises(DocdeltaError, match="never sent"):
            authorize(sources("https://a.example/", variable=variable))


def test_a_mirror_s_token_may_go_to_its_own_host_over_https():
    authorize(sources("https://docs.example/a/", variable="DOCDELTA_TOKEN_DOCS_EXAMPLE"))
    with pytest.raises(DocdeltaError, match="HTTPS"):
        authorize(sources("http://docs.example/a/", variable="DOCDELTA_TOKEN_DOCS_EXAMPLE"))


def test_a_variable_stays_with_its_first_origin_until_its_owner_says(site, elsewhere, home, monkeypatch):
    site.routes = elsewhere.routes = {"/": page("Home")}
    Scans(site=site.url("/"), token_env=VARIABLE).run()
    assert site.requests[0].headers["Authorization"] == f"Bearer {TOKEN}"
    assert TOKEN not in (home / BINDINGS).read_text()

    [other] = sources(elsewhere.url("/"))
    with pytest.raises(DocdeltaError, match="is not sent to"):
        fetch_page(elsewhere.url("/"), other)
    with pytest.raises(DocdeltaError, match="is not sent to"):
        Scans(git=elsewhere.url("/kit.git"), headers_env={"X-Key": VARIABLE}).run()
    with pytest.raises(DocdeltaError) as refusal:
        Scans(site=elsewhere.url("/"), token_env=VARIABLE).run()
    assert elsewhere.requests == []

    monkeypatch.setenv(*re.search(r'set (\w+)="(.*)"', str(refusal.value)).groups())
    for server in (site, elsewhere):
        assert Scans(site=server.url("/"), token_env=VARIABLE).run().pages


def test_the_sources_of_one_config_are_bound_together():
    authorize(sources("https://a.example/x/", "http://b.example"))
    for url in ("https://A.example:443/y", "https://me:pw@b.example/", "http://b.example?x=1"):
        authorize(sources(url))
    for url in ("http://a.example/", "https://a.example:8443/", "https://a.example@c.example/"):
        with pytest.raises(DocdeltaError, match="is not sent to"):
            authorize(sources("https://a.example/", url))


def test_a_list_of_hosts_is_the_whole_truth(monkeypatch):
    authorize(sources("https://a.example/"))
    monkeypatch.setenv(f"{VARIABLE}_HOSTS", "B.example, http://c.example/")
    authorize(sources("https://b.example/", "http://c.example/"))
    for url in ("https://a.example/", "http://b.example/", "https://b.example.org/"):
        with pytest.raises(DocdeltaError, match="is not sent to"):
            authorize(sources(url))
    monkeypatch.delenv(f"{VARIABLE}_HOSTS")
    with pytest.raises(DocdeltaError, match=r"is for http://c\.example, https://b\.example,"):
        authorize(sources("https://a.example/"))


@pytest.mark.parametrize(
    "url",
    [
        "https://a.example?@c.example/",
        "https://a.example#@c.example/",
        "https://a.example\\@c.example/",
        " https://c.example/",
        "ht\ttps://c.example/",
    ],
)
def test_an_address_that_parsers_read_differently_gets_no_credential(url):
    with pytest.raises(DocdeltaError, match="malformed"):
        authorize(sources(url))


def test_a_variable_that_is_not_set_is_not_bound(home):
    authorize(sources("https://a.example/", variable="DOCDELTA_UNSET"))
    assert not (home / BINDINGS).exists()


def test_a_damaged_record_allows_nothing_but_a_list(home, monkeypatch):
    (home / BINDINGS).write_text("{")
    with pytest.raises(DocdeltaError, match=f"list its hosts in {VARIABLE}_HOSTS"):
        authorize(sources("https://a.example/"))
    monkeypatch.setenv(f"{VARIABLE}_HOSTS", "a.example")
    authorize(sources("https://a.example/"))
    with pytest.raises(DocdeltaError, match="is not sent to"):
        authorize(sources("https://c.example/"))


@pytest.mark.parametrize(
    ("login", "text", "expected"),
    [
        (
            f"release-team-2024:{TOKEN}",
            f"Ask release-team-2024 for {TOKEN}",
            "Ask release-team-2024 for REDACTED",
        ),
        ("release-team-2024", "Ask release-team-2024", "Ask release-team-2024"),
        ("ghp_0123456789abcdefghij:x-oauth-basic", "Hello ghp_0123456789abcdefghij", "Hello REDACTED"),
        ("me:password", "Type your password", "Type your password"),
    ],
)
def test_a_password_is_blanked_in_a_page_but_a_user_s_name_is_not(site, login, text, expected):
    site.routes["/"] = page("Home", text=text)
    found = Scans(site.url(), site=site.url("/").replace("//", f"//{login}@")).run()
    assert found.pages == {"/": page("Home", text=expected)}


def test_a_plain_secret_in_the_url_is_blanked_where_links_repeat_it(crawl):
    found = crawl({"/docs/": page("Home", "a?token=open", text="An open door.")}, "/docs/?token=open")
    assert found.pages == {"/docs/": page("Home", "a?token=REDACTED", text="An open door.")}


def test_a_key_in_the_start_url_is_sent_but_not_kept(crawl, site):
    key = "AIzaSy0123456789abc"
    found = crawl({"/docs/": page("Home", f"a?key={key}"), "/docs/a": page("A")}, f"/docs/?key={key}")
    assert found.pages.keys() == {"/docs/", "/docs/a"}
    assert f"/docs/a?key={key}" in site.paths()
    assert key not in repr((found.events, found.pages))


def test_a_link_s_own_key_names_a_page_however_it_looks(crawl, site):
    routes = {f"/docs/view?key={key}": page(key) for key in ("9f86d081884c7d65", "2c26b46b68ffc68f")}
    found = crawl(routes | {"/docs/": page("Home", *routes)}, "/docs/?key=AIzaSy0123456789abc")
    assert found.pages.keys() == {"/docs/", *routes}


def test_each_cookie_is_blanked(crawl, monkeypatch):
    monkeypatch.setenv("DOCDELTA_COOKIE", f"session={TOKEN}; theme=dark")
    found = crawl({"/docs/": page("Home", text=f"{TOKEN} dark")}, headers_env={"Cookie": "DOCDELTA_COOKIE"})
    assert found.pages == {"/docs/": page("Home", text="REDACTED dark")}
