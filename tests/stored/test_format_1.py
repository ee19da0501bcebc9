"""`format-1/` is an index as the first release stored it. Every later release must open it, whole.

Never build it again, and never change what is expected of it: if this fails, write a migration.
It has two generations, made from `SOURCES` with a tiny random model and then downloaded. The first lacked
`EDITS`.
"""

import shutil
from pathlib import Path

import lancedb
import numpy as np
import pytest

from indexer.embedding.engine import Engine
from indexer.text.terms import terms
from tests.support.docs import active, library, write

FIRST, SECOND = "a1a1f2447b0e273f", "0ff0cfdd841db68c"
POOL = (
    "# Connection pool\n\nThe pool keeps sockets open. See [retries](retries.md).\n\n"
    "## Limits\n\n### `max_idle`\n\nHow many stay open."
)
LONG = "# Steps\n\n```sh\n" + "".join(f"run --step {number}\n" for number in range(600)) + "```"
SOURCES = {
    ("guide", "1.0"): {"pool.md": POOL, "retries.md": "# Retries\n\nOnce.", "old.md": "# Old\n\nA walrus."},
    ("guide", "2.0"): {
        "pool.md": POOL,
        "retries.md": "# Retries\n\nTwice.",
        "steps.md": LONG,
        "ja.md": "# 設定\n\n接続プールの大きさを変更します。",
        "client.py": '"""A client."""\n\n\ndef send_batch(items):\n    return list(items)\n',
    },
}
EDITS = {"retries.md": "# Retries\n\nThree times, with a heron's patience."}
PAGES = SOURCES | {("guide", "2.0"): SOURCES["guide", "2.0"] | EDITS}


@pytest.fixture(autouse=True)
def stored(home):
    shutil.copytree(Path(__file__).parent / "format-1", home / "stored")


def assert_whole(index, pages=PAGES):
    opened = library(index)
    for (source, version), texts in pages.items():
        for key, text in texts.items():
            assert opened.read(key, source, version).text == text.replace("[retries](retries.md)", "retries")
    for query, options, url in [
        ("max_idle", {}, "pool.md#max_idle"),
        ("sockets", {}, "pool.md"),
        ("プール", {}, "ja.md"),
        ("walrus", {"version": "1.0"}, "old.md"),
    ]:
        # The model is random, so the quotes do the ranking.
        assert opened.search(f'"{query}"', **options).hits[0].url == url
    hit = opened.search("send_batch", code=True).hits[0]
    assert (hit.path, hit.lines[1], hit.version) == ("client.py", 5, "2.0")


def test_it_verifies_and_answers(docdelta):
    docdelta("verify")
    status = docdelta("status", "--json").json
    assert (status["generation"], status["remote"]) == (SECOND, "example/stored")
    assert [(source["version"], source["pages"]) for source in status["sources"]] == [("1.0", 3), ("2.0", 5)]
    assert [(page["kind"], page["url"]) for page in docdelta("changes", "--json").json["pages"]] == [
        ("changed", "retries.md")
    ]
    assert docdelta("sql", "SELECT count(*) FROM pages", "--json").json["rows"] == [[8]]
    assert_whole("stored")


def test_its_terms_vectors_and_links_mean_what_they_did():
    generation = active("stored")
    (snapshot,) = library("stored").shelf.snapshots()
    inputs = lancedb.connect(generation.path).open_table("chunks").to_arrow().sort_by("id")["input"]
    vectors, _ = Engine(generation.path / "model.gguf").embed(inputs.to_pylist())
    assert np.diag([snapshot.chunks.vectors.cosines(vector) for vector in vectors]).min() > 0.999
    for column, word in [("terms", "プール"), ("head_terms", "max_idle"), ("page_terms", "Sockets")]:
        assert snapshot.table.match(column, terms(word), 10).num_rows == 1
    assert [snapshot.column("key")[page] for page in np.flatnonzero(snapshot.incoming)] == ["retries.md"] * 2


def test_it_rolls_back(docdelta):
    docdelta("rollback", "--index", "stored")
    assert active("stored").id == FIRST
    assert_whole("stored", SOURCES)


def test_it_serves_as_a_remote_and_can_be_published(docdelta, home, tmp_path):
    docdelta("download", home / "stored", "--index", "copy")
    assert active("copy").id == SECOND
    docdelta("publish", tmp_path / "remote", "--index", "copy")
    docdelta("download", tmp_path / "remote", "--index", "again")
    # The new remote gets a copy, without the deleted row that the stored files hold.
    assert active("again").edition == SECOND
    assert_whole("again")


def test_it_becomes_format_2_with_nothing_embedded(docdelta, tmp_path):
    folder = write(tmp_path / "guide", PAGES["guide", "2.0"])
    report = docdelta("update", folder, "--index", "stored", "--json").json
    assert (report["chunks"]["embedded"], active("stored").manifest.format) == (0, 2)
    assert_whole("stored")


def test_it_is_updated_with_its_own_vectors_and_compacted(docdelta, tmp_path):
    pages = PAGES["guide", "2.0"] | {"new.md": "# New\n\nOne more."}
    folder = write(tmp_path / "guide", pages)
    report = docdelta("update", folder, "--version", "2.0", "--index", "stored", "--json").json
    assert (report["pages"]["added"], report["pages"]["removed"]) == (1, 0)
    assert report["chunks"]["reused"] > report["chunks"]["embedded"] > 0
    docdelta("gc", "--compact", "--index", "stored")
    assert_whole("stored", PAGES | {("guide", "2.0"): pages})
