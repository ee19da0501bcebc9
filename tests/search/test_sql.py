import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

import psutil
import pytest

from indexer.errors import Busy, DocdeltaError
from indexer.search.sql import running, worker
from tests.search.conftest import MANUAL
from tests.support.docs import library, write


def workers():
    found = set()
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if "duckdb" in child.cmdline():
                found.add(child)
    return found


def test_both_tables_have_the_documented_columns(manual):
    columns = "source, version, url, language, text"
    assert manual.sql(f"SELECT {columns} FROM pages WHERE path = 'long.md'").rows == [
        ["manual", "", "long.md", "", MANUAL["long.md"]]
    ]
    found = manual.sql(f"SELECT ordinal, headings, {columns} FROM chunks WHERE anchor = 'sizing';").rows
    assert [row[:2] for row in found] == [[1, ["Sizing"]]]


@pytest.mark.parametrize(
    "text",
    [
        "COPY (SELECT 1) TO '{0}/out.csv'",
        "SELECT * FROM read_text('{0}/secret.csv')",
        "SELECT * FROM '{0}/secret.csv'",
        "SELECT * FROM glob('{0}/*')",
        "SELECT * FROM read_csv('http://127.0.0.1:9/a.csv')",
        "SELECT getenv('HOME')",
        "SELECT * FROM enable_logging()",
        "SELECT 1; SELECT 2",
        "ATTACH '{0}/new.db'",
        "INSTALL httpfs",
        "SET enable_external_access = true",
        "DROP VIEW pages",
        "SELEC 1",
        "",
    ],
)
def test_anything_but_one_select_on_the_index_is_refused(manual, tmp_path, text):
    (tmp_path / "secret.csv").write_text("a\n1")
    with pytest.raises(DocdeltaError):
        manual.sql(text.format(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["secret.csv"]


def test_rows_cells_and_the_whole_result_are_limited(manual):
    many = manual.sql("SELECT * FROM range(1000000000)")
    assert (len(many.rows), many.truncated) == (worker.MAX_ROWS, True)
    wide = manual.sql("SELECT repeat('x', 30000), repeat('y', 30000) FROM range(1000)")
    assert (len(wide.rows[0][0]), wide.truncated) == (worker.MAX_CELL_CHARS + 1, True)
    assert 0 < sum(len(cell) for row in wide.rows for cell in row) <= worker.MAX_RESULT_CHARS


@pytest.mark.parametrize(
    ("text", "limit", "value", "cause"),
    [
        ("SELECT levenshtein(repeat('a', 400000), repeat('b', 400000))", "MAX_SECONDS", 0.3, "seconds"),
        ("SELECT len(range(100000000))", "MAX_MEGABYTES", 50, "50 MB"),
        ("SELECT list(range) FROM range(100000000)", "MAX_MEGABYTES", 50, "50 MB"),
    ],
)
def test_a_query_is_stopped_at_its_limits(manual, monkeypatch, text, limit, value, cause):
    monkeypatch.setattr(running, limit, value)
    manual.sql("SELECT 1")
    before = workers()
    with pytest.raises(DocdeltaError, match=cause):
        manual.sql(text)
    assert workers() < before
    monkeypatch.undo()
    assert manual.sql("SELECT count(*) > 0 FROM chunks").rows == [[True]]


def test_a_worker_serves_many_queries_and_follows_updates(built, docs):
    count, before = "SELECT count(*) FROM pages", workers()
    with library("docs") as searched:
        [[pages]] = searched.sql(count).rows
        (first,) = workers() - before
        assert (searched.sql(count).rows, workers() - before) == ([[pages]], {first})
        first.kill()
        assert searched.sql(count).rows == [[pages]]
        write(docs, {"new.md": "# New"})
        built()
        assert searched.sql(count).rows == [[pages + 1]]
    assert workers() <= before


def test_a_query_leaves_nothing_for_the_next(manual):
    manual.sql("SELECT setseed(0.5)")
    first = manual.sql("SELECT random()").rows
    manual.sql("SELECT setseed(0.5)")
    assert manual.sql("SELECT random()").rows != first


def test_an_idle_worker_ends(built, monkeypatch):
    monkeypatch.setattr(running, "IDLE_SECONDS", 0)
    before, searched = workers(), library("docs")
    searched.sql("SELECT 1")
    _, alive = psutil.wait_procs(workers() - before, timeout=60)
    assert not alive


def test_only_a_few_queries_wait_for_their_turn(manual):
    with ThreadPoolExecutor(running.MAX_QUERIES + 1) as pool:
        with running._turn:
            calls = [pool.submit(manual.sql, "SELECT 1") for _ in range(running.MAX_QUERIES + 1)]
            refused = next(as_completed(calls))
        assert isinstance(refused.exception(), Busy)
        assert [call.result().rows for call in calls if call is not refused] == [[[1]]] * running.MAX_QUERIES


def test_a_missing_extra_is_named(docdelta, manual_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "indexer.search.sql.running")
    monkeypatch.setitem(sys.modules, "duckdb", None)
    assert "'sql' extra" in docdelta("sql", "SELECT 1", "--index", manual_path, status=1).err
