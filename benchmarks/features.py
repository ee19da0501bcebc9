"""Every command and MCP tool, timed on each index, as a Markdown table.

    python -m benchmarks.features FOLDER_OR_INDEX... --work DIR

A folder of docs is indexed first, with the default model. An index, which was built here from a folder, is
copied. Remotes are folders. Queries ask about the titles of random pages.
"""

import argparse
import os
import random
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.common import docdelta
from benchmarks.stdio import StdioServer
from indexer.generations.catalog import read_catalog
from indexer.generations.index import Index

PAGES = 20
SQL = "SELECT count(*) FROM chunks WHERE text ILIKE '%deprecated%'"


def duration(run):
    return f"{run.seconds:.{1 if run.seconds < 10 else 0}f} s"


def commands(index, scratch, page):
    extra, remote, reader = scratch / "extra", scratch / "remote", scratch / "reader"
    extra.mkdir()
    (extra / "new.md").write_text("# New\n\nA page that came later.")
    steps = {
        "`status`": ["status"],
        "`search`": ["search", "--", page["title"]],
        "`read`": ["read", page["url"]],
        "`changes`": ["changes"],
        "`sql`, over all text": ["sql", SQL],
        "`verify`": ["verify"],
        "`update`, no change": ["update"],
        "`publish`, the first": ["publish", remote],
        "`download`, the first": ["download", remote],
        "`update`, one more page": ["update", extra],
        "`publish` that": ["publish", remote],
        "`download` that": ["download", remote],
        "`remove` it, which rewrites the table": ["remove", "extra"],
        "`rollback`": ["rollback"],
    }
    for name, (command, *rest) in steps.items():
        yield name, duration(docdelta(command, "--index", reader if command == "download" else index, *rest))


def tools(index, pages):
    calls = {
        "search_docs": [{"query": f"what is {page['title']} used for"} for page in pages],
        "read_docs": [{"url": page["url"]} for page in pages],
        "list_sources": [{}] * 5,
        "list_changes": [{}] * 5,
        "query_sql": [{"sql": SQL}] * 3,
    }
    with StdioServer.of(index) as server:
        server.call("search_docs", query="first")
        yield "Server: start to first answer", f"{time.perf_counter() - server.started:.1f} s"
        for tool, each in calls.items():
            yield f"`{tool}`", f"{median(server.call(tool, **arguments) for arguments in each):,.0f} ms"


def measure(given, work):
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        index, built = Path(scratch) / "index", ""
        if Index(given).pointer():
            shutil.copytree(given, index)
            os.sync()
        else:
            built = duration(docdelta("update", given, "--index", index))
        pages = read_catalog(Index(index).require_active()).select(["url", "title"]).to_pylist()
        chosen = random.Random(1).sample(pages, min(PAGES, len(pages)))
        served = dict(tools(index, chosen))
        first = {"Pages": f"{len(pages):,}", "`update`, the first": built}
        return first | dict(commands(index, Path(scratch), chosen[0])) | served


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    args = parser.parse_args()

    columns = {str(given): measure(given, args.work.resolve()) for given in args.inputs}
    print("| |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for row in next(iter(columns.values())):
        print("|", " | ".join([row, *(column[row] for column in columns.values())]), "|")


if __name__ == "__main__":
    main()
