"""However short the time limit is, each run gains on the last, and the build ends."""

import time

import pytest

from indexer.generations.home import locate
from indexer.update import pipeline
from tests.support.docs import write
from tests.support.lock_files import npm_project
from tests.support.registries import Registry, isolate

NAMES = ["ant", "bee", "cat"]


@pytest.fixture
def registry(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path / "user")
    with Registry() as registry:
        registry.make_default(monkeypatch)
        for name in NAMES:
            registry.add_npm(name, "1.0.0")
        yield registry


def progress():
    """Return how many packages can be searched, and how many chunks have their vectors."""
    active = locate("all").active()
    if active is None:
        return 0, 0
    return len(active.manifest.sources), active.manifest.chunks - active.manifest.waiting


@pytest.mark.parametrize("declared_in", ["package.json", "docdelta.toml"])
def test_each_run_reads_or_embeds_more_although_its_time_is_up_at_once(
    docdelta, registry, tiny, tmp_path, declared_in
):
    if declared_in == "package.json":
        write(tmp_path, npm_project(dict.fromkeys(NAMES, "1.0.0")))
        arguments = ["package.json"]
    else:
        write(tmp_path, {declared_in: "".join(f'[[sources]]\npackage = "npm:{n}@1.0.0"\n' for n in NAMES)})
        arguments = []
    arguments += ["--index", "all", "--model", tiny, "--time-limit", 1e-9]

    steps = [progress()]
    while (status := docdelta("update", *arguments, status=None).status) == 4:
        steps.append(progress())
        assert steps[-1] > steps[-2]
        if len(steps) == 2:  # A job in CI keeps the index's saved work, but not the downloads.
            docdelta("gc", "--packages")
    assert status == 0 and progress()[0] == len(NAMES)
    assert [packages for packages, _ in steps[:4]] == [0, 1, 2, 3]
    assert not locate("all").pending.exists()


def test_catching_up_leaves_time_to_embed(docdelta, tiny, tmp_path, monkeypatch):
    """On this clock, reading takes two hours and all else takes no time."""
    folder = write(tmp_path / "many", {f"{number}.md": f"# Page {number}" for number in range(60)})
    now, read = [time.monotonic()], pipeline.read_sources

    def slowly(*arguments):
        read(*arguments)
        now[0] += 7200

    monkeypatch.setattr(pipeline, "read_sources", slowly)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    docdelta("update", folder, "--model", tiny, "--time-limit", 60, status=4)
    docdelta("update", folder, "--model", tiny, "--time-limit", 60)
