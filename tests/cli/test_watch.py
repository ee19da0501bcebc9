"""`update --watch`, with the system's own notifications."""

import os
import queue
import shutil
import threading
from contextlib import contextmanager

import pytest

from indexer import Busy, DocdeltaError, Docs
from indexer.generations.home import locate
from indexer.system.watcher import Places, Watcher
from tests.support.docs import PAGES, active, write
from tests.support.git import Repo
from tests.support.lock_files import uv_project
from tests.support.registries import Registry, isolate
from tests.support.site import Site

NEW = {"new.md": "# New\n\nText."}


@contextmanager
def watching(docs, *arguments, **options):
    """Yield a function that waits for the next result which is an error, or changed the index."""
    results, stop = queue.Queue(), threading.Event()
    thread = threading.Thread(
        target=lambda: [results.put(each) for each in docs.watch(*arguments, stop=stop, **options)]
    )

    def following():
        while not (isinstance(result := results.get(timeout=60), DocdeltaError) or result.changed):
            pass
        return result

    thread.start()
    try:
        yield following
    finally:
        stop.set()
        thread.join()


def test_it_follows_edits_and_outlives_failures(docs, tiny):
    with watching(Docs("index"), docs, model=tiny) as following:
        assert following().pages.added == 4
        write(docs, {"deep/er/new.md": "# New\n\nText."})
        assert following().pages.added == 1

        shutil.rmtree(docs)
        assert isinstance(following(), DocdeltaError)
        write(docs, PAGES)
        while isinstance(result := following(), DocdeltaError):
            pass
        assert result.pages.removed == 1

        with locate("index").lock():
            write(docs, NEW)
            assert isinstance(following(), Busy)
        while isinstance(result := following(), Busy):
            pass
        assert result.pages.added == 1


def test_an_edit_reads_only_its_own_source_and_the_config_is_followed(docs, tiny, tmp_path):
    with Site({"/": "<h1>Home</h1><p>A page of a site.</p>"}) as site:
        config = tmp_path / "docdelta.toml"
        config.write_text(
            f'name = "both"\nmodel = "{tiny}"\n[[sources]]\nname = "web"\nsite = "{site.url("/")}"\n'
            '[[sources]]\nname = "guide"\nversion = "2"\nfolder = "docs"\nexclude = ["cache.md"]\n'
        )
        with watching(Docs(config=config)) as following:
            assert following().pages.added == 4
            requests, before = len(site.requests), active("both").manifest.sources
            write(docs, NEW)
            assert following().pages.added == 1
            assert len(site.requests) == requests
            after = active("both").manifest.sources
            assert [(each.config, each.from_config) for each in after] == [
                (each.config, True) for each in before
            ]

            text = config.read_text()
            config.write_text("[")
            assert "docdelta.toml" in str(following())
            more = write(tmp_path / "more", NEW)
            config.write_text(text + '[[sources]]\nname = "more"\nfolder = "more"\n')
            assert following().pages.added == 1
            write(more, {"next.md": "# Next\n\nText."})
            assert following().pages.added == 1


def test_a_lock_file_is_followed(tmp_path, tmp_path_factory, monkeypatch, docs, tiny):
    isolate(monkeypatch, tmp_path_factory.mktemp("user"))
    with Registry() as registry:
        registry.make_default(monkeypatch)
        for version in ("1.0", "2.0"):
            registry.add_python("alpha", version)
        app = write(tmp_path / "app", uv_project(alpha="1.0"))
        index = Docs("app")
        index.update(app / "pyproject.toml", model=tiny)
        index.update(docs)
        write(docs, NEW)
        with watching(index) as following:
            assert following().pages.added == 1
            write(app, {"uv.lock": uv_project(alpha="2.0")["uv.lock"]})
            assert [each.version for each in following().dependencies] == ["2.0"]


