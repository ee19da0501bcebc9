"""Rendering in Chromium. The browser has no network of its own: the crawler makes its requests."""

import asyncio
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
import time
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from indexer.content.pages import MAX_PAGE_BYTES
from indexer.errors import DocdeltaError
from indexer.sources.site.fetching import Fetcher, Reply, is_public
from indexer.sources.site.halting import Halted
from indexer.sources.site.markup import read_html
from indexer.sources.site.urls import normalise, origin_of
from indexer.system.threads import in_own_thread

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import Page, Request, Route

log = logging.getLogger(__name__)

CONTENT_SECONDS = 15.0
"""A page may take this long to show its content."""
BLANK_SECONDS = 6.0
"""A blank page that is neither loading nor changing is given up after this long."""
QUIET_SECONDS = 0.4
"""Once there is content, it must stay the same for this long."""
BUSY_SECONDS = 4.0
"""It must stay the same for this long while something is loading, which may be an endless poll."""
MAX_TABS = 4
MAX_CACHED_BYTES = 200_000_000
"""This much of a site's scripts and styles is kept for its next pages."""

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_NEEDED = ("script", "stylesheet", "xhr", "fetch")


class NoBrowser(Exception):
    """The message is the remedy."""

    def as_error(self) -> DocdeltaError:
        return DocdeltaError('`render = "always"` needs a browser', str(self))


class CannotRender(Exception):
    pass


