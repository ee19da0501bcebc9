"""Pages from a site. The whole site is crawled first, since copies and walls show only side by side.

`visitor` gets an immutable `Response` for each URL that `start` and `crawl` come to. `screening` gives each
a `Verdict`, and `comparing` revises those in the light of the whole crawl. `outcome` makes them the events of
an update, each with the memo from which `memos` restores the response when the next crawl gets a 304.
"""

import logging
from collections.abc import Generator, Iterator, Mapping

from indexer.config.settings import SourceConfig
from indexer.content.pages import Event, Failed, Known, Note, Page, Workspace
from indexer.errors import DocdeltaError, TimeLimitReached
from indexer.sources.site.crawl import Crawl, Crawled
from indexer.sources.site.fetching import MAX_REDIRECTS
from indexer.sources.site.halting import Halted
from indexer.sources.site.memos import last_scope
from indexer.sources.site.outcome import outcome
from indexer.sources.site.responses import Response
from indexer.sources.site.scope import Filter, Scope
from indexer.sources.site.session import Session, open_session
from indexer.sources.site.start import find_start
from indexer.sources.site.twins import is_stub, wants_twins
from indexer.sources.site.urls import origin_of, same_site, typed_url

log = logging.getLogger(__name__)


class SiteSource:
    ref = commit = permalink = None

    def __init__(self, config: SourceConfig, workspace: Workspace, allow_shrink: bool = False) -> None:
        """With `allow_shrink`, the user vouches for pages that merely look like notices."""
        self.config = config
        self._workspace = workspace
        self._allow_shrink = allow_shrink

    def scan(self, known: Mapping[str, Known]) -> Iterator[Event]:
        with open_session(self.config, self._workspace, known) as session:
            try:
                events = yield from self._resume(session, known)
            except Halted:
                raise self._out_of_time(len(session.journal)) from None
            session.fetcher.halt.lift_deadline()
            yield from events

    def _resume(self, session: Session, known: Mapping[str, Known]) -> Generator[Note, None, list[Event]]:
        """Crawl to the end from wherever the journal leaves off, and leave no failure in it."""
        journal = session.journal
        if saved := len(journal):
            yield Note(f"going on from the {saved:,} answers of an earlier run")
        events, unsettled = yield from self._crawl(session, known)
        has_inherited_failures = journal.forget(unsettled)
        if has_inherited_failures and not journal.is_asking_again:
            log.info("asking again for what failed in an earlier run, since it may be back by now")
            journal.is_asking_again = True
            events, unsettled = yield from self._crawl(session, known)
            journal.forget(unsettled)
        journal.is_asking_again = False
        return events

    def _crawl(
        self, session: Session, known: Mapping[str, Known]
    ) -> Generator[Note, None, tuple[list[Event], set[str]]]:
        """Return the events of one whole crawl, and the URLs that another run should ask for again."""
        with session.journal.forgetting_on_error():
            start = find_start(session, known, self._allow_shrink)
        yield Note(f"crawling {start.memory.scope}")
        crawled = yield from Crawl(session, start, self._allow_shrink).run()
        log.info("crawled %d URLs of %s", len(crawled.findings), start.memory.scope)
        for url, finding in crawled.findings.items():
            log.debug("verdict on %s: %s %s", url, finding.kind, finding.verdict.reason)
        events = outcome(session, start, crawled)
        return events, _unsettled_urls(crawled, events)

    def _out_of_time(self, saved: int) -> TimeLimitReached:
        if self._workspace.folder is None:
            remedy = "nothing is saved in a dry run"
        else:
            remedy = "the work is saved, so run the same command again"
        return TimeLimitReached(
            f"stopped at the time limit after {saved:,} addresses of {self.config.name}", remedy
        )


def _unsettled_urls(crawled: Crawled, events: list[Event]) -> set[str]:
    """The URLs whose responses led to failures. If the crawl found no page, that is all of them."""
    if not any(isinstance(event, Page) for event in events):
        return set(crawled.findings)
    urls = set()
    for event in events:
        if isinstance(event, Failed) and event.key in crawled.findings:
            response = crawled.findings[event.key].response
            urls |= {response.url, response.target, response.twin}
    return urls - {""}


def excluded_keys(config: SourceConfig, known: Mapping[str, Known]) -> set[str]:
    """The stored keys that the config's `exclude` covers. No request is made."""
    url = typed_url(config.location)
    scope = last_scope(known) or Scope.around(url, url, known.keys())
    return set(filter(Filter(config, scope).excludes, known))


def fetch_one(location: str, config: SourceConfig | None) -> Page:
    """One page, as a crawl would give it. A config's credentials are used only for its own origin."""
    url = typed_url(location)
    if config is None or config.site is None or origin_of(typed_url(config.site)) != origin_of(url):
        config = SourceConfig(name="preview", site=location, render=config.render if config else "auto")
    with open_session(config, Workspace(), {}) as session:
        page = session.visitor.page(url)
        for _ in range(MAX_REDIRECTS):
            if page.face_value.kind != "redirect" or not same_site(page.target, url):
                break
            page = session.visitor.page_anew(page.target)
        content = _twin_of(page, session) or page
        verdict = content.face_value
        if verdict.kind != "page" or content.load_body is None:
            cause = verdict.reason or f"it redirects to {content.target}"
            remedy = "" if verdict.names_remedy else "check the address"
            raise DocdeltaError(f"cannot read {url}: {cause}", remedy)
        body = content.load_body()
    return Page(page.url, content.body_hash, content.format, lambda: body, content.charset)


def _twin_of(page: Response, session: Session) -> Response | None:
    if not (page.twin and same_site(page.twin, page.url) and wants_twins(session.config)):
        return None
    twin = session.visitor.page(page.twin)
    is_usable = twin.face_value.kind == "page" and twin.format != "html"
    return twin if is_usable and not is_stub(twin, page) else None
