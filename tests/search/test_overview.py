"""What `status` and `changes` show, and what a reader says of an index that it cannot fully use."""

import shutil

import pytest
from msgspec.structs import replace

from indexer.generations.changes import read_changes
from indexer.generations.home import locate
from indexer.generations.manifest import CHANGES, describe_file, encode
from indexer.search.presenting.changes import changes_answer
from indexer.text import terms
from tests.support.docs import active, library


def rewrite(name, unnamed=0, pages=None, **fields):
    """Make a generation like the active one, with other fields in its manifest."""
    index, generation = locate(name), active(name)
    with index.lock(), index.staging() as staged:
        shutil.copytree(generation.path, staged, dirs_exist_ok=True)
        (staged / CHANGES).unlink()
        changes = read_changes(generation)
        changes = replace(changes, unnamed=unnamed, pages=changes.pages if pages is None else pages)
        (staged / CHANGES).write_bytes(encode(changes))
        files = generation.manifest.files | {CHANGES: describe_file(staged / CHANGES)}
        index.commit(staged, encode(replace(generation.manifest, files=files, **fields)))


def test_status_shows_commits_and_frozen_versions(docdelta, built):
    (info,) = active("docs").manifest.sources
    old = replace(info, version="1.0", commit="a" * 40, frozen=True)
    rewrite("docs", sources=(old, replace(info, version="2.0", commit="b" * 40)))
    assert f"commit {'b' * 12}; also 1.0 (commit {'a' * 12}, frozen)" in docdelta("status").out
    sources = docdelta("status", "--json").json["sources"]
    assert [(source["commit"], source["frozen"]) for source in sources] == [
        ("a" * 40, True),
        ("b" * 40, False),
    ]


def test_pages_without_names_count_as_removed(docdelta, built):
    rewrite("docs", unnamed=3)
    assert "3 removed (3 not named)" in docdelta("changes").out
    assert docdelta("changes", "--source", "docs", "--json").json["counts"]["removed"] == 3
    assert "3 removed" in changes_answer(library("docs").changes(), 500, 0).text


@pytest.mark.parametrize("file", ["../../current.json", "manifest.json", "changes.json", "pages.parquet"])
def test_a_damaged_index_is_named_and_the_rest_are_shown(docdelta, built, home, file):
    shutil.copytree(home / "docs", home / "broken")
    (active("broken").path / file).write_bytes(b"{")
    for command in ("status", "changes"):
        out = docdelta(command, status=1).out
        assert ("4 pages" in out, "The index broken was left out" in out) == (True, True)
        assert [fault["index"] for fault in docdelta(command, "--json", status=1).json["damaged"]] == [
            "broken"
        ]
        assert "broken" in docdelta(command, "--index", "broken", status=1).err
    assert (
        "The index broken was left out"
        in docdelta("read", "pool.md", "--source", "broken/docs", status=1).err
    )


def test_a_search_says_when_the_index_has_other_terms(docdelta, built, monkeypatch):
    assert docdelta("search", "pool", "--json").json["warnings"] == []
    monkeypatch.setattr(terms, "VERSION", terms.VERSION + 1)
    out = docdelta("search", "pool").out
    assert out.startswith("Matches may be missing")
    assert "`docdelta update`" in out
    assert built()["chunks"]["embedded"] == 0
    assert docdelta("search", "pool", "--json").json["warnings"] == []
