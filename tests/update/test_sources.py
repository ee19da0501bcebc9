"""Which sources an index holds, what it records of them, and bad input."""

import os
import shutil

import pytest

from tests.support.docs import active, contents, files_under, write
from tests.support.forensics import every_row
from tests.support.workers import before_building


def labels(index="docs"):
    return [info.label for info in active(index).manifest.sources]


def config(folder, model, *sources):
    tables = "".join(
        f"[[sources]]\nname = '{name}'\nversion = '{version}'\nfolder = 'docs'\n" for name, version in sources
    )
    (folder / "docdelta.toml").write_text(f"name = 'docs'\nmodel = '{model}'\ncache = 'cache.json'\n{tables}")


def test_a_source_is_added_beside_the_others_and_keeps_its_settings(docdelta, built, docs, tmp_path):
    extra = write(tmp_path / "extra", {"a.md": "# A", "b.md": "# B"})
    docdelta(
        "update",
        extra,
        "--index",
        "docs",
        "--name",
        "more",
        "--exclude",
        "b.md",
        "--base-url",
        "https://x.test/",
    )
    assert not docdelta("update", extra, "--index", "docs", "--json").json["changed"]
    assert not docdelta("update", "--json").json["changed"]
    assert [page["url"] for page in contents("docs")[1] if page["source"] == "more"] == [
        "https://x.test/a.md"
    ]


def test_two_origins_never_share_a_name(docdelta, built, tmp_path, model):
    other = write(tmp_path / "other/docs", {"a.md": "# A"})
    assert "--name" in docdelta("update", other, status=1).err
    config(other.parent, model, ("docs", ""))
    assert "another source" in docdelta("update", "--config", other.parent / "docdelta.toml", status=1).err


def test_a_page_that_trips_a_parser_fails_alone_and_keeps_its_text(docdelta, built, docs, monkeypatch):
    before_building(monkeypatch, "indexer.update.rows.extract = lambda *arguments: [][0]")
    before = contents("docs")
    write(docs, {"pool.md": "# Changed"})
    report = docdelta("update", docs, "--json", status=3).json
    assert (report["partial"], report["pages"]["failed"], contents("docs")) == (True, 1, before)
    before_building(monkeypatch, "pass")
    assert not built()["partial"]


def test_a_file_name_that_is_not_utf8_stops_nothing(docdelta, built, docs):
    (docs / os.fsdecode(b"caf\xe9.md")).write_text("# Coffee")
    write(docs, {"new.md": "# New"})
    assert docdelta("update", docs, "--json", status=None).json["pages"]["added"] >= 1


def test_a_downloaded_folder_source_adopts_a_path(docdelta, built, docs, tmp_path):
    docdelta("publish", tmp_path / "remote")
    docdelta("download", tmp_path / "remote", "--index", "copy")
    assert "not known here" in docdelta("update", "--index", "copy", status=1).err
    moved = shutil.copytree(docs, tmp_path / "elsewhere/docs")
    assert not docdelta("update", moved, "--index", "copy", "--json").json["changed"]
    docdelta("update", docs, "--index", "copy", status=1)


def test_the_config_decides_its_own_sources_and_gets_a_copy_of_the_cache(docdelta, docs, tmp_path, model):
    config(tmp_path, model, ("a", "1"), ("b", ""))
    docdelta("update")
    docdelta("update", write(tmp_path / "extra", {"a.md": "# A"}))
    config(tmp_path, model, ("a", "2"), ("b", ""))
    assert docdelta("update", "--json").json["chunks"]["embedded"] == 0
    config(tmp_path, model, ("a", "2"))
    assert "--allow-shrink" in docdelta("update", status=1).err
    docdelta("update", "--allow-shrink")
    assert labels() == ["a@2", "extra"]
    assert (tmp_path / "cache.json").read_text() == contents("docs")[2]
    assert sum('"hash"' in line for line in contents("docs")[2].splitlines()) == 5


