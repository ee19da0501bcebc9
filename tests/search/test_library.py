"""The library as a program uses it."""

import threading
import weakref

import pytest

from indexer.errors import Damaged, DocdeltaError, NotFound, UsageError
from indexer.generations.home import locate
from indexer.search.library import Library
from tests.support.docs import active


def test_indexes_are_given_by_name_path_or_function(built, home):
    for indexes in (["docs"], [home / "docs"], [locate("docs"), "docs"], lambda: ["docs"]):
        with Library(indexes) as library:
            assert [index.index for index in library.status().indexes] == ["docs"]
    with pytest.raises(UsageError, match="list"):
        Library("docs")


def test_closing_releases_threads_models_and_tables(built):
    threads = set(threading.enumerate())
    with Library(["docs"], idle_seconds=1000) as library:
        assert library.search("pool").hits
        table = weakref.ref(library.shelf.snapshots()[0].table)
        engine = library.models.engine(active("docs"))
        started = set(threading.enumerate()) - threads
    # LanceDB keeps one thread for the whole process.
    assert started
    assert [thread for thread in started if thread.is_alive() and "Lance" not in thread.name] == []
    assert table() is None
    with pytest.raises(DocdeltaError, match="closed"):
        engine.embed(["pool"])
    with pytest.raises(UsageError, match="closed"):
        library.search("pool")
    library.close()


def test_errors_have_types_and_remedies(built):
    with Library(["docs"]) as library:
        for call in (
            lambda: library.read("absent.md"),
            lambda: library.read("pool.md#absent"),
            lambda: library.search("pool", source="absent"),
            lambda: library.search("pool", version="9"),
            lambda: library.changes("absent"),
            Library(["absent"]).status,
        ):
            with pytest.raises(NotFound) as raised:
                call()
            assert raised.value.remedy
        with pytest.raises(UsageError, match="code"):
            library.search("pool", language="python")
    (active("docs").path / "pages.parquet").write_bytes(b"")
    with Library(["docs"]) as library, pytest.raises(Damaged, match=r"pages\.parquet"):
        library.search("pool")
