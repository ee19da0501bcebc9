"""The full-text indexes are built on each machine, and again whenever they are missing or damaged."""

import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from indexer.errors import Busy
from indexer.generations import fulltext
from indexer.generations.files import list_files
from indexer.generations.home import locate
from indexer.generations.table import ChunkTable
from tests.support.docs import active, write


@pytest.fixture
def index(docdelta, docs, tiny):
    docdelta("update", docs, "--model", tiny)
    return locate("docs")


def kept_at(index):
    return fulltext.location(index, index.require_active().manifest)


def matches(index, table=None):
    table = table or ChunkTable(active(index.path).path)
    return table.match("terms", ["pool", "token"], 10).sort_by("_rowid").to_pylist()


def largest(folder):
    return max(folder.glob("chunks.lance/_indices/*/*"), key=lambda path: path.stat().st_size)


def flip(path):
    data = path.read_bytes()
    path.write_bytes(bytes([data[0] ^ 1]) + data[1:])


HARMS = {
    "all gone": lambda path: shutil.rmtree(path.parent),
    "a file gone": lambda path: largest(path).unlink(),
    "a byte altered": lambda path: flip(largest(path)),
    "no list of hashes": lambda path: (path / "files.json").write_bytes(b"\xff"),
    "a later version": lambda path: (path / "chunks.lance/_versions/1.manifest").write_bytes(b"x"),
    "a file in its place": lambda path: (shutil.rmtree(path), path.touch()),
}


def test_they_are_ready_before_a_search_and_never_travel(docdelta, index, tmp_path):
    docdelta("publish", tmp_path / "remote")
    docdelta("download", tmp_path / "remote", "--index", "reader")
    assert not [name for name in list_files(tmp_path / "remote") if "_indices" in name or "fulltext" in name]
    reader = locate("reader")
    before = list_files(kept_at(reader)), list_files(kept_at(index))
    assert matches(reader) == matches(index) != []
    assert (list_files(kept_at(reader)), list_files(kept_at(index))) == before


def test_a_reader_mends_them_and_verify_does_not_mind(docdelta, index):
    expected = matches(index)
    for name, harm in HARMS.items():
        before = list_files(kept_at(index))
        harm(kept_at(index))
        docdelta("verify")
        assert matches(index) == expected, name
        assert largest(kept_at(index)).relative_to(kept_at(index)).as_posix() not in before, name
        assert list(kept_at(index).parent.iterdir()) == [kept_at(index)]


def test_those_of_another_table_are_not_taken(docdelta, index, docs):
    old = kept_at(index)
    write(docs, {"more.md": "# A token pool"})
    docdelta("update")
    expected = matches(index)
    shutil.rmtree(kept_at(index))
    shutil.copytree(old, kept_at(index))
    assert matches(index) == expected


def test_an_open_table_outlives_their_deletion(index):
    table = ChunkTable(active("docs").path)
    table.match("head_terms", ["pool"], 1)
    expected = matches(index)
    shutil.rmtree(kept_at(index))
    assert matches(index, table) == expected


def test_readers_may_build_them_at_once(index):
    expected = matches(index)
    flip(largest(kept_at(index)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(matches, [index] * 4)) == [expected] * 4
    assert list(kept_at(index).parent.iterdir()) == [kept_at(index)]


def test_a_read_only_index_answers_without_them_and_leaves_no_folder(index, monkeypatch, tmp_path):
    expected, mkdir = matches(index), Path.mkdir
    shutil.rmtree(kept_at(index).parent)

    def refuse(path, *arguments, **options):
        if path.is_relative_to(index.path) and not path.exists():
            raise OSError(errno.EROFS, "Read-only file system")
        mkdir(path, *arguments, **options)

    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setattr(Path, "mkdir", refuse)
    table = ChunkTable(active("docs").path)
    assert matches(index, table) == expected
    # A server is ended by a signal, so it could not clear anything away.
    assert not list(scratch.iterdir())


def test_a_published_folder_answers_and_is_left_as_it_is(docdelta, index, tmp_path):
    docdelta("publish", remote := tmp_path / "remote")
    before = list_files(remote)
    assert matches(locate(str(remote))) == matches(index)
    assert list_files(remote) == before


def test_two_published_folders_answer_side_by_side(docdelta, index, docs, tmp_path):
    expected = []
    for name in ("one", "two"):
        docdelta("update", write(docs, {f"{name}.md": "# A token pool"}))
        docdelta("publish", tmp_path / name)
        expected.append(matches(index))
    tables = [ChunkTable(active(tmp_path / name).path) for name in ("one", "two")]
    assert [matches(index, table) for table in tables * 2] == expected * 2


def test_a_download_needs_no_hard_links(docdelta, index, tmp_path, monkeypatch):
    docdelta("publish", tmp_path / "remote")

    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    docdelta("download", tmp_path / "remote", "--index", "reader")
    before = list_files(kept_at(locate("reader")))
    assert matches(locate("reader")) == matches(index)
    assert list_files(kept_at(locate("reader"))) == before


def test_they_come_and_go_with_their_generations(docdelta, index, docs):
    kept = [kept_at(index)]
    (kept[0].parent / f".{'0' * 32}").mkdir()  # A killed build left it.
    for number in range(2):
        write(docs, {"more.md": f"# Pool {number}"})
        docdelta("update")
        kept.append(kept_at(index))
    assert set(kept[0].parent.iterdir()) == set(kept[1:])
    docdelta("rollback")
    docdelta("gc", "--keep", 1)
    assert list(kept[0].parent.iterdir()) == [kept[1]]


def test_a_build_that_a_clean_up_cuts_short_is_never_kept(index):
    expected, generation = matches(index), index.require_active()
    shutil.rmtree(kept_at(index))

    def cut_short(folder):
        fulltext.prune(index)
        # LanceDB makes its folders again, and goes on writing.
        (folder / "chunks.lance/data").mkdir(parents=True)
        (folder / "chunks.lance/the-last-file").touch()

    with pytest.raises(Busy):
        fulltext.prepare(index, generation.path, generation.manifest, cut_short)
    assert matches(index) == expected
