"""Read the dependencies of all of an index's files together, since two files may name one package."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from indexer.config.dependency_files import project_folder
from indexer.content.pages import Source, Workspace
from indexer.errors import DocdeltaError, NotFound, Refused, TimeLimitReached, os_errors
from indexer.generations.manifest import SourceInfo, label
from indexer.packages.locks import Dependency, read_dependencies
from indexer.packages.locks.dependency import WORKSPACE
from indexer.packages.locks.settling import Need, settle
from indexer.packages.names import Wanted, is_name
from indexer.sources.dependencies import chosen
from indexer.system.observer import Advance, Observer
from indexer.text.lines import one_line
from indexer.update.attended import Attendance
from indexer.update.draft import Draft
from indexer.update.guards import nothing_to_index
from indexer.update.prefetching import Opener, as_they_get_ready
from indexer.update.reader import Reader
from indexer.update.report import DependencyReport
from indexer.update.scan import count_pages
from indexer.update.settings import Target


@dataclass
class Listing:
    """What the files say. They are read before any source, so that a damaged one costs nothing."""

    folders: list[Path] = field(default_factory=list)
    named_by: dict[Dependency, Target] = field(default_factory=dict)
    excluded: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)
    """These are the labels of the files that could be read."""
    errors: dict[str, DocdeltaError] = field(default_factory=dict)


def list_dependencies(targets: list[Target], held: list[SourceInfo], allow_shrink: bool) -> Listing:
    listing = Listing()
    # A package belongs to the first file that names it, whichever of them was asked for.
    for target in sorted(targets, key=lambda each: each.label):
        path = Path(target.config.location)
        listing.folders.append(project_folder(path))
        try:
            with os_errors():
                if not path.exists() and not target.from_config:
                    raise NotFound(f"{path} is gone", f"restore it, or run `docdelta remove {target.label}`")
                listed = read_dependencies(path)
            if not listed and not any(info.declared == target.label for info in held):
                raise NotFound(f"{path} names no dependency", "name the file that does")
            if not listed and not allow_shrink:
                raise Refused(
                    f"{path} no longer names any dependency", "if that is right, pass --allow-shrink"
                )
        except DocdeltaError as error:
            listing.errors[target.label] = error
            continue
        wanted = chosen(target.config, listed)
        listing.read.add(target.label)
        listing.excluded |= {each.package for each in {*listed} - {*wanted}}
        for dependency in wanted:
            listing.named_by.setdefault(dependency, target)
    return listing


def read_listing(
    listing: Listing, reader: Reader, workspace: Workspace, attendance: Attendance, pause: Callable[[], None]
) -> None:
    """One dependency that fails keeps what it had, and does not stop the others."""
    draft = reader.draft
    for name, error in listing.errors.items():
        draft.dependencies.append(DependencyReport(name=name, outcome="failed", reason=one_line(str(error))))
    held = [info for info in draft.sources.values() if "dependencies" in info.config]
    # The packages of a file that cannot be read now are left as they are, whatever the others say.
    untouched = {info.package for info in held if info.declared not in {*listing.read, *reader.retiring}}
    in_use = {info.package: info.version for info in held if not info.previous}
    settled = settle(
        listing.named_by, in_use, attendance.of_project(listing.folders, _from_registries(listing))
    )
    names = _source_names(settled, reader)
    targets = {(each.package, each.folder): target for each, target in reversed(listing.named_by.items())}

    reported: dict[str, list[DependencyReport]] = {}
    with closing(as_they_get_ready(settled, names, set(draft.sources), workspace, pause)) as packages:
        for package, opener in packages:
            needs = settled[package]
            owners = [targets[package, need.dependency.folder] for need in needs]
            reports = [
                _read(need, names[package], target, reader, opener, workspace)
                for need, target in zip(needs, owners, strict=True)
            ]
            if package not in untouched:
                _tidy(draft, [info for info in held if info.package == package], needs, reports, owners[0])
            before = [info for info in draft.sources.values() if info.package == package and info.previous]
            reported[package] = [
                replace(each, previous=before[0].version if before else "") for each in reports
            ]
    draft.dependencies += [report for package in settled for report in reported[package]]

    gone = [info for info in held if info.package not in settled and info.declared in listing.read]
    # A workspace's member or a line that can't be read may still name what seems to be gone.
    unread = [each for each in listing.named_by if each.problem and not is_name(each.registry, each.name)]
    unsure = {listing.named_by[each].label for each in unread}
    gone = [info for info in gone if info.declared not in unsure or info.package in listing.excluded]
    draft.retire([info.label for info in gone if info.package in listing.excluded])
    draft.drop(info.label for info in gone if info.package not in listing.excluded)
    draft.dependencies += [
        DependencyReport(name=info.name, version=info.version, package=info.package, outcome="removed")
        for info in gone
        if not info.previous
    ]


def _from_registries(listing: Listing) -> list[Wanted]:
    return [
        Wanted(each.registry, each.name, project=each.folder, index=index, default_only=each.default_only)
        for each in listing.named_by
        if not each.private and is_name(each.registry, each.name)
        for index in each.indexes
    ]


def _tidy(
    draft: Draft, former: list[SourceInfo], needs: list[Need], reports: list[DependencyReport], target: Target
) -> None:
    """Settle what becomes of the versions of a package that were not read this time."""
    if all(report.outcome == "indexed" for report in reports):
        now = {label(report.name, report.version) for report in reports}
        draft.leave_behind([info for info in former if info.label not in now], reports[0].name, target)
    elif all(need.dependency.private == WORKSPACE for need in needs):
        draft.drop(info.label for info in former)
    else:
        draft.hand_over([info for info in former if info.label not in draft.scans], target)


def _source_names(settled: dict[str, list[Need]], reader: Reader) -> dict[str, str]:
    """A package has its registry in front only if another source has its name too."""
    plain = {package: package.partition(":")[2] for package in settled}
    uses = Counter(plain[package] for package, needs in settled.items() if needs[0].attempts)
    others = [
        info
        for info in reader.draft.sources.values()
        if "dependencies" not in info.config and info.declared not in reader.retiring
    ]

    def clashes(package: str, name: str) -> bool:
        return uses[name] > 1 or any(info.name == name and info.package != package for info in others)

    return {package: package if clashes(package, name) else name for package, name in plain.items()}


def _read(
    need: Need, name: str, target: Target, reader: Reader, opener: Opener, workspace: Workspace
) -> DependencyReport:
    package = need.dependency.package
    report = DependencyReport(name=name, version=need.version, package=package, outcome="left out")
    if need.dependency.problem:
        return replace(report, outcome="failed", reason=need.basis)
    if not need.attempts:
        return replace(report, reason=need.basis)
    notes = _Notes(reader.observer)
    report = replace(report, basis=need.basis, notes=notes.lines)
    try:
        with os_errors():
            info = _read_from_first_index(need, target, replace(reader, observer=notes), opener, workspace)
    except TimeLimitReached:
        raise
    except DocdeltaError as error:
        return replace(report, outcome="failed", reason=one_line(str(error)))
    if info is None:
        return replace(report, reason="it has no README, guides or declarations")
    return replace(report, outcome="indexed", version=info.version, parts=info.parts)


def _read_from_first_index(
    need: Need, target: Target, reader: Reader, opener: Opener, workspace: Workspace
) -> SourceInfo | None:
    """The next index is asked only if this one has answered that it lacks the package."""

    def attempt(wanted: Wanted) -> SourceInfo | None:
        with opener.open(wanted) as source:
            return _take(source, str(wanted), target, reader, workspace)

    for wanted in need.attempts[:-1]:
        with suppress(NotFound):
            return attempt(wanted)
    return attempt(need.attempts[-1])


def _take(
    source: Source, package: str, target: Target, reader: Reader, workspace: Workspace
) -> SourceInfo | None:
    if kept := reader.kept_as_package(label(source.config.name, source.config.version), target, package):
        return kept
    scan = reader.scan(source, target, reader.draft.outcomes(source.config.name), package)
    if count_pages(scan.entries):
        return reader.add(source, target, scan, workspace, package)
    if scan.failed:
        raise nothing_to_index(Target(source.config), [scan])
    return None


class _Notes(Observer):
    """It keeps a package's notes for the report, where they stand beside its version."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self.lines: list[str] = []

    @contextmanager
    def progress(self, description: str, unit: str) -> Iterator[Advance]:
        with self._observer.progress(description, unit) as advance:
            yield advance

    def note(self, text: str) -> None:
        self.lines.append(text)
