"""Read all that a folder of generations holds, as someone who looks for deleted text would."""

import gzip
import json
import re
import shutil
import tempfile
from pathlib import Path

import lancedb
import pyarrow as pa
import pyarrow.parquet as pq

from indexer.generations.manifest import describe_file

MARK = re.compile(r"zq\d+x")
_decoded = {}


def marks_in(folder):
    """Every marked word in any file: in its bytes, or once it is decoded, deleted rows included."""
    found, manifests = set(), Path(folder).glob("generations/*/manifest.json")
    # These are decoded below. In their compressed bytes, scraps of two words can spell a third.
    compressed = {*Path(folder).glob("generations/*/**/*.parquet")} | {
        manifest.parent / fragment["file"]
        for manifest in manifests
        for fragment in (json.loads(manifest.read_text()).get("layout") or {}).get("table", ())
    }
    for path in Path(folder).rglob("*"):
        if path.is_file() and path.suffix != ".gguf" and path not in compressed:
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            found |= set(MARK.findall(data.decode("latin-1")))
    for generation in Path(folder).glob("generations/*"):
        key = describe_file(generation / "manifest.json")
        if key not in _decoded:
            pages = [pq.read_table(path).to_pylist() for path in generation.rglob("*.parquet")]
            _decoded[key] = set(MARK.findall(repr([pages, every_row(generation)])))
        found |= _decoded[key]
    return found


def every_row(generation):
    """With its lists of deleted rows emptied, a table gives them all again."""
    with tempfile.TemporaryDirectory() as scratch:
        table = shutil.copytree(generation / "chunks.lance", Path(scratch) / "chunks.lance")
        for path in table.glob("_deletions/*.arrow"):
            with pa.ipc.open_file(path.read_bytes()) as deleted:
                nothing = deleted.read_all().slice(0, 0)
            with pa.ipc.new_file(str(path), nothing.schema) as emptied:
                emptied.write_batch(pa.RecordBatch.from_pylist([], nothing.schema))
        opened = lancedb.connect(scratch).open_table("chunks")
        stats = opened.stats()
        rows = opened.search().limit(None).to_arrow().drop_columns("vector").to_pylist()
        assert len(rows) == stats["num_rows"] + stats["num_deleted_rows"]
        return rows
