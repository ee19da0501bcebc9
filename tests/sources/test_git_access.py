"""Git keeps to the user's own policy, and signs in where a host throttles anonymous requests."""

import re
from base64 import b64encode

import pytest

from indexer.errors import DocdeltaError
from tests.support.git import Repo
from tests.support.registries import Registry, isolate
from tests.support.scans import Scans
from tests.support.site import Answer, redirect

HELPER = '[credential]\nhelper = "!f() { echo username=me; echo password=s3cret; }; f"\n'


@pytest.fixture
def gitconfig(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path / "user")
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "user/.gitconfig"
    path.write_text("")
    return path


@pytest.fixture
def kit(tmp_path):
    repo = Repo(tmp_path / "kit")
    repo.commit({"docs/use.md": "# Use\n\nText."}, tag="v1.0.0")
    return repo


def throttling(repo, login, status=429):
    right = "Basic " + b64encode(login.encode()).decode()
    return lambda request: (
        repo.serve(request) if request.headers["Authorization"] == right else Answer(status=status)
    )


@pytest.mark.parametrize(
    ("settings", "variable"),
    [("[protocol]\nallow = never\n", None), ('[protocol "http"]\nallow = never\n', None), ("", "https:ssh")],
)
def test_a_protocol_that_the_user_forbids_is_not_used(gitconfig, kit, site, monkeypatch, settings, variable):
    site.fallback = kit.serve
    gitconfig.write_text(settings)
    if variable:
        monkeypatch.setenv("GIT_ALLOW_PROTOCOL", variable)
    with pytest.raises(DocdeltaError, match=r"not allowed.*protocol\.allow"):
        Scans(git=site.url("/repo.git")).run()
    assert site.requests == []


def test_the_users_exception_to_their_policy_holds(gitconfig, kit):
    gitconfig.write_text('[protocol]\nallow = never\n[protocol "file"]\nallow = always\n')
    assert list(Scans(git=kit.url).run().pages) == ["docs/use.md"]


@pytest.mark.parametrize("status", [403, 429])
def test_a_throttled_repository_is_read_with_the_users_credentials(gitconfig, kit, site, status):
    site.fallback = throttling(kit, "me:s3cret", status)
    url = site.url("/repo.git")
    assert list(Scans(git=url.replace("//", "//me:s3cret@")).run().pages) == ["docs/use.md"]
    with pytest.raises(DocdeltaError, match="credential helper"):
        Scans(git=url).run()
    gitconfig.write_text(HELPER)
    assert list(Scans(git=url).run().pages) == ["docs/use.md"]


def test_those_credentials_follow_no_redirect(gitconfig, kit, site, elsewhere):
    gitconfig.write_text(f'{HELPER}[http "{site.url("/")}"]\nfollowRedirects = true\n')
    elsewhere.fallback = kit.serve
    site.fallback = lambda request: (
        redirect(elsewhere.url(request.path)) if request.headers["Authorization"] else Answer(status=429)
    )
    with pytest.raises(DocdeltaError):
        Scans(git=site.url("/repo.git")).run()
    assert site.requests[-1].headers["Authorization"]
    assert elsewhere.requests == []


def test_the_advice_for_a_throttled_package_works(docdelta, gitconfig, kit, site, tiny, monkeypatch):
    gitconfig.write_text(
        f'{HELPER}[url "{site.url("/repo.git")}"]\ninsteadOf = https://github.com/acme/kit\n'
    )
    site.fallback = throttling(kit, "me:s3cret")
    with Registry() as registry:
        registry.make_default(monkeypatch)
        registry.add_npm("kit", "1.0.0", repository="acme/kit")
        first = docdelta("update", "npm:kit@1.0.0", "--model", tiny)
        assert {request.headers["Authorization"] for request in site.requests} == {None}

        monkeypatch.setenv("DOCDELTA_REPOSITORY_HOSTS", "github.com")
        assert docdelta("update", "npm:kit@1.0.0", "--json").json["pages"]["added"] == 1
        assert re.search(r"add github\.com to DOCDELTA_REPOSITORY_HOSTS", first.err)
