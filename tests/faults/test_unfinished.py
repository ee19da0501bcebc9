"""`kill -9` at the steps that write an unfinished generation, and at those that replace it."""

import pytest

from indexer.generations.maintenance import verify
from tests.support.docs import write
from tests.support.stopper import EXHAUSTIVE

PAGES = {f"{number}.md": f"# Pen {number}\n\nA quokka lives here.\n" for number in range(4)}


@pytest.mark.parametrize("saved", ["written 0", "updated 3"])
def test_a_killed_build_answers_and_resumes_to_the_same_generation(world, saved, tmp_path):
    index, stopper = world.writer, world.stopper
    command = ("update", write(tmp_path / "zoo", PAGES), *world.update[2:])

    def outcome():
        manifest = index.require_active().manifest
        files = [manifest.files[name] for name in ("cache.json", "changes.json", "pages.parquet")]
        return manifest.waiting, manifest.ancestors, files, index.history(), len(index.held())

    world.restore(saved)
    before = index.active()
    stopper.run(*command).json()
    expected = outcome()

    world.restore(saved)
    steps = [step for step in stopper.steps(*command, eager=True) if " interim:" in step[0]]
    answered = set()
    for step in steps if EXHAUSTIVE else [step for step in steps if step[0].startswith("os.rename")]:
        world.restore(saved)
        # The number of passes varies with the order in which the batches finish.
        stopper.run(*command, kill_at=step, eager=True)
        if (active := index.active()) != before:
            assert verify(index).damaged == {}
            hits = stopper.run("search", "quokka", "--source", "zoo", "--index", index.path).json()["hits"]
            assert "quokka" in hits[0]["text"]
            answered.add(active.manifest.waiting > 0)
            assert not active.manifest.waiting or index.finished() == before
        embedded = stopper.run(*command).json()["chunks"]["embedded"]
        assert active == before or embedded <= active.manifest.waiting
        assert outcome()[:-1] == expected[:-1], step
        assert len(index.held()) <= expected[-1] + 2
    assert True in answered
