"""Read the sources of a plan into a draft."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from indexer.content.pages import Workspace
from indexer.embedding.inputs import VECTOR_CHARS
from indexer.errors import DocdeltaError, Refused, TimeLimitReached, Unreachable
from indexer.generations.index import Index
from indexer.generations.manifest import SourceInfo, label
from indexer.packages.surroundings import NeedsUser
from indexer.sources import open_sources
from indexer.sources.package import open_package, wanted_by
from indexer.system.observer import Observer
from indexer.update import unfinished
from indexer.update.attended import Attendance
from indexer.update.builder import Builder
from indexer.update.draft import Draft
from indexer.update.guards import guard_tags, no_dependency_read, nothing_to_index
from indexer.update.plan import Plan
from indexer.update.reader import Reader
from indexer.update.report import DependencyReport
from indexer.update.request import Request
from indexer.update.scan import Outcomes, count_pages
from indexer.update.settings import Target, package_of
from indexer.update.spool import Spool
from indexer.update.time_limit import TimeLimit


def read_sources(
    index: Index,
    plan: Plan,
    draft: Draft,
    spool: Spool,
    limit: TimeLimit,
    request: Request,
    observer: Observer,
    attendance: Attendance,
    pause: Callable[[list[Target], bool], None],
) -> None:
    """Bring the draft to what the plan's sources hold now. The rows of changed pages go to the spool.

    Before each source and each dependency, `pause` is given the targets that the draft has pages of so far,
    and whether the next pause is far off, as it is before a crawl or when the time limit stops the run.
    """

    def workspace(target: Target) -> Workspace:
        folder = None if request.dry_run else unfinished.folder_of(index, target.label)
        begin_package = partial(limit.begin_package, folder)
        return Workspace(folder, request.deadline, request.allow_shrink, begin_package, spool.folder)

    for note in plan.notes:
        observer.note(note)
    for target in plan.keep:
        draft.keep(target)
    declared = [target for target in (*plan.read, *plan.keep) if target.from_config]
    retiring = set()
    if plan.is_whole_config:
        retiring = {info.declared for info in draft.sources.values() if info.from_config}
        retiring -= {target.label for target in declared}

    files = [target for target in plan.read if target.config.kind == "dependencies"]
    if files:
        from indexer.update.dependencies import list_dependencies, read_listing

        listing = list_dependencies(files, list(draft.sources.values()), request.allow_shrink)
        essential = plan.read[:1] if request.source else plan.read
        if all(target.label in listing.errors for target in essential):
            raise listing.errors[essential[0].label]

    with closing(Builder()) as builder:
        reader = Reader(draft, builder, spool, observer, retiring, request.vector_chars or VECTOR_CHARS)
        others = sorted((target for target in plan.read if target not in files), key=_is_site)
        for number, target in enumerate(others):
            pause(others[:number], _is_site(target))
            try:
                if target.config.kind == "package":
                    _read_package(reader, target, workspace(target), attendance, request.source is not None)
                else:
                    _read(reader, target, workspace(target))
            except NeedsUser as error:
                if request.source:
                    raise
                _keep_package(reader, target, error)
            except TimeLimitReached:
                pause(others[:number], True)
                raise
            except Unreachable:
                raise
            except DocdeltaError:
                # The next run must ask the source again, not replay the answers that were refused.
                if not request.dry_run:
                    unfinished.abandon(index, target.label)
                raise
        if files:
            try:
                read_listing(
                    listing, reader, workspace(files[0]), attendance, lambda: pause(plan.read, False)
                )
            except TimeLimitReached:
                pause(plan.read, True)
                raise
        elif request.project and plan.is_whole_config and not request.unattended:
            named = [wanted_by(target.config) for target in plan.read if target.config.package]
            attendance.note_config(request.project.path, named)
    _note_waiting(attendance, draft, observer)
    _drop_undeclared(draft, declared, retiring, request.allow_shrink)
    if files and not draft.sources and draft.parent is None:
        raise no_dependency_read(draft.dependencies)


def _is_site(target: Target) -> bool:
    return target.config.kind == "site"


def _read(reader: Reader, target: Target, workspace: Workspace) -> None:
    """Scan every version that a declared source has now, and drop those that it no longer has."""
    draft = reader.draft
    former = draft.declared_as(target.label)
    outcomes: dict[str, Outcomes] = {}
    read: list[SourceInfo] = []
    with open_sources(target.config, workspace) as sources:
        for source in sources:
            if source.config.name not in outcomes:
                outcomes[source.config.name] = draft.outcomes(source.config.name)
            scan = reader.scan(source, target, outcomes[source.config.name])
            read.append(reader.add(source, target, scan, workspace))

    scans = [draft.scans[info.label] for info in read]
    # A source that had pages may end up with none, which the guard has judged.
    if not (former and scans) and not any(count_pages(scan.entries) for scan in scans):
        raise nothing_to_index(target, scans)
    if not workspace.allow_shrink:
        guard_tags(target, former, read)
    draft.drop(info.label for info in former if info.label not in draft.scans)


def _read_package(
    reader: Reader, target: Target, workspace: Workspace, attendance: Attendance, is_named: bool
) -> None:
    """Two declarations, such as `x@2` and `x@2.1.0`, may come to one version. A named one takes it over."""
    draft, package = reader.draft, package_of(target.config)
    wanted = attendance.of_package(target, wanted_by(target.config))
    with closing(open_package(wanted, target.config, workspace)) as source:
        name = label(source.config.name, source.config.version)
        kept = reader.kept_as_package(name, target, package)
        if (
            kept is None
            or is_named
            or (target.from_config and not kept.from_config and name not in draft.scans)
        ):
            scan = reader.scan(source, target, draft.outcomes(source.config.name), package)
            if not count_pages(scan.entries) and not scan.before:
                raise nothing_to_index(target, [scan])
            reader.add(source, target, scan, workspace, package)

    former = draft.declared_as(target.label)
    if name not in {info.label for info in draft.parent_sources() if not info.previous}:
        # The version in a config has changed, and with it the label that the config declares.
        former += [info for info in draft.sources.values() if info.declared in reader.retiring]
    left = [info for info in former if info.label != name and info.package == package]
    draft.leave_behind(left, source.config.name, target)
    draft.drop(info.label for info in draft.declared_as(target.label) if info.package != package)


def _keep_package(reader: Reader, target: Target, error: NeedsUser) -> None:
    """A package that waits for the user stops no other source, and keeps the versions that it has."""
    draft, package = reader.draft, package_of(target.config)
    superseded = [
        info
        for info in draft.sources.values()
        if info.package == package and info.declared in reader.retiring
    ]
    draft.hand_over([*draft.declared_as(target.label), *superseded], target)
    name, version = target.config.name, target.config.version
    draft.dependencies.append(
        DependencyReport(name=name, version=version, package=package, outcome="failed", reason=str(error))
    )


def _note_waiting(attendance: Attendance, draft: Draft, observer: Observer) -> None:
    """A package can be read without its source archive or its `@types`, but the user should know."""
    failed = {each.package for each in draft.dependencies if each.outcome == "failed"}
    for package, error in sorted(attendance.waiting().items()):
        if package not in failed:
            observer.note(f"No registry was asked for {package}: {error}")


def _drop_undeclared(draft: Draft, declared: list[Target], retiring: set[str], allow_shrink: bool) -> None:
    """Drop what an earlier config declared and this one doesn't. A new version may replace an old one."""
    gone = [info for info in draft.sources.values() if info.from_config and info.declared in retiring]
    successors = {info.name: target.config for target in declared for info in draft.declared_as(target.label)}
    for info in gone:
        if info.name in successors:
            draft.exclude(info.label, successors[info.name])
            for scan in draft.scans.values():
                pages = draft.cache[info.label]
                private = (*scan.private_among(pages), *scan.with_withdrawn_text(pages))
                draft.withheld |= {(info.label, key) for key in private}
        elif not allow_shrink:
            raise Refused(
                f"the config no longer has the source {info.name}", "to remove it, pass --allow-shrink"
            )
    draft.retire([info.label for info in gone])
