"""Notebooks, specs, AsciiDoc, PDF and Word files in folders and repositories."""

import pytest

from indexer.sources.git.repository import Repository
from tests.support.documents import notebook, pdf, saved, word
from tests.support.git import Repo
from tests.support.scans import Scans

SPEC = "openapi: 3.0.0\ninfo: {title: Pools}\npaths: {/pools: {$ref: parts/pools.yaml}}\n"
GOOD = {
    "tour.ipynb": notebook("# Tour\n\nOpen a pool."),
    "pools.yaml": SPEC,
    "guide.adoc": "= Guide\n\ninclude::parts/open.rb[]\n\ninclude::gone.adoc[]\n",
    "Manual.PDF": pdf("# Closing\nPools close.", "They close late."),
    "notes.docx": saved(word("Queues drain.")),
}
PARTS = {
    "parts/pools.yaml": "get: {operationId: listPools, summary: List them}",
    "parts/open.rb": "pool.open",
}
OTHERS = {
    "silent-lock.json": "{}",
    "silent.yml": "on: push",
    "a/silent.json": "{broken",
    ".silent.yaml": SPEC,
}
BAD = {
    "broken.ipynb": "{",
    "broken.json": '{"openapi": "3.0.0", "paths": {',
    "locked.pdf": pdf("Text.", encrypt="password"),
}


@pytest.mark.parametrize("kind", ["folder", "git"])
def test_each_is_indexed_and_a_bad_one_costs_only_itself(docdelta, tmp_path, home, tiny, kind):
    repo = Repo(tmp_path / "kit")
    repo.commit(GOOD | PARTS | OTHERS | BAD)
    source = repo.url if kind == "git" else repo.path
    first = docdelta("update", source, "--model", tiny, "--json", status=3)
    assert first.json["pages"]["added"] == len(GOOD)
    assert first.json["failures"]["kit"].keys() == {"broken.ipynb", "broken.json"}
    assert first.json["skipped"] == {"kit": {"locked.pdf": "encrypted PDF"}}
    assert "missing include" in str(first.json["unresolved"])
    assert "silent" not in first.out + first.err
    assert not [path for path in home.rglob("*.json") if "silent" in path.read_text()]
    assert "pool.open" in docdelta("read", "guide.adoc").out
    assert "They close late." in docdelta("read", "Manual.PDF#page=1").out

    changed = PARTS["parts/pools.yaml"].replace("them", "all pools")
    repo.commit({"parts/pools.yaml": changed, "broken.ipynb": None, "broken.json": None})
    assert docdelta("update", source, "--json").json["pages"]["changed"] == 1
    assert "List all pools" in docdelta("read", "pools.yaml#listPools").out


def test_a_spec_that_has_not_changed_is_not_downloaded_again(docdelta, tmp_path, monkeypatch, tiny):
    repo = Repo(tmp_path / "kit")
    repo.commit({"pools.yaml": SPEC, "package-lock.json": "{}", "data/cities.json": "[]"})
    docdelta("update", repo.url, "--model", tiny)
    downloaded = []
    with monkeypatch.context() as patch:
        patch.setattr(Repository, "download", lambda self, blobs: downloaded.extend(blobs))
        assert (docdelta("update", "--json").json["pages"]["unchanged"], downloaded) == (1, [])
    repo.commit({"pools.yaml": "size: 4"})
    report = docdelta("update", "--allow-shrink", "--json").json
    assert (report["pages"]["removed"], report["skipped"], report["failures"]) == (1, {}, {})


def test_an_ignored_spec_is_private_and_other_ignored_data_goes_unmentioned(tmp_path):
    Repo(tmp_path / "kit").commit({"pools.yaml": SPEC, "local.yaml": "size: 4", ".gitignore": "*.yaml"})
    events = Scans(folder=str(tmp_path / "kit")).run().events
    assert [(event.key, event.private) for event in events] == [("pools.yaml", True)]


def test_preview_shows_a_spec_and_refuses_other_data(docdelta, tmp_path):
    Repo(tmp_path / "kit").commit({"pools.yaml": SPEC, **PARTS})
    assert "GET /pools" in docdelta("preview", "kit/pools.yaml").out
    assert "not of a format" in docdelta("preview", "kit/parts/pools.yaml", status=1).err
