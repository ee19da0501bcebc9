"""What publish and download refuse. A folder stands for every remote."""

import json
import os
import random
import shutil

import pytest

from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError, UsageError
from indexer.generations.files import disk_usage, list_files
from indexer.generations.index import Index
from indexer.generations.maintenance import gc, rollback, verify
from indexer.generations.manifest import SourceInfo, encode, pointer_to
from indexer.remotes import checks, download, index_name, publish
from tests.support.generations import advance, blob, whole


@pytest.fixture
def remote(folder, writer, reader):
    """A remote with one generation, which both indexes have."""
    advance(writer)
    publish(writer, folder.write_to)
    download(reader, folder.read_from)
    return folder.write_to


def forge(folder, generation, **changes):
    """Publish an edited manifest under a pointer that matches it."""
    data = json.dumps(json.loads((generation.path / "manifest.json").read_bytes()) | changes).encode()
    pointer = pointer_to(data)
    folder.put(f"generations/{pointer.generation}/manifest.json", data)
    folder.put("current.json", encode(pointer))


def refused(index, remote, complaint):
    before = whole(index), list_files(index.path.parent)
    with pytest.raises(DocdeltaError, match=complaint) as caught:
        download(index, remote, force=True)
    assert "\n" not in str(caught.value)
    assert (whole(index), list_files(index.path.parent)) == before


@pytest.mark.parametrize(
    "name",
    [
        *("../out", "a/../../out", "/out", "C:/out", "a\\b", "", "a//b", "a/", ".git/x", "a\n", "a\0", "a?b"),
        *("NUL.txt", "a.", "x" * 300, "manifest.json", "MODEL.gguf", "model.gguf/x", "chunks.lance"),
    ],
)
def test_unsafe_paths(remote, folder, writer, reader, name):
    listed = json.loads(encode(writer.active().manifest.files))
    forge(folder, writer.active(), files=listed | {name: listed["model.gguf"]})
    refused(reader, remote, "unsafe path|collides")


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"format": 3}, "format 3"),
        ({"min_lancedb": "999.0"}, "needs lancedb 999.0"),
        ({"min_lancedb": "soon"}, "needs lancedb"),
        ({"files": {}}, "lacks a model"),
        ({"files": []}, "malformed"),
        ({"files": {"a": {"size": -1, "sha256": "0" * 64}}}, "malformed"),
        ({"ancestors": ["../x"]}, "malformed"),
    ],
)
def test_bad_manifests(remote, folder, writer, reader, changes, complaint):
    forge(folder, writer.active(), **changes)
    refused(reader, remote, complaint)


def test_oversized_manifest_and_files(remote, folder, writer, reader, monkeypatch):
    listed = json.loads(encode(writer.active().manifest.files))
    forge(folder, writer.active(), files=listed | {"vast": {"size": 10**18, "sha256": "0" * 64}})
    refused(reader, remote, "disk space")
    monkeypatch.setattr(checks, "MAX_MANIFEST_BYTES", 100)
    refused(reader, remote, "longer than")


@pytest.mark.parametrize(
    ("pointer", "complaint"),
    [
        (b"<html>Sign in</html>", "malformed"),
        (b'{"format": 7}', "format 7"),
        (b'{"format": 1, "generation": "../..", "manifest_sha256": ""}', "malformed"),
        (b" " * 5_000_000, "longer than"),
    ],
    ids=["html", "future", "path", "long"],
)
def test_bad_pointers(remote, folder, reader, pointer, complaint):
    folder.put("current.json", pointer)
    refused(reader, remote, complaint)


def test_altered_manifest(remote, folder, writer, reader):
    old, new = writer.active(), advance(writer)
    publish(writer, remote)
    for generation in old, new:
        path = f"generations/{generation.id}/manifest.json"
        folder.put(path, folder.get(path) + b" ")
    refused(reader, remote, "SHA-256")
    with pytest.raises(DocdeltaError, match="SHA-256"):
        download(Index(reader.path.with_name("pinned")), remote, generation=old.id)


@pytest.mark.parametrize("kind", ["file", "directory", "pipe"])
def test_links_in_a_remote(remote, folder, writer, reader, tmp_path, kind):
    new = advance(writer, {"sub/file": blob("new")})
    publish(writer, remote)
    path = folder.root / "generations" / new.id / ("sub" if kind == "directory" else "sub/file")
    path.rename(tmp_path / "elsewhere")
    os.mkfifo(path) if kind == "pipe" else path.symlink_to(tmp_path / "elsewhere")
    with pytest.raises(DocdeltaError, match="link or no regular file"):
        download(reader, remote)


def test_download_keeps_unpublished_work(remote, writer, reader):
    mine, theirs = advance(reader), advance(writer)
    publish(writer, remote)
    with pytest.raises(DocdeltaError, match="not published"):
        download(reader, remote)
    assert whole(reader) == mine.id
    download(reader, remote, force=True)
    assert whole(reader) == theirs.id
    assert rollback(reader, mine.id).id == mine.id


