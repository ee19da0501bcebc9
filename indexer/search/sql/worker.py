"""The process that runs one query in a locked-down DuckDB. It is a script, and imports nothing of ours.

It reads the catalog and the rows from stdin as Arrow streams, writes a line to say that it is ready, reads
the query as a line of JSON, and writes the reply as another. Its one argument is its memory in megabytes.
"""

import json
import os
import sys
import threading
from typing import Any

import duckdb
import pyarrow as pa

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


def main() -> None:
    database = duckdb.connect(config=_SETTINGS | {"memory_limit": f"{sys.argv[1]}MB"})
    for name in ("_catalog", "_rows"):
        database.register(name, pa.ipc.open_stream(sys.stdin.buffer).read_all())
    database.execute(_VIEWS)
    print("ready", flush=True)
    sql = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_exit_with_the_parent, daemon=True).start()
    print(json.dumps(_reply(database, sql)), flush=True)
    os._exit(0)


def _exit_with_the_parent() -> None:
    """If the parent dies, nothing holds this process to its limits, and stdin ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _reply(database: duckdb.DuckDBPyConnection, sql: str) -> dict[str, Any]:
    try:
        statements = database.extract_statements(sql)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            return {"error": "only one SELECT is allowed; query the tables `pages` and `chunks`"}
        result = database.sql(statements[0])
        if len(result.columns) > MAX_COLUMNS:
            return {"error": f"the result has over {MAX_COLUMNS:,} columns; select fewer"}
        return _fetch(result)
    except (duckdb.OutOfMemoryException, MemoryError):
        return {"out_of_memory": True}
    except (duckdb.Error, RecursionError, ValueError) as error:
        return {"error": " ".join(str(error).partition("\n\nLINE")[0].split())[:MAX_MESSAGE_CHARS]}


def _fetch(result: duckdb.DuckDBPyRelation) -> dict[str, Any]:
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


if __name__ == "__main__":
    main()
