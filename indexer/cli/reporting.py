"""What `update` says that it did."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from indexer.cli.common import Outcome
from indexer.cli.distribution import describe_download
from indexer.text.lines import join_lines, visible_line
from indexer.update.report import DependencyReport, Report

if TYPE_CHECKING:
    from indexer.api.refreshing import Refresh

EXAMPLES = 3
MAX_ODDITIES = 10
MAX_FAILURES = 20
MAX_UNRESOLVED = 50


def outcome_of(report: Report) -> Outcome:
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
        *([f"  Versions: {_versions(report)}"] if report.version_changes else []),
        *_details(report),
        *_dependencies(report.dependencies),
    ]
    return Outcome(report, join_lines(lines), 3 if report.failures and not report.dry_run else 0)


def _versions(report: Report) -> str:
    return ", ".join(
        f"{each.name} {' and '.join(each.before)} to {' and '.join(each.after)}"
        for each in report.version_changes
    )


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
    yield from _failures(report)


def _failures(report: Report) -> Iterator[str]:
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
    """The versions of a source often lack the same thing, and then share a line."""
    items = report.unresolved_items
    lines = list(dict.fromkeys(unresolved_line(item.page, item.kind, item.target) for item in items))
    yield from lines[:MAX_UNRESOLVED]
    if len(lines) > MAX_UNRESOLVED:
        kinds = ", ".join(f"{count:,} × {kind}" for kind, count in report.unresolved.items())
        yield f"  and {len(lines) - MAX_UNRESOLVED:,} more (in all: {kinds}); --json lists them all"


def unresolved_line(page: str, kind: str, target: str) -> str:
    return f"  Unresolved in {page}: {kind} {target}".rstrip()


def brief(report: Report) -> str:
    """Give an update in one line, with a further one for each thing that failed."""
    counts = [
        f"{count:,} {what}" for what, count in asdict(report.pages).items() if count and what != "unchanged"
    ]
    pages = f" Pages: {', '.join(counts)}." if counts else ""
    if not report.changed:
        headline = f"{report.index} is {'unchanged' if report.failures else 'up to date'}.{pages}"
    else:
        headline = f"{report.index} {'would change' if report.dry_run else 'was updated'}.{pages}"
    if report.version_changes:
        headline += f" Versions: {_versions(report)}."
    failed = [each for each in report.dependencies if each.outcome == "failed"]
    return join_lines([headline, *_failures(report), *_dependencies(failed)])


def refresh_line(refresh: "Refresh") -> str:
    if refresh.report:
        return brief(refresh.report)
    if refresh.transfer:
        return describe_download(refresh.transfer)
    verb = "failed" if refresh.outcome == "failed" else f"was {refresh.outcome}"
    return visible_line(f"{refresh.index} {verb}: {refresh.reason}")


def summary_of(results: "list[Refresh]", dry_run: bool) -> Outcome:
    """The exit status is that of the worst result."""
    counts = Counter(result.outcome for result in results)
    is_partial = not dry_run and any(result.report and result.report.failures for result in results)
    status = 1 if counts["failed"] else 4 if counts["stopped"] else 3 if is_partial else 0
    parts = [f"{count:,} {outcome}" for outcome, count in sorted(counts.items())]
    subject = "1 index" if len(results) == 1 else f"{len(results):,} indexes"
    text = f"{'Dry run of ' if dry_run else ''}{subject}: {', '.join(parts)}."
    return Outcome({"ok": status == 0, "indexes": results}, text, status)
