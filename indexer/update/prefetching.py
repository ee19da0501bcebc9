"""Fetch several dependencies at once, so that a slow one holds back no other.

Most of the time for a new package goes to its registry, its repository and the process that reads its API.
Threads wait for those. The draft is changed by the update's own thread alone, as each package gets ready.
"""

from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import partial

from indexer.content.pages import Event, Known, Source, Workspace
from indexer.errors import DocdeltaError, NotFound, TimeLimitReached, os_errors
from indexer.generations.manifest import label
from indexer.packages.locks.settling import Need
from indexer.packages.names import Wanted
from indexer.sources.dependencies import open_dependency
from indexer.system.threads import in_own_thread

AT_ONCE = 4
"""Each may have a process with its own limit on memory."""
PAUSE_SECONDS = 0.5


class _Scanned:
    """A source that the index does not have, with the events that its scan gave."""

    def __init__(self, source: Source) -> None:
        self._events = list(source.scan({}))
        self.config, self.ref, self.commit = source.config, source.ref, source.commit
        self.permalink, self.parts = source.permalink, getattr(source, "parts", ())

    def scan(self, known: Mapping[str, Known]) -> Iterator[Event]:
        return iter(self._events)


class Opener:
    """This opens the versions of one package. Those that it has fetched stay open until it is closed."""

    def __init__(self, name: str, workspace: Workspace) -> None:
        self._name, self._workspace = name, workspace
        self._fetched: dict[Wanted, Source | DocdeltaError] = {}
        self._stack = ExitStack()

    def open(self, wanted: Wanted) -> AbstractContextManager[Source]:
        fetched = self._fetched.pop(wanted, None)
        if isinstance(fetched, DocdeltaError):
            raise fetched
        return nullcontext(fetched) if fetched else open_dependency(wanted, self._name, self._workspace)

    def close(self) -> None:
        self._stack.close()

    def fetch(self, needs: list[Need], held: Collection[str]) -> None:
        """As in reading, the next index is asked only if this one has answered that it lacks the package."""
        for need in needs:
            for wanted in need.attempts:
                self._fetched[wanted] = outcome = self._attempt(wanted, held)
                if not isinstance(outcome, NotFound):
                    break

    def _attempt(self, wanted: Wanted, held: Collection[str]) -> Source | DocdeltaError:
        try:
            with os_errors():
                source = self._stack.enter_context(open_dependency(wanted, self._name, self._workspace))
                return source if label(self._name, source.config.version) in held else _Scanned(source)
        except TimeLimitReached:
            raise
        except DocdeltaError as error:
            return error


def as_they_get_ready(
    settled: Mapping[str, list[Need]],
    names: Mapping[str, str],
    held: Collection[str],
    workspace: Workspace,
    pause: Callable[[], None],
) -> Generator[tuple[str, Opener], None, None]:
    """Yield each package once. `held` has the labels of the index's sources, which need no fetching.

    `pause` is called before each package, and again and again while none is ready. If the time limit holds
    some back, that is raised after all the others, so that none under way is lost.
    """
    openers = {package: Opener(names[package], workspace) for package in settled}
    new = {
        package: [need for need in needs if need.attempts and label(names[package], need.version) not in held]
        for package, needs in settled.items()
    }
    ready = [package for package in settled if not new[package]]
    queued = [package for package in settled if new[package]]
    running: dict[Future[None], str] = {}
    stop: TimeLimitReached | None = None
    try:
        while ready or queued or running:
            while queued and len(running) < AT_ONCE:
                package = queued.pop(0)
                running[in_own_thread(partial(openers[package].fetch, new[package], held))] = package
            pause()
            if ready:
                yield ready[0], openers[ready[0]]
                openers[ready.pop(0)].close()
            elif done := wait(running, PAUSE_SECONDS, FIRST_COMPLETED).done:
                first = next(future for future in running if future in done)
                ready.append(running.pop(first))
                try:
                    first.result()
                except TimeLimitReached as error:
                    stop = error
                    openers[ready.pop()].close()
        if stop:
            raise stop
    finally:
        for package in ready:
            _abandon(openers[package])
        for future, package in running.items():
            future.add_done_callback(partial(_abandon, openers[package]))


def _abandon(opener: Opener, _: object = None) -> None:
    with suppress(OSError):  # Ctrl-C has ended its git processes too, whose pipes are then broken.
        opener.close()
