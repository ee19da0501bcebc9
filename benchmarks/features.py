"""Every command, method and MCP tool, timed on each input, as a Markdown table.

    python -m benchmarks.features [TITLE=]FOLDER_OR_INDEX... --work DIR [--model MODEL] [--reading-only]

A folder of docs is indexed first. An index, whose sources must still be where it read them, is copied by hard
links, and so are the home's package downloads. Remotes are folders. Queries ask about the titles of random
pages. A command runs once, and a method or tool gives its median. With `--reading-only`, nothing that writes
a generation is timed, which is most of the time on a large index.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from statistics import median

from benchmarks.common import docdelta
from benchmarks.stdio import StdioServer
from indexer import Docs
from indexer.config.settings import DEFAULT_MODEL
from indexer.embedding.models import obtain
from indexer.generations.catalog import read_catalog
from indexer.generations.home import home
from indexer.generations.index import LOCK, Index
from indexer.packages.store import FOLDER as PACKAGES

PAGES = 20
REPEATS = 5
SQL = "SELECT count(*) FROM chunks WHERE text ILIKE '%deprecated%'"
EXTRA = "extra"


def seconds(value):
    return f"{value:.{2 if value < 1 else 1 if value < 10 else 0}f} s"


def milliseconds(values):
    return f"{median(values):,.0f} ms"


def command(name, index, *rest, env=None):
    return seconds(docdelta(name, "--index", index, *rest, env=env).seconds)


def question(page):
    return f"what is {page['title']} used for"


def two_versions(index):
    """Return the largest source that has two versions, and those versions; or None."""
    sources = sorted(Index(index).require_active().manifest.sources, key=lambda source: -source.pages)
    for source in sources:
        versions = [other.version for other in sources if other.name == source.name]
        if len(versions) > 1:
            return dict(zip(("source", "from_version", "to_version"), (source.name, *versions), strict=False))
    return None


def reading_commands(index, scratch, page):
    yield "`status`", command("status", index)
    yield "`search`", command("search", index, "--", question(page))
    yield "`read`", command("read", index, "--source", page["source"], "--", page["url"])
    yield "`changes`", command("changes", index)
    yield "`sql`, over all text", command("sql", index, SQL)
    yield "`verify`", command("verify", index)
    # The client's settings are written under the scratch folder, and not the user's home.
    elsewhere = dict.fromkeys(("HOME", "USERPROFILE"), str(scratch))
    yield "`setup`", command("setup", index, "cursor", env=os.environ | elsewhere)
    command("update", index)  # An index from an earlier release has its pages read again, once.
    yield "`update`, no change", command("update", index)
    yield "`update --all`, no change", seconds(docdelta("update", "--all").seconds)


def writing_commands(index, scratch):
    extra, remote, reader = scratch / EXTRA, scratch / "remote", scratch / "reader"
    extra.mkdir()
    (extra / "new.md").write_text("# New\n\nA page that came later.")
    yield "`publish`, the first", command("publish", index, remote)
    yield "`download`, the first", command("download", reader, remote)
    yield "`update`, one more page", command("update", index, extra, "--version", "1")
    yield "`publish` that", command("publish", index, remote)
    yield "`download` that", command("download", reader, remote)
    yield "`update --watch`, from an edit to its generation", seconds(watched_edit(index, extra))
    yield from comparisons(index)
    yield "`remove` that page", command("remove", index, EXTRA)
    yield "`rollback`", command("rollback", index)
    yield "`gc`", command("gc", index)


def watched_edit(index, folder):
    """This makes a second version of the folder, and times an edit of it."""
    arguments = ["update", folder, "--index", index, "--version", "2", "--watch", "--json"]
    with subprocess.Popen([sys.executable, "-m", "indexer", *arguments], stdout=subprocess.PIPE) as process:
        try:
            first = json.loads(process.stdout.readline())
            edited = time.perf_counter()
            (folder / "new.md").write_text("# New\n\nA page that was edited.")
            second = json.loads(process.stdout.readline())
            assert second["generation"] != first["generation"]
            return time.perf_counter() - edited
        finally:
            process.terminate()


def comparisons(index):
    if not (versions := two_versions(index)):
        return
    source, old, new = versions.values()
    yield (
        "`changes` between versions",
        command("changes", index, "--source", source, "--from", old, "--to", new),
    )
    with Docs(index) as docs:
        yield "`Docs.changes` between versions", timed_calls(docs.changes, [versions] * 3)
    with StdioServer.of(index) as server:
        times = [server.call("list_changes", **versions) for _ in range(3)]
        yield "`list_changes` between versions", milliseconds(times)


def timed_calls(method, calls):
    times = []
    for arguments in calls:
        started = time.perf_counter()
        method(**arguments)
        times.append((time.perf_counter() - started) * 1000)
    return milliseconds(times)


def reading_calls(pages):
    """Give each method, the tool that stands for it, and the arguments of their calls."""
    return [
        ("search", "search_docs", [{"query": question(page)} for page in pages]),
        ("read", "read_docs", [{"url": page["url"], "source": page["source"]} for page in pages]),
        ("status", "list_sources", [{}] * REPEATS),
        ("changes", "list_changes", [{}] * REPEATS),
    ]


def methods(index, pages):
    with Docs(index) as docs:
        for method, _, calls in reading_calls(pages):
            yield f"`Docs.{method}`", timed_calls(getattr(docs, method), calls)
        yield "`Docs.sql`", timed_calls(docs.sql, [{"select": SQL}] * REPEATS)


def tools(index, pages):
    with StdioServer.of(index) as server:
        server.call("search_docs", query="first")
        yield "Server: start to first answer", seconds(time.perf_counter() - server.started)
        for _, tool, calls in reading_calls(pages):
            yield f"`{tool}`", milliseconds([server.call(tool, **arguments) for arguments in calls])
        yield "`query_sql`", milliseconds([server.call("query_sql", sql=SQL) for _ in range(REPEATS)])
        yield "Server: peak memory", f"{server.peak_mb():,.0f} MB"


def measure(given, scratch, model, packages, reading_only):
    index, built = scratch / "home" / "index", ""
    os.environ["DOCDELTA_HOME"] = str(index.parent)
    if packages.is_dir():
        shutil.copytree(packages, index.parent / packages.name, copy_function=os.link)
    if Index(given).pointer():
        shutil.copytree(given, index, copy_function=os.link, ignore=shutil.ignore_patterns(LOCK))
    else:
        built = command("update", index, given, "--model", model)
    catalog = read_catalog(Index(index).require_active()).select(["source", "url", "title"])
    pages = catalog.take(random.Random(1).sample(range(len(catalog)), min(PAGES, len(catalog)))).to_pylist()
    yield "Pages", f"{len(catalog):,}"
    yield "`update`, the first", built
    served = [*methods(index, pages), *tools(index, pages)]
    yield from reading_commands(index, scratch, pages[0])
    yield from comparisons(index) if reading_only else writing_commands(index, scratch)
    yield "`delete`", seconds(docdelta("delete", index, "--yes").seconds)
    yield from served


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--reading-only", action="store_true")
    args = parser.parse_args()

    model, packages, columns = obtain(args.model).resolve(), home().resolve() / PACKAGES, {}
    # Commands run in the scratch folder, where no config applies, and must still find this checkout.
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent.parent)
    for each in args.inputs:
        title, _, path = each.rpartition("=")
        given = Path(path).resolve()
        with tempfile.TemporaryDirectory(dir=args.work.resolve()) as scratch, chdir(scratch):
            columns[title or path] = dict(measure(given, Path(scratch), model, packages, args.reading_only))
        print(title or path, columns[title or path], file=sys.stderr, flush=True)
    print("| |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for row in max(columns.values(), key=len):
        print("|", " | ".join([row, *(column.get(row, "") for column in columns.values())]), "|")


if __name__ == "__main__":
    main()
