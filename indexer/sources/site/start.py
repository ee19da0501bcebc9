"""From the URL that was typed to the first page and the scope."""

from collections.abc import Mapping
from dataclasses import dataclass

from indexer.config import SourceConfig
from indexer.errors import DocdeltaError
from indexer.pages import Known
from indexer.sources.site.fetching import MAX_REDIRECTS, Fetcher
from indexer.sources.site.journal import Journal
from indexer.sources.site.listings import is_listing
from indexer.sources.site.refusals import leads_to_wall
from indexer.sources.site.robots import Robots
from indexer.sources.site.scope import Scope
from indexer.sources.site.urls import origin_of, same_site
from indexer.sources.site.visitor import Visitor
from indexer.sources.site.visits import Memory, Visit, last_scope

PRIVATE = "if the site is private, set `token_env` or `headers_env`"


@dataclass(frozen=True, slots=True)
class Start:
    chain: list[Visit]
    """The redirects, then the page that they lead to."""
    memory: Memory
    robots: Robots

    @property
    def landing(self) -> Visit:
        return self.chain[-1]


def find_start(
    config: SourceConfig,
    url: str,
    known: Mapping[str, Known],
    fetcher: Fetcher,
    visitor: Visitor,
    journal: Journal,
    allow_shrink: bool,
) -> Start:
    """Raises `DocdeltaError` unless the URL leads to a page of the same site."""
    last = Memory(config, url, known, last_scope(known) or Scope(origin_of(url), ("/",)), allow_shrink)
    robots, chain, at = Robots(url, fetcher, journal), list[Visit](), url
    while True:
        if origin_of(at) != robots.origin:
            robots = Robots(at, fetcher, journal)
        if not robots.allows(at):
            raise DocdeltaError(
                f"robots.txt forbids crawling {at}; index the site's repository or a folder instead"
            )
        before = last.recall(at)
        if before and before.kind != "redirect" and not (before.prefixes and last.can_reuse(at)):
            before = None
        if is_listing(at):
            visit = visitor.listing(at, before, lambda hop: same_site(hop, url))
        elif any(earlier.url == at for earlier in chain):
            visit = visitor.page_anew(at, before)
        else:
            visit = visitor.page(at, before)
        chain.append(visit)
        if visit.kind != "redirect":
            break
        at = visit.target
        if not same_site(at, url):
            remedy = PRIVATE if leads_to_wall(at) else "if the docs are there, give that address"
            raise DocdeltaError(f"{url} redirects to another host, {at.partition('?')[0]}; {remedy}")
        if len(chain) > MAX_REDIRECTS:
            raise DocdeltaError(f"{url} redirects more than {MAX_REDIRECTS} times; {PRIVATE}")

    _check(url, visit, last, visitor)
    if visit.kind == "page" and _is_notice(chain, last):
        raise DocdeltaError(
            f"{url} has turned into a short notice; if that is now the page, pass --allow-shrink; {PRIVATE}"
        )
    unchanged = visit.status == 304 or (visit.kind == "failed" and last.recall(at) is not None)
    scope = last.scope if unchanged else Scope.around(url, at, visit.links)
    visit.prefixes = scope.prefixes
    return Start(chain, Memory(config, url, known, scope, allow_shrink), robots)


def _check(url: str, landing: Visit, last: Memory, visitor: Visitor) -> None:
    if landing.kind in ("failed", "skipped") and not landing.is_shell and not landing.links:
        remedy = PRIVATE if landing.status in (401, 403) else "check the address, or try again later"
        raise DocdeltaError(f"cannot read {url}: {landing.reason}; {remedy}")
    if landing.kind != "page" or landing.status == 304:
        return
    if landing.brief and last.fact(landing.url, "refusal") != landing.refusal:
        doubted = landing.url != url or not landing.links or last.was_page(landing.url)
        if landing.certain or (doubted and not last.allow_shrink):
            remedy = PRIVATE if landing.refusal == "sign-in page" else "check the address, or try again later"
            raise DocdeltaError(
                f"{url} answers with a page that is not documentation ({landing.refusal}); {remedy}"
            )
    if landing.title != last.fact(landing.url, "title"):
        # A wall in any language gives itself away by standing in front of every page.
        others = [key for key in last.known if last.was_page(key) and key != landing.url]
        others = [key for key in others if same_site(key, url) and last.fact(key, "text") != landing.text]
        sample = sorted({*others[:1], *others[-1:]})
        answers = (visitor.page(key, last.recall(key), attempts=1) for key in sample)
        walled = [
            answer.text == landing.text
            or (answer.status in (302, 303, 307) and _leads_to(answer, landing, last))
            for answer in answers
        ]
        if walled and all(walled):
            raise DocdeltaError(
                f"{url} now gives the same page for every address; try again later, or {PRIVATE}"
            )


def _is_notice(chain: list[Visit], last: Memory) -> bool:
    """Whether a page that was on the way to the landing page, or was that page, now gives a notice."""
    landing = chain[-1]
    if landing.status == 304:
        return False
    if last.was_page(landing.url):
        return last.is_replaced_by_notice(landing.url, landing)
    passing = (visit for visit in chain if visit.status not in (301, 308))
    return any(last.is_replaced_by_notice(visit.url, landing) for visit in passing)


def _leads_to(redirect: Visit, landing: Visit, last: Memory) -> bool:
    new = not last.was_page(landing.url)
    return new and redirect.target.partition("?")[0] == landing.url.partition("?")[0]
