"""`search`, `read`, `changes`, `eval` and `sql`."""

import json
import shutil
import textwrap
import threading
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec.structs import replace

from indexer.api.docs import Docs
from indexer.cli import screen
from indexer.cli.common import AddCommand, Outcome
from indexer.cli.completion import completed, source_names, versions
from indexer.cli.terminal import Terminal
from indexer.errors import UsageError
from indexer.text.lines import join_lines, printable
from indexer.text.markdown import without_leading_headings

EXCERPT_CHARS = 520
WRAPPED_CHARS = 130


def register(add: AddCommand) -> None:
    command = add("search", "find the sections that answer a query", _search)
    command.add_argument("query", metavar="QUERY", help="a name, a few words or a question")
    _add_scope(command)
    command.add_argument("--limit", type=int, default=5, metavar="N", help="how many hits (default: 5)")
    command.add_argument("--code", action="store_true", help="search source code instead of documentation")
    command.add_argument("--language", help="with --code: only this language")
    command.add_argument("--path", metavar="GLOB", help="only these files")

    command = add("read", "print a page, or with #anchor one section", _read)
    command.add_argument("url", metavar="URL", help="a hit's address, or a page's path in its source")
    _add_scope(command)
    command.add_argument("--no-pager", action="store_true", help="print a long page without a pager")

    command = add("changes", "show what changed between versions, or in the last update", _changes)
    command.add_argument("query", nargs="?", metavar="QUERY", help="only what bears on this")
    completed(command.add_argument("--source", metavar="NAME", help="only this source"), source_names)
    for end in ("from", "to"):
        help = f"compare {end} this version"
        completed(command.add_argument(f"--{end}", dest=f"{end}_version", metavar="V", help=help), versions)
    command.add_argument("--markdown", action="store_true", help="print a report, such as a job summary")
    command.add_argument("--no-pages", action="store_true", help="give counts only")

    command = add("eval", "score the search against labelled queries", _eval)
    command.add_argument(
        "queries", nargs="+", type=Path, metavar="QUERIES", help="JSONL files, or folders of them"
    )
    _add_scope(command)

    command = add("sql", "run one SELECT over the tables `pages` and `chunks`", _sql)
    command.add_argument("sql", metavar="SELECT", help="the statement, in DuckDB's SQL")


def _add_scope(command: ArgumentParser) -> None:
    completed(command.add_argument("--source", metavar="NAME", help="only this source"), source_names)
    version = command.add_argument(
        "--version", metavar="V", help="such as 7.1.2, 7.x or latest (default: each source's newest)"
    )
    completed(version, versions)


def _search(docs: Docs, args: Namespace) -> Outcome:
    is_styled = screen.wants_style() and not args.json
    if is_styled:
        # The search spends part of its time hashing files and loading the model, which leaves Python free.
        threading.Thread(target=_load_views).start()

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
    query = parse_query(args.query)
    # The line above each excerpt already gives the heading.
    texts = [hit.text if hit.is_code else without_leading_headings(hit.text) for hit in results.hits]
    excerpts = [excerpt(printable(text), query.terms, EXCERPT_CHARS) for text in texts]
    parts = list(answers.notes_on(results))
    for number, (hit, shown) in enumerate(zip(results.hits, excerpts, strict=True), 1):
        lines = [
            f"{number}. {answers.place(hit)}",
            f"   {answers.citation(hit)}",
            *(_wrapped(line) for line in shown.split("\n") if line.strip()),
        ]
        parts.append("\n".join(lines))
    links = [docs.link(hit) for hit in results.hits] if is_styled else []

    def view(width: int) -> str:
        from indexer.cli.views.pages import search_view

        return search_view(results, excerpts, links, query, width)

    return Outcome(results, "\n\n".join(parts), view=view)


def _load_views() -> None:
    import indexer.cli.views.markdown  # noqa: F401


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

    def view(width: int) -> str:
        from indexer.cli.views.pages import reading_view

        return reading_view(reading, width)

    return Outcome(reading, reading.text, view=view, paged=not args.no_pager)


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

    def view(width: int) -> str:
        from indexer.cli.views.reports import changes_view

        return changes_view(text, width)

    return Outcome(changes, text, 1 if changes.damaged else 0, view=view, verbatim=args.markdown)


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
    return Outcome({"sets": scores, "mean_mrr_at_5": mean}, score_table(scores, mean), verbatim=True)


def _sql(docs: Docs, args: Namespace) -> Outcome:
    found = docs.sql(args.sql)
    rows = [list(map(_cell, row)) for row in (found.columns, *found.rows)]
    notes = [f"(only the first {len(found.rows):,} rows)"] if found.truncated else []
    notes += found.warnings

    def view(width: int) -> str:
        from indexer.cli.views.tables import rows_view

        return rows_view(rows, notes, width)

    return Outcome(found, join_lines([*map("\t".join, rows), *notes]), view=view)


def _cell(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.replace("\t", "\\t").replace("\n", "\\n")
