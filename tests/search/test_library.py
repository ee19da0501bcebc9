"""The library as a program uses it."""

import threading
import weakref

import pytest

from indexer import Docs
from indexer.errors import Damaged, DocdeltaError, NotFound, UsageError
from indexer.generations.home import locate
from tests.support.docs import active


def test_indexes_are_given_by_name_or_path(built, home):
    for indexes in (["docs"], [home / "docs"], [locate("docs"), "docs"], "docs", home / "docs"):
        with Docs(indexes) as library:
            assert [index.index for index in library.status().indexes] == ["docs"]


def test_closing_releases_threads_models_and_tables(built):
    threads = set(threading.enumerate())
    with Docs(["docs"], idle_seconds=1000) as library:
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
    with Docs(["docs"]) as library:
        for call in (
            lambda: library.read("absent.md"),
            lambda: library.read("pool.md#absent"),
            lambda: library.search("pool", source="absent"),
            lambda: library.search("pool", version="9"),
            lambda: library.changes("absent"),
            Docs(["absent"]).status,
        ):
            with pytest.raises(NotFound) as raised:
                call()
            assert raised.value.remedy
        with pytest.raises(UsageError, match="code"):
            library.search("pool", language="python")
    (active("docs").path / "pages.parquet").write_bytes(b"")
    with Docs(["docs"]) as library, pytest.raises(Damaged, match=r"pages\.parquet"):
        library.search("pool")
