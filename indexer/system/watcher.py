"""Wait until some folders or files have changed, and have then been still for a moment."""

import logging
import os
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import watchfiles
from watchfiles._rust_notify import WatchfilesRustInternalError

QUIET_MILLISECONDS = 300
"""Changes count as one until there has been none for this long."""
MAX_DELAY_SECONDS = 10
"""Changes that never pause are reported after this long."""
_TOOL_FOLDERS = frozenset(watchfiles.DefaultFilter.ignore_dirs)
_SCRATCH_ENDINGS = ("~", ".swp", ".swx", ".pyc", ".DS_Store")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Places:
    folders: frozenset[Path]
    files: frozenset[Path]
    ignored: frozenset[Path]
    """Changes at or below these paths do not count."""


class Watcher:
    """A folder or file may be missing, or be replaced, as a generator's output is at each build."""

    def __init__(self, places: Places, stop: threading.Event) -> None:
        self._places, self._stop = places, stop
        self._changed: set[Path] = set()
        self._events: Generator[set[tuple[watchfiles.Change, str]]] | None = None
        self._stamps = self._look()
        self._restart()

    def close(self) -> None:
        if self._events:
            self._events.close()
            self._events = None

    def move_to(self, places: Places) -> None:
        """Watch other places from now on. New ones count as changed, since nothing was listening to them."""
        before, self._places = self._places, places
        self._stamps = {path: self._stamps.get(path) for path in places.folders | places.files}
        if places.folders != before.folders:
            self._changed |= places.folders
            self._restart()

    def wait(self, seconds: float | None = None) -> set[Path]:
        """Return the folders and files that changed since the last call, or after `seconds` none."""
        started = first_change = time.monotonic()
        while not self._stop.is_set():
            if not self._changed:
                first_change = time.monotonic()
            is_quiet = not self._tick()
            if self._changed and (is_quiet or time.monotonic() > first_change + MAX_DELAY_SECONDS):
                break
            if seconds is not None and not self._changed and time.monotonic() > started + seconds:
                break
        changed, self._changed = self._changed, set()
        return changed

    def _tick(self) -> bool:
        """Gather changes for a moment, and tell whether there were any."""
        paths = self._next_paths()
        stamps = self._look()
        found = {path for path, stamp in stamps.items() if stamp != self._stamps[path]}
        self._stamps = stamps
        # The system stops reporting on a folder that is deleted, even if another takes its place.
        is_replaced = not self._places.folders.isdisjoint(found | paths)
        found |= {
            folder for folder in self._places.folders if any(self._counts(path, folder) for path in paths)
        }
        self._changed |= found
        if is_replaced:
            self._changed |= self._places.folders  # Any of them may change while nothing is listening.
            self._restart()
        return bool(found)

    def _next_paths(self) -> set[Path]:
        if self._events is None:
            self._stop.wait(QUIET_MILLISECONDS / 1000)
            return set()
        try:
            return {Path(path) for _, path in next(self._events, ())}
        except (WatchfilesRustInternalError, FileNotFoundError) as error:
            # A file's name was not Unicode, or a folder went as it was opened.
            log.debug("starting to watch again: %s", error)
            self.close()
            return set(self._places.folders)

    def _restart(self) -> None:
        self.close()
        if present := [folder for folder in self._places.folders if self._stamps[folder]]:
            self._events = watchfiles.watch(
                *present,
                watch_filter=None,
                debounce=QUIET_MILLISECONDS,
                rust_timeout=QUIET_MILLISECONDS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            # It starts to listen only when it is first asked.
            if self._next_paths():
                self._changed.update(present)
            if self._events is None:
                self._stamps |= dict.fromkeys(present)  # The next tick takes them for new, and tries again.

    def _look(self) -> dict[Path, tuple[int, ...] | None]:
        """Tell each folder by which one it is, and each file by its last change too."""
        stamps: dict[Path, tuple[int, ...] | None] = dict.fromkeys(self._places.folders | self._places.files)
        for path in stamps:
            with suppress(OSError):
                found = path.stat()
                is_file = path in self._places.files
                stamps[path] = (
                    (found.st_ino, found.st_mtime_ns, found.st_size) if is_file else (found.st_ino,)
                )
        return stamps

    def _counts(self, path: Path, folder: Path) -> bool:
        if not path.is_relative_to(folder) or path.name.endswith(_SCRATCH_ENDINGS):
            return False
        if not _TOOL_FOLDERS.isdisjoint(path.relative_to(folder).parts):
            return False
        ignored = (each for each in self._places.ignored if not folder.is_relative_to(each))
        return not any(map(path.is_relative_to, ignored)) and not _is_our_output(path)


def _is_our_output(path: Path) -> bool:
    """If this process prints to a file in a watched folder, each report would cause the next."""
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(descriptor)) for descriptor in (1, 2))
    return False
