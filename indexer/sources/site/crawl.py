"""Visits everything that a site's start page and listings lead to."""

import logging
import time
from collections import Counter, deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass

from msgspec.structs import replace

from indexer.content.pages import Failed, Note
from indexer.projects.copies import may_be_copy
from indexer.sources.site.comparing import Comparison
from indexer.sources.site.fetching import MAX_REDIRECTS
from indexer.sources.site.frontier import Frontier, Trail
from indexer.sources.site.interpreting import PROBE
from indexer.sources.site.listings import is_listing, rehome
from indexer.sources.site.responses import Finding, Response
from indexer.sources.site.scope import Filter, is_asset
from indexer.sources.site.screening import Screen
from indexer.sources.site.session import Session
from indexer.sources.site.start import Start
from indexer.sources.site.twins import wants_twins
from indexer.sources.site.urls import origin_of, path_of
from indexer.sources.site.verdicts import Cause, failed, skipped

log = logging.getLogger(__name__)

MAX_SITEMAPS = 2000
MAX_SITEMAP_NESTING = 5
PROGRESS_SECONDS = 15.0
_MAX_UNDER_WAY = 64
_MAX_URLS_PER_PAGE = 5


@dataclass(frozen=True, slots=True)
class Crawled:
    """What a finished crawl found."""

    findings: Mapping[str, Finding]
    limits_met: list[Failed]
    rejected_places: Counter[str]
    """This counts the links out of the scope by where they lead, on the pages that were read in full."""


