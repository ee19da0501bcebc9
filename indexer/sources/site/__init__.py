"""Pages from a site. The whole site is crawled first, since copies and walls show only side by side."""

from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

from indexer.config import SourceConfig
from indexer.errors import DocdeltaError, TimeLimitReached
from indexer.pages import Event, Failed, Known, Note, Page, Workspace
from indexer.sources.credentials import Credentials
from indexer.sources.locations import without_credentials
from indexer.sources.site.crawl import Crawl
from indexer.sources.site.fetching import MAX_REDIRECTS, Fetcher
from indexer.sources.site.halting import Halt, Halted
from indexer.sources.site.journal import Journal, open_journal
from indexer.sources.site.outcome import outcome
from indexer.sources.site.pacing import MAX_CONCURRENCY
from indexer.sources.site.scope import Filter, Scope
from indexer.sources.site.start import find_start
from indexer.sources.site.urls import normalise, origin_of, same_site
from indexer.sources.site.visitor import Visitor
from indexer.sources.site.visits import last_scope

_SAVED = "the work is saved, so run the same command again"


class SiteSource:
    ref = commit = permalink = None

    def __init__(self, config: SourceConfig, workspace: Workspace, allow_shrink: bool = False) -> None:
        self.config = config
        self._workspace, self._allow_shrink = workspace, allow_shrink

    def scan(self, known: Mapping[str, Known]) -> Iterator[Event]:
        with _connect(self.config, self._workspace, known) as (fetcher, visitor, journal):
            pool = ThreadPoolExecutor(MAX_CONCURRENCY)
            crawl = partial(self._crawl, known, fetcher, visitor, journal, pool)
            try:
                if answers := len(journal):
                    yield Note(f"going on from the {answers:,} answers of an earlier run")
                events, failures = yield from crawl()
                # A wall that an earlier run met may be gone by now.
                if journal.forget(failures) and not journal.is_asking_again:
                    journal.is_asking_again = True
                    events, failures = yield from crawl()
                    journal.forget(failures)
                journal.is_asking_again = False
                fetcher.halt.lift_deadline()
                yield from events
            finally:
                fetcher.halt.stop()
                pool.shutdown(cancel_futures=True)

    def _crawl(
        self, known: Mapping[str, Known], fetcher: Fetcher, visitor: Visitor, journal: Journal, pool: Executor
    ) -> Generator[Note, None, tuple[list[Event], set[str]]]:
        """Crawl to the end. Returns the events, and the URLs whose answers led to failures."""
        url = _address(self.config.location)
        try:
            with journal.forgetting_on_error():
                start = find_start(self.config, url, known, fetcher, visitor, journal, self._allow_shrink)
            yield Note(f"crawling {start.memory.scope}")
            crawl = Crawl(start, visitor, pool)
            yield from crawl.explore()
            crawl.screen.together(crawl.visits)
            if crawl.limits() or any(visit.kind == "failed" for visit in crawl.visits.values()):
                yield from crawl.recheck()
                crawl.screen.together(crawl.visits)
            events = list(outcome(crawl, visitor, pool))
        except Halted:
            saved = "nothing is saved in a dry run" if self._workspace.folder is None else _SAVED
            raise TimeLimitReached(
                f"stopped at the time limit after {len(journal):,} addresses of {self.config.name}; {saved}"
            ) from None
        if not any(isinstance(event, Page) for event in events):
            return events, set(crawl.visits)
        failed = [crawl.visits[e.key] for e in events if isinstance(e, Failed) and e.key in crawl.visits]
        return events, {url for visit in failed for url in (visit.url, visit.target, visit.twin) if url}


def excluded_keys(config: SourceConfig, known: Mapping[str, Known]) -> set[str]:
    """The stored keys that the config's `exclude` covers. No request is made."""
    url = _address(config.location)
    scope = last_scope(known) or Scope.around(url, url, known.keys())
    return set(filter(Filter(config, scope).excludes, known))


def fetch_one(location: str, config: SourceConfig | None) -> Page:
    url = _address(location)
    if config is None or config.site is None or origin_of(_address(config.site)) != origin_of(url):
        config = SourceConfig(name="preview", site=location, render=config.render if config else "auto")
    with _connect(config, Workspace(), {}) as (_, visitor, _):
        visit = visitor.page(url)
        for _ in range(MAX_REDIRECTS):
            if visit.kind == "redirect" and same_site(visit.target, url):
                visit = visitor.page_anew(visit.target)
        content = visit
        if visit.twin and same_site(visit.twin, url) and config.content is None and not config.remove:
            twin = visitor.page(visit.twin)
            content = twin if twin.kind == "page" and twin.format != "html" else visit
        if content.kind != "page" or content.load is None:
            cause = content.reason or f"it redirects to {content.target}"
            raise DocdeltaError(
                f"cannot read {url}: {cause}" + ("" if ";" in cause else "; check the address")
            )
        body = content.load()
    return Page(visit.url, content.hash, content.format, lambda: body, content.charset)


def _address(location: str) -> str:
    address, hash, route = location.partition("#")
    url = normalise(without_credentials(address) + hash + route, routes=True)
    if url is None:
        raise DocdeltaError(f"{without_credentials(location)!r} is not an http(s) address; check it")
    return url


@contextmanager
def _connect(
    config: SourceConfig, workspace: Workspace, known: Mapping[str, Known]
) -> Iterator[tuple[Fetcher, Visitor, Journal]]:
    home = _address(config.location)
    with (
        closing(Fetcher(home, Credentials.of(config), Halt(workspace.deadline))) as fetcher,
        open_journal(workspace.folder, config, known) as journal,
        closing(Visitor(config, fetcher, journal)) as visitor,
    ):
        try:
            yield fetcher, visitor, journal
        finally:
            fetcher.halt.stop()
