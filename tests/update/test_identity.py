"""A source keeps its settings and its versions, through new versions, new names and moves."""

import errno
import os
import shutil

import pytest

from indexer.embedding.engine import Engine
from indexer.text import terms
from tests.support.docs import PAGES, active, contents, library, write
from tests.support.git import Repo
from tests.support.site import Site, page
from tests.support.workers import before_building


@pytest.fixture
def update(docdelta, tiny):
    return lambda *arguments, **status: docdelta("update", *arguments, "--model", tiny, "--json", **status)


def pages(index="docs"):
    return {(row["source"], row["version"], row["key"]) for row in contents(index)[1]}


def text(version, index="docs"):
    return library(index).read("cache.md", version=version).text


@pytest.mark.parametrize(("old", "new"), [("1.0", "2.0"), ("1.0", "main"), ("old", "new")])
def test_a_version_is_frozen_once_its_folder_holds_a_later_one(update, docs, old, new):
    update(docs, "--version", old)
    update(write(docs, {"cache.md": "# Second"}), "--version", new)
    for source in ([], [docs]):
        write(docs, {"cache.md": f"# Edit {len(source)}"})
        update(*source)
        assert text(new) == f"# Edit {len(source)}"
        assert text(old).startswith("# Caching")
    assert {version for _, version, _ in pages()} == {old, new}


def test_an_older_version_that_is_added_later_is_the_frozen_one(update, docs):
    update(docs, "--version", "2.0")
    update(write(docs, {"cache.md": "# Old"}), "--version", "1.0")
    write(docs, {"cache.md": "# Current"})
    update()
    assert (text("1.0"), text("2.0")) == ("# Old", "# Current")


def test_a_frozen_version_stays_so_when_its_successor_is_removed(docdelta, update, docs):
    update(docs, "--version", "1.0")
    update(write(docs, {"cache.md": "# Second"}), "--version", "2.0")
    docdelta("remove", "docs", "--version", "2.0")
    assert not update().json["changed"]
    assert "--version" in update(docs, status=1).err


def test_a_configs_versions_are_frozen_too_unless_they_lie_side_by_side(update, docs, tmp_path):
    def declare(*tables):
        sources = "".join(f"[[sources]]\nname = 'a'\nfolder = 'docs'\n{table}\n" for table in tables)
        (tmp_path / "docdelta.toml").write_text(f"name = 'docs'\n{sources}")

    declare("version = '1'")
    update()
    declare("version = '1'", "version = '2'")
    write(docs, {"cache.md": "# Second"})
    update()
    assert (text("1")[:9], text("2")) == ("# Caching", "# Second")
    declare("version = '1'\ninclude = ['*.md']", "version = '2'\ninclude = ['cache*']")
    update("--allow-shrink")
    assert text("1") == "# Second"


def test_each_tag_stays_readable_as_its_own_version(update, tmp_path):
    repo = Repo(tmp_path / "docs")
    for version in ("1.0", "2.0"):
        repo.commit({"cache.md": f"# {version}"}, tag=f"v{version}")
    update(repo.url, "--version", "1.0", "--ref", "v1.0")
    update(repo.url, "--version", "2.0")
    assert (text("1.0"), text("2.0")) == ("# 1.0", "# 2.0")
    assert not any(info.frozen for info in active("docs").manifest.sources)
    repo.commit({"other.txt.bin": "not a page"})
    assert not update().json["changed"]


def test_exclusions_add_up_reach_every_version_and_go_only_on_purpose(docdelta, update, docs):
    write(docs, {"hr/pay.md": "# Pay", "drafts/next.md": "# Next"})
    update(docs, "--version", "1.0", "--exclude", "hr/")
    update(docs, "--version", "1.1")
    assert {key for *_, key in pages()} == {*PAGES, "drafts/next.md"}
    update(docs, "--exclude", "drafts/")
    assert {key for *_, key in pages()} == set(PAGES)
    docdelta("rollback")
    update()
    assert {key for *_, key in pages()} == set(PAGES)
    update(docs, "--clear-exclude", "--exclude", "drafts/")
    update()
    assert {key for *_, key in pages()} == {*PAGES, "hr/pay.md"}


