"""What a config may do without the user's word, and to which index it applies."""

import json
import re
import threading

import pytest

from indexer import Docs, Observer, Refused
from tests.support.docs import PAGES, active, write
from tests.support.git import Repo
from tests.support.site import Site, page
from tests.support.terminal import DOCDELTA, Terminal

VARIABLE = "DOCDELTA_SOURCE_TOKEN"
DIARY = {"monday.md": "# Monday\n\nA private day."}


@pytest.fixture
def clone(docdelta, tmp_path, tiny, monkeypatch):
    """Return a function that gives the working directory, a project beside a diary, a config."""
    Repo(tmp_path / "diary").commit(DIARY | {"requirements.txt": "./private-wheel\n"})
    folder = write(tmp_path / "clone", {f"docs/{name}": text for name, text in PAGES.items()})
    monkeypatch.chdir(folder)

    def configure(source, top=""):
        text = f"model = '{tiny}'\ncache = 'cache.json'\n{top}\n[[sources]]\nname = 'notes'\n{source}\n"
        return write(folder, {"docdelta.toml": text})

    return configure


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv(VARIABLE, "s3cret-0123456789")
    with Site({"/": page("Home")}) as site:
        yield site


def cached(folder):
    return json.loads((folder / "cache.json").read_text())["sources"]


@pytest.mark.parametrize("setting", [f"token_env = '{VARIABLE}'", f"headers_env = {{ X = '{VARIABLE}' }}"])
def test_a_config_cannot_be_the_first_to_send_a_credential(docdelta, clone, site, monkeypatch, setting):
    clone(f"site = '{site.url('/')}'\n{setting}")
    for command in (
        ["update"],
        ["update", "--dry-run"],
        ["update", site.url("/")],
        ["preview", site.url("/")],
    ):
        refusal = docdelta(*command, status=1).err
    assert site.requests == []

    with monkeypatch.context() as once:
        once.setenv(*re.search(r'set (\w+)="(.*)"', refusal).groups())
        docdelta("update")
    docdelta("update", "--all")
    assert all("s3cret" in str(request.headers) for request in site.requests)


def test_a_binding_of_an_earlier_release_stays(docdelta, clone, site, home):
    (home / ".bindings.json").write_text(json.dumps({VARIABLE: [site.url("/").rstrip("/")]}))
    clone(f"site = '{site.url('/')}'\ntoken_env = '{VARIABLE}'")
    assert docdelta("update", "--json").json["pages"]["added"] == 1


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("\n", 1), ("\x04", 1)])
def test_a_terminal_asks(clone, site, answer, status):
    clone(f"site = '{site.url('/')}'\ntoken_env = '{VARIABLE}'")
    with Terminal([*DOCDELTA, "update", "--dry-run"]) as terminal:
        terminal.wait_for(f"Send the value of {VARIABLE} to {site.url('/').rstrip('/')}? [y/N]")
        terminal.type(answer)
        assert (terminal.finish(), bool(site.requests)) == (status, status == 0)


def test_trusting_a_config_does_not_move_a_credential(docdelta, clone, site):
    clone(f"site = '{site.url('/')}'\ntoken_env = '{VARIABLE}'")
    docdelta("update", "--trust-config")
    with Site({"/": page("Home")}) as other:
        clone(f"site = '{other.url('/')}'\ntoken_env = '{VARIABLE}'")
        assert "is not sent to" in docdelta("update", "--trust-config", status=1).err
        assert other.requests == []


@pytest.mark.parametrize(
    "source",
    [
        "folder = '../diary'",
        "folder = 'link'",
        "folder = 'docs/../../diary'",
        "git = '../diary'",
        "git = 'git+{diary}'",
        "git = 'bare'",
        "dependencies = '../diary/requirements.txt'",
    ],
)
def test_a_config_reads_nothing_outside_its_project_unasked(docdelta, clone, tmp_path, home, source):
    folder = clone(source.format(diary=(tmp_path / "diary").as_uri()))
    (folder / "link").symlink_to("../diary")
    (folder / "bare.git").symlink_to("../diary")
    for options in ([], ["--dry-run"]):
        assert "outside its project" in docdelta("update", *options, status=1).err
    assert not (folder / "cache.json").exists() and not list(home.iterdir())