def test_its_own_writing_is_no_change(docs, tiny, monkeypatch):
    monkeypatch.setenv("DOCDELTA_HOME", str(docs / "home"))
    config = docs / "docdelta.toml"
    config.write_text(f'model = "{tiny}"\ncache = "cache.json"\n[[sources]]\nname = "a"\nfolder = "."\n')
    stop = threading.Event()
    results = Docs(docs / "index", config=config).watch(stop=stop)
    assert next(results).pages.added == 4
    assert (docs / "cache.json").exists()
    threading.Timer(1.5, stop.set).start()
    assert list(results) == []


def test_the_watcher_passes_over_tools_files_but_not_over_odd_names(tmp_path):
    folder = write(tmp_path / "node_modules/kit", {".git/index": "", "a.md": ""})
    watcher = Watcher(Places(frozenset({folder}), frozenset(), frozenset()), threading.Event())
    write(folder, {".git/index": "x", ".a.md.swp": "x"})
    assert watcher.wait(0.1) == set()
    for name in ("a.md", os.fsdecode(b"caf\xe9.md"), "b.md"):
        write(folder, {name: "x"})
        assert watcher.wait(30) == {folder}
    watcher.close()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["http://127.0.0.1:9/"], "there is nothing to watch"), ([".", "--dry-run"], "leave out --dry-run")],
)
def test_what_cannot_be_watched_is_refused_at_once(docdelta, home, arguments, cause):
    assert cause in docdelta("update", *arguments, "--watch", status=2).err
    assert not list(home.iterdir())


def until_change(rounds):
    return next(result for result in rounds if isinstance(result, DocdeltaError) or result.changed)


@pytest.fixture
def soon():
    """It stops a watch that would otherwise wait for ever."""
    stop = threading.Event()
    timer = threading.Timer(30, stop.set)
    timer.start()
    yield stop
    timer.cancel()


def test_a_source_that_is_removed_meanwhile_does_not_return(docs, tiny, tmp_path, soon):
    more, index = write(tmp_path / "more", NEW), Docs("index")
    index.update(docs, exclude="pool.md", model=tiny)
    index.update(more)
    rounds = index.watch(stop=soon)
    next(rounds)
    index.remove("docs")
    write(docs, NEW)
    write(more, {"next.md": "# Next\n\nText."})
    assert until_change(rounds).pages.added == 1
    assert [each.name for each in active("index").manifest.sources] == ["more"]


@pytest.mark.parametrize("action", ["delete", "remove", "freeze"])
def test_a_watch_ends_when_its_source_is_taken_away(docs, tiny, soon, action):
    index = Docs("index")
    rounds = index.watch(docs, version="1", model=tiny, stop=soon)
    next(rounds)
    if action == "freeze":
        index.update(docs, version="2")
    else:
        index.delete("index") if action == "delete" else index.remove("docs")
    before = locate("index").pointer()
    write(docs, NEW)
    assert "the watch has ended" in str(until_change(rounds))
    assert list(rounds) == []
    assert locate("index").pointer() == before


def test_the_first_rounds_options_undo_no_later_choice(docs, tiny, soon):
    index = Docs("index")
    rounds = index.watch(docs, clear_exclude=True, include=["**"], model=tiny, stop=soon)
    next(rounds)
    index.update(docs, exclude="pool.md")
    write(docs, NEW)
    assert until_change(rounds).pages.added == 1


def test_a_file_that_is_included_from_outside_the_folder_is_watched(tmp_path, tiny, soon):
    repo = Repo(tmp_path / "kit")
    repo.commit({"docs/use.rst": "Use\n===\n\n.. literalinclude:: ../example.py\n", "example.py": "old()"})
    index = Docs("index")
    rounds = index.watch(repo.path / "docs", model=tiny, stop=soon)
    next(rounds)
    write(repo.path, {"example.py": "newer()"})
    assert until_change(rounds).pages.changed == 1
    assert "newer()" in index.read("use.rst").text
