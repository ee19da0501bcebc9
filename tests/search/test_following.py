"""A reader moves from one whole generation to the next."""

import time
from pathlib import Path

import pytest

from indexer.search.opening import follower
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
    for _ in range(600):
        if not searched.models.loaded:
            break
        time.sleep(0.05)
    assert not searched.models.loaded
    assert (searched.search("pool"), searched.models.loads) == (first, 2)
