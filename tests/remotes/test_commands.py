"""How the commands choose their remote and index, and what they report."""

import shutil

import pytest

from indexer.generations.index import Index
from indexer.remotes import publish
from tests.support.docs import active, write
from tests.support.generations import advance, whole
from tests.support.tiny_model import write_tiny_model


def test_the_config_names_the_remote_and_the_index(docdelta, home, tmp_path, monkeypatch):
    assert "DOCDELTA_REMOTE" in docdelta("publish", status=2).err
    (tmp_path / "docdelta.toml").write_text('name = "ours"\nremote = "./configured"\n')
    generation = advance(Index(home / "ours"))
    assert docdelta("publish", "./configured", "--json").json["generation"] == generation.id
    assert "already has" in docdelta("publish").out
    monkeypatch.setenv("DOCDELTA_REMOTE", "./variable")
    docdelta("publish")
    docdelta("publish", "./argument")
    assert {path.parent.name for path in tmp_path.glob("*/current.json")} == {
        "configured",
        "variable",
        "argument",
    }

    shutil.rmtree(home / "ours")
    assert docdelta("download", "--json").json["index"] == "ours"
    assert docdelta("download", "./argument", "--json").json["index"] == "argument"


def test_download_refreshes_every_downloaded_index(docdelta, home, tmp_path):
    docdelta("download", status=2)
    advance(Index(home / "local"))
    writers = {name: Index(tmp_path / f"writer-{name}") for name in ("a", "b")}
    for name, writer in writers.items():
        advance(writer)
        publish(writer, f"./{name}")
        docdelta("download", f"./{name}")
        advance(writer)
        publish(writer, f"./{name}")
    shutil.rmtree(tmp_path / "a")
    report = docdelta("download", "--json", status=1).json
    assert {item["index"]: "error" in item for item in report["indexes"]} == {"a": True, "b": False}
    assert report["files_transferred"] == 3
    assert whole(Index(home / "b")) == whole(writers["b"])
    assert "up to date" in docdelta("download", "--index", "b").out


def test_verify_rollback_and_gc(docdelta, home):
    first, second = advance(index := Index(home / "docs")), advance(index)
    assert docdelta("verify", "--json").json["ok"]
    (second.path / "model.gguf").write_bytes(b"")
    assert "model.gguf: altered" in docdelta("verify", status=1).out
    assert docdelta("rollback", "--json").json["generation"] == first.id
    docdelta("gc", "--keep", 0, status=2)
    assert docdelta("gc", "--keep", 1, "--json").json["removed"] == [second.id]


def test_compacting_leaves_no_trace_of_a_deleted_page(docdelta, home, tmp_path):
    def traces():
        return [path for path in home.rglob("*") if path.is_file() and b"Xq7Zk9Wv3" in path.read_bytes()]

    (docs := tmp_path / "docs").mkdir()
    for page in range(8):
        (docs / f"{page}.md").write_text(f"# Page {page}\n\nText {page}.\n")
    (docs / "leak.md").write_text("# Oops\n\nThe password is Xq7Zk9Wv3.\n")
    docdelta("update", docs, "--model", write_tiny_model(tmp_path / "tiny.gguf"))
    (docs / "leak.md").unlink()
    docdelta("update", docs)
    assert traces()
    docdelta("gc", "--compact")
    assert traces() == []


def test_a_compacted_download_goes_on_following_its_remote(docdelta, docs, tiny):
    docdelta("update", docs, "--model", tiny)
    docdelta("publish", "./remote")
    docdelta("download", "./remote")
    for _ in range(2):
        docdelta("gc", "--compact", "--index", "remote")
    compacted = active("remote").id
    assert docdelta("download", "--json").json["generation"] == compacted
    docdelta("update", write(docs, {"new.md": "# New"}), "--index", "docs")
    docdelta("publish", "./remote", "--index", "docs")
    docdelta("download")
    assert active("remote").id == active("docs").id


def test_compacting_does_not_make_unpublished_work_look_published(docdelta, docs, tiny):
    docdelta("update", docs, "--model", tiny)
    docdelta("publish", "./remote")
    docdelta("download", "./remote")
    docdelta("update", write(docs, {"new.md": "# New"}), "--index", "remote")
    docdelta("gc", "--compact", "--index", "remote")
    assert "not published" in docdelta("download", status=1).err


@pytest.mark.parametrize("left", ["generations/{id}/.{random}.tmp", "docdelta.lock"])
def test_a_publish_mends_what_release_0_2_left_in_a_folder(docdelta, home, tmp_path, left):
    generation = advance(Index(home / "docs"))
    docdelta("publish", remote := tmp_path / "remote")
    stray = remote / left.format(id=generation.id, random="0" * 32)
    stray.touch()
    docdelta("publish", remote)
    assert not stray.exists()
    docdelta("verify", "--index", remote)