class Browser:
    """It starts on first use, and threads may share it."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._exits = AsyncExitStack()
        self._tabs = asyncio.Semaphore(MAX_TABS)
        self._assets: dict[str, Reply] = {}

    def render(self, url: str, shell: Reply) -> tuple[str, bytes]:
        """Return the URL at which a page ends up, and its HTML then."""
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                # Ctrl-C ends Playwright's driver too, and asyncio would print each call that it left open.
                self._loop.set_exception_handler(lambda _, context: log.debug("%s", context["message"]))
                self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
                self._thread.start()
                self._launched = asyncio.run_coroutine_threadsafe(self._launch(), self._loop)
        halt = self._fetcher.halt
        rendering = self._render(halt.result(self._launched), url, shell)
        return halt.result(asyncio.run_coroutine_threadsafe(rendering, self._loop))

    def close(self) -> None:
        if self._loop:
            asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _shut_down(self) -> None:
        with suppress(Exception):  # Ctrl-C reaches the browser too, which may be gone already.
            await self._exits.aclose()
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)

    async def _launch(self) -> "Chromium":
        try:
            from playwright.async_api import Error, async_playwright
        except ImportError as error:
            raise NoBrowser("reinstall docdelta with the 'browser' extra, as 'docdelta[browser]'") from error
        chromium = (await self._exits.enter_async_context(async_playwright())).chromium
        own = chromium.executable_path
        programs = [own] if Path(own).exists() else []
        programs += filter(None, map(shutil.which, _PROGRAMS))
        if not programs:
            raise NoBrowser(f"put Chromium on the PATH, or run `{_playwright('install', 'chromium')}`")
        # The variables that hold credentials are none of the browser's business.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("DOCDELTA_")}
        # Chromium refuses to run as root in its sandbox. Anyone else gets the sandbox, or no browser.
        is_root = sys.platform != "win32" and os.geteuid() == 0
        remedy = f"Chromium did not start: run `{_playwright('install', '--with-deps', 'chromium')}`"
        for program in programs:
            try:
                browser = await chromium.launch(
                    executable_path=program,
                    args=_ARGUMENTS,
                    env={**environment},
                    chromium_sandbox=not is_root,
                )
            except Error as error:
                log.debug("%s did not start: %s", program, error.message)
                # Playwright has one type of error, so only Chromium's own words can choose the advice.
                if re.search("sandboxing failed|no usable sandbox", error.message, re.I):
                    remedy = (
                        "Chromium could not set up its sandbox: put your system's own Chromium or Chrome "
                        "on the PATH, or in a container allow user namespaces"
                    )
            else:
                log.info("started %s %s its sandbox", program, "without" if is_root else "in")
                self._exits.push_async_callback(browser.close)
                return browser
        raise NoBrowser(remedy)

    async def _render(self, browser: "Chromium", url: str, shell: Reply) -> tuple[str, bytes]:
        from playwright.async_api import Error

        try:
            # A context for each page, so that what it shows does not depend on the pages before it.
            async with self._tabs, await browser.new_context(service_workers="block") as context:
                tab = _Tab(url, shell, self._fetcher, self._assets)
                await context.route("**/*", tab.serve)
                return await asyncio.wait_for(tab.show(await context.new_page()), 3 * CONTENT_SECONDS)
        except (Error, TimeoutError) as error:
            raise CannotRender("the page hung or crashed in the browser") from error


class _Tab:
    def __init__(self, url: str, shell: Reply, fetcher: Fetcher, assets: dict[str, Reply]) -> None:
        self._url = url
        self._fetcher = fetcher
        self._assets = assets
        self._shell: Reply | None = shell
        self._loading = 0
        """This many of the page's requests are under way."""
        self._last_loaded_at = 0.0
        self._left_for = ""
        """The page's scripts have navigated to this URL."""
        self._trouble = ""

    async def show(self, page: "Page") -> tuple[str, bytes]:
        from playwright.async_api import Error

        await page.goto(self._url, wait_until="commit")
        began = changed = time.monotonic()
        text, body = None, b""
        while not self._left_for:
            self._fetcher.halt.check()
            await asyncio.sleep(0.1)
            with suppress(Error):  # It has no content while it navigates.
                body = (await page.content()).encode(errors="replace")
            if len(body) > MAX_PAGE_BYTES:
                raise CannotRender(f"it grew past {MAX_PAGE_BYTES // 1_000_000} MB in the browser")
            markup, now = read_html(body, "utf-8"), time.monotonic()
            blank = markup.is_shell or not markup.text.strip()
            if markup.text != text or (blank and self._loading):
                text, changed = markup.text, now
            if self._has_settled(blank, now - changed) or now - began > CONTENT_SECONDS:
                break
        self._fetcher.halt.check()  # A halt may have kept a part of the page from loading.
        if self._trouble:
            raise CannotRender(f"a part of the page could not be loaded: {self._trouble}")
        return normalise(self._left_for or page.url, routes=True) or self._url, body

    def _has_settled(self, blank: bool, still_for: float) -> bool:
        """Whether to stop waiting for a page whose text has been the same for `still_for` seconds."""
        if blank:
            return still_for >= BLANK_SECONDS
        if still_for >= BUSY_SECONDS:
            return True
        is_idle = not self._loading and time.monotonic() - self._last_loaded_at >= QUIET_SECONDS / 2
        return is_idle and still_for >= QUIET_SECONDS

    async def serve(self, route: "Route") -> None:
        from playwright.async_api import Error

        with suppress(Error, Halted):  # The tab may close first.
            reply = await self._answer(route.request)
            if reply is None or reply.status < 200 or reply.location or reply.too_large:
                await route.abort("aborted")
                return
            # Playwright allows every origin unless the answer says otherwise.
            headers = {
                name: reply.headers.get(name, "") for name in ("content-type", "access-control-allow-origin")
            }
            await route.fulfill(status=reply.status, headers=headers, body=reply.body)

    async def _answer(self, request: "Request") -> Reply | None:
        if request.is_navigation_request():
            if request.frame.parent_frame is not None:
                return None
            shell, self._shell = self._shell, None
            self._left_for = "" if shell else request.url
            return shell
        url = normalise(request.url)
        own = url is not None and origin_of(url) == origin_of(self._url)
        if url is None or request.resource_type not in _NEEDED or not (own or request.method == "GET"):
            return None
        if request.url in self._assets:
            return self._assets[request.url]
        self._loading += 1
        try:
            reply = await asyncio.wrap_future(in_own_thread(partial(self._load, request)))
        finally:
            self._loading -= 1
            self._last_loaded_at = time.monotonic()
        if reply and own and reply.transient and request.method == "GET":
            self._trouble = reply.reason
        if reply and reply.status == 200 and request.resource_type in ("script", "stylesheet"):
            if sum(len(asset.body) for asset in self._assets.values()) > MAX_CACHED_BYTES:
                self._assets.clear()
            self._assets[request.url] = reply
        return reply

    def _load(self, request: "Request") -> Reply | None:
        if not self._may_reach(request.url):
            return None
        headers = {
            name: value for name, value in request.headers.items() if name in ("accept", "content-type")
        }
        headers["origin"] = origin_of(self._url)
        send = partial(self._fetcher.send, request.method, headers=headers, content=request.post_data_buffer)
        return self._fetcher.follow(request.url, self._may_reach, send)[1]

    def _may_reach(self, url: str) -> bool:
        """Scripts and data come from the site's own host or from public ones, not from a private network."""
        host = urlsplit(url).hostname or ""
        return host == urlsplit(self._url).hostname or is_public(host)


def _playwright(*arguments: str) -> str:
    """A command line for Playwright, whose own script is not on the PATH when docdelta is a tool."""
    command = [sys.executable, "-m", "playwright", *arguments]
    return subprocess.list2cmdline(command) if sys.platform == "win32" else shlex.join(command)