class Crawl:
    """Requests overlap, but responses are taken in the order asked, so timing does not affect the result."""

    def __init__(self, session: Session, start: Start, allow_shrink: bool) -> None:
        self._session = session
        self._start = start
        self._memory = start.memory
        self._scope = start.memory.scope
        self._filter = Filter(session.config, self._scope)
        self._frontier = Frontier(session.config.max_pages)
        self._screen = Screen(self._memory, self._probe(), allow_shrink)
        self._findings: dict[str, Finding] = {}
        self._rejected_places: Counter[str] = Counter()
        self._text_hashes: set[str] = set()

    def run(self) -> Generator[Note, None, Crawled]:
        """Yield notes on the progress, and return the result."""
        comparison = Comparison(self._screen, self._start.landing)
        yield from self._explore()
        self._findings = comparison.review(self._findings)
        if self._limits_met() or any(finding.kind == "failed" for finding in self._findings.values()):
            yield from self._recheck()
            self._findings = comparison.review(self._findings)
        return Crawled(self._findings, self._limits_met(), self._rejected_places)

    def _probe(self) -> Response:
        url = self._scope.root + PROBE
        if self._start.robots.allows(url):
            return self._session.visitor.probe(url)
        return Response(url, skipped("forbidden by robots.txt"))

    def _explore(self) -> Iterator[Note]:
        for response in self._start.chain:
            self._frontier.seen.add(response.url)
            self._record(Finding.at_face_value(response))
        landing = self._findings[self._start.landing.url]
        # Listings come first: a page that they name is no part of an endless series.
        for finding in (*self._read_listings(), landing):
            self._follow(finding, Trail(), follow_links=True)
        yield from self._drain(follow_links=True)

    def _recheck(self) -> Iterator[Note]:
        """Ask for the known pages that no link led to, since a failure may have hidden the link."""
        log.info("after a failure, asking for the indexed pages that no link led to")
        is_scope_certain = self._findings[self._start.landing.url].kind != "failed"
        for url in sorted(self._memory.known.keys() - self._findings.keys()):
            if self._memory.memo_of(url).kind == "listing" or url in self._frontier.seen:
                continue
            if self._scope.inside(url) is not None and not self._filter.excludes(url):
                self._offer(url, Trail())
            elif is_scope_certain:
                self._findings[url] = Finding.unasked(url, skipped("out of scope"))
        yield from self._drain(follow_links=False)

    def _limits_met(self) -> list[Failed]:
        reasons = {url: reason for url, reason in self._frontier.cut.values() if url not in self._findings}
        if self._frontier.queue:
            next_url, _ = self._frontier.queue[0]
            max_pages = self._session.config.max_pages
            reasons[next_url] = f"stopped at {max_pages:,} pages; raise `max_pages`, or `exclude` some"
        return [Failed(url, reason, hides_pages=True) for url, reason in reasons.items()]

    def _read_listings(self) -> list[Finding]:
        """Read the listings that the site names or usually has, and then those that they name in turn."""
        named = self._start.robots.sitemaps
        guessed = self._guess_listings()
        level = [*named, *self._start.landing.sitemaps, *guessed]
        listings: list[Finding] = []
        for depth in range(MAX_SITEMAP_NESTING + 1):
            level = [url for url in dict.fromkeys(level) if url not in self._findings and self._may_ask(url)]
            if not level:
                break
            self._frontier.seen.update(level)
            if depth == MAX_SITEMAP_NESTING or len(listings) + len(level) > MAX_SITEMAPS:
                verdict = failed("there are too many sitemaps, or they nest too deeply")
                self._findings[level[0]] = Finding.unasked(level[0], verdict)
                break
            responses = list(self._session.pool.map(self._ask_for_listing, level))
            for response in responses:
                is_guessed = response.url in guessed and response.url not in named
                if finding := self._screen.listing(response, is_guessed=is_guessed, is_child=depth > 0):
                    listings.append(self._record(finding))
            level = [url for response in responses for url in response.sitemaps]
        return listings

    def _guess_listings(self) -> list[str]:
        roots = list(dict.fromkeys((self._scope.root, self._scope.origin + "/")))
        guessed = [root + "llms.txt" for root in roots]
        if self._start.robots.sitemaps:  # Those stand in for the one at the site's root.
            roots = [root for root in roots if path_of(root) != "/"]
        return guessed + [root + "sitemap.xml" for root in roots]

    def _may_ask(self, url: str) -> bool:
        return origin_of(url) == self._scope.origin and self._start.robots.allows(url)

    def _ask_for_listing(self, url: str) -> Response:
        return self._session.visitor.listing(url, self._memory.recall(url), self._may_ask)

    def _ask(self, url: str) -> Response:
        if is_listing(url):
            return self._ask_for_listing(url)
        before = self._memory.recall(url) if self._memory.can_reuse(url) else None
        return self._session.visitor.page(url, before)

    def _drain(self, follow_links: bool) -> Iterator[Note]:
        """Ask for the frontier's URLs until none is left, or the crawl has all the pages that it may."""
        queue = self._frontier.queue
        under_way: deque[tuple[Future[Response], Trail]] = deque()
        reported = time.monotonic()
        while True:
            if not under_way and (not queue or self._room() <= 0):
                self._frontier.admit_later()
            while queue and len(under_way) < self._room():
                url, trail = queue.popleft()
                under_way.append((self._session.pool.submit(self._ask, url), trail))
            if not under_way:
                self._pass_over_copies()
                return
            future, trail = under_way.popleft()
            finding = self._record(self._screen.page(future.result()))
            self._follow(finding, trail, follow_links)
            if time.monotonic() - reported > PROGRESS_SECONDS:
                reported = time.monotonic()
                yield Note(
                    f"crawled {len(self._findings):,} addresses, {len(queue) + len(under_way):,} to go"
                )

    def _pass_over_copies(self) -> None:
        """A crawl that stops with only translations and old versions to go has missed nothing."""
        queue = self._frontier.queue
        if not queue:
            return
        pages = [url for url, finding in self._findings.items() if finding.kind == "page"]
        left_out = self._filter.leaves_out([*pages, *(url for url, _ in queue)])
        if all(url in left_out for url, _ in queue):
            for url, _ in queue:
                self._findings[url] = Finding.unasked(url, skipped(left_out[url], Cause.LEFT_OUT))
            queue.clear()

    def _room(self) -> int:
        """How many requests may be under way. Copies and dead links are no pages, but have a limit too."""
        max_pages = self._session.config.max_pages
        pages_left = max_pages - len(self._text_hashes)
        urls_left = _MAX_URLS_PER_PAGE * max_pages + MAX_SITEMAPS - len(self._findings)
        return min(pages_left, urls_left, _MAX_UNDER_WAY)

    def _record(self, finding: Finding) -> Finding:
        """Keep a finding, with its URLs fitted to the scope, and return it as it was kept."""
        if not finding.response.is_unchanged:  # A memo's URLs were fitted before it was written.
            finding = Finding(self._fit_to_scope(finding.response), finding.verdict)
        self._findings[finding.url] = finding
        if finding.kind == "page" and self._filter.includes(finding.url):
            self._text_hashes.add(finding.traits.text_hash)
        return finding

    def _fit_to_scope(self, response: Response) -> Response:
        scope = self._scope
        links = set(map(scope.adopt, response.links))
        outside = {link for link in links if scope.inside(link) is None}
        self._rejected_places.update(map(self._place_of, outside))
        twin = scope.adopt(response.twin) if response.twin else ""
        return replace(
            response,
            links=tuple(sorted(link for link in links - outside if not is_asset(link))),
            rejected_links=len(outside),
            target=scope.adopt(response.target) if response.target else "",
            canonical=rehome(scope.root, response.canonical) if response.canonical else "",
            twin=twin if twin.startswith(scope.origin + "/") else "",
        )

    def _place_of(self, url: str) -> str:
        """The host of a URL outside the scope, or on our own host its path as deep as the scope's."""
        if origin_of(url) != self._scope.origin:
            return origin_of(url).partition("://")[2]
        depth = self._scope.prefixes[0].count("/")
        return "/".join(path_of(url).split("/")[:depth])

    def _follow(self, finding: Finding, trail: Trail, follow_links: bool) -> None:
        response = finding.response
        if finding.kind == "redirect":
            self._follow_redirect(finding, trail)
            return
        if response.twin and wants_twins(self._session.config):
            self._offer(response.twin, trail)
        if not follow_links:
            return
        links = response.links
        if finding.kind == "failed" and (before := self._memory.recall(finding.url)):
            links += before.links
        for link in links:
            self._offer(link, trail)

    def _follow_redirect(self, finding: Finding, trail: Trail) -> None:
        target = finding.response.target
        if self._scope.inside(target) is None or is_asset(target):
            return
        if trail.redirects < MAX_REDIRECTS:
            self._offer(target, trail, redirected=True)
        elif target not in self._frontier.seen:
            self._findings[finding.url] = finding.overruled(failed(f"more than {MAX_REDIRECTS} redirects"))

    def _offer(self, url: str, trail: Trail, redirected: bool = False) -> None:
        if url in self._frontier.seen:
            return
        if self._filter.excludes(url):
            self._frontier.seen.add(url)
            if url in self._memory.known:
                self._findings[url] = Finding.unasked(url, skipped("excluded"))
        elif not self._start.robots.allows(url):
            self._frontier.seen.add(url)
            self._findings[url] = Finding.unasked(url, skipped("forbidden by robots.txt"))
        else:
            # What may be a translation or an old version must not use up `max_pages` before the rest.
            can_wait = may_be_copy(self._scope.inside(url) or "")
            self._frontier.add(url, trail, redirected, can_wait)
