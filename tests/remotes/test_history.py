"""Nothing goes back in time, and nothing withdrawn returns, unless a command is told to."""

import shutil

import pytest

from indexer.errors import Refused
from indexer.generations.index import Index
from indexer.generations.maintenance import rollback
from indexer.remotes import download, publish
from tests.support.docs import active, write
from tests.support.generations import advance, whole


def release(index, store):
    generation = advance(index)
    publish(index, store.write_to)
    return generation


def restore(folder, backup):
    shutil.rmtree(folder.root)
    shutil.copytree(backup, folder.root)


@pytest.mark.parametrize("adds", [True, False])
def test_a_second_writer_cannot_bring_back_what_was_withdrawn(store, writer, reader, adds):
    good, _ = release(writer, store), release(writer, store)
    download(reader, store.write_to)
    rollback(writer)
    publish(writer, store.write_to)
    if adds:
        advance(reader)
    with pytest.raises(Refused, match=r"withdrawn.*download .* --force"):
        publish(reader, store.write_to)
    assert download(reader, store.write_to, force=True).generation == good.id
    mended = release(reader, store)
    assert download(writer, store.write_to).generation == mended.id


def test_a_withdrawn_generation_returns_when_it_is_asked_for(folder, writer, reader):
    _, second = release(writer, folder), release(writer, folder)
    rollback(writer)
    publish(writer, folder.write_to)
    download(reader, folder.read_from)
    rollback(writer, second.id)
    publish(writer, folder.write_to)
    assert download(reader, folder.read_from).generation == second.id


def test_a_restored_backup_takes_nobody_back_in_time(folder, writer, reader, tmp_path):
    old = release(writer, folder)
    shutil.copytree(folder.root, tmp_path / "backup")
    new = release(writer, folder)
    download(reader, folder.read_from)
    restore(folder, tmp_path / "backup")
    for index in writer, reader:
        with pytest.raises(Refused, match="records no rollback"):
            download(index, folder.read_from)
        assert whole(index) == new.id
    assert download(reader, folder.read_from, force=True).generation == old.id
    publish(writer, folder.write_to)
    assert download(reader, folder.read_from).generation == new.id


def test_a_restored_backup_does_not_undo_a_withdrawal(folder, writer, reader, tmp_path):
    good, _ = release(writer, folder), release(writer, folder)
    shutil.copytree(folder.root, tmp_path / "backup")
    rollback(writer)
    publish(writer, folder.write_to)
    download(reader, folder.read_from)
    restore(folder, tmp_path / "backup")
    with pytest.raises(Refused, match="withdrawn"):
        download(reader, folder.read_from)
    publish(writer, folder.write_to)
    assert download(Index(tmp_path / "new"), folder.read_from).generation == good.id


def test_a_reader_follows_a_remote_that_is_built_afresh_and_its_old_publisher_does_not(
    folder, writer, reader, tmp_path
):
    release(writer, folder)
    download(reader, folder.read_from)
    shutil.rmtree(folder.root)
    fresh = release(Index(tmp_path / "fresh"), folder)
    assert download(reader, folder.read_from).generation == fresh.id
    with pytest.raises(Refused, match="has lost"):
        download(writer, folder.read_from)


def test_the_remedy_for_two_writers_works(docdelta, tmp_path, tiny):
    first, second = (write(tmp_path / name, {"a.md": f"# {name}"}) for name in ("first", "second"))
    docdelta("update", first, "--index", "alice", "--model", tiny)
    docdelta("publish", "./remote", "--index", "alice")
    docdelta("download", "./remote", "--index", "bob")
    docdelta("update", second, "--index", "bob")
    docdelta("publish", "./remote", "--index", "bob")

    docdelta("update", write(first, {"b.md": "# More"}), "--index", "alice")
    refusal = docdelta("publish", "./remote", "--index", "alice", status=1).err
    docdelta(*refusal.split("`")[1].split()[1:])
    assert "second stays as it is" in docdelta("update", "--index", "alice").err
    docdelta("publish", "./remote", "--index", "alice")
    docdelta("download", "--index", "bob")
    assert [(info.name, info.pages) for info in active("bob").manifest.sources] == [
        ("first", 2),
        ("second", 1),
    ]
