"""Take one version of one source into a draft."""

import logging
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field

from indexer.content.pages import Source, Workspace
from indexer.errors import DocdeltaError
from indexer.generations.manifest import SourceInfo, label
from indexer.system.observer import Observer
from indexer.update.builder import Builder
from indexer.update.draft import Draft
from indexer.update.guards import guard_pages
from indexer.update.scan import Outcomes, Scan, Scanner, count_pages
from indexer.update.settings import Target, recorded
from indexer.update.spool import Spool

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reader:
    draft: Draft
    builder: Builder
    spool: Spool
    observer: Observer
    retiring: Set[str]
    """These are the labels of what an earlier config declared, and this one does not."""
    vector_chars: int
    said: dict[str, set[str]] = field(default_factory=dict)
    """These are the notes so far, by the name of their source."""

    def scan(self, source: Source, target: Target, outcomes: Outcomes, package: str = "") -> Scan:
        """A version of a `package` is the same whoever declares it, so it may change hands."""
        name = label(source.config.name, source.config.version)
        held = self.draft.sources.get(name)
        is_anothers = held and held.declared != target.label and not target.from_config
        if name in self.draft.scans or (is_anothers and not (held and package and held.package == package)):
            raise DocdeltaError(f"two sources are both called {name}", "give one of them another name")
        # A crawler can make nothing of a folder's keys, if a config has changed the kind of its source.
        is_other_kind = held is not None and (
            held.package != package if package else source.config.kind not in held.config
        )
        said = self.said.setdefault(source.config.name, set())
        scanner = Scanner(source, self.draft.cache.get(name, {}), outcomes, said, self.vector_chars)
        scan = scanner.run(self.builder, self.spool, self.observer, from_scratch=is_other_kind)
        log.info("%s has %d pages, and %d failed", name, count_pages(scan.entries), len(scan.failed))
        return scan

    def add(
        self, source: Source, target: Target, scan: Scan, workspace: Workspace, package: str = ""
    ) -> SourceInfo:
        info = SourceInfo(
            name=source.config.name,
            version=source.config.version,
            config=recorded(target.config),
            from_config=target.from_config,
            # A version that has turned out to have a tag of its own shares no branch with a later one.
            frozen=target.frozen and source.ref == target.ref,
            ref=source.ref,
            commit=source.commit,
            permalink=source.permalink,
            package=package,
            parts=getattr(source, "parts", ()),
            skipped=dict(Counter(scan.skipped.values())),
            failed=scan.failed,
        )
        # Guides that arrive late, when a package's repository can be reached, take over its API's pages.
        held = self.draft.sources.get(info.label)
        has_new_guides = held is not None and _guide_origins(info) > _guide_origins(held)
        if not workspace.allow_shrink and not has_new_guides:
            has_new_settings = self.draft.has_new_settings(info.label, target.config)
            guard_pages(info.label, scan, has_new_settings, self.draft.is_migrating)
        self.draft.add(info, scan)
        return info

    def kept_as_package(self, name: str, target: Target, package: str) -> SourceInfo | None:
        """Return the version with this label, if another `package` source has it and is staying."""
        held = self.draft.sources.get(name)
        if held is None or held.package != package or held.previous or not held.setting("package"):
            return None
        return held if held.declared not in (target.label, *self.retiring) else None


def _guide_origins(info: SourceInfo) -> set[str]:
    return {part.origin for part in info.parts if part.what == "guides"}