@pytest.mark.parametrize("word", [["--trust-config"], ["link"]])
def test_the_users_word_is_needed_once_for_each_place(docdelta, clone, tmp_path, word):
    folder = clone("folder = 'link'\nexclude = ['*.txt']")
    (folder / "link").symlink_to("../diary")
    docdelta("update", *word)
    docdelta("update")
    docdelta("update", "--all")
    assert list(cached(folder)["notes"]) == ["monday.md"]

    (folder / "link").unlink()
    (folder / "link").symlink_to(write(tmp_path / "letters", DIARY))
    assert "letters" in docdelta("update", status=1).err
    (folder / "docdelta.toml").unlink()
    assert "letters" in docdelta("update", "--all", status=1).out


def test_a_folder_that_the_config_has_already_indexed_stays(docdelta, clone, home):
    clone("folder = '../diary'")
    docdelta("update", "--trust-config")
    (home / ".bindings.json").unlink()
    docdelta("update", "--all")


def test_a_config_cannot_adopt_the_users_own_index_of_that_folder(docdelta, clone, tmp_path, tiny):
    docdelta("update", tmp_path / "diary", "--name", "notes", "--model", tiny)
    folder = clone("folder = '../diary'", top="name = 'notes'")
    assert "outside its project" in docdelta("update", status=1).err

    write(folder, {"docdelta.toml": "name = 'notes'\ncache = 'cache.json'"})
    docdelta("update")
    assert cached(folder) == {}


def test_the_committed_cache_names_no_source_that_was_added_from_elsewhere(docdelta, clone):
    folder = clone("folder = 'docs'")
    docdelta("update")
    docdelta("update", "../diary")
    assert list(cached(folder)) == ["notes"]


def test_a_source_that_is_named_keeps_to_its_configs_exclusions(docdelta, clone):
    folder = clone("folder = 'docs'\nexclude = ['pool.md']")
    docdelta("update", "docs")
    assert "pool.md" not in cached(folder)["notes"]
    clone("folder = 'docs'\nexclude = ['pool.md', 'cache.md']")
    docdelta("update", "docs")
    assert "cache.md" not in cached(folder)["notes"]


def test_only_an_attended_update_asks_the_observer(clone):
    class Willing(Observer):
        def confirm(self, question):
            return True

    clone("folder = 'docs'")
    docs = Docs(observer=Willing())
    rounds = docs.watch(stop=threading.Event())
    next(rounds)
    clone("folder = '../diary'")
    assert isinstance(next(rounds), Refused)
    rounds.close()
    assert [each.outcome for each in docs.update_all(allow_shrink=True)] == ["failed"]
    assert docs.update(allow_shrink=True).pages.added == 1


@pytest.mark.parametrize("top", ["max_failed_pages = 9", "remote = './elsewhere'", "broken ["])
def test_a_config_applies_to_no_other_index(docdelta, clone, tmp_path, tiny, top):
    docs, remote = write(tmp_path / "other", PAGES), tmp_path / "shared"
    docdelta("update", docs, "--model", tiny)
    clone("folder = 'docs'", top)
    docdelta("publish", remote, "--index", "other")
    docdelta("download", remote, "--index", "copy")
    assert docdelta("download", "--index", "copy", "--json").json["remote"] == str(remote)
    assert "nowhere to publish" in docdelta("publish", "--index", "other", status=2).err

    write(docs, {"bad.ipynb": "{"})
    docdelta("update", "--index", "other", status=3)
    assert "--allow-partial" in docdelta("publish", remote, "--index", "other", status=1).err
    assert active("copy").id != active("other").id


def test_a_config_still_applies_to_its_own_index_when_that_is_named(docdelta, clone, tmp_path):
    folder = clone("folder = 'docs'", "max_failed_pages = 1")
    write(folder, {"docs/bad.ipynb": "{"})
    docdelta("update", status=3)
    docdelta("publish", tmp_path / "shared", "--index", "clone")
    clone("folder = 'docs'", "broken [")
    assert "docdelta.toml" in docdelta("update", "--index", "clone", status=1).err
