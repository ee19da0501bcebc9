"""A reader moves from one whole generation to the next."""

import os
import shutil
import threading
import time
import warnings
from pathlib import Path

import pyarrow as pa
import pytest
from msgspec.structs import replace

from indexer.embedding.engine import Engine
from indexer.generations import index as index_module
from indexer.generations.files import list_files
from indexer.generations.home import locate
from indexer.generations.manifest import MANIFEST, describe_file, encode
from indexer.generations.table import ROW, ChunkTable, schema
from indexer.search.opening import follower
from indexer.search.opening.snapshot import Snapshot
from tests.support.docs import active, library, write


def test_a_bad_generation_leaves_the_last_good_one_serving_until_it_is_repaired(built, docs, monkeypatch):
    searched, good = library("docs"), active("docs").id
    searched.warm_up()
    write(docs, {"new.md": "# New"})
    built()
    catalog = active("docs").path / "pages.parquet"
    data = catalog.read_bytes()
    catalog.write_bytes(data[:-1])
    assert searched.search("pool").hits[0].generation == good
    catalog.write_bytes(data)
    monkeypatch.setattr(follower, "RETRY_SECONDS", 0)
    assert searched.search("pool").hits[0].generation == active("docs").id


def test_a_damaged_index_does_not_take_the_others_down(docdelta, built, manual_path):
    (active("docs").path / "pages.parquet").write_bytes(b"")
    results = library("docs", manual_path).search("pool")
    assert {hit.source for hit in results.hits} == {"manual"}
    assert "pages.parquet" in results.warnings[0]


@pytest.mark.parametrize("name", ["manifest.json", "../../current.json"])
def test_an_index_that_cannot_be_described_is_named_and_the_others_are_listed(built, manual_path, name):
    (active("docs").path / name).write_bytes(b"{")
    searched = library("docs", manual_path)
    assert [index.path for index in searched.status().indexes] == [str(manual_path)]
    assert Path(name).name in searched.status().warnings[0]


def test_a_warmed_library_answers_as_a_cold_one_does(manual_path):
    warm = library(manual_path)
    warm.warm_up()
    for query in ("pool", "how are failed requests tried again", '"connection pool"'):
        assert warm.search(query) == library(manual_path).search(query)


def test_an_idle_model_is_unloaded_and_comes_back(built):
    searched = library("docs", idle_seconds=0.05)
    first = searched.search("pool")
    wait_for(lambda: not searched.models.loaded)
    assert (searched.search("pool"), searched.models.loads) == (first, 2)


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it did not happen within a minute")


def test_a_watching_library_answers_from_the_old_generation_while_a_large_one_loads(built, docs, monkeypatch):
    begun, may_end, preload = threading.Event(), threading.Event(), Snapshot.preload
    old = active("docs").id

    def held_up(snapshot):
        if snapshot.generation.id != old:
            begun.set()
            may_end.wait(60)
        preload(snapshot)

    monkeypatch.setattr(follower, "QUICK_CHUNKS", 0)
    monkeypatch.setattr(Snapshot, "preload", held_up)
    with library("docs") as searched:
        searched.search("pool")
        searched.keep_warm()
        write(docs, {"new.md": "# New"})
        built()
        assert begun.wait(60)
        assert searched.search("pool").hits[0].generation == old
        may_end.set()
        wait_for(lambda: searched.search("pool").hits[0].generation == active("docs").id)


def test_a_watching_library_loads_a_first_generation_unasked(docdelta, docs, model, caplog):
    caplog.set_level("DEBUG", follower.__name__)
    with library("later") as searched:
        searched.keep_warm()
        docdelta("update", docs, "--index", "later", "--model", model)
        wait_for(lambda: f"opened {active('later').path}" in caplog.messages)


def test_an_unfinished_generation_answers_and_says_how_far_it_is(built, manual_path):
    index = locate("docs")
    whole = index.require_active()
    with index.lock(), index.staging() as staged:
        shutil.copytree(whole.path, staged, dirs_exist_ok=True, ignore=shutil.ignore_patterns(MANIFEST))
        table = ChunkTable(staged)
        columns = schema(whole.manifest.model.dimensions)
        rows = table.read(columns.names).drop_columns(ROW).sort_by("id").to_pylist()[1:]
        for row in rows:
            row["vector"] = [0] * len(row["vector"])
        table.change([row["id"] for row in rows], [[pa.RecordBatch.from_pylist(rows, columns)]])
        files = {name: describe_file(staged / name) for name in list_files(staged)}
        index.commit(staged, encode(replace(whole.manifest, files=files, waiting=len(rows))))

    searched = library("docs", manual_path)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        results = searched.search("connection pool", source="docs")
    assert results.hits[0].url.startswith("pool.md")
    assert f"{100 // whole.manifest.chunks}% of it by meaning" in results.warnings[0]
    assert "`docdelta update --index docs`" in results.warnings[0]
    assert searched.search("pool", source="manual").warnings == []
    unfinished, finished = searched.shelf.snapshots()
    assert unfinished.embedded.tolist() == [True] + [False] * len(rows)
    assert finished.embedded is None
    assert not unfinished.chunks.vectors.cosines(searched.models.embed(whole, "pool"))[1:].any()


def test_indexes_that_share_a_model_embed_a_query_once(built, manual_path, monkeypatch):
    embedded, embed = [], Engine.embed
    monkeypatch.setattr(Engine, "embed", lambda engine, texts: embedded.extend(texts) or embed(engine, texts))
    searched = library("docs", manual_path)
    assert {hit.source for hit in searched.search("pool", limit=20).hits} == {"docs", "manual"}
    assert (embedded, searched.models.loads) == (["pool"], 1)


def test_a_file_that_indexes_share_is_hashed_once(built, home, monkeypatch):
    shutil.copytree(home / "docs", home / "copy", copy_function=os.link)
    hashed, describe = [], index_module.describe_file
    monkeypatch.setattr(
        index_module, "describe_file", lambda path: hashed.append(path.name) or describe(path)
    )
    served, faults = library("docs", "copy").shelf.look()
    assert (len(served), faults, hashed.count("model.gguf")) == (2, [], 1)
