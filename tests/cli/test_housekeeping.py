"""`delete` removes an index and nothing else, and `status` counts what the disk holds."""

import shlex
import shutil
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from indexer import Docs
from indexer.generations.files import disk_usage
from indexer.generations.home import locate
from indexer.generations.manifest import encode
from tests.support.docs import PAGES, active, files_under, write
from tests.support.mcp import stdio
from tests.support.unfinished import be_eager, watch_activations

NEW = {"new.md": "# New\n\nText."}


def test_it_says_what_was_freed_and_leaves_a_shared_model(docdelta, make, home, tiny):
    folder = make("a")
    make("b")
    write(folder, NEW)
    docdelta("update", folder)
    docdelta("search", "pool")
    before = disk_usage(home)
    deletion = docdelta("delete", "a", "--json").json
    assert (deletion["bytes_freed"], deletion["kept"]) == (before - disk_usage(home), [])
    assert deletion["bytes_shared"] == tiny.stat().st_size
    assert not (home / "a").exists()
    assert (folder / "pool.md").exists()
    docdelta("verify")
    assert "the home has: b" in docdelta("delete", "a", status=1).err


def test_other_files_in_its_directory_stay(docdelta, make, tmp_path):
    make("a", PAGES, "--index", tmp_path / "index")
    own = {"notes.txt": "Mine.", "generations/plan.md": "Mine.", "drafts/one.md": "Mine."}
    write(tmp_path / "index", own)
    assert "holds other files: drafts, generations, notes.txt" in docdelta("delete", "./index").out
    assert files_under(tmp_path / "index") == {tmp_path / "index" / name: b"Mine." for name in own}


def test_a_folder_that_only_looks_like_an_index_is_refused(docdelta, home):
    write(home / "a", {"current.json": "{}", "generations/x": "", "state.json": "{}", "staging/y": "Mine."})
    before = files_under(home)
    for target in ("a", home, home / "a/state.json"):
        assert "is no index" in docdelta("delete", target, status=1).err
    docdelta("delete", "", status=2)
    docdelta("delete", "..", status=2)
    assert files_under(home) == before


def test_no_link_is_followed(docdelta, make, home, tmp_path):
    make("a")
    (home / "alias").symlink_to(home / "a")
    for target in ("alias", home / "alias", f"{home}/alias/"):
        assert "is a link to" in docdelta("delete", target, status=1).err
    docdelta("verify", "--index", "a")

    shutil.move(home / "a/generations", tmp_path / "moved")
    for name in ("generations", "pending"):
        (home / "a" / name).symlink_to(tmp_path / "moved")
    before = files_under(tmp_path / "moved")
    docdelta("delete", "a")
    assert files_under(tmp_path / "moved") == before
    assert not (home / "a").exists()


def test_it_waits_for_no_writer_and_takes_a_damaged_index(docdelta, make, home):
    make("a")
    with locate("a").lock():
        assert "another process is writing" in docdelta("delete", "a", status=1).err
    docdelta("verify")
    write(home / "a", {"current.json": "{", "state.json": "{", ".DS_Store": ""})
    docdelta("delete", "a")
    assert not (home / "a").exists()


def test_a_running_server_follows_a_deletion_and_a_rebuild(docdelta, make):
    make("a")
    make("b", NEW)
    with stdio() as server:
        assert "pool.md" in server.urls("connection pool")[0]
        docdelta("delete", "a")
        assert server.urls("connection pool") == ["new.md"]
        docdelta("delete", "b")
        assert server.call("search_docs", query="pool").is_error
        make("a")
        assert "pool.md" in server.urls("connection pool")[0]


def test_status_counts_each_file_once(docdelta, make, home, tiny):
    write(make("a"), NEW)
    docdelta("update")
    make("b")
    status = docdelta("status", "--json").json
    first = status["indexes"][0]
    assert first["bytes"] < first["disk_bytes"] == disk_usage(home / "a") < 2 * first["bytes"]
    assert first["shared_bytes"] == tiny.stat().st_size
    assert status["home"]["bytes"] == disk_usage(home)


def test_status_gives_each_source_its_own_origin_and_age(docdelta, make, home, tmp_path):
    one, two = (make(name, PAGES, "--index", "both") for name in ("one", "two"))
    record = home / "both/last_read.json"
    then = datetime.now(UTC) - timedelta(days=3)
    record.write_text(record.read_text().replace('"time": "', f'"time": "{then.isoformat()}", "old": "'))
    assert not docdelta("update", two, "--index", "both", "--json").json["changed"]
    out = docdelta("status").out
    assert f"from {one}, read 3 days ago" in out
    assert f"from {two}, read just now" in out

    write(one, NEW)
    docdelta("update", one, "--index", "both")
    docdelta("rollback")
    assert docdelta("status", "--json").json["sources"][0]["last_read"] is None
    docdelta("publish", tmp_path / "remote")
    docdelta("download", tmp_path / "remote", "--index", "copy")
    assert "not known on this machine, built just now" in docdelta("status", "--index", "copy").out


def test_the_server_does_not_tell_where_a_folder_is(make):
    folder = make("a")
    with stdio() as server:
        assert str(folder) not in server.call("list_sources").model_dump_json()


def test_status_says_how_far_a_build_has_come(docdelta, make, tmp_path):
    make("a", PAGES, "--index", tmp_path / "my index")
    index, generation = locate(tmp_path / "my index"), active(tmp_path / "my index")
    with index.lock(), index.staging() as staged:
        shutil.copytree(generation.path, staged, dirs_exist_ok=True)
        index.commit(staged, encode(replace(generation.manifest, chunks=200, waiting=150)))
    out = docdelta("status", "--index", index.path).out
    assert "unfinished generation" in out
    assert "All indexes" not in out
    assert "25% of it by meaning too (50 of 200 chunks)" in out
    assert f"`docdelta update --index '{index.path}'` finishes it" in out


def test_ctrl_c_says_that_the_index_answers_and_how_to_finish_it(docdelta, docs, tiny, monkeypatch):
    def interrupt(generation):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        be_eager(patch.setattr)
        watch_activations(patch, interrupt)
        message = docdelta("update", docs, "--model", tiny, status=130).err
    assert "docs can already be searched by words" in message
    assert "login.md" in docdelta("search", "bearer").out
    with Docs() as opened:
        assert opened.status().indexes[0].waiting > 0
    docdelta(*shlex.split(message.split("`")[1])[1:])
    assert docdelta("status", "--json").json["resume"] is None