def test_a_config_does_not_take_back_an_exclusion(update, docs, tmp_path):
    (tmp_path / "docdelta.toml").write_text("name = 'docs'\n[[sources]]\nname = 'a'\nfolder = 'docs'")
    update()
    update(docs, "--exclude", "cache.md")
    assert not update().json["changed"]


def test_a_new_version_elsewhere_inherits_settings_but_not_the_address(update, docs, tmp_path):
    update(docs, "--version", "1.0", "--exclude", "guide/", "--base-url", "https://x.test/1.0/")
    update(write(tmp_path / "next/docs", PAGES | {"cache.md": "# Next"}), "--version", "2.0")
    write(docs, {"cache.md": "# Mended"})
    update()
    assert (text("1.0"), text("2.0")) == ("# Mended", "# Next")
    urls = {row["url"] for row in contents("docs")[1]}
    assert urls == {f"https://x.test/{v}/{key}" for v in ("1.0", "2.0") for key in ("pool.md", "cache.md")}


def test_a_new_name_renames_every_version(update, docs, home, tmp_path):
    update(docs, "--version", "1")
    update(write(docs, {"cache.md": "# Second"}), "--version", "2")
    assert update(docs, "--name", "new").json["chunks"]["embedded"] == 0
    assert not update(docs, "--name", "new").json["changed"]
    assert [path.name for path in home.glob("[!.]*")] == ["docs"]

    update(write(tmp_path / "again", PAGES), "--name", "new", "--version", "1", "--index", "fresh")
    update(docs, "--name", "new", "--version", "2", "--index", "fresh")
    assert contents("docs") == contents("fresh")


def test_a_new_name_with_other_settings_adds_a_source(update, docs):
    update(docs)
    update(docs, "--index", "docs", "--name", "guide", "--include", "guide/")
    assert {source for source, *_ in pages()} == {"docs", "guide"}


@pytest.mark.parametrize("place", ["elsewhere/docs", "manual"])
def test_a_folder_that_moves_is_the_same_source(update, docs, tmp_path, place):
    update(docs, "--exclude", "cache.md")
    (tmp_path / "elsewhere").mkdir()
    moved = write(docs.rename(tmp_path / place), {"pool.md": "# Edited"})
    report = update(moved).json
    assert (report["index"], report["pages"]["changed"], report["pages"]["added"]) == ("docs", 1, 0)
    assert not update().json["changed"]


def test_another_folder_does_not_take_the_place_of_one_that_is_gone(update, docs, tmp_path):
    update(docs)
    shutil.rmtree(docs)
    other = write(tmp_path / "other/docs", dict.fromkeys(PAGES, "# Other"))
    assert "another source" in update(other, status=1).err


def test_a_config_can_turn_a_folder_into_a_site(update, docs, tmp_path):
    with Site({"/": page("Home")}) as site:
        for origin in ("folder = 'docs'", f"site = '{site.url('/')}'"):
            (tmp_path / "docdelta.toml").write_text(f"name = 'docs'\n[[sources]]\nname = 'a'\n{origin}")
            update("--allow-shrink")
        assert pages() == {("a", "", site.url("/"))}


def test_pages_that_a_new_rule_leaves_out_are_no_shrinkage(update, docs, monkeypatch):
    update(docs)
    monkeypatch.setattr("indexer.update.rows.VERSION", -1)
    rule = "def extract(*arguments): raise indexer.update.budget.NotIndexable('new rule')"
    before_building(monkeypatch, f"{rule}\nindexer.update.rows.extract = extract")
    assert "--allow-shrink" in update(docs, "--content", "main", status=1).err
    assert update(docs).json["pages"]["removed"] == 4


def test_most_tags_vanishing_needs_allow_shrink(update, tmp_path):
    repo = Repo(tmp_path / "docs")
    for version in range(1, 5):
        repo.commit({"cache.md": f"# {version}"}, tag=f"v{version}.0")
    update(repo.url, "--tags", "v*")
    repo.git("tag", "--delete", "v1.0", "v2.0", "v3.0")
    assert "3 of its 4" in update(status=1).err
    update("--allow-shrink")
    assert {version for _, version, _ in pages()} == {"4.0"}