def test_download_keeps_another_origin(remote, writer, reader, tmp_path):
    advance(other := Index(tmp_path / "other"))
    publish(other, elsewhere := str(tmp_path / "elsewhere"))
    with pytest.raises(DocdeltaError, match="was downloaded from"):
        download(reader, elsewhere)
    with pytest.raises(DocdeltaError, match="not published"):
        download(writer, elsewhere)
    download(reader, elsewhere, force=True)
    assert (whole(reader), reader.state().remote) == (whole(other), elsewhere)


def test_a_rollback_lasts_until_the_next_generation(remote, writer, reader):
    good, bad = writer.active(), advance(writer)
    publish(writer, remote)
    download(reader, remote)
    rollback(reader)
    (reader.active().path / "cache.json").unlink()
    assert download(reader, remote).skipped == bad.id
    assert whole(reader) == good.id
    assert download(reader, remote, force=True).generation == bad.id
    rollback(reader)
    fixed = advance(writer)
    publish(writer, remote)
    assert download(reader, remote).generation == fixed.id


@pytest.mark.parametrize("name", ["current.json", "generations/*/manifest.json"])
def test_download_repairs_the_pointer_and_manifest(remote, writer, reader, name):
    next(reader.path.glob(name)).write_bytes(b"{")
    assert download(reader, remote).files_transferred <= 1
    assert whole(reader) == whole(writer)


def test_damage_is_not_inherited(remote, folder, writer, reader):
    (reader.active().path / "model.gguf").write_bytes(blob("rot", 200_000))
    folder.put(f"generations/{writer.active().id}/model.gguf", blob("rot", 200_000))
    new = advance(writer)
    publish(writer, remote)
    download(reader, remote)
    assert whole(reader) == new.id


def test_publish_refuses_partial_and_damaged_generations(folder, writer):
    source = SourceInfo(
        config=SourceConfig(name="a", folder=""), name="a", version="", failed={"x": "503", "y": "503"}
    )
    partial = advance(writer, sources=(source,))
    with pytest.raises(DocdeltaError, match="partial"):
        publish(writer, folder.write_to, max_failed_pages=1)
    assert not folder.root.exists()
    assert publish(writer, folder.write_to, max_failed_pages=2).changed
    assert publish(writer, folder.write_to, allow_partial=True).generation == partial.id
    (advance(writer).path / "cache.json").write_bytes(b"")
    with pytest.raises(DocdeltaError, match=r"cache\.json: altered"):
        publish(writer, folder.write_to, force=True)


def test_publish_refuses_a_stale_index_and_a_working_one(remote, writer, reader):
    advance(writer)
    publish(writer, remote)
    with pytest.raises(DocdeltaError, match="does not descend"):
        publish(reader, remote)
    with pytest.raises(DocdeltaError, match="working index"):
        publish(writer, str(reader.path))


def test_publish_leaves_other_files_and_sends_no_local_state(remote, folder, writer):
    folder.put("index.html", b"mine")
    folder.put("generations/notes/todo", b"mine")
    for _ in range(4):
        advance(writer)
        publish(writer, remote)
    assert folder.get("generations/notes/todo") == b"mine"
    assert sorted(path.name for path in folder.root.glob("[!.]*")) == [
        "current.json",
        "generations",
        "index.html",
    ]
    assert len(list((folder.root / "generations").iterdir())) == 4


def test_an_unmounted_folder_is_not_an_empty_remote(reader, tmp_path):
    with pytest.raises(DocdeltaError, match="cannot reach"):
        download(reader, str(tmp_path / "share/docs"), allow_missing=True)


@pytest.mark.parametrize(
    ("remote", "name"),
    [
        ("team/docs", "docs"),
        ("https://huggingface.co/datasets/team/docs", "docs"),
        ("s3://bucket", "bucket"),
        ("s3://bucket/a/b/", "b"),
        ("https://docs.example/", "docs.example"),
        ("./my docs/", "my-docs"),
    ],
)
def test_index_names(remote, name):
    assert index_name(remote) == name


@pytest.mark.parametrize(
    "remote",
    [
        "docs",
        "a/b/c",
        "",
        "ftp://a/b",
        "s3://",
        "http://[",
        "https://a:x/",
        "https://u:secret@a/",
        "https://a/?secret",
    ],
)
def test_bad_addresses(remote):
    with pytest.raises(UsageError) as caught:
        index_name(remote)
    assert "secret" not in str(caught.value)


def test_random_histories(folder, writer, reader):
    """Whatever a publisher does, a reader has what was last published, in bounded space."""
    chance = random.Random(5)
    for step in range(30):
        if len(writer.held()) > 1 and chance.random() < 0.3:
            rollback(writer, chance.choice(writer.held()))
        else:
            advance(writer, {f"chunks.lance/{chance.randrange(3)}": blob(chance.randrange(6))})
        if chance.random() < 0.1:
            gc(writer, keep=1)
        if chance.random() < 0.6:
            publish(writer, folder.write_to)
            if step % 11 == 0:
                shutil.rmtree(reader.path, ignore_errors=True)
            download(reader, folder.read_from)
            assert whole(reader) == whole(writer)
            assert not verify(reader).damaged
            assert max(disk_usage(reader.path), disk_usage(folder.root)) < 1.5 * 280_000
