import tempfile
from base64 import b64encode

import pytest

from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError
from indexer.sources import describe, open_sources, public_location
from tests.support.git import Repo
from tests.support.scans import Scans
from tests.support.site import Answer, redirect


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


def test_a_ref_is_a_branch_a_tag_or_a_commit(repo):
    first = repo.commit({"a.md": "one"})
    repo.commit({"a.md": "two"}, tag="v2")
    repo.git("branch", "release/2")
    repo.commit({"a.md": "three"})
    for ref, text in {first: "one", first[:9]: "one", "v2": "two", "release/2": "two", None: "three"}.items():
        assert Scans(git=repo.url, ref=ref).run().pages == {"a.md": text}
    with pytest.raises(DocdeltaError, match="couldn't find remote ref v9"):
        Scans(git=repo.url, ref="v9").run()


def opened(**settings):
    with open_sources(SourceConfig(name="kit", **settings)) as [source]:
        return source


def test_a_version_is_read_from_its_tag_or_says_what_it_took(repo):
    tagged = repo.commit({"a.md": "released"}, tag="v0.23.0")
    repo.git("branch", "v0.23.0", head := repo.commit({"a.md": "unreleased"}))
    scans = Scans(git=repo.url, version="0.23.0").run()
    assert (scans.pages, scans.notes) == ({"a.md": "released"}, "")
    source = opened(git=repo.url, version="0.23.0")
    assert (source.ref, source.commit, source.config.ref) == ("v0.23.0", tagged, None)

    assert "from the tag v0.23.0" in scans.run(version="0.23").notes
    assert scans.run(ref="main").pages == {"a.md": "unreleased"}
    assert f"default branch, at commit {head[:12]}" in scans.run(version="0.24.0", ref=None).notes
    source = opened(git=repo.url, version="0.24.0")
    assert (source.ref, source.commit) == (None, head)


def test_a_permalink_is_at_the_commit(repo, monkeypatch):
    commit = repo.commit({"a.md": "A"}, tag="v1")
    address = "https://github.com/acme/kit"
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{repo.path.as_uri()}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", address)
    for settings in ({}, {"ref": "main"}, {"ref": commit[:8]}, {"tags": "v*"}):
        source = opened(git=address, **settings)
        assert (source.commit, source.permalink) == (commit, f"{address}/blob/{commit}/")
    with pytest.raises(DocdeltaError, match="no branch, tag or single commit abcdef12"):
        opened(git=address, ref="abcdef12")


@pytest.mark.parametrize("default", ["sha1", "sha256"])
@pytest.mark.parametrize("hash", ["sha1", "sha256"])
def test_either_hash_is_read_whatever_the_default(tmp_path, site, monkeypatch, hash, default):
    repo = Repo(tmp_path / "repo", hash)
    commit = repo.commit({"a.md": "A"}, tag="v1")
    site.fallback = repo.serve
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)
    for settings in ({}, {"version": "1"}, {"ref": commit}, {"ref": commit[:9]}):
        assert Scans(git=repo.url, **settings).run().pages == {"a.md": "A"}
    assert opened(git=site.url("/repo.git")).commit == commit


def test_a_recorded_ssh_address_connects_as_its_user(repo, tmp_path, monkeypatch):
    repo.commit({"a.md": "A"})
    ssh = tmp_path / "fake-ssh"
    ssh.write_text('#!/bin/sh\n[ "$1" = git@kit.invalid ] && exec sh -c "$2"\n')
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    recorded = public_location(describe(f"ssh://git@kit.invalid{repo.path}"))
    assert Scans(git=recorded).run().pages == {"a.md": "A"}


