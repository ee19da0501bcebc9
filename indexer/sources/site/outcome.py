"""A finished crawl as the events that an update takes."""

from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from indexer.content.pages import Event, Failed, Note, Page, Skipped
from indexer.errors import Unreachable
from indexer.sources.site.copies import find_copies
from indexer.sources.site.crawl import Crawled
from indexer.sources.site.memos import Memory
from indexer.sources.site.responses import Finding, Response
from indexer.sources.site.scope import Filter, Scope
from indexer.sources.site.session import Session
from indexer.sources.site.start import Start
from indexer.sources.site.twins import find_twins, is_stub, wants_twins
from indexer.sources.site.verdicts import PAGE, Cause, Verdict, failed, skipped
from indexer.sources.site.visitor import Visitor


def outcome(session: Session, start: Start, crawled: Crawled) -> list[Event]:
    memory = start.memory
    stale = _last_state_of_failures(crawled.findings, memory)
    offered = find_twins(crawled.findings, stale) if wants_twins(session.config) else {}
    findings = {**crawled.findings, **_settle_twins(crawled.findings, offered, memory)}
    twins = {url: twin.response for url, twin in offered.items() if twin.kind == "page"}
    aside = _set_aside(session, start, findings, twins, stale)
    twins = {url: twin for url, twin in twins.items() if not is_stub(twin, findings[url].response)}
    contents = {
        url: twins.get(url, finding.response)
        for url, finding in findings.items()
        if finding.kind == "page" and url not in aside
    }
    fetched = _fetch_missing_bodies(session, contents, memory)

    events: list[Event] = [Note(_rejections(crawled, memory.scope))]
    for url, finding in sorted(findings.items()):
        if finding.kind == "failed":
            events.append(Failed(url, finding.verdict.reason, hides_pages=True))
        elif url not in contents:
            events.append(_skipped_event(start, finding, aside))
        elif url in fetched and not _is_same_page(fetched[url], contents[url]):
            reason = fetched[url].face_value.reason or "it changed during the crawl"
            events.append(Failed(url, reason, hides_pages=True))
        else:
            events.append(_page_event(session, start, finding, fetched.get(url, contents[url])))
    return events + crawled.limits_met


def _last_state_of_failures(findings: Mapping[str, Finding], memory: Memory) -> list[Finding]:
    """What failed counts as it last was, so that its twin and its copies do not become pages beside it."""
    recalled = (memory.recall(url) for url, finding in findings.items() if finding.kind == "failed")
    return [Finding.at_face_value(response) for response in recalled if response]


def _settle_twins(
    findings: Mapping[str, Finding], twins: Mapping[str, Finding], memory: Memory
) -> dict[str, Finding]:
    """The findings that twins change: a shell with a twin is a page, and a page fails with its twin."""
    changes = {}
    for url, twin in twins.items():
        page = findings[url]
        if twin.kind == "page" and page.response.is_shell:
            traits = replace(page.traits, text_hash=twin.traits.text_hash)
            changes[url] = Finding(replace(page.response, traits=traits), PAGE)
        elif twin.kind == "failed" and page.kind == "page" and memory.was_page(url):
            changes[url] = page.overruled(failed(f"its Markdown twin failed: {twin.verdict.reason}"))
    return changes


def _set_aside(
    session: Session,
    start: Start,
    findings: Mapping[str, Finding],
    twins: Mapping[str, Response],
    stale: list[Finding],
) -> dict[str, Verdict]:
    """The pages that are not to be indexed under their own URL, each with the reason."""
    selection = Filter(session.config, start.memory.scope)
    twin_urls = {twin.url for twin in twins.values()}
    aside: dict[str, Verdict] = {}
    candidates = [finding.response for finding in stale if start.memory.was_page(finding.url)]
    for url, finding in findings.items():
        if finding.kind != "page":
            continue
        if finding.verdict.cause is Cause.DIRECTORY_INDEX:
            aside[url] = skipped(finding.verdict.reason)
        elif url in twin_urls:
            aside[url] = skipped(
                "Markdown twin" if finding.response.format != "openapi" else "shown by a page"
            )
        elif not selection.includes(url) or selection.excludes(url):
            aside[url] = skipped("not included")
        else:
            candidates.append(finding.response)
    for url, reason in selection.leaves_out(page.url for page in candidates).items():
        if url != start.landing.url:
            aside[url] = skipped(reason, Cause.LEFT_OUT)
    candidates = [page for page in candidates if page.url not in aside]
    return aside | dict.fromkeys(find_copies(candidates, start.landing.url), skipped("duplicate"))


def _fetch_missing_bodies(
    session: Session, contents: Mapping[str, Response], memory: Memory
) -> dict[str, Response]:
    """Ask again for what was answered with 304, where the update needs the bytes after all."""
    wanted = {
        url: content.url
        for url, content in contents.items()
        if content.load_body is None and not memory.holds(url, content.body_hash)
    }
    return dict(zip(wanted, session.pool.map(session.visitor.page, wanted.values()), strict=True))


def _is_same_page(now: Response, before: Response) -> bool:
    return now.face_value.kind == "page" and now.traits.text_hash == before.traits.text_hash


def _page_event(session: Session, start: Start, finding: Finding, content: Response) -> Page:
    """`content` has the page's bytes: it is the page's own response, or its twin's."""
    load = content.load_body or partial(_load_unchanged, session.visitor, content.url)
    is_start = finding.url == start.landing.url
    memo = start.memory.write(finding, content.body_hash, is_aside=False, is_start=is_start)
    return Page(finding.url, content.body_hash, content.format, load, content.charset, memo)


def _skipped_event(start: Start, finding: Finding, aside: Mapping[str, Verdict]) -> Skipped:
    response = finding.response
    match finding.kind:
        case "page":
            reason = aside[finding.url].reason
        case "redirect":
            reason = "redirect"
        case "listing":
            reason = "list of pages"
        case _:
            reason = finding.verdict.reason
    by_default = aside.get(finding.url, finding.verdict).cause is Cause.LEFT_OUT
    is_worth_a_memo = finding.kind in ("page", "listing") or response.etag or response.last_modified
    if not is_worth_a_memo:
        return Skipped(finding.url, reason, by_default=by_default)
    is_start = finding.url == start.landing.url
    memo = start.memory.write(finding, response.body_hash, is_aside=True, is_start=is_start)
    return Skipped(finding.url, reason, response.body_hash, memo, by_default=by_default)


def _rejections(crawled: Crawled, scope: Scope) -> str:
    count = sum(finding.response.rejected_links for finding in crawled.findings.values())
    counts = crawled.rejected_places
    # Paths of the site's own host come first, since they show where the scope may be too narrow.
    places = sorted(counts, key=lambda place: (not place.startswith("/"), -counts[place], place))
    examples = f", such as to {', '.join(places[:5])}" if places else ""
    return f"rejected {count:,} link{'' if count == 1 else 's'} outside the scope {scope}{examples}"


def _load_unchanged(visitor: Visitor, url: str) -> bytes:
    """The body of a page that was answered with 304."""
    response = visitor.page(url)
    verdict = response.face_value
    if verdict.kind != "page" or response.load_body is None:
        raise Unreachable(f"cannot read {url} again: {verdict.reason or verdict.kind}", "try again later")
    return response.load_body()