def test_tags_that_make_way_for_newer_ones_have_not_vanished(update, tmp_path):
    repo = Repo(tmp_path / "repo")
    source = f"[[sources]]\nname = 'a'\ngit = '{repo.url}'\ntags = 'v*'\nkeep_tags = 1"
    (tmp_path / "docdelta.toml").write_text(f"name = 'docs'\n{source}")
    for version in ("1.0", "2.0"):
        repo.commit({"cache.md": f"# {version}"}, tag=f"v{version}")
        update()
    repo.git("tag", "--delete", "v2.0")
    assert "--allow-shrink" in update(status=1).err


def test_a_prefix_that_leaves_the_config_leaves_the_index(update, docs, tmp_path):
    source = "[[sources]]\nname = 'a'\nfolder = 'docs'"
    (tmp_path / "docdelta.toml").write_text(
        f"name = 'docs'\nquery_prefix = 'Q '\ndocument_prefix = 'D '\n{source}"
    )
    update()
    (tmp_path / "docdelta.toml").write_text(f"name = 'docs'\n{source}")
    update()
    update("--index", "fresh")
    assert active("docs").manifest.model == active("fresh").manifest.model
    assert contents("docs") == contents("fresh")


def test_new_terms_reach_frozen_versions_with_nothing_embedded(update, docs, monkeypatch):
    update(docs, "--version", "1")
    update(write(docs, {"cache.md": "# Second"}), "--version", "2")
    plain = terms.terms
    monkeypatch.setattr(terms, "identity", lambda: "later")
    monkeypatch.setattr(terms, "terms", lambda text: [f"{term}_" for term in plain(text)])
    assert update().json["chunks"]["embedded"] == 0
    assert active("docs").manifest.terms == "later"
    assert all(term.endswith("_") for row in contents("docs")[0] for term in row["terms"].split())


def test_a_desktops_litter_is_harmless(docdelta, update, docs, tmp_path):
    update(docs)
    update(write(docs, {"a.md": "# A"}))
    docdelta("publish", "./remote")
    for root in active("docs").path.parent.parent, tmp_path / "remote":
        for folder in [root, *filter(os.path.isdir, root.rglob("*"))]:
            write(folder, dict.fromkeys((".DS_Store", "._x", "Thumbs.db", "desktop.ini"), "litter"))
    for command in (
        "search pool",
        "verify",
        "rollback",
        "publish ./remote",
        "download ./remote",
        "gc --index docs",
    ):
        docdelta(*command.split())
    update(docs)
    assert not [name for name in active("docs").manifest.files if "DS_Store" in name]


def test_one_damaged_index_does_not_stop_verify(docdelta, update, docs, home):
    for name in "abc":
        update(docs, "--index", name)
    (home / "a/current.json").write_text("{")
    (home / "b/current.json").write_text('{"format": 99}')
    report = docdelta("verify", "--json", status=1).json
    assert [bool(index["damaged"]) for index in report["indexes"]] == [True, True, False]


def test_a_file_system_without_hard_links_is_named_before_any_work(update, docs, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    assert "no hard links" in update(docs, status=1).err


def test_one_sources_update_spares_the_vectors_that_wait_for_another(update, docs, tmp_path, monkeypatch):
    update(docs)
    many = write(tmp_path / "many", {f"{number}.md": f"# Page {number}" for number in range(60)})
    update(many, "--index", "docs", "--time-limit", "0.00001", status=4)
    update(write(docs, {"new.md": "# New"}))
    embedded, embed = [], Engine.embed
    monkeypatch.setattr(Engine, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    update(many, "--index", "docs")
    assert 0 < len(embedded) < 60


def test_verbose_logs_the_traceback_of_a_failure(docdelta):
    assert "Traceback" not in docdelta("status", status=1).err
    assert "Traceback" in docdelta("status", "--verbose", status=1).err