def test_tags_become_versions(repo):
    for tag in ("sdk-v1.10.0", "sdk-v1.9.0", "sdk-v1.2.0", "cli-v0.1.0"):
        repo.commit({"same.md": "same", "tag.md": tag}, tag=tag)

    def versions(**settings):
        with open_sources(SourceConfig(name="kit", git=repo.url, **settings)) as sources:
            scans = [{page.key: page for page in source.scan({})} for source in sources]
            assert len({pages["same.md"].hash for pages in scans}) == 1
            assert [pages["tag.md"].load().decode() for pages in scans] == [
                each.config.ref for each in sources
            ]
            assert not any(source.config.tags or source.config.keep_tags for source in sources)
            return [f"{source.config.name}@{source.config.version}" for source in sources]

    assert versions(tags="sdk-v*") == ["kit@1.2.0", "kit@1.9.0", "kit@1.10.0"]
    assert versions(tags="*", keep_tags=2) == ["cli@0.1.0", "sdk@1.9.0", "sdk@1.10.0"]
    with pytest.raises(DocdeltaError, match="no tag"):
        versions(tags="web-*")


def test_only_wanted_files_travel_and_in_one_request(repo, site):
    repo.commit({f"docs/{number}.md": f"page {number}" for number in range(30)} | {"other/a.md": "other"})
    site.fallback = repo.serve

    def wants():
        fetches = [request.body for request in site.requests if b"command=fetch" in request.body]
        site.requests.clear()
        return [body.count(b"want ") for body in fetches]

    scans = Scans(git=site.url("/repo.git"), include=("docs/",)).run()
    assert (len(scans.pages), wants()) == (30, [1, 30])
    repo.commit({"docs/3.md": "edited"})
    assert (scans.run().loaded, wants()) == (["docs/3.md"], [1, 1])
    assert (scans.run().loaded, wants()) == ([], [1])


@pytest.mark.parametrize("ref", [None, "abcdef12"])
def test_a_repository_served_as_plain_files_is_refused(repo, site, ref):
    repo.commit({"a.md": "A"})
    repo.git("update-server-info")

    def file(request):
        if len(site.requests) > 10:
            return Answer(status=500)
        path = repo.path / ".git" / request.path.partition("?")[0].removeprefix("/repo.git/")
        return Answer(path.read_bytes(), type="text/plain") if path.is_file() else Answer(status=404)

    site.fallback = file
    with pytest.raises(DocdeltaError, match="dumb http"):
        Scans(git=site.url("/repo.git"), ref=ref).run()


def test_a_private_repository(repo, site, elsewhere, monkeypatch):
    repo.commit({"a.md": "A"})
    challenge = Answer(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
    right = "Basic " + b64encode(b"x-access-token:s3cret").decode()
    site.fallback = lambda request: (
        repo.serve(request) if request.headers["Authorization"] == right else challenge
    )
    url = site.url("/repo.git")
    monkeypatch.setenv("DOCDELTA_SOURCE_TOKEN", "s3cret")
    assert Scans(git=url, token_env="DOCDELTA_SOURCE_TOKEN").run().pages == {"a.md": "A"}
    assert Scans(git=url.replace("//", "//x-access-token:s3cret@")).run().pages == {"a.md": "A"}
    for address in (url, url.replace("//", "//me:s3cret-but-wrong@")):
        with pytest.raises(DocdeltaError, match="token_env") as error:
            Scans(git=address).run()
        assert "s3cret" not in str(error.value)

    site.fallback, elsewhere.fallback = lambda request: redirect(elsewhere.url(request.path)), challenge
    with pytest.raises(DocdeltaError):
        Scans(git=url, token_env="DOCDELTA_SOURCE_TOKEN").run()
    assert {request.headers["Authorization"] for request in elsewhere.requests} == {None}


@pytest.mark.parametrize(
    "settings",
    [
        {"git": "ext::touch marker"},
        {"git": "--upload-pack=touch marker"},
        {"git": "ssh://-oProxyCommand=touch marker/x"},
        {"ref": "--upload-pack=touch marker"},
        {"ref": "main:refs/heads/x"},
    ],
)
def test_settings_are_never_options_or_commands(repo, tmp_path, monkeypatch, settings):
    repo.commit({"a.md": "A"})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DocdeltaError):
        Scans(**{"git": repo.url} | settings).run()
    assert not list(tmp_path.rglob("marker*"))


def test_the_clone_is_removed_and_a_surrounding_repository_untouched(repo, tmp_path, monkeypatch):
    repo.commit({"a.md": "A"})
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "objects"))
    assert Scans(git=repo.url).run().pages == {"a.md": "A"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["repo", "temporary"]
    assert not list(temporary.iterdir())