@pytest.mark.parametrize("how", ["remove", "exclude", "gitignore", "compact"])
def test_what_is_taken_out_leaves_no_dead_row(docdelta, built, docs, how):
    write(docs, {"private/plan.md": "# Plan"})
    built("--exclude", "private") if how == "remove" else built()
    if how == "remove":
        docdelta("update", docs / "private", "--index", "docs")
    assert "# Plan" in repr(every_row(active("docs").path))
    if how == "remove":
        docdelta("remove", "private")
    elif how == "exclude":
        built("--exclude", "private")
    elif how == "gitignore":
        write(docs, {".gitignore": "private/"})
        built()
    else:
        shutil.rmtree(docs / "private")
        built()
        docdelta("gc", "--compact")
    assert len(contents("docs")[0]) == 6
    assert not any("/_deletions/" in name for name in active("docs").manifest.files)
    assert "# Plan" not in repr(every_row(active("docs").path))


def test_a_generation_holds_no_path_and_no_ignored_name(built, docs, tmp_path, home, model):
    write(docs, {".gitignore": "merger.md", "merger.md": "# Secret", "new.md": "# New"})
    built()
    for data in files_under(active("docs").path).values():
        for private in (tmp_path, home, model.parent, "merger"):
            assert str(private).encode() not in data


def test_the_working_directorys_config_leaves_an_unrelated_index_alone(docdelta, docs, tmp_path, model):
    config(tmp_path, model, ("a", ""))
    docdelta("update", docs, "--index", "other", "--model", model)
    docdelta("update", "--index", "other")
    assert (labels("other"), (tmp_path / "cache.json").exists()) == (["docs"], False)
    docdelta("update", "--index", "new")
    assert labels("new") == ["a"]


def test_the_cache_copy_replaces_no_other_file(docdelta, docs, tmp_path, model):
    config(tmp_path, model, ("a", ""))
    (tmp_path / "cache.json").write_text("my notes")
    assert "no page cache" in docdelta("update", status=1).err
    assert (tmp_path / "cache.json").read_text() == "my notes"


def test_damage_is_not_passed_on(docdelta, built, docs):
    parent = active("docs")
    name = next(name for name in parent.manifest.files if "/data/" in name)
    (parent.path / name).write_bytes((parent.path / name).read_bytes()[::-1])
    write(docs, {"new.md": "# New"})
    assert name in docdelta("update", docs, status=1).err
    assert name in docdelta("search", "pool", status=1).err
    assert active("docs").id == parent.id


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["update", "missing"], 1, "missing"),
        (["update", "docs", "--model", "docs/pool.md"], 1, "no embedding model"),
        (["update", "docs", "--model", "absent.gguf"], 1, "no model absent.gguf"),
        (["update", "docs", "--model", "docs"], 1, "config.json"),
        (["update", "docs", "--name", "a/b"], 2, "source name"),
        (["update", "docs", "--include", "*.nothing", "--index", "new"], 1, "no page to index"),
        (["update", "--config", "absent.toml"], 1, "absent.toml"),
        (["update", "--name", "x"], 2, "needs a SOURCE"),
        (["remove", "other"], 1, "it has: docs"),
        (["search", "x", "--index", "absent"], 1, "no index"),
        (["search", "x", "--source", "other"], 1, "choose from: docs"),
        (["search", "x", "--version", "9"], 1, "choose from: docs"),
        (["search", " "], 2, "empty"),
        (["search", "x" * 20_000], 2, "over 10,000"),
        (["search", "x", "--limit", "0"], 2, "limit"),
        (["search", "x", "--code"], 1, "no source code"),
        (["read", "absent.md"], 1, "no page"),
        (["read", "pool.md#absent"], 1, "sizing, closing"),
        (["eval", "docs/pool.md"], 1, "line 1"),
        (["preview", "absent.md"], 1, "absent.md"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(docdelta, built, home, arguments, status, cause):
    before = files_under(home)
    run = docdelta(*arguments, status=status)
    assert cause in run.err
    assert (run.err.count("\n"), run.out) == (1, "")
    assert files_under(home) == before


def test_preview_shows_chunks_and_model_input(docdelta, docs, home):
    chunks = docdelta("preview", docs / "pool.md", "--json").json["chunks"]
    assert chunks[1]["input"] == "Connection pool > Sizing\nSet max_idle to limit how many stay open."
    assert "#sizing" in docdelta("preview", docs / "pool.md").out
    assert not list(home.iterdir())


@pytest.mark.parametrize("pattern", ["docs/*.md", "*.md"])
def test_a_preview_takes_a_url_pattern_from_the_working_directory_or_the_file(docdelta, docs, pattern):
    shown = docdelta("preview", "docs/pool.md", "--url", f"{pattern}=https://example.org/*", "--json").json
    assert shown["url"] == "https://example.org/pool"
