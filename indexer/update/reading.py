"""Read the sources of a plan into a draft."""

from collections import Counter

from indexer.errors import DocdeltaError, Refused
from indexer.generations.manifest import SourceInfo, label
from indexer.pages import Source, Workspace
from indexer.sources import open_sources
from indexer.update.builder import Builder
from indexer.update.draft import Draft
from indexer.update.guards import guard_pages, guard_tags, nothing_to_index
from indexer.update.request import Request
from indexer.update.scan import Outcomes, Scan, count_pages, scan_source
from indexer.update.settings import Target, recorded


def read_target(
    draft: Draft, target: Target, builder: Builder, workspace: Workspace, request: Request
) -> None:
    """Scan every version that a declared source has now, and drop those that it no longer has."""
    former = draft.declared_as(target.label)
    former_labels = {info.label for info in former}
    outcomes: dict[str, Outcomes] = {}
    read: list[SourceInfo] = []
    with open_sources(target.config, workspace) as sources:
        for source in sources:
            config = source.config
            name = label(config.name, config.version)
            is_anothers = name in draft.sources and name not in former_labels and not target.from_config
            if name in draft.scans or is_anothers:
                raise DocdeltaError(f"two sources are both called {name}", "give one of them another name")
            if config.name not in outcomes:
                outcomes[config.name] = draft.outcomes(config.name)
            before = draft.cache.get(name, {})
            # A crawler can make nothing of a folder's keys, if a config has changed the kind of its source.
            is_same_kind = name in draft.sources and config.kind in draft.sources[name].config
            scan = scan_source(source, before, is_same_kind, outcomes[config.name], builder, request)
            if not request.allow_shrink:
                guard_pages(name, scan, draft.has_new_settings(name, target.config), draft.is_migrating)
            read.append(_describe(source, target, scan))
            draft.add(read[-1], scan)

    scans = [draft.scans[info.label] for info in read]
    # A source that had pages may end up with none, which the guard has judged.
    if not (former and scans) and not any(count_pages(scan.entries) for scan in scans):
        raise nothing_to_index(target, scans)
    if not request.allow_shrink:
        guard_tags(target, former, read)
    draft.drop(former_labels - draft.scans.keys())


def drop_undeclared(draft: Draft, declared: list[Target], allow_shrink: bool) -> None:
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
    draft.drop(info.label for info in gone)
    draft.erase |= bool(gone)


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
