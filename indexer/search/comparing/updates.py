"""What the last update of one index changed: its `changes.json`, with diffs where the old text is at hand."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from indexer.errors import DocdeltaError
from indexer.generations.changes import Changes, PageChange
from indexer.generations.index import Generation
from indexer.generations.maintenance import require_usable
from indexer.generations.manifest import SourceInfo
from indexer.generations.withdrawals import withdrawn_among
from indexer.search.comparing.findings import Findings, PageEdit
from indexer.search.opening.shelf import Served
from indexer.search.results import Compared
from indexer.search.sources import Source, default_of

if TYPE_CHECKING:
    from indexer.search.comparing.pages import Side
    from indexer.search.opening.snapshot import Snapshot

_CHOOSE_TEXT = ("content", "remove")
"""These settings may have been changed in order to keep some text out of the index."""

log = logging.getLogger(__name__)


@dataclass
class Update:
    served: Served
    changes: Changes
    diffs: bool
    for_query: bool
    shows_deleted: bool
    """The text of the parent generation may be shown."""
    compared: list[Compared] = field(default_factory=list)
    """These are the upgrades and downgrades that `findings` came upon."""

    def findings(self, held: list[Source], wanted: list[Source]) -> Findings:
        """`held` has this index's sources, and `wanted` those of them, and of former ones, that count."""
        listed: defaultdict[tuple[str, str], list[PageChange]] = defaultdict(list)
        for page in self.changes.pages:
            listed[page.source, page.version].append(page)
        findings = Findings()
        for new in wanted:
            versions = [source for source in held if source.name == new.name]
            if new in versions and new is default_of(versions):
                self._add_upgrade(findings, new, versions, listed)
        for source in wanted:
            if pages := listed.get((source.info.name, source.version)):
                findings.add(self._of_one_version(source, pages))
        return findings

    def _add_upgrade(
        self,
        findings: Findings,
        new: Source,
        versions: list[Source],
        listed: dict[tuple[str, str], list[PageChange]],
    ) -> None:
        """If the update made `new` the default, compare it with the former one, and unlist both."""
        name = new.info.name
        old = self._former_default(new, versions, listed.get((name, new.version), []))
        if old is None:
            return
        from indexer.search.comparing.pages import Side
        from indexer.search.comparing.versions import compare_versions

        withheld: set[str] = set()
        if old in versions:
            before = side_of(old)
        elif self._parent_snapshot and _keeps_the_same_text(old.info, new.info):
            before = Side(self._parent_snapshot, old)
            named = {page.url for page in listed.get((name, old.version), [])}
            withheld = {key for key in before.numbers if before.url(key) not in named}
        else:
            return
        findings.add(compare_versions(before, side_of(new), for_query=self.for_query, withheld=withheld))
        self.compared.append(Compared(new.name, old.version, new.version))
        still_held = {source.version for source in versions} - {new.version}
        for version in [version for each, version in listed if each == name and version not in still_held]:
            del listed[name, version]
            if version not in (old.version, new.version):
                findings.warnings.append(f"{new.name} {version} is no longer indexed.")

    def _former_default(self, new: Source, versions: list[Source], listed: list[PageChange]) -> Source | None:
        earlier = self._earlier(new)
        if not earlier:
            # Without the parent, an upgrade shows in a version that is all new beside a previous one.
            previous = [source for source in versions if source.info.previous and source is not new]
            is_all_new = sum(page.kind == "added" for page in listed) == new.info.pages
            return default_of(previous) if previous and is_all_new and not self._parent else None
        if any(source.version == new.version and not source.info.previous for source in earlier):
            return None
        old = default_of(earlier)
        if old.version == new.version:
            return None
        return next((source for source in versions if source.version == old.version), old)

    def _earlier(self, source: Source) -> list[Source]:
        """Return the versions that the parent has of a source."""
        infos = self._parent.manifest.sources if self._parent else ()
        return [Source(self.served, info, source.name) for info in infos if info.name == source.info.name]

    def _of_one_version(self, source: Source, listed: list[PageChange]) -> Findings:
        changed = {page.url for page in listed if page.kind == "changed"}
        added = {page.url for page in listed if page.kind == "added"}
        findings = self._of_changed_pages(source, changed) if changed and self.diffs else Findings()
        if added and self.for_query:
            from indexer.search.comparing.versions import added_pages

            findings.pages += added_pages(side_of(source), added)
        edits = {(edit.change.kind, edit.change.url): edit for edit in findings.pages}
        findings.pages = []
        for page in listed:
            change = replace(page, source=source.name)
            edit = edits.pop((page.kind, page.url), None)
            findings.pages.append(
                PageEdit(change, edit.sections, remark=edit.remark) if edit else PageEdit(change)
            )
        return findings

    def _of_changed_pages(self, source: Source, urls: set[str]) -> Findings:
        if not self.shows_deleted:
            return Findings(warnings=[f"No diffs for {source.label}: this server shows no earlier text."])
        old = next((each for each in self._earlier(source) if each.version == source.version), None)
        if old is None or not self._parent_snapshot:
            return Findings(warnings=[f"No diffs for {source.label}: its earlier text is not at hand."])
        from indexer.search.comparing.pages import Side
        from indexer.search.comparing.versions import compare_update

        shown = urls - set(self.changes.withheld) if _keeps_the_same_text(old.info, source.info) else set()
        findings = compare_update(Side(self._parent_snapshot, old), side_of(source), shown)
        if shown != urls:
            count = len(urls - shown)
            findings.warnings.append(
                f"No diffs for {count:,} in {source.label}: the old text may be private."
            )
        return findings

    @cached_property
    def _parent(self) -> Generation | None:
        """A copy was made to leave deleted text behind, and a withdrawn generation's is not to be shown."""
        manifest, index = self.served.generation.manifest, self.served.index
        if not manifest.ancestors or manifest.copy_of:
            return None
        try:
            parent = index.generation(manifest.ancestors[0])
            records = index.state().withdrawals.values()
        except (DocdeltaError, OSError) as error:
            log.debug("the parent generation cannot be used: %s", error)
            return None
        return None if any(withdrawn_among(record, [parent.id]) for record in records) else parent

    @cached_property
    def _parent_snapshot(self) -> "Snapshot | None":
        if self._parent is None or not self.shows_deleted:
            return None
        from indexer.search.opening.snapshot import Snapshot

        try:
            require_usable(self._parent)
            return Snapshot(self._parent)
        except (DocdeltaError, OSError) as error:
            log.info("the parent generation cannot be read: %s", error)
            return None


def side_of(source: Source) -> "Side":
    """Open a source of a served generation, whose files a mere list of changes has not had hashed."""
    from indexer.search.comparing.pages import Side

    served = source.served
    opened = served.follower.current(may_lag=True)
    if opened is None or opened.generation != served.generation:
        require_usable(served.generation)
        opened = served.opened
    return Side(opened.snapshot(), source)


def _keeps_the_same_text(old: SourceInfo, new: SourceInfo) -> bool:
    return all(old.config.get(key) == new.config.get(key) for key in _CHOOSE_TEXT)
