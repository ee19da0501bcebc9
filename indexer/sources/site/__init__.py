"""Pages from a site. The whole site is crawled first, since copies and walls show only side by side."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from indexer.config import SourceConfig
from indexer.errors import DocdeltaError
from indexer.pages import Event, Known, Note, Page, Workspace
from indexer.sources.credentials import Credentials
from indexer.sources.locations import without_credentials
from indexer.sources.site.crawl import Crawl
from indexer.sources.site.fetching import MAX_REDIRECTS, Fetcher
from indexer.sources.site.outcome import outcome
from indexer.sources.site.pacing import MAX_CONCURRENCY
from indexer.sources.site.scope import Filter, Scope
from indexer.sources.site.start import find_start
from indexer.sources.site.urls import normalise, origin_of, same_site
from indexer.sources.site.visitor import Visitor
from indexer.sources.site.visits import last_scope


class SiteSource:
    ref = commit = permalink = None

    def __init__(self, config: SourceConfig, workspace: Workspace) -> None:
        self.config = config
        self._workspace = workspace

    def scan(self, known: Mapping[str, Known]) -> Iterator[Event]:
        url = _address(self.config.location)
        with _connect(self.config) as (fetcher, visitor):
            pool = ThreadPoolExecutor(MAX_CONCURRENCY)
            try:
                start = find_start(self.config, url, known, fetcher, visitor)
                yield Note(f"crawling {start.memory.scope}")
                crawl = Crawl(start, visitor, pool)
                yield from crawl.explore()
                crawl.screen.together(crawl.visits)
                if crawl.limits() or any(visit.kind == "failed" for visit in crawl.visits.values()):
                    yield from crawl.recheck()
                    crawl.screen.together(crawl.visits)
                yield from outcome(crawl, visitor, pool)
            finally:
                fetcher.pace.stop()
                pool.shutdown(cancel_futures=True)


def excluded_keys(config: SourceConfig, known: Mapping[str, Known]) -> set[str]:
    """The stored keys that the config's `exclude` covers. No request is made."""
    url = _address(config.location)
    scope = last_scope(known) or Scope.around(url, url, known.keys())
    return set(filter(Filter(config, scope).excludes, known))


def fetch_one(location: str, config: SourceConfig | None) -> Page:
    url = _address(location)
    if config is None or config.site is None or origin_of(_address(config.site)) != origin_of(url):
        config = SourceConfig(name="preview", site=location, render=config.render if config else "auto")
    with _connect(config) as (_, visitor):
        visit = visitor.page(url)
        for _ in range(MAX_REDIRECTS):
            if visit.kind == "redirect" and same_site(visit.target, url):
                visit = visitor.page(visit.target)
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
    url = normalise(location, routes=True)
    if url is None:
        raise DocdeltaError(f"{without_credentials(location)!r} is not an http(s) address; check it")
    return url


@contextmanager
def _connect(config: SourceConfig) -> Iterator[tuple[Fetcher, Visitor]]:
    home = _address(config.location)
    with (
        closing(Fetcher(home, Credentials.of(config))) as fetcher,
        closing(Visitor(config, fetcher)) as visitor,
    ):
        yield fetcher, visitor
