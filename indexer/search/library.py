"""Several indexes as one. Each call sees one generation of each."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from indexer.errors import Damaged, DocdeltaError, NotFound, UsageError
from indexer.generations.changes import read_changes
from indexer.generations.index import Generation, Index
from indexer.search.follower import Follower
from indexer.search.models import Models
from indexer.search.overview import changes_of, status_of
from indexer.search.results import ChangeList, Fault, Reading, Results, Rows, Status
from indexer.search.sources import Served, Source, Sources, distinct_name

if TYPE_CHECKING:
    from indexer.search.query import Query
    from indexer.search.scope import Scope
    from indexer.search.signals import Candidates
    from indexer.search.snapshot import Snapshot, View

MAX_LIMIT = 100

_T = TypeVar("_T")


class NoIndex(NotFound):
    """None of the indexes has a generation yet."""


class Library:
    def __init__(self, indexes: Callable[[], list[Index]], idle_seconds: float = 0) -> None:
        """`indexes` is asked at each call, so that new ones are found."""
        self.models = Models(idle_seconds)
        self._indexes = indexes
        self._followers: dict[Index, Follower] = {}
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(4)
        self._preloading = False

    def warm_up(self) -> None:
        """Prepare for many searches, of these generations and of later ones."""
        self._preloading = True
        self.search("warm up")

    def search(
        self,
        text: str,
        source: str | None = None,
        version: str | None = None,
        limit: int = 5,
        *,
        code: bool = False,
        language: str | None = None,
        path: str | None = None,
    ) -> Results:
        from indexer.formats import LANGUAGES
        from indexer.search.query import parse_query

        query = parse_query(text)
        if not 1 <= limit <= MAX_LIMIT:
            raise UsageError(f"the limit must be from 1 to {MAX_LIMIT}")
        if language and language.lower() not in LANGUAGES:
            raise UsageError(f"there is no language {language!r}", f"choose from: {', '.join(LANGUAGES)}")

        def run(served: list[Served], faults: list[Fault]) -> Results:
            from dataclasses import replace as changed

            from indexer.search.ranking import merge, rank
            from indexer.search.scope import Scope

            sources = Sources.of(served)
            if code and not any(each.info.code_pages for each in sources):
                raise NotFound("no source code is indexed", "update a source with --code, or `code = true`")
            chosen = sources.narrow(source, version).defaults()
            lists, warnings = [], [fault.warning for fault in faults]
            for each in served:
                own: dict[str, Source] = {one.info.name: one for one in chosen if one.served is each}
                if not own:
                    continue
                if each.generation.manifest.terms != self._terms_identity:
                    warnings.append(_other_terms(each))
                versions = frozenset((name, one.version) for name, one in own.items())
                scope = Scope(versions, code, language.lower() if language else None, path)
                if candidates := self.candidates(each, scope, query):
                    lists.append(
                        [
                            changed(item, hit=replace(item.hit, source=own[item.hit.source].name))
                            for item in rank(query, candidates, limit)
                        ]
                    )
            ranked = merge(lists, limit)
            return Results([item.hit for item in ranked], any(item.confident for item in ranked), warnings)

        return self.consistently(run)

    def candidates(self, served: Served, scope: "Scope", query: "Query") -> "Candidates | None":
        from indexer.search.matches import Found, find
        from indexer.search.refining import read_ahead, refine
        from indexer.search.signals import gather

        embedded = threading.Event()

        def by_words() -> tuple["Snapshot", "View", dict[str, Found]] | None:
            snapshot = served.snapshot()
            if self._preloading:
                snapshot.preload()
            view = snapshot.view(scope)
            if not len(view.rows):
                return None
            matches = find(snapshot, view, query)
            read_ahead(snapshot, matches["terms"], query, until=embedded)
            return snapshot, view, matches

        # llama.cpp and LanceDB both release the GIL, so they work side by side. The model takes longer.
        matching = self._pool.submit(by_words)
        vector = self.models.embed(served.generation, query.text)
        embedded.set()
        if not (matched := matching.result()):
            return None
        snapshot, view, matches = matched
        return refine(
            gather(snapshot, view, query, snapshot.sections.vectors.cosines(vector), matches), query
        )

    def read(self, url: str, source: str | None = None, version: str | None = None) -> Reading:
        """A page, or with `#anchor` one section of it with its subsections."""
        from indexer.search.reading import read

        return self.consistently(lambda served, _: read(Sources.of(served), url, source, version))

    def status(self, *, verify: bool = False) -> Status:
        """What each index holds. Files are checked by their sizes, or with `verify` as a search does."""
        return status_of(*self._look(verify))

    def changes(self, source: str | None = None) -> ChangeList:
        """What the last update of each index changed."""

        def run(served: list[Served], faults: list[Fault]) -> ChangeList:
            stored, unreadable = {}, []
            for each in served:
                try:
                    stored[each] = read_changes(each.generation)
                except (DocdeltaError, OSError) as error:
                    if each.follower.peek() != each.generation:
                        raise
                    unreadable.append(Fault(each.name, str(error)))
            if not stored:
                raise self.nothing_to_read(faults + unreadable)
            return changes_of(stored, faults + unreadable, source)

        return self.consistently(run, verify=False)

    def sql(self, select: str) -> Rows:
        """Run one SELECT over the tables `pages` and `chunks`. It needs the `sql` extra."""
        from indexer.search.sql import run_sql

        def run(served: list[Served], faults: list[Fault]) -> Rows:
            return replace(run_sql(served, select), warnings=[fault.warning for fault in faults])

        return self.consistently(run)

    def generations(self) -> list[tuple[Index, Generation]]:
        """What is there, read quickly."""
        served, _ = self._look(verify=False)
        return [(each.index, each.generation) for each in served]

    def with_snapshots(self, work: Callable[[list["Snapshot"]], _T]) -> _T:
        return self.consistently(lambda served, _: work([each.snapshot() for each in served]))

    def consistently(self, work: Callable[[list[Served], list[Fault]], _T], verify: bool = True) -> _T:
        """Run on the active generations, and again if a clean-up took one's files away meanwhile.

        An index that is damaged is left out, unless no other can answer.
        """
        served, faults = self._look(verify)
        while served:
            try:
                return work(served, faults)
            except (DocdeltaError, OSError) as error:
                before = [each.generation.id for each in served]
                served, faults = self._look(verify)
                if before != [each.generation.id for each in served]:
                    continue
                if faults and isinstance(error, NotFound):
                    remedy = " ".join([f"{error.remedy}.", *(fault.warning for fault in faults)])
                    raise NotFound(error.cause, remedy) from error
                raise
        raise self.nothing_to_read(faults)

    def nothing_to_read(self, faults: list[Fault]) -> DocdeltaError:
        if faults:
            return Damaged("; ".join(f"{fault.index}: {fault.error}" for fault in faults))
        indexes = self._indexes()
        where = f"at {indexes[0].path}" if indexes else "yet"
        return NoIndex(f"there is no index {where}", "run `docdelta update` or `docdelta download`")

    def _look(self, verify: bool) -> tuple[list[Served], list[Fault]]:
        with self._lock:
            followers = {index: self._followers.get(index) or Follower(index) for index in self._indexes()}
            self._followers = followers
        paths = [index.path for index in followers]
        served, faults = [], []
        for index, follower in followers.items():
            name = distinct_name(index.path, paths)
            if generation := follower.generation() if verify else follower.peek():
                served.append(Served(name, generation, follower))
            elif fault := follower.fault:
                faults.append(Fault(name, fault))
        return served, faults

    @cached_property
    def _terms_identity(self) -> str:
        from indexer import terms

        return terms.identity()


def _other_terms(served: Served) -> str:
    return (
        f"Matches may be missing: the search terms of the index {served.name} were made in another way than "
        "this installation makes them. `docdelta update` makes them again, and embeds nothing; if the index "
        "was downloaded, download a newer one or upgrade docdelta."
    )
