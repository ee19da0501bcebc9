"""`update --all` refreshes each index in its own way."""

import shutil

import pytest

from indexer import Docs
from tests.support.docs import PAGES, active, files_under, write

NEW = {"new.md": "# New\n\nText."}


def outcomes(run):
    return {each["index"]: each["outcome"] for each in run.json["indexes"]}


@pytest.fixture
def project(docdelta, tmp_path, tiny):
    write(tmp_path / "project/docs", PAGES)
    config = tmp_path / "project/docdelta.toml"
    config.write_text(f'model = "{tiny}"\n[[sources]]\nname = "guide"\nfolder = "docs"\n')
    docdelta("update", "--config", config)
    return config


def test_a_failure_stops_no_other(docdelta, make, home):
    gone, _, _, last = map(make, "abcd")
    shutil.rmtree(gone)
    (home / "b/current.json").write_text("{")
    write(last, NEW)
    out = docdelta("update", "--all", status=1).out.splitlines()
    assert out[0].startswith("a failed: cannot read the folder")
    assert out[2:] == [
        "c is up to date.",
        "d was updated. Pages: 1 added.",
        "4 indexes: 1 changed, 2 failed, 1 unchanged.",
    ]
    run = docdelta("update", "--all", "--json", status=1)
    assert outcomes(run) == {"a": "failed", "b": "failed", "c": "unchanged", "d": "unchanged"}
    assert run.json["ok"] is False


def test_an_index_follows_its_own_config_and_not_the_one_here(docdelta, make, project, tmp_path):
    make("plain")
    project.write_text(project.read_text() + 'exclude = ["cache.md"]\n')
    (tmp_path / "docdelta.toml").write_text("not a config")
    assert outcomes(docdelta("update", "--all", "--json")) == {"plain": "unchanged", "project": "changed"}
    assert active("project").manifest.sources[0].pages == 3


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.chmod(0o666)])
def test_a_config_that_is_gone_or_open_to_all_is_not_followed(docdelta, project, spoil):
    project.write_text(project.read_text() + 'exclude = ["cache.md"]\n')
    spoil(project)
    write(project.parent / "docs", NEW)
    assert "keeps its last settings" in docdelta("update", "--all").err
    assert active("project").manifest.sources[0].pages == 5


def test_a_downloaded_index_is_downloaded_until_it_is_changed_here(docdelta, make, docs, tmp_path):
    folder = make("own")
    docdelta("publish", tmp_path / "remote")
    docdelta("download", tmp_path / "remote", "--index", "copy")
    write(folder, NEW)
    assert outcomes(docdelta("update", "--all", "--json")) == {"copy": "unchanged", "own": "changed"}
    docdelta("publish", tmp_path / "remote", "--index", "own")
    assert outcomes(docdelta("update", "--all", "--dry-run", "--json"))["copy"] == "skipped"
    assert "copy is now at generation" in docdelta("update", "--all").out
    assert active("copy").id == active("own").id

    docdelta("update", docs, "--index", "copy")
    write(docs, NEW)
    copy, _ = Docs().update_all()
    assert (copy.transfer, copy.report.pages.added) == (None, 1)


def test_a_dry_run_and_a_time_limit(docdelta, make, home):
    write(make("a"), NEW)
    docdelta("remove", make("empty").name, "--index", "empty")
    before = files_under(home)
    out = docdelta("update", "--all", "--dry-run").out
    assert "a would change. Pages: 1 added.\nempty was skipped: it has no sources" in out
    assert outcomes(docdelta("update", "--all", "--time-limit", 1e-9, "--json", status=4))["a"] == "stopped"
    assert files_under(home) == before


def test_failed_pages_are_named(docdelta, make):
    (make("a") / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    assert "  Failed broken.pdf" in docdelta("update", "--all", status=3).out


@pytest.mark.parametrize("extra", [["."], ["--index", "a"], ["--model", "m"], ["--code"], ["--watch"]])
def test_it_takes_nothing_that_is_for_one_index(docdelta, extra):
    assert "--all" in docdelta("update", "--all", *extra, status=2).err


def test_an_empty_home_is_named(docdelta, home):
    assert f"there is no index in {home}" in docdelta("update", "--all", status=1).err
