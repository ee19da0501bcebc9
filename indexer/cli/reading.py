"""`search`, `read`, `status`, `changes`, `eval` and `sql`."""

import json
import os
import shutil
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec.structs import asdict, replace

from indexer.api.docs import Docs
from indexer.cli.common import AddCommand, Outcome, size
from indexer.cli.terminal import Terminal
from indexer.errors import UsageError
from indexer.text.lines import printable
from indexer.text.markdown import without_leading_headings

EXCERPT_CHARS = 520
WRAPPED_CHARS = 130


def register(add: AddCommand) -> None:
    command = add("search", "find the sections that answer a query", _search)
    command.add_argument("query", metavar="QUERY", help="put -- before one that starts with a dash")
    _add_scope(command)
    command.add_argument("--limit", type=int, default=5, metavar="N", help="how many hits (default: 5)")
    command.add_argument("--code", action="store_true", help="search source code instead of documentation")
    command.add_argument("--language", help="with --code: only this language")
    command.add_argument("--path", metavar="GLOB", help="only these files")

    command = add("read", "print a page, or with #anchor one section", _read)
    command.add_argument("url", metavar="URL")
    _add_scope(command)

    add("status", "show what each index holds", _status)

    command = add("changes", "show what changed between two versions, or in the last update", _changes)
    command.add_argument("query", nargs="?", metavar="QUERY", help="only what bears on this")
    command.add_argument("--source", metavar="NAME", help="only this source")
    command.add_argument("--from", dest="from_version", metavar="V", help="compare from this version")
    command.add_argument("--to", dest="to_version", metavar="V", help="compare to this version")
    command.add_argument("--markdown", action="store_true", help="print a report, such as a job summary")
    command.add_argument("--no-pages", action="store_true", help="give counts only")

    command = add("eval", "score the search against labelled queries", _eval)
    command.add_argument(
        "queries", nargs="+", type=Path, metavar="QUERIES", help="JSONL files, or folders of them"
    )
    _add_scope(command)

    command = add("sql", "run one SELECT over the tables `pages` and `chunks`", _sql)
    command.add_argument("sql", metavar="SELECT")


def _add_scope(command: ArgumentParser) -> None:
    command.add_argument("--source", metavar="NAME", help="only this source")
    command.add_argument(
        "--version", metavar="V", help="such as 7.1.2, 7.x or latest (default: each source's newest)"
    )


def _styled(text: str, code: int) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def _search(docs: Docs, args: Namespace) -> Outcome:
    from indexer.search.presenting import answers
    from indexer.search.presenting.excerpts import excerpt
    from indexer.search.query import parse_query

    results = docs.search(
        args.query,
        args.source,
        args.version,
        args.limit,
        code=args.code,
        language=args.language,
        path=args.path,
    )
    parts = list(map(printable, answers.notes_on(results)))
    wanted = parse_query(args.query).terms
    for number, hit in enumerate(results.hits, 1):
        # The line above already gives the heading.
        text = hit.text if hit.is_code else without_leading_headings(hit.text)
        shown = excerpt(printable(text), wanted, EXCERPT_CHARS)
        lines = [
            _styled(f"{number}. {printable(answers.place(hit))}", 1),
            "   " + _styled(printable(answers.citation(hit)), 36),
            *(_wrapped(line) for line in shown.split("\n") if line.strip()),
        ]
        parts.append("\n".join(lines))
    return Outcome(results, "\n\n".join(parts), styled=True)


def _wrapped(line: str) -> str:
    """Code, and prose that its author wrapped, keep their lines."""
    width = min(shutil.get_terminal_size().columns, 110) if len(line) > WRAPPED_CHARS else 2 * WRAPPED_CHARS
    return textwrap.fill(
        line,
        width,
        initial_indent="   ",
        subsequent_indent="   ",
        break_on_hyphens=False,
        break_long_words=False,
    )


def _read(docs: Docs, args: Namespace) -> Outcome:
    from indexer.search.presenting.wording import cited_source

    reading = docs.read(args.url, args.source, args.version)
    if not reading.exact:
        Terminal().note(f"From {cited_source(reading.source, reading.version, reading.exact)}.")
    return Outcome(reading, reading.text)


def _status(docs: Docs, args: Namespace) -> Outcome:
    from indexer.search.presenting.wording import age, source_lines

    status = docs.status()
    lines = []
    for index in status.indexes:
        kind = "partial generation" if index.partial else "generation"
        lines += [
            f"{index.index}: {kind} {index.generation}, built {age(index.age_seconds)}",
            f"  {size(index.bytes)} in {index.path}" + (f", from {index.remote}" if index.remote else ""),
            f"  model {index.model}",
            *(f"  {line}" for line in source_lines(index, with_parts=True)),
        ]
    data = asdict(status) | (asdict(status.indexes[0]) if len(status.indexes) == 1 else {})
    return Outcome(data, "\n".join(lines + status.warnings), 1 if status.damaged else 0)


def _changes(docs: Docs, args: Namespace) -> Outcome:
    from indexer.search.presenting.changes import as_report, for_terminal

    # An update's report goes where others read it, and the text that the update took out must not.
    is_of_versions = args.from_version is not None or args.to_version is not None
    diffs = not args.no_pages and (is_of_versions or not args.markdown)
    changes = docs.changes(args.source, args.from_version, args.to_version, args.query, diffs=diffs)
    if args.no_pages:
        # The names of sources and versions may be as private as those of pages.
        warnings = [fault.warning for fault in changes.damaged]
        changes = replace(changes, compared=[], pages=[], warnings=warnings)
    text = as_report(changes) if args.markdown else for_terminal(changes)
    return Outcome(changes, text, 1 if changes.damaged else 0)


def _eval(docs: Docs, args: Namespace) -> Outcome:
    from indexer.search.evaluation import DEPTH, evaluate, mean_of, read_queries
    from indexer.search.presenting.scores import score_table

    files: list[Path] = []
    for path in args.queries:
        files += sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
    if not files:
        raise UsageError("there is no .jsonl file there", "name the files of queries")
    unique = len({file.stem for file in files}) == len(files)
    sets = {file.stem if unique else str(file): read_queries(file) for file in files}
    docs.warm_up()
    scores = {
        name: evaluate(lambda query: docs.search(query, args.source, args.version, DEPTH), queries)
        for name, queries in sets.items()
    }
    mean = mean_of(score.mrr_at_5 for score in scores.values())
    return Outcome({"sets": scores, "mean_mrr_at_5": mean}, score_table(scores, mean))


def _sql(docs: Docs, args: Namespace) -> Outcome:
    found = docs.sql(args.sql)
    lines = ["\t".join(map(_cell, row)) for row in (found.columns, *found.rows)]
    if found.truncated:
        lines.append(f"(only the first {len(found.rows):,} rows)")
    return Outcome(found, "\n".join(lines + found.warnings))


def _cell(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.replace("\t", "\\t").replace("\n", "\\n")
