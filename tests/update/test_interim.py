"""A new source can be searched while it is being embedded, and nothing else is the worse for it."""

import shutil
import sqlite3
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from indexer.generations.home import locate
from indexer.sources.package.gathering import Gathering
from indexer.update import pacing, pipeline
from tests.support.docs import active, contents, files_under, library, write
from tests.support.lock_files import uv_project
from tests.support.registries import Registry, isolate
from tests.support.site import Site
from tests.support.unfinished import be_eager, watch_activations

ZOO = {f"{number}.md": f"# Pen {number}\n\nA quokka.\n\n## Food\n\nLeaf {number}.\n" for number in range(8)}


@pytest.fixture
def update(docdelta, tiny):
    def run(*arguments, index="all", model=tiny, status=0):
        return docdelta("update", *arguments, "--model", model, "--index", index, "--json", status=status)

    return run


@pytest.fixture
def stop(update):
    return lambda *arguments, **options: update(*arguments, "--time-limit", "1e-9", status=4, **options)


@pytest.fixture
def zoo(tmp_path):
    return write(tmp_path / "zoo", ZOO)


@pytest.fixture
def shown(monkeypatch):
    """For each generation that becomes active, its sources and whether it is unfinished."""
    return watch_activations(
        monkeypatch, lambda each: ([info.label for info in each.manifest.sources], each.manifest.waiting > 0)
    )


@pytest.fixture
def registry(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path / "user")
    with Registry() as registry:
        registry.make_default(monkeypatch)
        for name, version in [("ant", "1.0"), ("ant", "2.0"), ("bee", "1.0"), ("cat", "1.0")]:
            guides = {f"docs/{number}.md": f"# {name} {version}\n\nRule {number}.\n" for number in range(4)}
            registry.add_python(name, version, source=guides)
        yield registry


def test_a_new_source_answers_while_it_is_embedded_with_its_openings_first(update, zoo, monkeypatch):
    be_eager(monkeypatch.setattr)

    def look(generation):
        embedded = [row for row in contents("all")[0] if any(row["vector"])]
        openings = sum(not row["headings"] for row in embedded)
        return generation.manifest.waiting, openings, library("all").search("quokka").hits[0].text

    seen = watch_activations(monkeypatch, look)
    assert update(zoo).err.count("zoo can be searched now") == 1
    waiting = [each[0] for each in seen]
    assert len(waiting) >= 3
    assert waiting == sorted(set(waiting), reverse=True)
    assert waiting[-1] == 0
    assert seen[0][1] == 16 - waiting[0]
    assert all("quokka" in text for _, _, text in seen)


def test_a_small_job_writes_one_generation(update, zoo, shown):
    assert "can be searched" not in update(zoo).err
    assert shown == [(["zoo"], False)]


@pytest.mark.parametrize("arguments", [(), ("zoo",)])
def test_a_stopped_build_resumes_with_its_settings_and_model(docdelta, stop, zoo, arguments):
    stop(zoo, "--name", "pens", "--include", "[0-5].md")
    model, waiting = active("all").manifest.model, active("all").manifest.waiting
    # The unfinished generation has every vector so far.
    shutil.rmtree(locate("all").pending)
    report = docdelta("update", *arguments, "--index", "all", "--json").json
    assert (report["pages"]["added"], report["chunks"]["embedded"]) == (6, waiting)
    manifest = active("all").manifest
    assert ([info.name for info in manifest.sources], manifest.model) == (["pens"], model)
    assert (manifest.waiting, manifest.ancestors) == (0, ())


def test_what_a_stopped_build_showed_is_not_guarded_and_leaves_no_trace(update, stop, zoo, home):
    write(zoo, {"secret.md": "# Wombat"})
    stop(zoo)
    assert update(zoo, "--include", "0.md").json["pages"] == {
        "added": 1,
        "changed": 0,
        "removed": 0,
        "unchanged": 0,
        "failed": 0,
    }
    assert locate("all").held() == [active("all").id]
    assert not any(b"Wombat" in data for data in files_under(home).values())


