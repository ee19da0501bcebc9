import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from indexer.generations.files import link_or_copy
from indexer.generations.index import Index
from indexer.generations.maintenance import clean_up, gc
from indexer.generations.manifest import encode, pointer_to
from indexer.remotes import download
from indexer.search.library import Library
from indexer.search.opening.snapshot import Snapshot
from tests.support.scenarios import ANIMALS


def test_a_second_writer_is_refused_and_readers_are_not(world):
    world.begin("update")
    index = ("--index", world.writer.path)
    with world.writer.lock():
        for command in (
            world.update,
            world.publish,
            ("download", world.remote, *index),
            ("rollback", *index),
            ("gc", *index),
            ("gc", "--compact", *index),
        ):
            result = world.stopper.run(*command)
            assert (result.status, "another process is writing" in result.err) == (1, True)
        assert world.stopper.run("verify", *index).json()["ok"]
        assert world.edition(world.writer) == 2


def test_two_updates_at_once_make_one_generation(world):
    world.begin("update")
    parent = world.writer.active().id
    results = world.stopper.together([world.update, world.update])
    assert all(result.status == 0 or "another process is writing" in result.err for result in results)
    assert world.edition(world.writer) == 3
    assert world.writer.active().manifest.ancestors[0] == parent


def test_of_two_publishers_at_once_one_wins(world):
    world.begin("publish")
    rival = Index(world.root / "rival")
    download(rival, str(world.remote))
    world.write_docs(4)
    world.stopper.run("update", world.docs, "--index", rival.path).json()
    results = world.stopper.together([world.publish, ("publish", world.remote, "--index", rival.path)])
    winner, loser = sorted(results, key=lambda result: result.status)
    assert (loser.status, "does not descend" in loser.err) == (1, True)
    assert world.fetch() == winner.json()["generation"]


def test_queries_through_fifty_generations_with_clean_up(world, tmp_path):
    editions = []
    for edition in range(4):
        world.restore(f"updated {edition}")
        active = world.writer.active()
        editions.append((active.path.rename(tmp_path / str(edition)), active.manifest))
    index, animal_of = Index(world.root / "changing"), {}

    def change(number):
        path, manifest = editions[number % 4]
        data = encode(replace(manifest, created=f"2026-01-01T00:00:{number:02}+00:00"))
        animal_of[pointer_to(data).generation] = ANIMALS[number % 4]
        with index.lock(), index.staging() as staged:
            for name in manifest.files:
                link_or_copy(path / name, staged / name)
            index.commit(staged, data)
            clean_up(index, keep=1)  # Harsher than the automatic one, which spares the previous generation.

    library, answered, finished = Library(lambda: [index]), threading.Event(), threading.Event()

    def ask():
        seen = set()
        try:
            while not finished.is_set():
                hits = library.search("mascot", limit=10).hits
                (generation,) = {hit.generation for hit in hits}
                assert {a for a in ANIMALS for hit in hits if a in hit.text} == {animal_of[generation]}
                assert "mascot" in library.read("0.md").text
                seen.add(generation)
                answered.set()
        finally:
            finished.set()
            answered.set()
        return seen

    change(0)
    with ThreadPoolExecutor() as pool:
        askers = [pool.submit(ask) for _ in range(3)]
        try:
            for number in range(1, 51):
                answered.clear()
                if not finished.is_set():
                    answered.wait()
                change(number)
        finally:
            finished.set()
    assert len(set().union(*(asker.result() for asker in askers))) > 10
    assert len(index.held()) == 1


@pytest.mark.parametrize("moment", ["before", "after"])
def test_changes_outlives_the_clean_up_of_the_generation_before(world, monkeypatch, moment):
    world.restore("updated 3")
    index, load = world.writer, Snapshot.__init__
    parent = index.active().manifest.ancestors[0]

    def load_beside_gc(snapshot, generation):
        if generation.id == parent and moment == "before":
            gc(index, keep=1)
        load(snapshot, generation)
        if generation.id == parent:
            gc(index, keep=1)

    monkeypatch.setattr(Snapshot, "__init__", load_beside_gc)
    changes = Library(lambda: [index]).changes(diffs=True)
    assert parent not in index.held()
    assert [page.kind for page in changes.pages] == ["changed"] * world.pages
