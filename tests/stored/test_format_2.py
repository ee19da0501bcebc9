"""`format-2/` is an index and its remote, as format 2 stores them. Every later release must open them, whole.

Never build them again, and never change what is expected of them: if this fails, write a migration.
`make_format_2.py` shows how they were made. They are in as many pieces as a large index is.

The remote has three generations: a copy that `publish` made, one that withholds text, and one with `EDITS`.
A fourth was withdrawn. The index has the last two, and an unfinished one that adds `ZOO`.
"""

import json
import shutil
from pathlib import Path

import lancedb
import numpy as np
import pytest

from indexer.embedding.engine import Engine
from indexer.generations.cache import read_cache
from indexer.generations.changes import read_changes
from indexer.generations.home import locate
from indexer.text.terms import terms
from tests.support.docs import active, contents, library, write

STORED = Path(__file__).parent / "format-2"
POOL = (
    "# Connection pool\n\nThe pool keeps sockets open. See [retries](retries.md).\n\n"
    "## `max_idle`\n\nHow many."
)
GUIDE = {
    "pool.md": POOL,
    "retries.md": "# Retries\n\nTwice.",
    "ja.md": "# 設定\n\n接続プールの大きさを変更します。",
    "steps.rst": "Steps\n=====\n\n.. include:: part.txt\n\n.. include:: gone.txt\n",
    "part.txt": "Wax the kayak.",
    "login.rst": "Login\n=====\n\nBuzz 007.\n\n.. include:: key.txt\n",
    "client.py": '"""A client."""\n\n\ndef send_batch(items):\n    return list(items)\n',
}
PRIVATE = {"salaries.md": "# Pay\n\nAn okapi.", "key.txt": "A narwhal.", "draft.md": "# Draft\n\nA tapir."}
WITHDRAWN = {"mistake.md": "# Mistake\n\nA gecko."}
EDITS = {"retries.md": "# Retries\n\nThree times, with a heron's patience.", "a.md": "# A\n\nFjord 1234."}
ZOO = {f"{number}.md": f"# Pen {number}\n\nA quokka.\n\n## Food\n\nLeaf {number}." for number in range(8)}
PACKAGE_GUIDE = "# Colony\n\nQueens of {}."
SOURCES = {
    ("guide", "1.0"): {"pool.md": POOL, "retries.md": "# Retries\n\nOnce.", "old.md": "# Old\n\nA walrus."},
    ("tool", "3.1"): {"usage.md": "# Usage\n\nJiggle the widget."},
}
PAGES = SOURCES | {
    ("guide", "2.0"): {key: text for key, text in (GUIDE | EDITS).items() if key.endswith((".md", ".py"))},
    **{("ant", version): {"docs/colony.md": PACKAGE_GUIDE.format(version)} for version in ("1.0", "2.0")},
}


@pytest.fixture(autouse=True)
def stored(home):
    shutil.copytree(STORED / "index", home / "stored")


@pytest.fixture
def remote(tmp_path):
    return shutil.copytree(STORED / "remote", tmp_path / "remote")


@pytest.fixture
def finished(docdelta):
    docdelta("rollback", "--index", "stored")
    return active("stored")


def assert_whole(index):
    opened = library(index)
    for (source, version), texts in PAGES.items():
        for key, text in texts.items():
            assert opened.read(key, source, version).text == text.replace("[retries](retries.md)", "retries")
    assert "Wax the kayak." in opened.read("steps.rst").text
    for query, options, url in [
        ("max_idle", {}, "pool.md#max_idle"),
        ("heron", {}, "retries.md"),
        ("プール", {}, "ja.md"),
        ("walrus", {"source": "guide", "version": "1.0"}, "old.md"),
    ]:
        # The model is random, so the quotes do the ranking.
        assert opened.search(f'"{query}"', **options).hits[0].url == url
    assert opened.search('"Queens"', source="ant").hits[0].version == "2.0"
    hit = opened.search("send_batch", code=True).hits[0]
    assert (hit.path, hit.lines[1], hit.version) == ("client.py", 5, "2.0")


def test_its_unfinished_generation_verifies_and_answers_but_is_not_published(docdelta, tmp_path):
    docdelta("verify", "--index", "stored")
    assert 0 < active("stored").manifest.waiting <= 16
    assert library("stored").search('"quokka"').hits[0].source == "zoo"
    assert_whole("stored")
    assert "unfinished" in docdelta("publish", tmp_path / "new", "--index", "stored", status=1).err