def test_changed_pages_new_versions_and_new_names_wait_for_their_vectors(update, zoo, shown, monkeypatch):
    update(zoo)
    be_eager(monkeypatch.setattr)
    for number, options in enumerate([(), ("--name", "pens"), ("--version", "2")]):
        write(zoo, {name: text.replace("Pen", f"Pen {number}") for name, text in ZOO.items()})
        update(zoo, *options)
    assert [is_unfinished for _, is_unfinished in shown] == [False] * 4


def test_the_old_model_serves_a_new_source_until_the_new_one_is_done(update, stop, docs, zoo, model):
    update(docs)
    old, rows = active("all").manifest, contents("all")[0]
    stop(zoo, model=model)
    assert (active("all").manifest.model, active("all").manifest.waiting) == (old.model, 16)
    assert [row for row in contents("all")[0] if row["source"] == "docs"] == rows
    update(zoo, model=model)
    assert active("all").manifest.model != old.model
    assert all(any(row["vector"]) for row in contents("all")[0])


def test_an_unfinished_source_outlasts_the_work_on_others(docdelta, update, stop, docs, zoo):
    update(docs)
    stop(zoo)
    waiting, index = active("all").manifest.waiting, locate("all")
    assert not update(docs).json["changed"]
    edited = update(write(docs, {"new.md": "# New"}))
    assert "zoo is still unfinished" in edited.err
    assert edited.json["chunks"]["embedded"] == 1
    docdelta("gc", "--compact", "--index", "all")
    docdelta("remove", "docs", "--index", "all")
    assert index.finished().manifest.sources == ()
    assert active("all").manifest.waiting == waiting
    assert "quokka" in library("all").search("quokka").hits[0].text
    assert update(zoo).json["chunks"]["embedded"] == waiting
    assert len(active("all").manifest.ancestors) == 4
    assert not index.pending.exists()


@pytest.mark.parametrize("command", [("remove", "zoo"), ("rollback",)])
def test_giving_up_an_unfinished_source_brings_back_the_last_generation(
    docdelta, update, stop, docs, zoo, command
):
    update(docs)
    update(write(docs, {"new.md": "# New"}))
    index, finished, held = locate("all"), active("all"), locate("all").held()
    stop(zoo)
    docdelta(*command, "--index", "all")
    assert (active("all"), index.held()) == (finished, held)
    assert not index.pending.exists()
    docdelta("rollback", "--index", "all")
    assert active("all").id == finished.manifest.ancestors[0]


def test_pending_does_not_grow_while_a_stopped_source_waits(update, stop, docs, zoo):
    def waiting_vectors():
        (path,) = locate("all").pending.glob("*.sqlite")
        with closing(sqlite3.connect(path)) as database:
            return database.execute("SELECT count(*) FROM vectors").fetchone()

    update(docs)
    stop(zoo)
    before = waiting_vectors()
    update(write(docs, {"new.md": "# New\n\nText."}))
    assert waiting_vectors() == before


def test_sources_of_an_index_that_was_never_finished_can_be_removed(docdelta, stop, docs, zoo):
    stop(zoo)
    stop(docs)
    docdelta("gc", "--compact", "--index", "all")
    assert [info.name for info in active("all").manifest.sources] == ["docs", "zoo"]
    docdelta("remove", "zoo", "--index", "all")
    assert [info.name for info in active("all").manifest.sources] == ["docs"]
    docdelta("remove", "docs", "--index", "all")
    assert (active("all").manifest.sources, active("all").manifest.waiting) == ((), 0)


def test_a_config_may_drop_an_unfinished_source_freely(update, stop, docs, zoo, tmp_path):
    config = write(tmp_path, {"a.toml": '[[sources]]\nname = "docs"\nfolder = "docs"\n'}) / "a.toml"
    update("--config", config)
    finished, text = active("all"), config.read_text()
    config.write_text(f'{text}[[sources]]\nname = "zoo"\nfolder = "zoo"\n')
    stop("--config", config)
    config.write_text(text)
    update("--config", config)
    assert active("all") == finished


