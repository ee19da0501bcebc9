"""The worker process holds the tables, and gives each query a locked-down DuckDB of its own."""

import json
import os
import threading
from typing import TYPE_CHECKING, Any

import psutil
import pyarrow as pa

if TYPE_CHECKING:
    import duckdb

MAX_ROWS = 1000
MAX_CELL_CHARS = 20_000
MAX_RESULT_CHARS = 5_000_000
MAX_COLUMNS = 1000
MAX_MESSAGE_CHARS = 500
"""An error's message and a column's name are cut to this."""

_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "secret_directory": "none",
    "threads": 2,
}
_VIEWS = """
CREATE VIEW _placed AS
    SELECT source, version, key AS path, url, title, language, ordinal, _rows.* EXCLUDE (id)
    FROM (SELECT *, unnest(chunks) AS id, generate_subscripts(chunks, 1) - 1 AS ordinal FROM _catalog)
    JOIN _rows USING (id);
CREATE VIEW chunks AS SELECT * EXCLUDE (glue, lead, trail) FROM _placed;
CREATE VIEW pages AS
    SELECT source, version, path, url, title, language, count(*) AS chunks,
        string_agg(
            if(ordinal = 0, '', glue) || substr(text, lead + 1, length(text) - lead - trail),
            '' ORDER BY ordinal
        ) AS text
    FROM _placed GROUP BY source, version, path, url, title, language;
SET enable_progress_bar = false;
SET lock_configuration = true;
"""
_held: dict[str, Any] = {}


def load(key: object, catalog: pa.Table, rows: pa.Table) -> int:
    """Keep the tables that `key` stands for, and return the size of this process with them."""
    _held.update(key=key, _catalog=catalog, _rows=rows)
    threading.Thread(target=_exit_with, args=(psutil.Process(os.getppid()),), daemon=True).start()
    return size_with(key)


def size_with(key: object) -> int:
    """Return the resident bytes of this process, or 0 unless it has the tables that `key` stands for."""
    return psutil.Process().memory_info().rss if _held.get("key") == key else 0


def reply(sql: str, megabytes: int) -> dict[str, Any]:
    import duckdb

    with duckdb.connect(config=_SETTINGS | {"memory_limit": f"{megabytes}MB"}) as database:
        for name in ("_catalog", "_rows"):
            database.register(name, _held[name])
        database.execute(_VIEWS)
        try:
            return _select(database, sql)
        except duckdb.OutOfMemoryException as error:
            raise MemoryError from error
        except (duckdb.Error, RecursionError, ValueError) as error:
            return {"error": " ".join(str(error).partition("\n\nLINE")[0].split())[:MAX_MESSAGE_CHARS]}


def _exit_with(parent: psutil.Process) -> None:
    """If the parent dies, nothing holds a query to its limits."""
    parent.wait()
    os._exit(1)


def _select(database: "duckdb.DuckDBPyConnection", sql: str) -> dict[str, Any]:
    import duckdb

    statements = database.extract_statements(sql)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        return {"error": "only one SELECT is allowed; query the tables `pages` and `chunks`"}
    result = database.sql(statements[0])
    if len(result.columns) > MAX_COLUMNS:
        return {"error": f"the result has over {MAX_COLUMNS:,} columns; select fewer"}
    return _fetch(result)


def _fetch(result: "duckdb.DuckDBPyRelation") -> dict[str, Any]:
    """Values leave DuckDB as text, cut to size, and numbers, lists and the like are read back as JSON."""
    is_text = [str(kind) == "VARCHAR" for kind in result.types]
    texts = (
        f"#{number}" if text else f"to_json(#{number})::VARCHAR" for number, text in enumerate(is_text, 1)
    )
    cut = result.limit(MAX_ROWS + 1).project(", ".join(f"left({text}, {MAX_CELL_CHARS})" for text in texts))
    rows: list[list[Any]] = []
    room = MAX_RESULT_CHARS
    found = cut.fetchall()
    for row in found[:MAX_ROWS]:
        room -= sum(len(cell or "") + 1 for cell in row)
        if room < 0:
            break
        rows.append(list(map(_value, row, is_text)))
    columns = [name[:MAX_MESSAGE_CHARS] for name in result.columns]
    return {"columns": columns, "rows": rows, "truncated": len(rows) < len(found)}


def _value(cell: str | None, is_text: bool) -> Any:
    if cell is not None and len(cell) == MAX_CELL_CHARS:
        return cell + "…"
    return cell if is_text or cell is None else json.loads(cell, parse_constant=str)
