"""`update --watch`: update an index whenever one of its sources on this machine changes.

The first round does what the user asked for. Later rounds are unattended, and name only the sources to read:
their settings come from the index and the config as they are by then, since other commands may change them.
"""

import logging
import os
import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from indexer.api.updating import run_update
from indexer.config.dependency_files import NPM_LOCKS, PYTHON_LOCKS, manifest_name, project_folder
from indexer.config.parents import upwards
from indexer.config.project import load_project
from indexer.errors import Busy, DocdeltaError, NotFound, UsageError, os_errors
from indexer.generations.cache import read_cache
from indexer.generations.home import home
from indexer.generations.index import Index
from indexer.projects.dependencies import files_read
from indexer.system.observer import Observer
from indexer.system.watcher import Places, Watcher
from indexer.update.plan import make_plan
from indexer.update.report import Report
from indexer.update.request import Request
from indexer.update.settings import Target

BUSY_SECONDS = 2
"""If another process is writing to the index, the update is tried again after this long."""

log = logging.getLogger(__name__)


def watch(
    index: Index, request: Request, observer: Observer, stop: threading.Event
) -> Generator[Report | DocdeltaError]:
    """The watcher starts before the first update, so that a change during that update is not missed."""
    with os_errors():
        watched = _Watched(index, request)
        if not watched.targets:
            raise UsageError(
                f"there is nothing to watch, since no source to update in {index.name} is a folder or a "
                "file of dependencies on this machine",
                "name a folder, or leave out --watch",
            )
        with closing(Watcher(watched.places(), stop)) as watcher:
            yield from _follow(watched, watcher, observer, stop)


def _follow(
    watched: "_Watched", watcher: Watcher, observer: Observer, stop: threading.Event
) -> Iterator[Report | DocdeltaError]:
    announced = None
    while not stop.is_set():
        is_busy = False
        for result in watched.update_what_is_due(observer):
            is_busy = is_busy or isinstance(result, Busy)
            yield result
        if ending := watched.ending():
            yield ending
            return
        watcher.move_to(watched.places())
        names = ", ".join(dict.fromkeys(target.config.location for target in watched.targets))
        if names and names != announced:
            announced = names
            observer.note(f"Watching {names} for changes.")
        watched.note_changes(watcher.wait(BUSY_SECONDS if is_busy else None))


class _Watched:
    """The local sources of a request, and which of them wait for an update."""

    def __init__(self, index: Index, request: Request) -> None:
        self._index, self._request = index, request
        self._is_all_due = True
        self._due: set[str] = set()
        self._included: dict[str, set[Path]] = {}
        """By source, these are the files outside its folder that its pages include."""
        self._find_targets()

    def places(self) -> Places:
        project = self._request.project
        folders = [Path(each.config.folder).resolve() for each in self.targets if each.config.folder]
        files = [file for target in self.targets for file in self._files_of(target)]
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
        if project and project.path in changed:
            self._is_all_due = True
        for target in self.targets:
            folder = [Path(target.config.folder).resolve()] if target.config.folder else []
            if not changed.isdisjoint([*folder, *self._files_of(target)]):
                self._due.add(target.label)

    def update_what_is_due(self, observer: Observer) -> Iterator[Report | DocdeltaError]:
        """What fails stays due. An edit in a folder does not make the index's sites be crawled again."""
        try:
            with os_errors():
                self._reload_config()
                self._find_targets()
        except DocdeltaError as error:
            yield error
            return
        if self.ending():
            return
        if self._is_all_due:
            yield self._update(self._request, observer)
            return
        for target in [each for each in self.targets if each.label in self._due]:
            yield self._update(replace(self._request, only=(target,)), observer)

    def ending(self) -> NotFound | None:
        """Return the reason to stop, if another command has taken away what was being watched."""
        if not self._request.unattended:
            return None
        if self._is_deleted():
            return NotFound(f"{self._index.name} has been deleted, so the watch has ended")
        if not self.targets and not self._request.project:
            return NotFound(f"{self._index.name} no longer follows what was watched, so the watch has ended")
        return None

    def _is_deleted(self) -> bool:
        return self._request.unattended and not self._index.generations.exists()

    def _update(self, request: Request, observer: Observer) -> Report | DocdeltaError:
        try:
            with os_errors():
                report = run_update(self._index, request, observer)
                self._due -= {target.label for target in request.only or self.targets}
                self._is_all_due = False
                if not request.unattended:
                    self._go_unattended()
                self._find_targets()
                self._find_included()
                return report
        except DocdeltaError as error:
            return error

    def _go_unattended(self) -> None:
        """The index has taken the options of the first round, and repeating them could undo later choices."""
        first = self._request
        configured = first.project.config.model if first.project else None
        self._request = replace(
            first,
            unattended=True,
            source=None,
            only=tuple(self.targets) if first.source else None,
            overrides={},
            clear_exclude=False,
            model=first.model if first.model == configured else None,
        )

    def _reload_config(self) -> None:
        if before := self._request.project:
            project = load_project(before.path)
            is_configs = self._request.model == before.config.model
            model = project.config.model if is_configs else self._request.model
            self._request = replace(self._request, project=project, model=model)

    def _find_targets(self) -> None:
        if self._is_deleted():
            self.targets = []
            return
        plan = make_plan(self._request, self._index.active(), self._index.state())
        self.targets = [each for each in plan.read if each.config.folder or each.config.dependencies]

    def _find_included(self) -> None:
        generation = self._index.active()
        cache = read_cache(generation) if generation else {}
        for target in self.targets:
            if target.config.folder:
                folder, entries = Path(target.config.folder).resolve(), cache.get(target.label, {})
                keys = {key for entry in entries.values() for key in files_read(entry.needs)}
                outside = (os.path.normpath(folder / key) for key in keys if key.startswith("../"))
                self._included[target.label] = set(map(Path, outside))

    def _files_of(self, target: Target) -> list[Path]:
        """Return the single files that a source depends on. A workspace has its lock file at its top."""
        if not target.config.dependencies:
            return list(self._included.get(target.label, ()))
        named = Path(target.config.dependencies)
        folders = upwards(project_folder(named))
        locks = [folder / name for folder in folders for name in PYTHON_LOCKS + NPM_LOCKS]
        return [named, *filter(manifest_name, named.parent.glob("*")), *locks]
