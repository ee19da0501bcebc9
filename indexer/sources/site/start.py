"""From the URL that was typed to the first page and the scope."""

from collections.abc import Mapping
from dataclasses import dataclass

from indexer.content.pages import Known
from indexer.errors import DocdeltaError, Unreachable
from indexer.sources.site.fetching import MAX_REDIRECTS
from indexer.sources.site.listings import is_listing
from indexer.sources.site.memos import Memory, last_scope
from indexer.sources.site.refusals import Refusal, leads_to_wall
from indexer.sources.site.responses import Response
from indexer.sources.site.robots import Robots
from indexer.sources.site.scope import Scope
from indexer.sources.site.screening import IF_INTENDED, describe
from indexer.sources.site.session import Session
from indexer.sources.site.urls import origin_of, same_site, typed_url, without_query
from indexer.sources.site.visitor import Visitor

_IF_PRIVATE = "if the site is private, set `token_env` or `headers_env`"
_CHECK_OR_WAIT = "check the address, or try again later"


@dataclass(frozen=True, slots=True)
class Start:
    chain: list[Response]
    """These are the redirects, and then the page that they lead to."""
    memory: Memory
    robots: Robots

    @property
    def landing(self) -> Response:
        return self.chain[-1]


def find_start(session: Session, known: Mapping[str, Known], allow_shrink: bool) -> Start:
    """Raises `DocdeltaError` unless the source's URL leads to a page of the same site."""
    url = typed_url(session.config.location)
    last = Memory(session.config, url, known, last_scope(known) or Scope(origin_of(url), ("/",)))
    chain, robots = _follow_redirects(session, url, last)
    landing = chain[-1]

    _check_readable(url, landing)
    if landing.face_value.kind == "page" and not landing.is_unchanged:
        _check_wording(url, landing, last, allow_shrink)
        _check_other_pages(url, landing, last, session.visitor)
        if not allow_shrink and _is_notice(chain, last):
            raise Unreachable(f"{url} has turned into a short notice", f"{IF_INTENDED}; {_IF_PRIVATE}")

    has_failed = landing.face_value.kind == "failed"
    if landing.is_unchanged or (has_failed and last.recall(landing.url)):
        return Start(chain, last, robots)
    scope = Scope.around(url, landing.url, landing.links)
    return Start(chain, Memory(session.config, url, known, scope), robots)


def _follow_redirects(session: Session, url: str, last: Memory) -> tuple[list[Response], Robots]:
    """The responses on the way to the first page, and the rules of that page's origin."""
    robots = Robots(url, session.fetcher, session.journal)
    chain: list[Response] = []
    hop = url
    while True:
        if origin_of(hop) != robots.origin:
            robots = Robots(hop, session.fetcher, session.journal)
        if not robots.allows(hop):
            raise DocdeltaError(
                f"robots.txt forbids crawling {hop}", "index the site's repository or a folder instead"
            )
        before = _reusable(hop, last)
        if is_listing(hop):
            response = session.visitor.listing(hop, before, lambda target: same_site(target, url))
        elif any(earlier.url == hop for earlier in chain):
            response = session.visitor.page_anew(hop, before)
        else:
            response = session.visitor.page(hop, before)
        chain.append(response)
        if response.face_value.kind != "redirect":
            return chain, robots
        hop = response.target
        if not same_site(hop, url):
            remedy = _IF_PRIVATE if leads_to_wall(hop) else "if the docs are there, give that address"
            raise DocdeltaError(f"{url} redirects to another host, {without_query(hop)}", remedy)
        if len(chain) > MAX_REDIRECTS:
            raise DocdeltaError(f"{url} redirects more than {MAX_REDIRECTS} times", _IF_PRIVATE)


def _reusable(url: str, last: Memory) -> Response | None:
    """The last response, if a 304 would be enough. It is not for a page that has yet to give a scope."""
    memo = last.memo_of(url)
    if memo.kind == "redirect" or (memo.scope_prefixes and last.can_reuse(url)):
        return last.recall(url)
    return None


def _check_readable(url: str, landing: Response) -> None:
    verdict = landing.face_value
    if verdict.kind in ("failed", "skipped") and not landing.is_shell and not landing.links:
        remedy = _IF_PRIVATE if landing.status in (401, 403) else _CHECK_OR_WAIT
        raise Unreachable(f"cannot read {url}: {verdict.reason}", remedy)


def _check_wording(url: str, landing: Response, last: Memory, allow_shrink: bool) -> None:
    traits = landing.traits
    if not traits.is_brief_refusal or last.memo_of(landing.url).reads_like is traits.reads_like:
        return
    is_doubted = landing.url != url or not landing.links or last.was_page(landing.url)
    if traits.is_certain_refusal or (is_doubted and not allow_shrink):
        remedy = _IF_PRIVATE if traits.reads_like is Refusal.SIGN_IN else _CHECK_OR_WAIT
        raise Unreachable(f"{url} answers with a page that is not documentation ({describe(traits)})", remedy)


def _check_other_pages(url: str, landing: Response, last: Memory, visitor: Visitor) -> None:
    """A wall in any language gives itself away by standing in front of every page. Two are tried."""
    if landing.traits.titles_hash == last.memo_of(landing.url).titles_hash:
        return
    others = [
        other
        for other in last.known
        if other != landing.url
        and last.was_page(other)
        and same_site(other, url)
        and last.memo_of(other).text_hash != landing.traits.text_hash
    ]
    if not others:
        return
    sample = [
        visitor.page(other, last.recall(other), attempts=1) for other in sorted({others[0], others[-1]})
    ]
    if all(_gives_way_to(landing, response, last) for response in sample):
        raise Unreachable(
            f"{url} now gives the same page for every address", f"try again later, or {_IF_PRIVATE}"
        )


def _gives_way_to(landing: Response, response: Response, last: Memory) -> bool:
    if response.traits.text_hash == landing.traits.text_hash:
        return True
    leads_there = without_query(response.target) == without_query(landing.url)
    return response.is_temporary_redirect and leads_there and not last.was_page(landing.url)


def _is_notice(chain: list[Response], last: Memory) -> bool:
    """Whether the landing page is a notice in its own place, or in that of a page on the way to it."""
    landing = chain[-1]
    if last.was_page(landing.url):
        return last.is_replaced_by_notice(landing.url, landing.traits)
    passed = (response for response in chain if not response.is_permanent_redirect)
    return any(last.is_replaced_by_notice(response.url, landing.traits) for response in passed)
