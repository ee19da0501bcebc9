"""Turns the answer for one URL into a `Visit`."""

from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

import msgspec

from indexer.config import SourceConfig
from indexer.formats import extension_of, format_of
from indexer.pages import MAX_PAGE_BYTES, Format, content_hash
from indexer.sources.site.browser import Browser, CannotRender, NoBrowser
from indexer.sources.site.fetching import ATTEMPTS, Fetcher, Reply
from indexer.sources.site.journal import Journal
from indexer.sources.site.listings import MAX_LISTING_BYTES, BrokenListing, NotAListing, read_listing
from indexer.sources.site.markup import Markup, read_html, read_text
from indexer.sources.site.refusals import recognise
from indexer.sources.site.urls import TooManyLinks, path_of, resolve, resolve_all, stem
from indexer.sources.site.visits import Visit

NOT_FOUND = "not found"
NOT_A_LISTING = "not a list of pages"
STAYED_EMPTY = "the page stayed empty in the browser"
PROBE = "docdelta-no-such-page"
_MAX_ECHO_CHARACTERS = 100_000

_FORMATS: dict[str, Format] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
    "text/mdx": "mdx",
    "text/x-rst": "rst",
    "text/prs.fallenstein.rst": "rst",
}


class Visitor:
    """Safe to share between threads. Answers go to the journal, and are not asked for twice."""

    def __init__(self, config: SourceConfig, fetcher: Fetcher, journal: Journal) -> None:
        self._render, self._fetcher, self._journal = config.render, fetcher, journal
        self._browser = Browser(fetcher)
        self._echo: tuple[str, str] | None = None

    def close(self) -> None:
        self._browser.close()

    def page(self, url: str, before: Visit | None = None, attempts: int = ATTEMPTS) -> Visit:
        """With `before`, the request is conditional, and that is what a 304 returns."""
        request = "page if changed" if _conditions(before) else "page"
        visit = self._once(url, request, partial(self._ask_for_page, url, before, attempts))
        if visit.echo:
            self._echo = (unquote(path_of(url)).removesuffix(PROBE), visit.echo)
        return visit

    def page_anew(self, url: str, before: Visit | None = None) -> Visit:
        """Ask past the journal, for a URL whose redirects have led back to it, perhaps with a cookie."""
        return _guarded(url, partial(self._ask_for_page, url, before, ATTEMPTS))

    def listing(self, url: str, before: Visit | None, allowed: Callable[[str], bool]) -> Visit:
        request = "listing if changed" if _conditions(before) else "listing"
        return self._once(url, request, partial(self._ask_for_listing, url, before, allowed))

    def _once(self, url: str, request: str, ask: Callable[[], Visit]) -> Visit:
        saved = self._journal.find(url, request)
        if saved is None:
            visit = _guarded(url, ask)
            if visit.kind == "failed" and not visit.is_shell:  # A shell's twin may yet stand in for it.
                return visit
            body = visit.load() if visit.load else b""
            visit.load = None
            saved = self._journal.save(url, request, msgspec.msgpack.encode(visit), body)
            self._fetcher.halt.note_progress()
        else:
            visit = msgspec.msgpack.decode(saved.answer, type=Visit)
        if visit.hash and visit.status != 304:
            visit.load = saved.load_body
        return visit

    def _ask_for_page(self, url: str, before: Visit | None, attempts: int) -> Visit:
        reply = self._fetcher.get(
            url, _conditions(before), wanted=lambda reply: _format(url, reply) is not None, attempts=attempts
        )
        if visit := _without_body(url, reply, before):
            return visit
        visit = _validated(url, reply)
        format = _format(url, reply)
        if format is None or reply.too_large:
            visit.kind = "skipped"
            visit.reason = f"larger than {MAX_PAGE_BYTES // 1_000_000} MB" if format else "not a page"
            return visit
        visit.format, visit.charset = format, reply.charset
        markup = (read_html if format == "html" else read_text)(reply.body, reply.charset)
        target = markup.refresh and resolve(resolve(url, markup.base) or url, markup.refresh)
        if markup.unreadable:
            visit.become("failed", markup.unreadable)
        elif target and target != url:
            visit.kind, visit.target = "redirect", target
        elif format == "html" and (markup.is_shell or self._render == "always" or "#" in url):
            self._describe_rendered(visit, markup, reply)
        else:
            self._describe(visit, markup, reply.body)
        return visit

    def _ask_for_listing(self, url: str, before: Visit | None, allowed: Callable[[str], bool]) -> Visit:
        final, reply = self._fetcher.follow(
            url, allowed, lambda hop: self._fetcher.get(hop, _conditions(before), MAX_LISTING_BYTES)
        )
        if visit := _without_body(url, reply, before):
            return visit
        visit = _validated(url, reply)
        if reply.too_large:
            return visit.become("failed", f"larger than {MAX_LISTING_BYTES // 1_000_000} MB")
        try:
            pages, sitemaps = read_listing(final, reply.body)
        except NotAListing:
            self._describe(visit, read_html(reply.body, reply.charset), reply.body)
            return visit.become("skipped", NOT_A_LISTING)
        visit.kind, visit.links, visit.sitemaps = "listing", tuple(pages), tuple(sitemaps)
        return visit

    def _describe_rendered(self, visit: Visit, shell: Markup, reply: Reply) -> None:
        # A shell stays the same while what it loads changes.
        visit.etag = visit.modified = ""
        try:
            if self._render == "never":
                raise NoBrowser('set `render = "auto"`')
            url, body = self._browser.render(visit.url, reply)
        except NoBrowser as remedy:
            if self._render == "always":
                raise remedy.as_error() from remedy
            self._describe(visit, shell, reply.body)
            visit.become("failed", f"the page is built by JavaScript; {remedy}").is_shell = True
        except CannotRender as error:
            visit.become("failed", str(error))
        else:
            if stem(url).partition("?")[0] != stem(visit.url).partition("?")[0]:
                visit.kind, visit.target, visit.status = "redirect", url, 302
                return
            visit.charset = "utf-8"
            markup = read_html(body, visit.charset)
            self._describe(visit, markup, body, routes=True)
            if markup.is_shell:
                visit.become("failed", STAYED_EMPTY).is_shell = True

    def _describe(self, visit: Visit, markup: Markup, body: bytes, routes: bool = False) -> None:
        url = visit.url
        base = resolve(url, markup.base) or url
        links = resolve_all(base, markup.hrefs, routes)
        visit.canonical, visit.twin = (
            (href and resolve(base, href)) or "" for href in (markup.canonical, markup.twin)
        )
        visit.links = tuple(link for link in links if link != url)
        visit.hash = content_hash(f"{visit.format} {visit.charset} ".encode() + body)
        seen = "\n".join((*markup.titles, markup.text))
        visit.text, visit.title = _digest(seen), _digest("\n".join(markup.titles))
        visit.refusal, visit.certain = recognise(url, markup.titles, markup.content, markup.asks_password)
        visit.brief = bool(visit.refusal) and markup.is_brief
        visit.heading = _digest("".join(markup.titles[-1:]))[:8]
        visit.size, visit.has_code = markup.size, markup.has_code
        visit.mentions_signing_in = markup.mentions_signing_in
        visit.load = lambda: body
        if markup.titles and markup.titles[0].startswith(("Index of /", "Directory listing for /")):
            visit.reason = "directory index"
        elif not markup.text.strip():
            visit.kind, visit.reason = "skipped", "empty"
        elif url.endswith(PROBE):
            if PROBE in seen and len(seen) < _MAX_ECHO_CHARACTERS:
                visit.echo = seen.encode(errors="replace").decode()
        elif self._echo:  # The site's page for unknown paths quotes the path.
            root, template = self._echo
            if seen == template.replace(PROBE, unquote(path_of(url)).removeprefix(root)):
                visit.quotes_path = True


