"""All that is open while a site is being read."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from indexer.config.settings import SourceConfig
from indexer.content.pages import Known, Workspace
from indexer.sources.credentials import Credentials
from indexer.sources.site.fetching import Fetcher
from indexer.sources.site.halting import Halt
from indexer.sources.site.journal import Journal, open_journal
from indexer.sources.site.pacing import MAX_CONCURRENCY
from indexer.sources.site.urls import typed_url
from indexer.sources.site.visitor import Visitor


@dataclass(frozen=True, slots=True)
class Session:
    config: SourceConfig
    fetcher: Fetcher
    journal: Journal
    visitor: Visitor
    pool: Executor


@contextmanager
def open_session(config: SourceConfig, workspace: Workspace, known: Mapping[str, Known]) -> Iterator[Session]:
    home = typed_url(config.location)
    halt = Halt(workspace.deadline)
    with ExitStack() as stack:
        fetcher = stack.enter_context(closing(Fetcher(home, Credentials.of(config), halt)))
        journal = stack.enter_context(open_journal(workspace.folder, config, known))
        visitor = stack.enter_context(closing(Visitor(config, fetcher, journal)))
        pool = ThreadPoolExecutor(MAX_CONCURRENCY)
        # On the way out, the halt comes first: it ends the waits of the threads that the pool then joins.
        stack.callback(pool.shutdown, cancel_futures=True)
        stack.callback(halt.stop)
        yield Session(config, fetcher, journal, visitor, pool)
