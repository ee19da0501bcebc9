"""Read the sources of a plan into a draft."""

import logging
from collections import Counter
from contextlib import closing
from dataclasses import dataclass

from indexer.content.pages import Source, Workspace
from indexer.errors import DocdeltaError, Refused, TimeLimitReached, Unreachable
from indexer.generations.index import Index
from indexer.generations.manifest import SourceInfo, label
from indexer.sources import open_sources
from indexer.system.observer import Observer
from indexer.update import unfinished
from indexer.update.builder import Builder
from indexer.update.draft import Draft
from indexer.update.guards import guard_pages, guard_tags, nothing_to_index
from indexer.update.plan import Plan
from indexer.update.request import Request
from indexer.update.scan import Outcomes, Scan, Scanner, count_pages
from indexer.update.settings import Target, recorded
from indexer.update.spool import Spool

log = logging.getLogger(__name__)


def read_sources(
    index: Index, plan: Plan, draft: Draft, spool: Spool, request: Request, observer: Observer
) -> None:
    """Bring the draft to what the plan's sources hold now. The rows of changed pages go to the spool."""
    for note in plan.notes:
        observer.note(note)
    for target in plan.keep:
        draft.keep(target)
    with closing(Builder()) as builder:
        reader = _Reader(draft, builder, spool, observer)
        for target in plan.read:
            folder = None if request.dry_run else unfinished.folder_of(index, target.label)
            try:
                reader.read(target, Workspace(folder, request.deadline, request.allow_shrink))
            except (TimeLimitReached, Unreachable):
                raise
            except DocdeltaError:
                # The next run must ask the source again, not replay the answers that were refused.
                if folder:
                    unfinished.abandon(index, target.label)
                raise
    if plan.is_whole_config:
        declared = [target for target in (*plan.read, *plan.keep) if target.from_config]
        _drop_undeclared(draft, declared, request.allow_shrink)


@dataclass(frozen=True)
class _Reader:
    draft: Draft
    builder: Builder
    spool: Spool
    observer: Observer

    def read(self, target: Target, workspace: Workspace) -> None:
        """Scan every version that a declared source has now, and drop those that it no longer has."""
        draft = self.draft
        former = draft.declared_as(target.label)
        outcomes: dict[str, Outcomes] = {}
        read: list[SourceInfo] = []
        with open_sources(target.config, workspace) as sources:
            for source in sources:
                if source.config.name not in outcomes:
                    outcomes[source.config.name] = draft.outcomes(source.config.name)
                scan = self._scan(source, target, outcomes[source.config.name])
                info = _describe(source, target, scan)
                if not workspace.allow_shrink:
                    has_new_settings = draft.has_new_settings(info.label, target.config)
                    guard_pages(info.label, scan, has_new_settings, draft.is_migrating)
                draft.add(info, scan)
                read.append(info)

        scans = [draft.scans[info.label] for info in read]
        # A source that had pages may end up with none, which the guard has judged.
        if not (former and scans) and not any(count_pages(scan.entries) for scan in scans):
            raise nothing_to_index(target, scans)
        if not workspace.allow_shrink:
            guard_tags(target, former, read)
        draft.drop(info.label for info in former if info.label not in draft.scans)

    def _scan(self, source: Source, target: Target, outcomes: Outcomes) -> Scan:
        name = label(source.config.name, source.config.version)
        held = self.draft.sources.get(name)
        is_anothers = held and held.declared != target.label and not target.from_config
        if name in self.draft.scans or is_anothers:
            raise DocdeltaError(f"two sources are both called {name}", "give one of them another name")
        # A crawler can make nothing of a folder's keys, if a config has changed the kind of its source.
        is_other_kind = held is not None and source.config.kind not in held.config
        scanner = Scanner(source, self.draft.cache.get(name, {}), outcomes)
        scan = scanner.run(self.builder, self.spool, self.observer, from_scratch=is_other_kind)
        log.info("%s has %d pages, and %d failed", name, count_pages(scan.entries), len(scan.failed))
        return scan


def _drop_undeclared(draft: Draft, declared: list[Target], allow_shrink: bool) -> None:
    """Drop what an earlier config declared and this one doesn't. A new version may replace an old one."""
    labels = {target.label for target in declared}
    gone = [info for info in draft.sources.values() if info.from_config and info.declared not in labels]
    successors = {info.name: target.config for target in declared for info in draft.declared_as(target.label)}
    for info in gone:
        if info.name in successors:
            draft.exclude(info.label, successors[info.name])
            for scan in draft.scans.values():
                draft.withheld |= {(info.label, key) for key in scan.private_among(draft.cache[info.label])}
        elif not allow_shrink:
            raise Refused(
                f"the config no longer has the source {info.name}", "to remove it, pass --allow-shrink"
            )
    draft.retire([info.label for info in gone])


def _describe(source: Source, target: Target, scan: Scan) -> SourceInfo:
    return SourceInfo(
        name=source.config.name,
        version=source.config.version,
        config=recorded(target.config),
        from_config=target.from_config,
        # A version that has turned out to have a tag of its own shares no branch with a later one.
        frozen=target.frozen and source.ref == target.ref,
        ref=source.ref,
        commit=source.commit,
        permalink=source.permalink,
        skipped=dict(Counter(scan.skipped.values())),
        failed=scan.failed,
    )
