"""LanceDB is imported without its REST client. Each test needs a process that has imported neither."""

import subprocess
import sys
from textwrap import dedent

USE_A_TABLE = """
import sys
from pathlib import Path

import pyarrow as pa

from indexer.generations.deriving import describe_files
from indexer.generations.editing import describe_fragments
from indexer.generations.index import Index
from indexer.generations.layout import Layout
from indexer.generations.manifest import Manifest, ModelInfo, encode
from indexer.generations.table import ROW, ChunkTable, schema

index = Index(Path(sys.argv[1]))
with index.lock(), index.staging() as folder:
    table = ChunkTable.create(folder, 2)
    rows = [{"id": number, "source": "docs", "terms": "pool size", "vector": [1, 2]} for number in range(3)]
    table.change([], [[pa.RecordBatch.from_pylist(rows, schema(2))]])
    table.change([0], [])
    manifest = Manifest(
        created="", sources=(), model=ModelInfo(name="", dimensions=2), chunks=2, writer={}, min_lancedb="0",
        files=describe_files(folder, None), layout=Layout(table=describe_fragments(table, None)),
    )
    folder = index.commit(folder, encode(manifest)).path
table = ChunkTable(folder)
table.preload()
found = table.match("terms", ["pool"], 5)
assert sorted(table.take(found[ROW].to_pylist(), ["id"])["id"].to_pylist()) == [1, 2]
assert len(table.read(["id"])) == sum(map(len, table.scan(["id"]))) == 2
"""


def run(folder, then):
    script = USE_A_TABLE + dedent(then)
    done = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_lancedb_needs_no_rest_client_for_what_we_ask_of_it(tmp_path):
    run(
        tmp_path,
        """
        from indexer.generations.unused_modules import UNUSED_MODULES

        assert "lance_namespace_urllib3_client" not in sys.modules
        for name in UNUSED_MODULES:
            assert not any(isinstance(value, type) for value in vars(sys.modules[name]).values()), name
        """,
    )


def test_a_program_that_imports_lancedb_too_gets_all_of_it(tmp_path):
    run(
        tmp_path,
        """
        import lancedb

        connection = lancedb.connect_namespace("dir", {"root": str(folder / "theirs")})
        assert isinstance(connection, lancedb.LanceNamespaceDBConnection | None)
        assert isinstance(connection, lancedb.LanceNamespaceDBConnection)
        assert not isinstance(table, lancedb.LanceNamespaceDBConnection)
        created = connection.create_namespace(["team"])
        connection.create_table("notes", [{"n": 1}], namespace_path=["team"])
        assert connection.open_table("notes", namespace_path=["team"]).count_rows() == 1

        import lance_namespace.errors
        from lance_namespace import *

        assert type(created) is CreateNamespaceResponse
        assert issubclass(lancedb.remote.errors.TableNotFoundError, lance_namespace.errors.TableNotFoundError)
        assert not hasattr(lance_namespace, "no_such_name")

        class Theirs(lancedb.LanceNamespaceDBConnection):
            pass

        assert Theirs.__bases__ == (type(connection),)
        assert issubclass(Theirs, lancedb.LanceNamespaceDBConnection)
        """,
    )


def test_only_what_a_stand_in_can_replace_is_deferred(tmp_path):
    """An `except` clause needs a real class, and arithmetic a real constant."""
    run(
        tmp_path,
        """
        import inspect

        import indexer.embedding.engine
        from indexer.system.deferring import _StandIn

        modules = list(sys.modules.values())
        held = [value for module in modules for value in vars(module).values() if type(value) is _StandIn]
        assert held
        for real in [stand_in.resolve() for stand_in in held]:
            assert inspect.isroutine(real) or not issubclass(real, BaseException), real
        """,
    )
