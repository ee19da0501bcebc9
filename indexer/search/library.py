"""The reader of the Python API, which the command line and the server call too."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Self

from indexer.errors import UsageError
from indexer.generations.home import resume_command
from indexer.generations.index import Index
from indexer.search.arguments import (
    SourceNames,
    require_optional_text,
    require_text,
    require_whole_numbers,
    source_names,
)
from indexer.search.budget import DEFAULT_TOKENS, room_for
from indexer.search.opening.models import Models
from indexer.search.opening.shelf import Served, Shelf
from indexer.search.overview import status_of
from indexer.search.presenting.wording import progress
from indexer.search.results import ChangeList, Fault, Reading, Results, Rows, Status
from indexer.search.sources import Sources

if TYPE_CHECKING:
    from indexer.search.pipeline import Pipeline
    from indexer.search.sql.running import SqlRunner

MAX_LIMIT = 100
MATCHING_THREADS = 4


class Library:
    """Several indexes, read as one. Threads may share a library.

    Each call sees one whole generation of each index, and later calls follow its updates. A damaged index is
    left out and named in the result's `warnings`. If no index can be read, a call raises `Damaged`, or
    `NotFound` if none exists. An unknown source, version or page raises `NotFound` too.
    """

    def __init__(self, indexes: Callable[[], list[Index]], idle_seconds: float = 0) -> None:
        """`indexes` is asked at each call, so that new ones are found.

        With `idle_seconds`, a model that goes unused for so long is unloaded until the next search.
        """
        self.shelf = Shelf(indexes)
        self.models = Models(idle_seconds)
        self.shows_deleted = True
        """If this is false, `changes` shows no text or name that is not in a version which is served."""
        self._pool = ThreadPoolExecutor(MATCHING_THREADS)
        self._is_cold = True
        self._closing = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the threads, models and tables. No call may be under way, and later ones are refused."""
        self._pool.shutdown()
        self._closing.close()
        self.shelf.close()
        self.models.close()

    def warm_up(self) -> None:
        """Prepare for many searches, of these generations and of later ones."""
        self.shelf.preload = True
        self.search("warm up")

    def keep_warm(self) -> None:
        """Load each new generation in the background, as a server should.

        Calls then wait for no large generation: the one before it answers for the second that it takes.
        """
        self.shelf.watch()

    def search(
        self,
        query: str,
        source: SourceNames = None,
        version: str | None = None,
        limit: int = 5,
        *,
        code: bool = False,
        language: str | None = None,
        path: str | None = None,
        max_tokens: int = DEFAULT_TOKENS,
    ) -> Results:
        """Find the sections that answer a query: in documentation, or with `code` in source files.

        `source` is a name or a list of names. Without a `version`, each source's newest stable one is
        searched. `path` is a glob. Hits take in further likely sections while they fit in `max_tokens`, but
        no section is cut to fit.
        """
        require_text(query=query)
        require_optional_text(version=version, language=language, path=path)
        require_whole_numbers(limit=limit, max_tokens=max_tokens)
        names = source_names(source)
        if self._is_cold:
            self._start(names, version)
        from indexer.search.pipeline import Filters
        from indexer.search.query import parse_query

        if not 1 <= limit <= MAX_LIMIT:
            raise UsageError(f"the limit must be from 1 to {MAX_LIMIT}")
        filters = Filters(names, version, code, language, path)
        parsed, room = parse_query(query), room_for(max_tokens)

        def search(served: list[Served], faults: list[Fault]) -> Results:
            results = self._pipeline.search(parsed, filters, limit, room, served, faults)
            results.warnings.extend(_progress_warnings(served, names, version))
            return results

        return self.shelf.consistently(search)

    def read(self, url: str, source: SourceNames = None, version: str | None = None) -> Reading:
        """Read a page, or with `#anchor` one section of it with its subsections."""
        require_text(url=url)
        require_optional_text(version=version)
        names = source_names(source)
        if self._is_cold:
            self._ahead(self.shelf.look)
        from indexer.search.reading import read

        return self.shelf.consistently(lambda served, _: read(Sources.of(served), url, names, version))

    def changes(
        self,
        source: SourceNames = None,
        from_version: str | None = None,
        to_version: str | None = None,
        query: str | None = None,
        *,
        diffs: bool = True,
    ) -> ChangeList:
        """Show what changed between two versions of a source, or without them in each index's last update.

        A `query` keeps only what bears on it. Without `diffs`, pages and sections are only named.
        """
        from indexer.search.comparing.choosing import Question, changes_of

        require_optional_text(from_version=from_version, to_version=to_version, query=query)
        question = Question(
            source_names(source), from_version, to_version, query and query.strip(), diffs, self.shows_deleted
        )
        return self.shelf.consistently(partial(changes_of, question), verify=False)

    def status(self, *, verify: bool = False, allow_empty: bool = False) -> Status:
        """Describe each index. Files are checked by their sizes, or with `verify` by their hashes.

        With `allow_empty`, it is no error if there is no index that can be read.
        """
        if allow_empty:
            return status_of(*self.shelf.look(verify))
        return self.shelf.consistently(status_of, verify)

    def sql(self, select: str) -> Rows:
        """Run one SELECT over the tables `pages` and `chunks`. It needs the `sql` extra.

        It raises `Busy` if too many queries are waiting.
        """
        require_text(select=select)
        if self._is_cold:
            self._ahead(self.shelf.look)
        return self.shelf.consistently(partial(self._sql.run, select))

    @cached_property
    def _sql(self) -> "SqlRunner":
        from indexer.search.sql.running import SqlRunner

        runner = SqlRunner()
        self._closing.callback(runner.close)
        return runner

    def _ahead(self, work: Callable[[], object]) -> None:
        """Begin on another thread what a call is about to need. The call itself reports any error."""
        with suppress(RuntimeError):  # The pool refuses once the library is closed.
            self._pool.submit(work)

    def _start(self, names: tuple[str, ...], version: str | None) -> None:
        """Most of a first search is imports. Files are hashed and the model is loaded beside them."""

        def first_searched() -> Served:
            served, _ = self.shelf.look()
            return Sources.of(served).narrow(names, version).members[0].served

        self._is_cold = False
        self._ahead(self.shelf.look)
        import_module("indexer.embedding.engine")
        self._ahead(lambda: self.models.engine(first_searched().generation))
        import_module("indexer.search.pipeline")
        self._ahead(lambda: first_searched().snapshot().names)

    @cached_property
    def _pipeline(self) -> "Pipeline":
        from indexer.search.pipeline import Pipeline

        return Pipeline(self.models, self._pool)


def _progress_warnings(served: list[Served], names: tuple[str, ...], version: str | None) -> Iterator[str]:
    """Say how far the build has come, of each unfinished index that a search was about."""
    if not any(each.generation.manifest.waiting for each in served):
        return
    for each in dict.fromkeys(chosen.served for chosen in Sources.of(served).narrow(names, version)):
        manifest = each.generation.manifest
        if manifest.waiting:
            how = progress(manifest.chunks, manifest.waiting)
            yield (
                f"The index {each.name} is unfinished: it is searched {how}. "
                f"If no update is running, `{resume_command(each.index)}` finishes it."
            )