def test_its_unfinished_generation_can_be_finished(docdelta, tmp_path):
    docdelta("update", write(tmp_path / "zoo", ZOO), "--index", "stored")
    assert all(any(row["vector"]) for row in contents("stored")[0])
    assert_whole("stored")


def test_its_sources_and_state_mean_what_they_did(finished):
    sources = {info.label: info for info in finished.manifest.sources}
    assert sources.keys() == {"ant@1.0", "ant@2.0", "guide@1.0", "guide@2.0", "tool@3.1"}
    assert [name for name, info in sources.items() if info.previous] == ["ant@1.0"]
    assert sources["guide@1.0"].frozen and not sources["guide@2.0"].frozen
    assert (sources["tool@3.1"].ref, len(sources["tool@3.1"].commit)) == ("v3.1", 40)
    assert sources["ant@2.0"].package == "pypi:ant"
    assert {"README", "guides", "API reference"} <= {part.what for part in sources["ant@2.0"].parts}
    steps = read_cache(finished)["guide@2.0"]["steps.rst"]
    assert "part.txt" in repr(steps.needs)
    assert steps.unresolved == (("missing include", ""),)
    state = locate("stored").state()
    assert [state.paths[name] for name in state.followed] == ["/home/author/app/requirements.txt"]
    assert list(state.withdrawals["/home/author/remote"].values()) == [1]


def test_its_terms_vectors_and_links_mean_what_they_did(finished):
    layout = finished.manifest.layout
    assert all(any(piece.dead for piece in pieces) for pieces in (layout.table, layout.cache, layout.pages))
    (snapshot,) = library("stored").shelf.snapshots()
    inputs = lancedb.connect(finished.path).open_table("chunks").to_arrow().sort_by("id")["input"].to_pylist()
    vectors, _ = Engine(finished.path / "model.gguf").embed(inputs)
    cosines = np.array([snapshot.chunks.vectors.cosines(vector) for vector in vectors])
    # Only a row's own input is this near to its vector, so two rows cannot be swapped unseen.
    assert ((cosines > 0.999) == np.equal.outer(inputs, inputs)).all()
    for column, word in [("terms", "プール"), ("head_terms", "max_idle"), ("page_terms", "Sockets")]:
        assert snapshot.table.match(column, terms(word), 10).num_rows == 1
    assert [snapshot.column("key")[page] for page in np.flatnonzero(snapshot.incoming)] == ["retries.md"] * 2


def test_its_changes_mean_what_they_did(docdelta, finished):
    pages = docdelta("changes", "--index", "stored", "--json").json["pages"]
    changes = [(page["kind"], page["url"]) for page in pages]
    assert sorted(changes) == [("added", "a.md"), ("changed", "retries.md")]
    docdelta("rollback", "--index", "stored")
    earlier = read_changes(active("stored"))
    assert (earlier.unnamed, earlier.withheld) == (2, ("login.rst",))


def test_its_remote_is_downloaded_a_step_at_a_time(docdelta, remote, finished):
    withholding, copy = finished.manifest.ancestors[:2]
    docdelta("download", remote, "--index", "reader", "--generation", copy)
    assert active("reader").manifest.copy_of == active("reader").manifest.ancestors[0]
    assert "An okapi." in library("reader").read("salaries.md").text
    docdelta("download", remote, "--index", "reader", "--generation", withholding)
    step = docdelta("download", remote, "--index", "reader", "--json").json
    assert step["generation"] == finished.id
    assert step["bytes_transferred"] < finished.manifest.size / 4
    withdrawals = json.loads((remote / "current.json").read_text())["withdrawals"]
    assert list(withdrawals.values()) == [1]
    assert locate("reader").state().withdrawals[str(remote)] == withdrawals
    assert_whole("reader")


def test_it_is_updated_with_its_own_vectors_published_and_compacted(docdelta, remote, tmp_path):
    docdelta("download", remote, "--index", "runner")
    folder = write(tmp_path / "guide", GUIDE | EDITS | {"new.md": "# New\n\nOne more."})
    report = docdelta("update", folder, "--version", "2.0", "--index", "runner", "--json").json
    assert (report["pages"]["added"], report["pages"]["removed"]) == (1, 0)
    assert report["chunks"]["reused"] > report["chunks"]["embedded"] > 0
    docdelta("publish", remote, "--index", "runner")
    docdelta("download", remote, "--index", "reader")
    docdelta("gc", "--compact", "--index", "reader")
    assert_whole("reader")
