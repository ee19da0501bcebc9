"""Several indexes as one. Each call sees one generation of each."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from indexer.errors import DocdeltaError, UsageError
from indexer.generations.index import Generation, Index
from indexer.search.follower import Follower
from indexer.search.models import Models
from indexer.search.results import Reading, Results
from indexer.search.scope import Scope, choose_versions

if TYPE_CHECKING:
    from indexer.search.query import Query
    from indexer.search.signals import Candidates
    from indexer.search.snapshot import Snapshot, View

MAX_LIMIT = 100

Served = list[tuple[Follower, Generation]]
_T = TypeVar("_T")


class NoIndex(DocdeltaError):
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

    def generations(self) -> list[tuple[Index, Generation]]:
        """What is there, read quickly."""
        found = ((follower.index, follower.peek()) for follower in self._follow())
        return [(index, generation) for index, generation in found if generation]

    def warnings(self) -> list[str]:
        return [f"An index was left out: {fault}." for fault in self._faults()]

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
        from indexer.search.query import parse_query

        query = parse_query(text)
        if not 1 <= limit <= MAX_LIMIT:
            raise UsageError(f"the limit must be from 1 to {MAX_LIMIT}")

        def run(served: Served) -> Results:
            from indexer.search.ranking import merge, rank

            scope = _scope(served, source, version, code, language, path)
            found = (self.candidates(follower, generation, scope, query) for follower, generation in served)
            ranked = merge([rank(query, candidates, limit) for candidates in found if candidates], limit)
            confident = any(item.confident for item in ranked)
            return Results([item.hit for item in ranked], confident, self.warnings())

        return self.consistently(run)

    def candidates(
        self, follower: Follower, generation: Generation, scope: Scope, query: "Query"
    ) -> "Candidates | None":
        if not any((info.name, info.version) in scope.versions for info in generation.manifest.sources):
            return None
        from indexer.search.matches import Found, find
        from indexer.search.refining import read_ahead, refine
        from indexer.search.signals import gather

        embedded = threading.Event()

        def by_words() -> tuple["Snapshot", "View", dict[str, Found]] | None:
            snapshot = follower.snapshot(generation)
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
        vector = self.models.embed(generation, query.text)
        embedded.set()
        if not (matched := matching.result()):
            return None
        snapshot, view, matches = matched
        return refine(
            gather(snapshot, view, query, snapshot.sections.vectors.cosines(vector), matches), query
        )

    def read(self, url: str, source: str | None = None, version: str | None = None) -> Reading:
        from indexer.search.reading import read

        return self.with_snapshots(lambda snapshots: read(snapshots, url, source, version))

    def with_snapshots(self, work: Callable[[list["Snapshot"]], _T]) -> _T:
        return self.consistently(
            lambda served: work([follower.snapshot(generation) for follower, generation in served])
        )

    def consistently(self, work: Callable[[Served], _T]) -> _T:
        """Run on the active generations, and again if a clean-up took one's files away meanwhile."""
        served = self._served()
        while True:
            try:
                return work(served)
            except (DocdeltaError, OSError):
                before, served = served, self._served()
                if [generation.id for _, generation in before] == [generation.id for _, generation in served]:
                    raise

    def _follow(self) -> list[Follower]:
        with self._lock:
            self._followers = {
                index: self._followers.get(index) or Follower(index) for index in self._indexes()
            }
            return list(self._followers.values())

    def _served(self) -> Served:
        """An index that is damaged is left out, unless no other can answer."""
        followers = self._follow()
        served = [(follower, generation) for follower in followers if (generation := follower.generation())]
        if served:
            return served
        for fault in self._faults():
            raise DocdeltaError(fault)
        where = f" at {followers[0].index.path}" if followers else " yet"
        raise NoIndex(f"there is no index{where}; run `docdelta update` or `docdelta download`")

    def _faults(self) -> list[str]:
        return [follower.fault for follower in self._followers.values() if follower.fault]


def _scope(
    served: Served,
    source: str | None,
    version: str | None,
    code: bool,
    language: str | None,
    path: str | None,
) -> Scope:
    from indexer.formats import LANGUAGES

    infos = [info for _, generation in served for info in generation.manifest.sources]
    if code and not any(info.code_pages for info in infos):
        raise DocdeltaError("no source code is indexed; update a source with --code, or `code = true`")
    if language and language.lower() not in LANGUAGES:
        raise UsageError(f"there is no language {language!r}; choose from: {', '.join(LANGUAGES)}")
    return Scope(choose_versions(infos, source, version), code, language.lower() if language else None, path)
