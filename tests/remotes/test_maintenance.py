import pytest

from indexer.errors import DocdeltaError
from indexer.generations import files
from indexer.generations.index import Index
from indexer.generations.maintenance import gc, rollback, verify
from tests.support.docs import write
from tests.support.generations import advance, whole


def test_clean_up_spares_the_active_and_the_previous(writer):
    ids = [advance(writer).id for _ in range(4)]
    assert set(writer.held()) == set(ids[2:])
    rollback(writer)
    new = advance(writer)
    assert set(writer.held()) == {ids[2], new.id}


def test_rollback_goes_back_and_by_name_forward(writer):
    first, second = advance(writer), advance(writer)
    assert rollback(writer).id == whole(writer) == first.id
    assert writer.state().rolled_back == [second.id]
    with pytest.raises(DocdeltaError, match="no earlier generation"):
        rollback(writer)
    with pytest.raises(DocdeltaError, match=f"choose from .*{second.id}"):
        rollback(writer, "../..")
    assert rollback(writer, second.id).id == second.id
    assert writer.state().rolled_back == []


def test_rollback_escapes_damage_and_never_enters_it(writer):
    first, second = advance(writer), advance(writer)
    (second.path / "manifest.json").write_bytes(b"")
    assert verify(writer).damaged == {"manifest.json": "altered"}
    assert rollback(writer).id == first.id
    third = advance(writer)
    (first.path / "model.gguf").unlink()
    with pytest.raises(DocdeltaError, match=r"model\.gguf: missing"):
        rollback(writer)
    assert whole(writer) == third.id


def test_a_link_is_damage(writer, tmp_path):
    model = advance(writer).path / "model.gguf"
    model.symlink_to(model.rename(tmp_path / "model"))
    assert verify(writer).damaged == {"model.gguf": "altered"}


def test_gc_drops_leftovers_but_not_vectors_or_the_last_good_generation(writer):
    first, second = advance(writer), advance(writer)
    vectors = f"pending/{'0' * 16}.sqlite"
    left = [f"incoming/{'0' * 64}", "docdelta.tmp/staging/model.gguf", vectors]
    # Release 0.2 worked in other folders.
    left += ["staging/chunks.lance/data/0.lance", "spool/rows", f"trash/{'0' * 16}/manifest.json"]
    write(writer.path, dict.fromkeys(left, ""))
    assert gc(writer) == []
    assert {path.name for path in writer.path.iterdir() if path.is_dir()} == {"generations", "pending"}
    assert (writer.path / vectors).exists()

    (second.path / "stray").touch()
    with pytest.raises(DocdeltaError, match="damaged"):
        gc(writer, keep=1)
    (second.path / "stray").unlink()
    assert gc(writer, keep=1) == [first.id]


def test_a_foreign_directory_is_refused(tmp_path):
    (tmp_path / "staging").mkdir()
    (tmp_path / "staging/mine").touch()
    with pytest.raises(DocdeltaError, match="is no index"):
        advance(Index(tmp_path))
    assert files.list_files(tmp_path) == ["staging/mine"]


def test_a_failed_first_run_leaves_nothing(tmp_path):
    with pytest.raises(DocdeltaError, match="there is no index"):
        gc(Index(tmp_path / "home/docs"))
    assert list(tmp_path.iterdir()) == []


def test_restored_vectors_do_not_make_a_directory_foreign(writer):
    writer.pending.mkdir(parents=True)
    (writer.pending / "vectors").touch()
    assert advance(writer).id == whole(writer)