def _guarded(url: str, ask: Callable[[], Visit]) -> Visit:
    try:
        return ask()
    except (TooManyLinks, BrokenListing) as error:
        return Visit(url, "failed", str(error))


def _digest(text: str) -> str:
    return content_hash(text.encode(errors="replace"))[:16]


def _conditions(before: Visit | None) -> dict[str, str]:
    if before and before.etag:
        return {"If-None-Match": before.etag}
    return {"If-Modified-Since": before.modified} if before and before.modified else {}


def _validated(url: str, reply: Reply) -> Visit:
    etag, modified = (reply.headers.get(name, "") for name in ("etag", "last-modified"))
    return Visit(url, status=reply.status, etag=etag, modified="" if etag else modified)


def _without_body(url: str, reply: Reply, before: Visit | None) -> Visit | None:
    """The visit, if the status settles it."""
    if reply.status == 304 and before and _conditions(before):
        before.status = 304
        return before
    if reply.location and (target := resolve(url, reply.location)):
        return Visit(url, "redirect", target=target, status=reply.status)
    if reply.status in (404, 410):
        return Visit(url, "skipped", NOT_FOUND, status=reply.status)
    return None if reply.status in (200, 203) else Visit(url, "failed", reply.reason, status=reply.status)


def _format(url: str, reply: Reply) -> Format | None:
    if reply.media_type not in ("", "text/plain", "application/octet-stream"):
        return _FORMATS.get(reply.media_type)
    path = path_of(url)
    if extension_of(path) or reply.media_type == "application/octet-stream":
        return format_of(path, code=False)
    return "text" if reply.media_type else "html"