def test_a_crawl_holds_back_no_folder_and_its_failure_leaves_the_index_as_it_was(
    update, docs, zoo, tmp_path, shown
):
    update(docs)
    finished = active("all")
    with Site() as site:
        sources = [f'name = "web"\nsite = "{site.url("/docs/")}"', 'name = "zoo"\nfolder = "zoo"']
        write(tmp_path, {"a.toml": "".join(f"[[sources]]\n{each}\n" for each in sources)})
        update("--config", "a.toml", status=1)
    assert shown[1:] == [(["docs", "zoo"], True), (["docs"], False)]
    assert locate("all").held() == [finished.id]


def test_dependencies_answer_as_they_are_read_and_an_upgrade_waits(
    update, registry, tmp_path, shown, monkeypatch
):
    be_eager(monkeypatch.setattr)
    file = write(tmp_path / "app", uv_project(ant="1.0", bee="1.0")) / "pyproject.toml"
    update(file)
    assert [(len(labels), is_unfinished) for labels, is_unfinished in shown[:2]] == [(1, True), (2, True)]

    shown.clear()
    write(file.parent, uv_project(ant="2.0", bee="1.0", cat="1.0"))
    update(file)
    assert {tuple(labels) for labels, _ in shown[:-1]} == {("ant@1.0", "bee@1.0", "cat@1.0")}
    assert shown[-1] == (["ant@1.0", "ant@2.0", "bee@1.0", "cat@1.0"], False)


def test_a_slow_dependency_holds_back_no_other(update, registry, tmp_path, monkeypatch):
    be_eager(monkeypatch.setattr)
    others_answer, reach = threading.Event(), Gathering.reach

    def slow_for_the_first(gathering, steps):
        assert gathering.config.name != "ant" or others_answer.wait(60)
        reach(gathering, steps)

    def look(generation):
        if [info.name for info in generation.manifest.sources] == ["bee", "cat"]:
            others_answer.set()

    monkeypatch.setattr(Gathering, "reach", slow_for_the_first)
    watch_activations(monkeypatch, look)
    file = write(tmp_path / "app", uv_project(ant="1.0", bee="1.0", cat="1.0")) / "pyproject.toml"
    reports = update(file).json["dependencies"]
    assert [each["name"] for each in reports if each["outcome"] == "indexed"] == ["ant", "bee", "cat"]
    assert len(registry.requests) == len(set(map(str, registry.requests)))


def test_the_default_model_is_fetched_while_sources_are_read(docdelta, zoo, tiny, monkeypatch):
    asked, read = threading.Event(), pipeline.read_sources
    monkeypatch.setattr("indexer.update.model.obtain", lambda name: asked.set() or tiny)
    docdelta("update", zoo / "missing", status=1)
    assert not asked.is_set()

    def slowly(*arguments):
        assert asked.wait(60)
        read(*arguments)

    monkeypatch.setattr("indexer.update.model.FETCH_AFTER_SECONDS", 0)
    monkeypatch.setattr(pipeline, "read_sources", slowly)
    docdelta("update", zoo)


def test_an_unfinished_index_lends_no_zeros(update, stop, registry):
    update("pypi:ant@1.0", index="whole")
    shutil.move(locate("whole").path, "whole")
    stop("pypi:ant@1.0", index="lender")
    assert update("pypi:ant@1.0").json["chunks"]["embedded"] == active("lender").manifest.waiting
    assert contents("all") == contents("./whole")


@pytest.mark.parametrize(
    ("texts", "per_second", "cost"), [(60_000, 60, 6), (20_000, 60, 1), (3000, 100, 0.3), (60_000, 3000, 6)]
)
def test_the_steps_come_at_once_and_within_their_share(monkeypatch, texts, per_second, cost):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(pacing, "monotonic", lambda: clock.now)
    interim = SimpleNamespace(seconds=0, has_arrivals=lambda: True, is_up_to_date=lambda: False)
    pace, steps = pacing.EmbeddingPace(interim, texts, gains_vectors=True), []
    for left in range(texts - 8, -1, -8):
        clock.now += 8 / per_second
        if pace.is_due(left):
            steps.append(clock.now)
            clock.now, interim.seconds = clock.now + cost, cost
    assert len(steps) * cost <= 0.05 * texts / per_second
    assert steps[0] < 1 if per_second < 1000 else not steps
