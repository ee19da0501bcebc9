"""Make new sources searchable before they have their vectors, in unfinished generations.

An unfinished generation is the last finished one, exactly as it is, plus sources that it does not have. So
whatever could be searched before is searched as it was, until its new state is whole. Nothing is built on an
unfinished generation: the next finished one has the same parent, and is what it would have been without it.
"""

import logging
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING

from msgspec.structs import replace

from indexer.generations.cache import Entry, read_cache
from indexer.generations.index import Generation, Index
from indexer.generations.maintenance import clean_up
from indexer.generations.manifest import MANIFEST, Pointer, SourceInfo, pointer_to
from indexer.generations.state import State
from indexer.system.observer import Observer
from indexer.text import terms
from indexer.update import unfinished
from indexer.update.draft import Draft
from indexer.update.model import Model, model_of
from indexer.update.restating import restated
from indexer.update.scan import text_hashes
from indexer.update.spool import Spool

if TYPE_CHECKING:
    from indexer.update.pending import Pending

log = logging.getLogger(__name__)

_Arrival = tuple[SourceInfo, dict[str, Entry]]
"""A source that no finished generation has, with its page cache."""
MOST_NAMED = 3


class Interim:
    """The unfinished generations of one run, which holds the lock."""

    def __init__(self, index: Index, active: Generation | None, draft: Draft, spool: Spool) -> None:
        self._index, self._draft, self._spool = index, draft, spool
        self.finished = draft.parent
        """The last finished generation."""
        self.active = active if active and active.manifest.waiting else None
        """The active generation, if it is unfinished."""
        self._shown: dict[str, _Arrival] = {}
        """The sources that it adds to the finished one, by label."""
        if self.active:
            cache = read_cache(self.active)
            new = (info for info in self.active.manifest.sources if info.label not in draft.sources)
            self._shown = {info.label: (info, cache[info.label]) for info in new}
        self._left_over = dict(self._shown)
        """Those of them that this run does not read. They stay as they are, and unfinished."""
        self._has_spooled_left_over = False
        self._has_told = False
        self.seconds = 0.0
        """How long the last unfinished generation took to write."""

    @property
    def left_over(self) -> list[SourceInfo]:
        return [info for info, _ in self._left_over.values()]

    def let_go(self, is_meant: Callable[[SourceInfo], bool]) -> list[SourceInfo]:
        """Forget what a stopped run left of some sources, since this run reads or removes them."""
        return [self._left_over.pop(info.label)[0] for info in self.left_over if is_meant(info)]

    def has_arrivals(self) -> bool:
        return bool(self._arrivals())

    def is_up_to_date(self) -> bool:
        """Whether the pages that have arrived can be searched already, with or without vectors."""
        return _pages_of(self._arrivals() | self._left_over) == _pages_of(self._shown)

    def would_only_add(self) -> bool:
        """Whether more has been read than is shown. A run that resumes must first catch up."""
        return {*self._arrivals(), *self._left_over} > self._shown.keys()

    def show(self, model: Model, observer: Observer, pending: "Pending | None" = None) -> None:
        """Activate a generation with what has arrived. `pending` is that of `model`, if it is open."""
        started, arrivals = time.monotonic(), self._arrivals()
        self._spool_left_over()
        shown = arrivals | self._left_over
        self._activate(self._store(shown, model, pending), shown)
        self.seconds = time.monotonic() - started
        log.info("%d new sources became searchable in %.2f s", len(arrivals), self.seconds)
        if not self._has_told:
            self._has_told = True
            names = _listed([info for info, _ in arrivals.values()])
            observer.note(
                f"{names} can be searched now: by words at once, and by meaning as the update goes on"
            )

    def conclude(self, finished: Pointer | None, model: Model) -> None:
        """Activate the run's finished generation, and then whatever is left over on top of it.

        Both are written first, so that a source that is left over can be searched all the while.
        """
        if finished is None and self._left_over.keys() == self._shown.keys():
            return
        if finished:
            self.finished = self._index.generation(finished.generation)
        taken = {info.name for info in self.finished.manifest.sources} if self.finished else set()
        self.let_go(lambda info: info.name in taken)
        self._spool_left_over()
        if self._left_over:
            on_top = self._store(self._left_over, model, None)
            if finished:
                self._index.activate(finished)
            self._activate(on_top, self._left_over)
        else:
            self._activate_finished()

    def withdraw(self) -> None:
        """Go back to the last finished generation, if there is one."""
        if self.active:
            self._activate_finished()

    def _arrivals(self) -> dict[str, _Arrival]:
        """A source that is only renamed, upgraded or given another version is no arrival."""
        draft = self._draft
        if draft.parent and (draft.is_migrating or draft.parent.manifest.terms != terms.identity()):
            return {}  # Its rows and the new ones cannot share a table.
        names = {info.name for info in draft.parent_sources()} | draft.new_names
        packages = {info.package for info in draft.parent_sources() if info.package}
        return {
            name: (info, draft.cache[name])
            for name, info in draft.sources.items()
            if info.name not in names and info.package not in packages and text_hashes(draft.cache[name])
        }

    def _spool_left_over(self) -> None:
        """Their rows are only in the unfinished generation, which goes when another is written."""
        if self._has_spooled_left_over or not self._left_over:
            return
        assert self.active
        self._has_spooled_left_over = True
        for name, key, page in restated(self.active, {info.name: info.name for info in self.left_over}):
            if name in self._left_over:
                self._spool.add(page)
                entries = self._left_over[name][1]
                entries[key] = replace(entries[key], text_hash=page.record.text_hash)

    def _store(self, added: dict[str, _Arrival], model: Model, pending: "Pending | None") -> Pointer:
        # These load LanceDB and NumPy, which an update with no change never needs.
        from indexer.update.pending import open_pending
        from indexer.update.storing import store_unfinished

        draft = Draft(self.finished, State())
        for name, (info, entries) in added.items():
            draft.sources[name], draft.cache[name] = info, entries
        # While the model is being changed, the old one goes on serving.
        served = model_of(self.finished) if self.finished else model
        path = unfinished.vectors_file(self._index, served)
        is_open = pending is not None and served.space == model.space
        with nullcontext(pending) if is_open else open_pending(path) as vectors:
            assert vectors
            return store_unfinished(self._index, draft, self._spool, served, vectors)

    def _activate(self, pointer: Pointer, shown: dict[str, _Arrival]) -> None:
        self._index.activate(pointer)
        self.active, self._shown = self._index.generation(pointer.generation), dict(shown)
        clean_up(self._index)

    def _activate_finished(self) -> None:
        if self.finished:
            self._index.activate(pointer_to((self.finished.path / MANIFEST).read_bytes()))
            self.active, self._shown = None, {}
            clean_up(self._index)


def _pages_of(sources: dict[str, _Arrival]) -> object:
    return {name: (info.config, text_hashes(entries)) for name, (info, entries) in sources.items()}


def _listed(sources: list[SourceInfo]) -> str:
    names = sorted({info.name for info in sources})
    others = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + others
