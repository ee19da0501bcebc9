"""Sites and repositories through the whole command."""

import pytest

from tests.support.git import Repo
from tests.support.site import Answer, page


def docs(built="2024-01-01"):
    footer = f"Built on {built}"
    return {
        "/docs/": page("Home", "hub", footer=footer),
        "/docs/hub": page("Hub", "leaf", footer=footer),
        "/docs/leaf": page("Leaf", text="Photosynthesis makes sugar.", footer=footer),
    }


@pytest.fixture
def update(docdelta, model):
    def update(*arguments, status=0):
        return docdelta("update", *arguments, "--index", "./index", "--model", model, "--json", status=status)

    return update


def test_a_new_date_in_the_footer_changes_nothing(update, site):
    site.routes = docs()
    first = update(site.url("/docs/")).json
    assert first["pages"]["added"] == 3
    site.routes = docs(built="2024-02-02")
    second = update(site.url("/docs/")).json
    assert (second["generation"], second["chunks"]["embedded"]) == (first["generation"], 0)
    assert (second["pages"]["changed"], second["pages"]["unchanged"]) == (0, 3)
    site.requests.clear()
    update(site.url("/docs/"))
    assert [request.status for request in site.requests if request.path in site.routes] == [304] * 3


def test_a_failure_is_partial_and_keeps_pages(update, docdelta, site):
    site.routes = docs()
    update(site.url("/docs/"))
    site.routes["/docs/hub"] = Answer(status=503)
    report = update(site.url("/docs/"), status=3).json
    assert (report["partial"], report["pages"]["failed"], report["pages"]["removed"]) == (True, 1, 0)
    for path, text in (("/docs/hub", "All about Hub"), ("/docs/leaf", "Photosynthesis")):
        assert text in docdelta("read", site.url(path), "--index", "./index").out
    site.routes = docs()
    assert update(site.url("/docs/")).json["partial"] is False


def test_no_secret_reaches_the_index_or_the_terminal(update, site, tmp_path, monkeypatch):
    token, password = "token-0123456789", "password-0123456789"
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN", token)
    site.routes = docs() | {"/docs/leaf": Answer(status=500)}
    (tmp_path / "docdelta.toml").write_text(
        f'[[sources]]\nname = "docs"\nsite = "{site.url("/docs/").replace("//", f"//me:{password}@")}"\n'
        'headers_env = { X-Key = "DOCDELTA_SOURCE_TOKEN" }'
    )
    run = update("--trust-config", status=3)
    assert (run.json["pages"]["added"], site.requests[-1].headers["X-Key"]) == (2, token)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "index").rglob("*") if path.is_file())
    for secret in (token, password):
        assert secret.encode() not in stored and secret not in run.out + run.err


def test_a_repository_is_updated_by_its_changed_files(update, tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit({"a.md": "# A\n\nApples.", "b.md": "# B\n\nBeans."})
    assert update(repo.url).json["pages"]["added"] == 2
    repo.commit({"a.md": "# A\n\nApricots."})
    report = update(repo.url).json
    assert (report["pages"]["changed"], report["pages"]["unchanged"], report["chunks"]["embedded"]) == (
        1,
        1,
        1,
    )


def test_a_time_limit_spreads_a_crawl_over_runs(update, site, tmp_path):
    site.routes = docs()
    runs = [update(site.url("/docs/"), "--time-limit", "1e-9", status=None)]
    while runs[-1].status == 4 and len(runs) < 20:
        runs.append(update(site.url("/docs/"), "--time-limit", "1e-9", status=None))
    assert len(runs) > 2 and runs[-1].json["pages"]["added"] == 3
    assert site.paths().count("/docs/") == 1
    assert not list((tmp_path / "index").rglob("crawl.sqlite*"))


def test_a_page_that_became_a_notice_is_kept_until_allow_shrink(update, site):
    site.routes = docs()
    update(site.url("/docs/"))
    site.routes["/docs/leaf"] = page("Anmeldung", text="Bitte melden Sie sich an.")
    assert update(site.url("/docs/"), status=3).json["pages"]["changed"] == 0
    assert update(site.url("/docs/"), "--allow-shrink").json["pages"]["changed"] == 1
