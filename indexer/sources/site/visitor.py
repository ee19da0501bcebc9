"""Turns the answer for one URL into a `Visit`."""

import threading
from collections.abc import Callable
from tempfile import TemporaryFile
from urllib.parse import unquote

from indexer.config import SourceConfig
from indexer.formats import extension_of, format_of
from indexer.pages import MAX_PAGE_BYTES, Format, content_hash
from indexer.sources.site.browser import Browser, CannotRender, NoBrowser
from indexer.sources.site.fetching import ATTEMPTS, Fetcher, Reply
from indexer.sources.site.listings import MAX_LISTING_BYTES, BrokenListing, NotAListing, read_listing
from indexer.sources.site.markup import Markup, read_html, read_text
from indexer.sources.site.refusals import recognise
from indexer.sources.site.urls import path_of, resolve, stem
from indexer.sources.site.visits import Visit

NOT_FOUND = "not found"
NOT_A_LISTING = "not a list of pages"
STAYED_EMPTY = "the page stayed empty in the browser"
PROBE = "docdelta-no-such-page"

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
    """Safe to share between threads. Bodies wait in a temporary file until the crawl has been judged."""

    def __init__(self, config: SourceConfig, fetcher: Fetcher) -> None:
        self._render, self._fetcher = config.render, fetcher
        self._browser = Browser(fetcher)
        self._spool, self._spool_lock = TemporaryFile(), threading.Lock()  # noqa: SIM115
        self._echo: tuple[str, str] | None = None

    def close(self) -> None:
        self._browser.close()
        self._spool.close()

    def page(self, url: str, before: Visit | None = None, attempts: int = ATTEMPTS) -> Visit:
        """With `before`, the request is conditional, and that is what a 304 returns."""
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

    def listing(self, url: str, before: Visit | None, allowed: Callable[[str], bool]) -> Visit:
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
        except BrokenListing as error:
            return visit.become("failed", str(error))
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
        hrefs = set(markup.hrefs) if routes else {href.partition("#")[0] for href in markup.hrefs}
        links = {resolve(base, href, routes) for href in hrefs}
        visit.canonical, visit.twin = (
            (href and resolve(base, href)) or "" for href in (markup.canonical, markup.twin)
        )
        visit.links = tuple(link for link in links if link and link != url)
        visit.hash = content_hash(f"{visit.format} {visit.charset} ".encode() + body)
        seen = "\n".join((*markup.titles, markup.text))
        visit.text, visit.title = _digest(seen), _digest("\n".join(markup.titles))
        visit.refusal, visit.certain = recognise(url, markup.titles, markup.content, markup.asks_password)
        visit.brief = bool(visit.refusal) and markup.is_brief
        visit.load = self._keep(body)
        if markup.titles and markup.titles[0].startswith(("Index of /", "Directory listing for /")):
            visit.reason = "directory index"
        elif not markup.text.strip():
            visit.kind, visit.reason = "skipped", "empty"
        elif url.endswith(PROBE):
            self._echo = (unquote(path_of(url)).removesuffix(PROBE), seen) if PROBE in seen else None
        elif self._echo:  # The site's page for unknown paths quotes the path.
            root, template = self._echo
            if seen == template.replace(PROBE, unquote(path_of(url)).removeprefix(root)):
                visit.quotes_path = True

    def _keep(self, body: bytes) -> Callable[[], bytes]:
        with self._spool_lock:
            offset, size = self._spool.seek(0, 2), self._spool.write(body)

        def load() -> bytes:
            with self._spool_lock:
                self._spool.seek(offset)
                return self._spool.read(size)

        return load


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
