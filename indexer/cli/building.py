"""`update`, `remove` and `preview`."""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from indexer.choosing import choose_for_update
from indexer.cli.common import AddCommand, Outcome, one_index, positive, progress_bar
from indexer.config import SourceConfig, find_project
from indexer.errors import DocdeltaError, UsageError
from indexer.generations.cache import is_replaceable
from indexer.generations.files import write_atomically
from indexer.generations.manifest import CACHE
from indexer.text import printable

if TYPE_CHECKING:
    from indexer.update import Report

EXAMPLES = 3
MAX_FAILURES = 20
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
    command.add_argument("--preset", choices=["mdn"], help="a Markdown dialect")
    command.add_argument("--content", metavar="SELECTOR", help="where an HTML page's content is")


def _overrides(args: Namespace) -> dict[str, Any]:
    named = {key: getattr(args, key, None) for key in _SETTINGS}
    return {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in named.items()
        if value is not None
    }


def _update(args: Namespace) -> Outcome:
    from indexer.sources import describe
    from indexer.update import Request, update

    started = time.monotonic()
    overrides, source = _overrides(args), describe(args.source) if args.source is not None else None
    if overrides and not source:
        raise UsageError(
            f"--{next(iter(overrides)).replace('_', '-')} needs a SOURCE; a config has its own settings"
        )
    if args.clear_exclude and not source:
        raise UsageError("--clear-exclude needs a SOURCE", "a config has its own settings")
    index, project = choose_for_update(args.index, args.config, source, overrides)
    cache_copy = project.cache_copy() if project else None
    request = Request(
        project=project,
        source=source,
        overrides=overrides,
        clear_exclude=args.clear_exclude,
        named_after_source=not (args.index or project),
        model=args.model or (project.config.model if project else None),
        dry_run=args.dry_run,
        allow_shrink=args.allow_shrink,
        deadline=args.time_limit and started + args.time_limit * 60,
        cluster=args.cluster,
        progress=progress_bar,
        note=lambda text: print(printable(text), file=sys.stderr),
    )
    if cache_copy:
        _check_cache_target(cache_copy)
    report = update(index, request)
    if cache_copy and report.generation and not args.dry_run:
        _copy_cache(report.generation.path / CACHE, cache_copy)
    return _outcome(report, index.name, time.monotonic() - started, args.dry_run)


def _copy_cache(source: Path, target: Path) -> None:
    """The generation is active by now, so a failure here must not read as a failed update."""
    data = source.read_bytes()
    try:
        if not target.is_file() or target.read_bytes() != data:
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, data)
    except OSError as error:
        print(f"docdelta: cannot copy the page cache to {target}: {error.strerror}", file=sys.stderr)


def _check_cache_target(target: Path) -> None:
    """A config names this file, and must not be able to replace the user's other files with it."""
    if target.exists() and not (target.is_file() and is_replaceable(target.read_bytes())):
        raise DocdeltaError(
            f"{target} exists and is no page cache; delete it, or change `cache` in the config"
        )


def _remove(args: Namespace) -> Outcome:
    from indexer.update import Request, remove

    started, index = time.monotonic(), one_index(args)
    report = remove(index, args.name, args.version, Request())
    return _outcome(report, index.name, time.monotonic() - started, dry_run=False)


def _outcome(report: "Report", index: str, seconds: float, dry_run: bool) -> Outcome:
    generation, pages = report.generation and report.generation.id, report.pages
    reused = report.chunks - report.embedded
    data = {
        "index": index,
        "generation": generation,
        "changed": report.changed,
        "dry_run": dry_run,
        "partial": pages["failed"] > 0,
        "pages": dict(pages),
        "chunks": {
            "total": report.chunks,
            "embedded": report.embedded,
            "reused": reused,
        },
        "tokens_embedded": report.tokens,
        "seconds": round(seconds, 2),
        "failures": {label: scan.failed for label, scan in report.scans.items() if scan.failed},
        "skipped": {label: scan.skipped for label, scan in report.scans.items() if scan.skipped},
        "oddities": {label: dict(scan.oddities) for label, scan in report.scans.items() if scan.oddities},
    }
    if dry_run:
        headline = f"Dry run: {index} would {'get a new generation' if report.changed else 'not change'}."
        cost = f"{report.embedded:,} to embed"
    else:
        state = "is now at" if report.changed else "is unchanged at"
        headline = f"{index} {state} {'partial ' if pages['failed'] else ''}generation {generation}."
        cost = f"{report.embedded:,} embedded ({report.tokens:,} tokens), {reused:,} reused"
    lines = [
        headline,
        "  Pages:  " + ", ".join(f"{count:,} {what}" for what, count in pages.items()),
        f"  Chunks: {report.chunks:,} in all, {cost}",
        f"  Time:   {seconds:,.1f} s",
        *_details(report),
    ]
    failed_now = any(scan.failed for scan in report.scans.values())
    return Outcome(data, "\n".join(lines), 3 if failed_now and not dry_run else 0)


def _details(report: "Report") -> Iterator[str]:
    skipped: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for scan in report.scans.values():
        for key, reason in sorted(scan.skipped.items()):
            skipped[reason][key] = None
    for reason, keys in sorted(skipped.items()):
        shown = ", ".join(list(keys)[:EXAMPLES]) + (", …" if len(keys) > EXAMPLES else "")
        yield f"  Skipped {len(keys):,} ({reason}): {shown}"
    for scan in report.scans.values():
        yield from (f"  Noticed {count:,} × {oddity}" for oddity, count in scan.oddities.most_common(10))
    failures = [failure for scan in report.scans.values() for failure in sorted(scan.failed.items())]
    yield from (f"  Failed {key}: {reason}" for key, reason in failures[:MAX_FAILURES])
    if len(failures) > MAX_FAILURES:
        yield f"  and {len(failures) - MAX_FAILURES:,} more; --json lists them all"


def _preview(args: Namespace) -> Outcome:
    from msgspec.structs import replace

    from indexer.documents import NotIndexable, Unreadable
    from indexer.sources import fetch_page
    from indexer.sources.credentials import authorize
    from indexer.update.budget import build_within_limits

    project = find_project(args.config)
    sources = project.config.sources if project else ()
    source = next((source for source in sources if _holds(source, args.page)), None)
    if source and source.site:
        authorize(sources)
    page = fetch_page(args.page, source)
    settings = replace(source or SourceConfig(name="preview", folder="."), **_overrides(args))
    try:
        built = build_within_limits(page.load(), page.key, page.format, page.charset, settings)
    except (NotIndexable, Unreadable) as error:
        raise DocdeltaError(f"{args.page} would not be indexed: {error}") from error
    chunks = [
        {key: row[key] for key in ("headings", "anchor", "names", "text", "input")} for row in built.rows
    ]
    lines = [built.record.title, built.record.url]
    for number, chunk in enumerate(chunks, 1):
        place = " > ".join(chunk["headings"]) or "(opening)"
        anchor = f"  #{chunk['anchor']}" if chunk["anchor"] else ""
        lines += ["", f"── {number}/{len(chunks)}  {place}{anchor}", chunk["text"]]
    return Outcome({"url": built.record.url, "title": built.record.title, "chunks": chunks}, "\n".join(lines))


def _holds(source: SourceConfig, page: str) -> bool:
    if source.site is not None:
        return urlsplit(page)[:2] == urlsplit(source.site)[:2]
    return source.folder is not None and Path(page).resolve().is_relative_to(Path(source.folder).resolve())
