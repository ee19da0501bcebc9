"""One version of one package, as the pages of all the places that have its docs."""

import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace

import msgspec

from indexer.config.settings import SourceConfig
from indexer.content.pages import Event, Failed, Known, Note, Page, Workspace, content_hash
from indexer.generations.parts import Part, part_of
from indexer.packages import choosing, fetching, reference, shown
from indexer.packages.companions import Companions
from indexer.packages.elsewhere import ELSEWHERE
from indexer.packages.fetching import Package
from indexer.packages.installed import find_installed
from indexer.packages.names import Wanted, is_name
from indexer.packages.store import Store
from indexer.projects.dependencies import digest, own_hash
from indexer.sources.package import reporting
from indexer.sources.package.gathering import PLACES, Gathering, Origin
from indexer.sources.package.memory import Memory, Summary, memo_of, with_summary
from indexer.text.lines import one_line

API_FOLDER = "_api/"


class PackageSource:
    permalink = None
    """Each of its `parts` has its own."""

    def __init__(self, wanted: Wanted, config: SourceConfig, workspace: Workspace) -> None:
        self._workspace = workspace
        # Workers go on asking for included files after the scan's last page, so this outlives the scan.
        self._stack = ExitStack()
        self.close = weakref.finalize(self, self._stack.close)
        store = Store(keep=workspace.folder is not None, scratch=workspace.scratch)
        self._stack.callback(store.close)
        self._package = Package(wanted, store)
        self._companions = Companions(self._package)
        elsewhere = ELSEWHERE.get(str(wanted))
        urls = config.urls or (elsewhere.urls if elsewhere else {})
        self.config = msgspec.structs.replace(config, version=self._package.version, urls=urls)
        self._label = f"{config.name} {self.config.version}"
        self.ref: str | None = None
        self.commit: str | None = None
        self.parts: tuple[Part, ...] = ()

    def scan(self, known: Mapping[str, Known]) -> Iterator[Event]:
        """All that can go wrong with the package as a whole does so before its first page."""
        memory = Memory(known)
        is_current = memory.is_current(self._stamp()) and not self._package.is_private
        summary = memory.summary if is_current else None
        if summary and summary.companions != self._installed_versions(summary.companions):
            summary = None
        if summary and not self._package.allows(summary.archive_hashes):
            summary = None
        if summary and not summary.failed and not summary.lacking:
            yield from self._conclude(summary, list(memory.replay()), [])
            return
        self._workspace.begin_package(self._label)

        gathering = Gathering(self._package, self.config, self._stack)
        retried = summary.failed if summary else ()
        if summary and self._still_fails(summary, gathering):
            yield from self._conclude(summary, list(memory.replay()), self._problems(gathering))
        else:
            gathering.reach(PLACES.keys() - retried)
            yield from self._read(gathering, memory, known)

    def _still_fails(self, summary: Summary, gathering: Gathering) -> bool:
        """Try the steps that failed the last time."""
        gathering.reach(summary.failed)
        for name in summary.lacking:
            self._companions.get(name)
        return {*summary.failed, *summary.lacking} <= {*gathering.failed, *self._companions.unreachable}

    def _read(self, gathering: Gathering, memory: Memory, known: Mapping[str, Known]) -> Iterator[Event]:
        gathering.collect(known)
        failures = self._add_reference(gathering)
        events: dict[str, Page | Failed] = {}
        parts: dict[str, Part] = {}
        for key, found in gathering.found.items():
            origin = found.origin
            events[key] = replace(found.page, memo=memo_of(found.page, origin.step, found.role))
            parts[key] = Part(
                what=found.role,
                origin=origin.title,
                paths=(),
                is_exact=origin.is_exact,
                permalink=origin.permalink,
            )

        # What a failed step gave before stands, and so does the API reference that was fitted to it.
        steps = list(gathering.failed)
        held = [event for step in steps for event in memory.held(step, f"{PLACES[step]} cannot be read")]
        if held or failures or self._companions.unreachable:
            api = list(memory.held("api", "its declarations cannot be read"))
            if api and all(isinstance(event, Page) for event in api):
                events = {key: event for key, event in events.items() if not key.startswith(API_FOLDER)}
            held += [event for event in api if event.key not in events]
        earlier = memory.summary or Summary(stamp="")
        for event in held:
            events[event.key] = event
            if part := part_of(earlier.parts, event.key):
                parts[event.key] = msgspec.structs.replace(part, paths=())

        checkout = gathering.checkout
        is_held = "repository" in gathering.failed
        summary = Summary(
            stamp=self._stamp(),
            failed=(*steps, *(["api"] if failures else [])),
            lacking=tuple(self._companions.unreachable),
            companions=self._installed_versions(self._companions.found),
            archive_hashes=self._package.archive_hashes,
            parts=reporting.with_paths({key: parts[key] for key in events.keys() & parts.keys()}),
            ref=checkout.ref if checkout else earlier.ref if is_held else None,
            commit=checkout.commit if checkout else earlier.commit if is_held else None,
        )
        pages = with_summary([each for _, each in sorted(events.items()) if isinstance(each, Page)], summary)
        yield from self._conclude(summary, pages, self._problems(gathering))
        yield from (event for event in events.values() if isinstance(event, Failed))
        yield from (skipped for key, skipped in gathering.skipped.items() if key not in events)
        yield from failures

    def _add_reference(self, gathering: Gathering) -> list[Failed]:
        package = self._package
        exact = (each.page for each in gathering.found.values() if each.origin.is_exact)
        guides = shown.pages_with_entries(exact)
        guides_hash = digest(
            [(each.key, own_hash(each.hash), each.dependent and each.dependent.site_hash) for each in guides]
        )
        found = reference.read_reference(
            package, self._companions, guides_hash, lambda: shown.names_in(guides)
        )
        others = [f"{name} {version}" for name, version in found.companions.items() if version]
        title = f"{package.origin}, with {', '.join(others)}" if others else package.origin
        origin = Origin("api", title, self._companions.fit_the_version())
        for key, text in found.pages.items():
            gathering.add(_api_page(key, text), "API reference", origin)
        if found.unresolved:
            gathering.notes.append(
                f"{self._label} has declarations that could not be resolved: {len(found.unresolved):,}, "
                f"such as {', '.join(found.unresolved[:3])}"
            )
        return [Failed(API_FOLDER, found.problem)] if found.problem else []

    def _conclude(self, summary: Summary, pages: list[Page], problems: list[str]) -> Iterator[Event]:
        self.ref, self.commit, self.parts = summary.ref, summary.commit, summary.parts
        found = reporting.describe(self._label, summary.parts, (page.key for page in pages))
        yield from (Note(one_line(text)) for text in (*self._package.notes, found, *problems))
        yield from pages

    def _problems(self, gathering: Gathering) -> list[str]:
        lacking = {PLACES[step]: cause for step, cause in gathering.failed.items()}
        lacking |= self._companions.unreachable
        later = [
            f"{self._label} will try {what} again at a later update: {cause}"
            for what, cause in lacking.items()
            if cause
        ]
        return [*gathering.notes, *later]

    def _stamp(self) -> str:
        config, wanted = self.config, self._package.wanted
        code = (choosing.VERSION, fetching.VERSION, reference.VERSIONS, ELSEWHERE.get(str(wanted)))
        return digest((code, str(wanted), config.version, config.include, config.exclude))

    def _installed_versions(self, names: Mapping[str, object]) -> dict[str, str]:
        """A project may upgrade its `@types/react` while its `react` stays."""
        project = self._package.wanted.project
        found = {
            name: find_installed(Wanted("npm", name, project=project))
            for name in names
            if is_name("npm", name)
        }
        return {name: each.version if each else "" for name, each in found.items()}


def _api_page(key: str, text: str) -> Page:
    data = text.encode(errors="replace")
    return Page(key, content_hash(data), "markdown", lambda: data)
