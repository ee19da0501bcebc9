"""What holds for every kind of remote."""

import json

import pytest

from indexer.errors import DocdeltaError
from indexer.generations.index import Index
from indexer.generations.maintenance import rollback, verify
from indexer.remotes import download, downloading, publish, publishing
from tests.support.generations import advance, blob, whole

BASE = "chunks.lance/data/base.lance"


def head(store):
    return json.loads(store.get("current.json"))["generation"]


def generations(store):
    return {path.split("/")[1] for path in store.paths() if path.startswith("generations/")}


def size(generation, *names):
    return sum((generation.path / name).stat().st_size for name in names)


def before_first_call(monkeypatch, module, name, action):
    original = getattr(module, name)

    def wrapper(*args, **kwargs):
        monkeypatch.setattr(module, name, original)
        action()
        return original(*args, **kwargs)

    monkeypatch.setattr(module, name, wrapper)


def test_only_new_bytes_move(store, writer, reader):
    first = advance(writer)
    seen = []
    sent = publish(writer, store.write_to)
    fetched = download(reader, store.read_from, progress=lambda *pair: seen.append(pair))
    assert whole(reader) == first.id == sent.generation == fetched.generation
    assert (
        sent.bytes_transferred
        == fetched.bytes_transferred
        == first.manifest.size + size(first, "manifest.json")
    )
    assert (seen[0], seen[-1]) == ((0, first.manifest.size), (first.manifest.size, first.manifest.size))

    renamed_and_twins = {
        BASE: None,
        "chunks.lance/moved": blob("base"),
        "a": blob(1.5),
        "b": blob(1.5),
        "empty": b"",
    }
    second = advance(writer, renamed_and_twins)
    for transfer in publish(writer, store.write_to), download(reader, store.read_from):
        assert transfer.files_transferred == 4
        assert transfer.bytes_transferred == size(second, "a", "cache.json", "manifest.json")
    assert whole(reader) == second.id
    assert store.get(f"generations/{second.id}/b") == blob(1.5)

    for transfer in publish(writer, store.write_to), download(reader, store.read_from):
        assert (transfer.files_transferred, transfer.bytes_transferred, transfer.changed) == (0, 0, False)


def test_nothing_published(store, reader):
    with pytest.raises(DocdeltaError, match="nothing is published"):
        download(reader, store.read_from)
    assert download(reader, store.read_from, allow_missing=True).generation is None
    assert not reader.path.exists()


def test_old_generations_go_and_kept_ones_can_be_pinned(store, writer, reader):
    ids = []
    for _ in range(4):
        ids.append(advance(writer, {}).id)
        publish(writer, store.write_to)
    assert generations(store) == set(ids[1:])
    with pytest.raises(DocdeltaError, match="only the last few"):
        download(reader, store.read_from, generation=ids[0])
    download(reader, store.read_from, generation=ids[1])
    assert whole(reader) == ids[1]
    download(reader, store.read_from)
    assert whole(reader) == ids[3]


def test_users_follow_a_published_rollback(store, writer, reader):
    good = advance(writer)
    publish(writer, store.write_to)
    advance(writer)
    publish(writer, store.write_to)
    download(reader, store.read_from)
    rollback(writer)
    assert publish(writer, store.write_to).bytes_transferred == 0
    download(reader, store.read_from)
    assert whole(reader) == head(store) == good.id


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (blob("base")[:-1], "cut short"),
        (blob("base") + b"x", "longer"),
        (blob("other"), "SHA-256"),
        (None, "lacks"),
    ],
    ids=["truncated", "extended", "altered", "deleted"],
)
def test_a_damaged_remote_file_is_refused_and_republished(store, writer, reader, data, complaint):
    old = advance(writer, {BASE: blob("old")})
    publish(writer, store.write_to)
    download(reader, store.read_from)
    new = advance(writer, {BASE: blob("base")})
    publish(writer, store.write_to)
    path = f"generations/{new.id}/{BASE}"
    store.delete(path) if data is None else store.put(path, data)
    with pytest.raises(DocdeltaError, match=complaint):
        download(reader, store.read_from)
    assert whole(reader) == old.id

    publish(writer, store.write_to)
    download(reader, store.read_from)
    assert whole(reader) == new.id


def test_download_repairs(store, writer, reader):
    advance(writer)
    publish(writer, store.write_to)
    download(reader, store.read_from)
    path = reader.active().path
    (path / BASE).write_bytes(blob("other"))
    (path / "cache.json").unlink()
    (path / "chunks.lance/stray").touch()
    assert verify(reader).damaged == {
        BASE: "altered",
        "cache.json": "missing",
        "chunks.lance/stray": "not in the manifest",
    }
    assert download(reader, store.read_from).files_transferred == 2
    assert whole(reader) == head(store)


def test_the_remote_changes_mid_download(store, writer, reader, monkeypatch):
    """One publish leaves the download alone. Enough of them to expire its generation make it follow."""

    def publishes(count):
        for _ in range(count):
            advance(writer, {})
            publish(writer, store.write_to)

    publishes(1)
    first = head(store)
    before_first_call(monkeypatch, downloading, "fetch_generation", lambda: publishes(1))
    download(reader, store.read_from)
    assert whole(reader) == first

    second = head(store)
    before_first_call(monkeypatch, downloading, "fetch_generation", lambda: publishes(3))
    download(reader, store.read_from)
    assert second not in generations(store)
    pinned_to_a_commit = hasattr(store, "hub")
    assert whole(reader) == (second if pinned_to_a_commit else head(store))


@pytest.mark.parametrize("first_publish", [True, False])
def test_of_two_racing_publishers_one_wins(store, writer, reader, tmp_path, monkeypatch, first_publish):
    if not first_publish:
        advance(writer)
        publish(writer, store.write_to)
        download(reader, store.read_from)
    loser, winner = advance(writer), advance(reader)
    before_first_call(monkeypatch, publishing, "_plan", lambda: publish(reader, store.write_to))
    with pytest.raises(DocdeltaError, match=f"has generation {winner.id}"):
        publish(writer, store.write_to)
    download(third := Index(tmp_path / "third"), store.read_from)
    assert whole(third) == winner.id

    publish(writer, store.write_to, force=True)
    assert head(store) == loser.id
