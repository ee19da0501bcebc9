"""Refusals that keep a mistake, here or upstream, from emptying an index."""

from collections import Counter
from collections.abc import Collection

from indexer.errors import DocdeltaError, Refused
from indexer.generations.manifest import SourceInfo
from indexer.text.versions import version_key
from indexer.update.report import DependencyReport
from indexer.update.scan import Scan, count_pages
from indexer.update.settings import Target

_INSIST = "if that is right, pass --allow-shrink"


def guard_pages(name: str, scan: Scan, has_new_settings: bool, is_migrating: bool) -> None:
    """An index that `is_migrating` from an earlier format may hold files that are now known to be private."""
    lost, had = scan.lost_for_good(has_new_settings, is_migrating), count_pages(scan.before)
    had -= len(scan.by_default.intersection(scan.lost()))
    if lost * 2 > had:
        raise Refused(f"{name} would lose {lost:,} of its {had:,} pages", _INSIST)
    if scan.broken_config:
        raise Refused(
            f"{name} would lose the URLs and exclusions in {scan.broken_config}, which cannot be parsed now",
            "mend it, or pass --allow-shrink to go on with the defaults",
        )


def guard_tags(target: Target, before: Collection[SourceInfo], after: Collection[SourceInfo]) -> None:
    """Old tags go as `keep_tags` says, or as a new glob does. Any other has vanished upstream."""
    config, labels = target.config, {info.label for info in after}
    if not config.tags or any(info.setting("tags") != config.tags for info in before):
        return

    def is_outdated(old: SourceInfo) -> bool:
        newer = [new for new in after if version_key(new.version) > version_key(old.version)]
        return config.keep_tags is not None and len(newer) >= config.keep_tags

    vanished = [info for info in before if info.label not in labels and not is_outdated(info)]
    if len(vanished) * 2 > len(before):
        raise Refused(
            f"{target.label} would lose {len(vanished):,} of its {len(before):,} tagged versions",
            _INSIST,
        )


def nothing_to_index(target: Target, scans: list[Scan]) -> DocdeltaError:
    failures = [f"{key}: {reason}" for scan in scans for key, reason in scan.failed.items()]
    if failures:
        return DocdeltaError(f"no page of {target.label} could be read", failures[0])
    reasons = Counter(reason for scan in scans for reason in scan.skipped.values())
    skipped = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common(3))
    return DocdeltaError(
        f"{target.label} has no page to index{f' (skipped: {skipped})' if skipped else ''}",
        "check its location, `include` and `exclude`",
    )


def no_dependency_read(reports: list[DependencyReport]) -> DocdeltaError:
    failed = [report for report in reports if report.outcome == "failed"]
    if not reports:
        return DocdeltaError("every dependency is excluded", "check `include` and `exclude`")
    first = (failed or reports)[0]
    others = f" and {len(reports) - 1:,} more" if len(reports) > 1 else ""
    return DocdeltaError(f"no dependency could be read ({first.name}{others}): {first.reason}")
