"""`update --watch`: update an index whenever one of its sources on this machine changes."""

import logging
import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from indexer.api.updating import run_update
from indexer.config.dependency_files import NPM_LOCKS, PYTHON_LOCKS, manifest_name, project_folder
from indexer.config.parents import upwards
from indexer.config.project import load_project
from indexer.config.settings import SourceConfig
from indexer.errors import Busy, DocdeltaError, UsageError, os_errors
from indexer.generations.home import home
from indexer.generations.index import Index
from indexer.system.observer import Observer
from indexer.system.watcher import Places, Watcher
from indexer.update.plan import make_plan
from indexer.update.report import Report
from indexer.update.request import Request

BUSY_SECONDS = 2
"""If another process is writing to the index, the update is tried again after this long."""

log = logging.getLogger(__name__)


def watch(
    index: Index, request: Request, observer: Observer, stop: threading.Event
) -> Generator[Report | DocdeltaError]:
    """The watcher starts before the first update, so that a change during that update is not missed."""
    with os_errors():
        plan = _Watched(index, request)
        if not plan.sources:
            raise UsageError(
                f"there is nothing to watch, since no source to update in {index.name} is a folder or a "
                "file of dependencies on this machine",
                "name a folder, or leave out --watch",
            )
        with closing(Watcher(plan.places(), stop)) as watcher:
            yield from _follow(plan, watcher, observer, stop)


def _follow(
    plan: "_Watched", watcher: Watcher, observer: Observer, stop: threading.Event
) -> Iterator[Report | DocdeltaError]:
    announced = None
    while not stop.is_set():
        is_busy = False
        for result in plan.update_what_is_due(observer):
            is_busy = is_busy or isinstance(result, Busy)
            yield result
        watcher.move_to(plan.places())
        if announced != (names := ", ".join(dict.fromkeys(each.location for each in plan.sources))):
            announced = names
            observer.note(f"Watching {names} for changes.")
        plan.note_changes(watcher.wait(BUSY_SECONDS if is_busy else None))


class _Watched:
    """The local sources of a request, and which of them wait for an update."""

    def __init__(self, index: Index, request: Request) -> None:
        self._index, self._request = index, request
        self._is_all_due = True
        self._due: list[SourceConfig] = []
        self._find_sources()

    def places(self) -> Places:
        project = self._request.project
        folders = [Path(source.folder).resolve() for source in self.sources if source.folder]
        files = [file for source in self.sources for file in _files_of(source)]
        written = [self._index.path.resolve(), home().resolve()]
        if project:
            files.append(project.path)
        if project and project.config.cache:
            cache = Path(project.config.cache).resolve()
            written += [cache, cache.with_name(f".{cache.name}.tmp")]
        return Places(frozenset(folders), frozenset(files), frozenset(written))

    def note_changes(self, changed: set[Path]) -> None:
        log.info("changes in %s", ", ".join(map(str, changed)) or "nothing")
        project = self._request.project
        if (project and project.path in changed) or (changed and self._request.source):
            self._is_all_due = True
        for source in self.sources:
            own = [Path(source.folder).resolve()] if source.folder else _files_of(source)
            if source not in self._due and not changed.isdisjoint(own):
                self._due.append(source)

    def update_what_is_due(self, observer: Observer) -> Iterator[Report | DocdeltaError]:
        """What fails stays due. An edit in a folder does not make the index's sites be crawled again."""
        if self._is_all_due or (self._due and not self._has_others):
            yield self._update(None, observer)
        else:
            for source in list(self._due):
                yield self._update(source, observer)

    def _update(self, source: SourceConfig | None, observer: Observer) -> Report | DocdeltaError:
        try:
            with os_errors():
                if source:
                    report = run_update(self._index, self._request_for(source), observer)
                    self._due.remove(source)
                    return report
                self._reload()
                report = run_update(self._index, self._request, observer)
                self._is_all_due, self._due = False, []
                self._request = replace(self._request, unattended=True)
                return report
        except DocdeltaError as error:
            return error

    def _request_for(self, source: SourceConfig) -> Request:
        """This is what `update FOLDER --name NAME --version VERSION` asks for."""
        given = SourceConfig(name=source.name, folder=source.folder, dependencies=source.dependencies)
        names = {"name": source.name} | ({"version": source.version} if source.version else {})
        return replace(self._request, source=given, overrides=names)

    def _reload(self) -> None:
        if before := self._request.project:
            project = load_project(before.path)
            is_configs = self._request.model == before.config.model
            model = project.config.model if is_configs else self._request.model
            self._request = replace(self._request, project=project, model=model)
        self._find_sources()

    def _find_sources(self) -> None:
        plan = make_plan(self._request, self._index.active(), self._index.state())
        read = [target.config for target in plan.read]
        self.sources = [source for source in read if source.folder or source.dependencies]
        self._has_others = len(read) > 1


def _files_of(source: SourceConfig) -> list[Path]:
    """Return the files that may decide a project's dependencies. A workspace has its lock file at its top."""
    if not source.dependencies:
        return []
    named = Path(source.dependencies)
    locks = [folder / name for folder in upwards(project_folder(named)) for name in PYTHON_LOCKS + NPM_LOCKS]
    return [named, *filter(manifest_name, named.parent.glob("*")), *locks]
