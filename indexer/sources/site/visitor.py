"""Gets the `Response` for one URL: from the journal, or else from the site, rendered if need be."""

import logging
from collections.abc import Callable
from functools import partial

import msgspec
from msgspec.structs import replace

from indexer.config.settings import SourceConfig
from indexer.content.pages import MAX_PAGE_BYTES
from indexer.sources.site.browser import Browser, CannotRender, NoBrowser
from indexer.sources.site.fetching import ATTEMPTS, Fetcher, Reply
from indexer.sources.site.interpreting import (
    UnknownPathPage,
    as_file,
    conditions,
    from_status,
    page_format,
    refresh_target,
    with_content,
    with_validators,
)
from indexer.sources.site.journal import Journal
from indexer.sources.site.listings import MAX_LISTING_BYTES, BrokenListing, NotAListing, read_listing
from indexer.sources.site.markup import Markup, read_html, read_text
from indexer.sources.site.responses import Response
from indexer.sources.site.urls import TooManyLinks, page_of
from indexer.sources.site.verdicts import LISTING, PAGE, REDIRECT, Cause, failed, skipped
from indexer.sources.specs import is_spec

_FILES = ("docx", "notebook", "openapi", "pdf")

log = logging.getLogger(__name__)


class Visitor:
    """Threads may share it. With `before`, a request is conditional, and a 304 returns that response."""

    def __init__(self, config: SourceConfig, fetcher: Fetcher, journal: Journal) -> None:
        self._render = config.render
        self._fetcher = fetcher
        self._journal = journal
        self._browser = Browser(fetcher)
        self._unknown_path_page: UnknownPathPage | None = None

    def close(self) -> None:
        self._browser.close()

    def page(self, url: str, before: Response | None = None, attempts: int = ATTEMPTS) -> Response:
        request = "page if changed" if conditions(before) else "page"
        return self._once(url, request, partial(self._ask_for_page, url, before, attempts))

    def page_anew(self, url: str, before: Response | None = None) -> Response:
        """Ask past the journal, for a URL whose redirects have led back to it, perhaps with a cookie."""
        return self._ask_for_page(url, before, ATTEMPTS)

    def probe(self, url: str) -> Response:
        """Ask for a path that does not exist. Pages that are asked for later are compared with the result."""
        response = self.page(url, attempts=1)
        if response.path_template:
            self._unknown_path_page = UnknownPathPage(response)
        return response

    def listing(self, url: str, before: Response | None, allowed: Callable[[str], bool]) -> Response:
        """Ask for a listing, and follow its redirects as far as they are `allowed`."""
        request = "listing if changed" if conditions(before) else "listing"
        return self._once(url, request, partial(self._ask_for_listing, url, before, allowed))

    def _once(self, url: str, request: str, ask: Callable[[], Response]) -> Response:
        """Take a response from the journal, or ask for it and put it there. Its body stays on the disk."""
        saved = self._journal.find(url, request)
        if saved:
            log.debug("the journal has %s", url)
            response = msgspec.msgpack.decode(saved.response, type=Response)
        else:
            response = ask()
            # A failure is not saved, unless it is a shell, whose twin may yet stand in for it.
            if response.face_value.kind == "failed" and not response.is_shell:
                return response
            body = response.load_body() if response.load_body else b""
            response = replace(response, load_body=None)
            saved = self._journal.save(url, request, msgspec.msgpack.encode(response), body)
            self._fetcher.halt.note_progress()
        has_body = response.body_hash and not response.is_unchanged
        return replace(response, load_body=saved.load_body) if has_body else response

    def _ask_for_page(self, url: str, before: Response | None, attempts: int) -> Response:
        def is_page(reply: Reply) -> bool:
            return page_format(url, reply) is not None

        reply = self._fetcher.get(url, conditions(before), wanted=is_page, attempts=attempts)
        try:
            return from_status(url, reply, before) or self._read_page(url, reply)
        except TooManyLinks as error:
            return Response(url, failed(str(error)))

    def _read_page(self, url: str, reply: Reply) -> Response:
        format = page_format(url, reply)
        if format == "openapi" and not is_spec(reply.body):
            format = None
        if format is None or reply.too_large:
            reason = _larger_than(MAX_PAGE_BYTES) if format else "not a page"
            return with_validators(Response(url, skipped(reason), reply.status), reply)
        if format in _FILES:
            markup = as_file(reply.body)
        else:
            markup = (read_html if format == "html" else read_text)(reply.body, reply.charset)
        response = Response(url, PAGE, reply.status, format=format, charset=reply.charset)
        if markup.unreadable:
            return replace(response, face_value=failed(markup.unreadable, Cause.UNREADABLE))
        if target := refresh_target(url, markup):
            return with_validators(replace(response, face_value=REDIRECT, target=target), reply)
        if format == "html" and (markup.is_shell or self._render == "always" or "#" in url):
            # A shell stays the same while what it loads changes, so its validators are of no use.
            return self._read_rendered(response, markup, reply)
        return with_validators(with_content(response, markup, reply.body, self._unknown_path_page), reply)

    def _read_rendered(self, response: Response, shell: Markup, reply: Reply) -> Response:
        try:
            if self._render == "never":
                raise NoBrowser('set `render = "auto"`')
            final_url, body = self._browser.render(response.url, reply)
        except NoBrowser as remedy:
            if self._render == "always":
                raise remedy.as_error() from remedy
            response = with_content(response, shell, reply.body, self._unknown_path_page)
            verdict = failed(f"the page is built by JavaScript; {remedy}", Cause.NEEDS_BROWSER)
            return replace(response, face_value=verdict, is_shell=True)
        except CannotRender as error:
            return replace(response, face_value=failed(str(error)))

        if page_of(final_url) != page_of(response.url):
            return replace(response, face_value=REDIRECT, target=final_url, status=302)
        markup = read_html(body, "utf-8")
        response = replace(response, charset="utf-8")
        response = with_content(response, markup, body, self._unknown_path_page, routes=True)
        if markup.is_shell:
            verdict = failed("the page stayed empty in the browser", Cause.STAYED_EMPTY)
            return replace(response, face_value=verdict, is_shell=True)
        return response

    def _ask_for_listing(self, url: str, before: Response | None, allowed: Callable[[str], bool]) -> Response:
        get = partial(self._fetcher.get, headers=conditions(before), limit=MAX_LISTING_BYTES)
        final_url, reply = self._fetcher.follow(url, allowed, get)
        try:
            return from_status(url, reply, before) or self._read_listing(url, final_url, reply)
        except (TooManyLinks, BrokenListing) as error:
            return Response(url, failed(str(error)))

    def _read_listing(self, url: str, final_url: str, reply: Reply) -> Response:
        if reply.too_large:
            return Response(url, failed(_larger_than(MAX_LISTING_BYTES)), reply.status)
        try:
            pages, sitemaps = read_listing(final_url, reply.body)
        except NotAListing:
            # What it is instead tells whether the listing is gone or is behind a wall.
            markup = read_html(reply.body, reply.charset)
            page = with_content(
                Response(url, PAGE, reply.status), markup, reply.body, self._unknown_path_page
            )
            return replace(page, face_value=skipped("not a list of pages", Cause.NOT_A_LISTING))
        response = Response(url, LISTING, reply.status, links=tuple(pages), sitemaps=tuple(sitemaps))
        return with_validators(response, reply)


def _larger_than(limit: int) -> str:
    return f"larger than {limit // 1_000_000} MB"
