"""Decide what a call to `changes` compares, and put its result together."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import get_args

from msgspec.structs import asdict, replace

from indexer.errors import DocdeltaError, NotFound, UsageError
from indexer.generations.changes import Changes, Kind, read_changes
from indexer.generations.manifest import SourceInfo
from indexer.search.comparing.edits import diff_of
from indexer.search.comparing.findings import Findings
from indexer.search.comparing.updates import Update, side_of
from indexer.search.opening.shelf import Served, all_damaged
from indexer.search.results import ChangeList, Compared, Fault, PageDiff
from indexer.search.sources import Source, Sources, choose_from, default_of


@dataclass(frozen=True)
class Question:
    sources: tuple[str, ...]
    from_version: str | None
    to_version: str | None
    query: str | None
    diffs: bool
    shows_deleted: bool
    """The asker may see what the last update took out."""


def changes_of(question: Question, served: list[Served], faults: list[Fault]) -> ChangeList:
    if question.from_version is None and question.to_version is None:
        return _of_last_updates(question, served, list(faults))
    from indexer.search.comparing.versions import compare_versions

    if len(question.sources) > 1:
        raise UsageError("versions are compared for one source at a time", "name only one")
    old, new = _two_versions(Sources.of(served).narrow(question.sources), question)
    findings = compare_versions(side_of(old), side_of(new), for_query=bool(question.query))
    compared = Compared(new.name, old.version, new.version)
    return _result(question, findings, list(dict.fromkeys([old.served, new.served])), [compared], 0, faults)


def _two_versions(sources: Sources, question: Question) -> tuple[Source, Source]:
    names = {source.info.name for source in sources}
    if len(names) > 1:
        counts = Counter(source.info.name for source in sources)
        sources = Sources([source for source in sources if counts[source.info.name] > 1] or sources.members)
        if len({source.info.name for source in sources}) > 1:
            raise UsageError("name the source whose versions to compare", choose_from(sources.by_name()))
    new = _only(sources.narrow(None, question.to_version))
    if question.from_version is None:
        return _version_before(new, sources.by_name()[new.name]), new
    # From `7` to the latest, where that is a 7 too, means from another one.
    fitting = sources.narrow(None, question.from_version).members
    others = [source for source in fitting if source is not new] or fitting
    return _only(Sources([source for source in others if source.name == new.name] or others)), new


def _only(sources: Sources) -> Source:
    first, *others = sources.defaults()
    if others:
        raise UsageError("several indexes have that source", choose_from(sources.by_name()))
    return first


def _version_before(new: Source, versions: list[Source]) -> Source:
    from indexer.text.versions import version_key

    previous = [source for source in versions if source.info.previous and new is default_of(versions)]
    lower = [source for source in versions if version_key(source.version) < version_key(new.version)]
    if not previous and not lower:
        raise NotFound(f"no version before {new.label} is indexed", "index one, and name it to compare from")
    return default_of(previous or lower)


def _of_last_updates(question: Question, served: list[Served], faults: list[Fault]) -> ChangeList:
    stored: dict[Served, Changes] = {}
    for each in served:
        with _unless_damaged(each, faults):
            changes = read_changes(each.generation)
            stored[each] = changes if question.shows_deleted else _without_removed_names(changes)
    if not stored:
        raise all_damaged(faults)
    sources = Sources.of(stored, [(each, info) for each in stored for info in _former(each, stored[each])])
    wanted = sources.narrow(question.sources)

    findings, shown, compared, unnamed = Findings(), [], [], 0
    for each, changes in stored.items():
        own, chosen = ([source for source in among if source.served is each] for among in (sources, wanted))
        held = own[: len(each.generation.manifest.sources)]
        update = Update(
            each,
            changes,
            question.diffs,
            for_query=bool(question.query),
            shows_deleted=question.shows_deleted,
        )
        with _unless_damaged(each, faults):
            findings.add(update.findings(held, chosen))
            shown.append(each)
            compared += update.compared
            # Pages without names have no source either, so they count only if the whole index is asked for.
            if not question.query and (not question.sources or (chosen and chosen == own)):
                unnamed += changes.unnamed
            elif chosen and changes.unnamed:
                findings.warnings.append(
                    f"Not counted: {changes.unnamed:,} removed from {each.name} with no name or source."
                )
    if not shown:
        raise all_damaged(faults)
    if question.sources and not findings.pages and not compared:
        findings.warnings += [
            f"{source.label} is still indexed; name it as the version to compare from."
            for source in wanted
            if source.info.previous
        ]
    return _result(question, findings, shown, compared, unnamed, faults)


@contextmanager
def _unless_damaged(served: Served, faults: list[Fault]) -> Iterator[None]:
    """Add an index that cannot be read to `faults`, and go on."""
    try:
        yield
    except (DocdeltaError, OSError) as error:
        if (now := served.follower.peek()) and now.generation != served.generation:
            raise  # The generation was replaced and is not damaged, so the call starts again.
        faults.append(Fault(served.name, str(error)))


def _without_removed_names(changes: Changes) -> Changes:
    """Keep only the count of the removed pages, and drop the removed sections."""
    pages = [
        replace(page, sections=tuple(section for section in page.sections if section.kind != "removed"))
        for page in changes.pages
        if page.kind != "removed"
    ]
    return replace(changes, pages=pages, unnamed=changes.unnamed + len(changes.pages) - len(pages))


def _former(served: Served, changes: Changes) -> list[SourceInfo]:
    """Return the sources and versions that the update removed."""
    present = {(info.name, info.version) for info in served.generation.manifest.sources}
    gone = {(page.source, page.version) for page in changes.pages} - present
    return [SourceInfo(name=name, version=version, config={}) for name, version in sorted(gone)]


def _result(
    question: Question,
    findings: Findings,
    served: list[Served],
    compared: list[Compared],
    unnamed: int,
    faults: list[Fault],
) -> ChangeList:
    if question.query:
        from indexer.search.comparing.relevance import narrow
        from indexer.search.query import parse_query

        findings = narrow(findings, parse_query(question.query))
    counts = Counter(page.change.kind for page in findings.pages)
    counts["removed"] += unnamed
    pages = [
        PageDiff(
            **asdict(page.change), diff=diff_of(page) if question.diffs else "", moved_from=page.moved_from
        )
        for page in findings.pages
    ]
    return ChangeList(
        generations=[each.generation.id for each in served],
        compared=compared,
        counts={kind: counts[kind] for kind in get_args(Kind)},
        api=findings.api if question.diffs else [],
        changelog=findings.changelog if question.diffs else [],
        pages=pages,
        unnamed=unnamed,
        damaged=faults,
        warnings=[*(fault.warning for fault in faults), *findings.warnings],
    )
