"""`update`, `remove` and `preview`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from indexer.api.docs import Docs
from indexer.cli.common import AddCommand, Outcome, positive
from indexer.update.report import DependencyReport, Report

EXAMPLES = 3
MAX_ODDITIES = 10
MAX_FAILURES = 20
MAX_UNRESOLVED = 50
_SETTINGS = ("name", "version", "base_url", "include", "exclude", "preset", "ref", "tags", "code", "content")


def register(add: AddCommand) -> None:
    command = add("update", "index a source, or bring an index up to date", _update)
    command.add_argument(
        "source", nargs="?", metavar="SOURCE", help="a folder, site or git URL (default: the config)"
    )
    command.add_argument("--name", help="the source's name (default: derived from SOURCE)")
    command.add_argument("--version", metavar="V", help="the source's version")
    command.add_argument("--include", action="append", metavar="GLOB", help="index only these paths")
    command.add_argument("--exclude", action="append", metavar="GLOB", help="leave these paths out")
    command.add_argument("--clear-exclude", action="store_true", help="forget the earlier --exclude globs")
    command.add_argument("--ref", help="a git branch, tag or commit")
    command.add_argument("--tags", metavar="GLOB", help="make each matching git tag a version")
    command.add_argument("--code", action="store_true", default=None, help="index source files too")
    _add_extraction_options(command)
    command.add_argument("--model", help="a GGUF file, owner/repo/file.gguf, or a Hub model to convert")
    command.add_argument("--dry-run", action="store_true", help="report what would change, and write nothing")
    command.add_argument(
        "--allow-shrink", action="store_true", help="let a source lose over half of its pages"
    )
    command.add_argument(
        "--time-limit", type=positive(float), metavar="MINUTES", help="stop, save and exit 4"
    )
    command.add_argument("--cluster", metavar="ADDRESS", help="embed on this Dask scheduler's workers")

    command = add("remove", "remove a source from an index", _remove)
    command.add_argument("name", metavar="NAME")
    command.add_argument("--version", metavar="V", help="remove only this version")

    command = add("preview", "show the chunks of one file or URL, without embedding", _preview)
    command.add_argument("page", metavar="PAGE")
    _add_extraction_options(command)


def _add_extraction_options(command: ArgumentParser) -> None:
    command.add_argument("--base-url", metavar="URL", help="put this before each file's path to make its URL")
    command.add_argument(
        "--url",
        dest="urls",
        action="append",
        type=_url_rule,
        metavar="PATTERN=URL",
        help="map paths to URLs, as in 'docs/*.md=https://example.org/*/'",
    )
    command.add_argument("--preset", choices=["mdn"], help="a Markdown dialect")
    command.add_argument("--content", metavar="SELECTOR", help="where an HTML page's content is")


def _url_rule(text: str) -> tuple[str, str]:
    pattern, equals, url = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as PATTERN=URL, such as 'docs/*.md=https://example.org/*/'")
    return pattern, url


def _overrides(args: Namespace) -> dict[str, Any]:
    named = {key: getattr(args, key, None) for key in _SETTINGS}
    named["urls"] = args.urls and dict(args.urls)
    return {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in named.items()
        if value is not None
    }


def _update(docs: Docs, args: Namespace) -> Outcome:
    report = docs.update(
        args.source,
        **_overrides(args),
        clear_exclude=args.clear_exclude,
        model=args.model,
        dry_run=args.dry_run,
        allow_shrink=args.allow_shrink,
        time_limit=args.time_limit,
        cluster=args.cluster,
    )
    return _outcome(report)


def _remove(docs: Docs, args: Namespace) -> Outcome:
    return _outcome(docs.remove(args.name, args.version))


def _outcome(report: Report) -> Outcome:
    chunks = report.chunks
    if report.dry_run:
        headline = (
            f"Dry run: {report.index} would {'get a new generation' if report.changed else 'not change'}."
        )
        cost = f"{chunks.embedded:,} to embed"
    else:
        state = "is now at" if report.changed else "is unchanged at"
        kind = "partial generation" if report.partial else "generation"
        headline = f"{report.index} {state} {kind} {report.generation}."
        cost = f"{chunks.embedded:,} embedded ({report.tokens_embedded:,} tokens), {chunks.reused:,} reused"
    lines = [
        headline,
        "  Pages:  " + ", ".join(f"{count:,} {what}" for what, count in asdict(report.pages).items()),
        f"  Chunks: {chunks.total:,} in all, {cost}",
        f"  Time:   {report.seconds:,.1f} s",
        *_details(report),
        *_dependencies(report.dependencies),
    ]
    return Outcome(report, "\n".join(lines), 3 if report.failures and not report.dry_run else 0)


def _details(report: Report) -> Iterator[str]:
    by_reason: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for skipped in report.skipped.values():
        for key, reason in sorted(skipped.items()):
            by_reason[reason][key] = None
    for reason, keys in sorted(by_reason.items()):
        shown = ", ".join(list(keys)[:EXAMPLES]) + (", …" if len(keys) > EXAMPLES else "")
        yield f"  Skipped {len(keys):,} ({reason}): {shown}"
    if report.restorable:
        yield (
            f"  Left out by default: {report.restorable:,}. `--include '**'` brings them all back, "
            "and `--include '*' --include FOLDER` those in one folder."
        )
    yield from _unresolved(report)
    for oddities in report.oddities.values():
        for oddity, count in list(oddities.items())[:MAX_ODDITIES]:
            yield f"  Noticed {count:,} × {oddity}"
    unread = {(each.name, each.reason) for each in report.dependencies}
    failures = [failure for failed in report.failures.values() for failure in sorted(failed.items() - unread)]
    for key, reason in failures[:MAX_FAILURES]:
        yield f"  Failed {key}: {reason}"
    if len(failures) > MAX_FAILURES:
        yield f"  and {len(failures) - MAX_FAILURES:,} more; --json lists them all"


def _dependencies(reports: list[DependencyReport]) -> Iterator[str]:
    """Those that share a fate, as all do when a registry is down, share a line."""
    together: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for each in reports:
        name = f"{each.name} {each.version}".strip()
        if each.outcome == "indexed":
            yield f"  {name} ({each.basis}{each.previous and f'; previously {each.previous}'})"
            yield from (f"    {note.removeprefix(name + ': ')}" for note in each.notes)
        else:
            together[each.outcome, each.reason].append(name)
    for (outcome, reason), names in sorted(together.items(), reverse=True):
        yield f"  {outcome.capitalize()} {', '.join(names)}" + (f": {reason}" if reason else "")


def _unresolved(report: Report) -> Iterator[str]:
    items = report.unresolved_items
    yield from (_unresolved_line(item.page, item.kind, item.target) for item in items[:MAX_UNRESOLVED])
    if len(items) > MAX_UNRESOLVED:
        kinds = ", ".join(f"{count:,} × {kind}" for kind, count in report.unresolved.items())
        yield f"  and {len(items) - MAX_UNRESOLVED:,} more (in all: {kinds}); --json lists them all"


def _unresolved_line(page: str, kind: str, target: str) -> str:
    return f"  Unresolved in {page}: {kind} {target}".rstrip()


def _preview(docs: Docs, args: Namespace) -> Outcome:
    from indexer.update.preview import preview

    built = preview(args.page, docs.choice.project(), _overrides(args))
    chunks = [
        {key: row[key] for key in ("headings", "anchor", "names", "text", "input")} for row in built.rows
    ]
    lines = [built.record.title, built.record.url]
    for number, chunk in enumerate(chunks, 1):
        place = " > ".join(chunk["headings"]) or "(opening)"
        anchor = f"  #{chunk['anchor']}" if chunk["anchor"] else ""
        lines += ["", f"── {number}/{len(chunks)}  {place}{anchor}", chunk["text"]]
    lines += [_unresolved_line(args.page, item.kind, item.target) for item in built.unresolved]
    unresolved = Counter(item.kind for item in built.unresolved)
    data = {"url": built.record.url, "title": built.record.title, "chunks": chunks, "unresolved": unresolved}
    return Outcome(data, "\n".join(lines))
