"""Bounded, paced and retried requests. No other module of the crawler talks to the network."""

import ipaddress
import logging
import re
import socket
import string
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from urllib.parse import quote, urlsplit

import httpx
from socksio import SOCKSError
from tenacity import RetryCallState, Retrying, retry_if_result, wait_exponential

from indexer.content.pages import MAX_PAGE_BYTES
from indexer.errors import DocdeltaError
from indexer.remotes.errors import unusable_proxy
from indexer.sources.credentials import Credentials
from indexer.sources.locations import without_credentials
from indexer.sources.site.halting import Halt
from indexer.sources.site.pacing import Pace
from indexer.sources.site.urls import origin_of, resolve
from indexer.system.retry_after import retry_after
from indexer.system.threads import in_own_thread

log = logging.getLogger(__name__)

AGENT = "docdelta"
MAX_REDIRECTS = 10
ATTEMPTS = 3
BACKOFF_SECONDS = 0.5
SILENCE_SECONDS = 20.0
RESPONSE_SECONDS = 120.0
MAX_RETRY_AFTER_SECONDS = 120.0
FAILURES_TO_STOP_RETRYING = 10
SILENCES_TO_GIVE_UP = 20


@dataclass(frozen=True, slots=True)
class Reply:
    """What came back over HTTP for one request."""

    status: int = 0
    """This is zero if no whole reply came, and `problem` then tells the user why."""
    problem: str = ""
    timed_out: bool = False
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    body: bytes = b""
    charset: str | None = None
    too_large: bool = False
    """The body is cut off at the limit."""

    @property
    def media_type(self) -> str:
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()

    @property
    def location(self) -> str | None:
        return self.headers.get("location") if self.status in (301, 302, 303, 307, 308) else None

    @property
    def transient(self) -> bool:
        return self.status in (0, 408, 425, 429) or self.status >= 500

    @property
    def reason(self) -> str:
        return self.problem or f"HTTP {self.status}"

    @property
    def retry_after(self) -> float:
        return retry_after(self.headers)

    @property
    def asks_for_rest(self) -> bool:
        """Whether the site is silent, or tells us to back off."""
        return self.timed_out or self.status == 429 or (self.transient and self.retry_after > 0)


_TIMED_OUT = Reply(problem="timed out", timed_out=True)


class Fetcher:
    """Credentials go to the origin of `home` alone, or to the same host over HTTPS."""

    def __init__(self, home: str, credentials: Credentials, halt: Halt) -> None:
        self.halt = halt
        self.pace = Pace(halt)
        self._host = urlsplit(home).hostname or ""
        self._credentials = credentials
        self._trusted_origins = {origin_of(home), origin_of(home).replace("http://", "https://")}
        self._private_headers = _private_headers(credentials)
        self._failures_in_a_row = 0
        self._silences_in_a_row = 0
        self._client = _open_client()

    def close(self) -> None:
        self._client.close()

    def get(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        limit: int = MAX_PAGE_BYTES,
        wanted: Callable[[Reply], bool] = lambda reply: True,
        attempts: int = ATTEMPTS,
    ) -> Reply:
        """Get one URL, without following redirects. The body is read only if it is `wanted`."""
        if self._silences_in_a_row >= SILENCES_TO_GIVE_UP:
            return Reply(problem="the site stopped answering")
        retrying = Retrying(
            retry=retry_if_result(lambda reply: reply.transient),
            stop=lambda state: self._is_hopeless(_last_reply(state), state.attempt_number, attempts),
            wait=wait_exponential(multiplier=BACKOFF_SECONDS),
            sleep=self.halt.sleep,
            retry_error_callback=_last_reply,
        )
        reply: Reply = retrying(self._get_in_turn, url, headers or {}, limit, wanted)
        self._failures_in_a_row = self._failures_in_a_row + 1 if reply.transient else 0
        self._silences_in_a_row = self._silences_in_a_row + 1 if reply.asks_for_rest else 0
        return reply

    def _get_in_turn(
        self, url: str, headers: Mapping[str, str], limit: int, wanted: Callable[[Reply], bool]
    ) -> Reply:
        """Make one attempt when the pace allows, and tell the pace how it went."""
        with self.pace.turn():
            began = time.monotonic()
            reply = self.send("GET", url, headers, limit=limit, wanted=wanted)
            if reply.transient:
                self.pace.refused(reply.retry_after if reply.retry_after <= MAX_RETRY_AFTER_SECONDS else 0)
            elif reply.status < 400:
                self.pace.answered(time.monotonic() - began)
            return reply

    def _is_hopeless(self, reply: Reply, attempts_made: int, attempts: int) -> bool:
        if reply.timed_out:
            attempts = min(attempts, 2)  # Each of them takes long.
        return (
            attempts_made >= attempts
            or reply.retry_after > MAX_RETRY_AFTER_SECONDS
            or self._failures_in_a_row >= FAILURES_TO_STOP_RETRYING
        )

    def may_follow(self, url: str) -> bool:
        """Whether the site may send us to another host: a public site may not lead into a private network."""
        host = urlsplit(url).hostname or ""
        return host == self._host or is_public(host) or not is_public(self._host)

    def follow(
        self, url: str, allowed: Callable[[str], bool], fetch: Callable[[str], Reply]
    ) -> tuple[str, Reply]:
        """Fetch a URL and its redirects, as far as they are `allowed`."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = fetch(url)
            target = reply.location and resolve(url, reply.location)
            if not target or not allowed(target):
                break
            url = target
        return url, reply

    def send(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        content: bytes | None = None,
        limit: int = MAX_PAGE_BYTES,
        wanted: Callable[[Reply], bool] = lambda reply: True,
    ) -> Reply:
        """Make one attempt, at once."""
        self.halt.check()
        exchange = in_own_thread(partial(self._exchange, method, url, headers, content, limit, wanted))
        try:
            reply = self.halt.result(exchange, RESPONSE_SECONDS)
        except TimeoutError:
            reply = _TIMED_OUT
        log.debug("%s %s: %s", method, without_credentials(url), reply.reason)
        return reply

    def _exchange(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        content: bytes | None,
        limit: int,
        wanted: Callable[[Reply], bool],
    ) -> Reply:
        url = url.partition("#")[0]
        sent = httpx.Headers(headers, encoding="utf-8")
        if origin_of(url) in self._trusted_origins:
            sent.update(self._private_headers)
            url = _with_parameters(url, self._credentials.query)
        try:
            with self._client.stream(method, url, headers=sent, content=content) as response:
                return self._read(response, limit, wanted)
        except httpx.TimeoutException:
            return _TIMED_OUT
        except (httpx.ProxyError, SOCKSError) as error:
            return Reply(problem=f"the proxy did not connect ({error})")
        except httpx.ConnectError as error:
            return Reply(problem=f"cannot connect ({error})")
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            return Reply(problem=f"broken answer ({type(error).__name__})")

    def _read(self, response: httpx.Response, limit: int, wanted: Callable[[Reply], bool]) -> Reply:
        if location := response.extensions.get("location"):
            response.headers["location"] = quote(self._credentials.redact(location), safe=string.punctuation)
        reply = Reply(response.status_code, headers=response.headers, charset=response.charset_encoding)
        if reply.status == 200 and not wanted(reply):
            return reply
        # One layer of gzip swells a read at most a thousandfold; other codings have no such bound.
        if re.search("br|zstd|,", response.headers.get("content-encoding", ""), re.I):
            return Reply(problem="sent in an encoding that was not asked for")
        body, deadline = bytearray(), time.monotonic() + RESPONSE_SECONDS
        for part in response.iter_bytes():
            body += part
            if len(body) > limit:
                reply = replace(reply, too_large=True)
                del body[limit:]
                break
            self.halt.check()
            if time.monotonic() > deadline:
                return _TIMED_OUT
        return replace(reply, body=self._credentials.redact(bytes(body)))


def _last_reply(state: RetryCallState) -> Reply:
    assert state.outcome
    reply: Reply = state.outcome.result()
    return reply


def _private_headers(credentials: Credentials) -> httpx.Headers:
    headers = httpx.Headers()
    if credentials.token:
        headers["Authorization"] = f"Bearer {credentials.token}"
    elif credentials.login:
        headers["Authorization"] = "Basic " + b64encode(":".join(credentials.login).encode()).decode()
    headers.update(credentials.headers)
    return headers


def _with_parameters(url: str, secrets: str) -> str:
    """Add the start URL's secret parameters. A link that has a `key` of its own keeps that one alone."""
    address, _, query = url.partition("?")
    own = [parameter for parameter in query.split("&") if parameter]
    names = {parameter.partition("=")[0] for parameter in own}
    added = [secret for secret in secrets.split("&") if secret and secret.partition("=")[0] not in names]
    return f"{address}?{'&'.join(own + added)}" if added else url


@cache
def is_public(host: str) -> bool:
    try:
        return all(ipaddress.ip_address(found[4][0]).is_global for found in socket.getaddrinfo(host, None))
    except (OSError, ValueError):
        return False


def _blank_logged_urls(record: logging.LogRecord) -> bool:
    if isinstance(record.args, tuple):
        record.args = tuple(
            without_credentials(str(value)) if isinstance(value, httpx.URL) else value
            for value in record.args
        )
    return True


def _open_client() -> httpx.Client:
    # httpx logs each URL in full, and a source's token may be in the query.
    logging.getLogger("httpx").addFilter(_blank_logged_urls)
    try:
        return httpx.Client(
            headers={
                "User-Agent": f"{AGENT} (documentation indexer)",
                "Accept": "text/html, */*;q=0.8",
                "Accept-Encoding": "gzip",
            },
            timeout=SILENCE_SECONDS,
            # Without this httpx parses each `Location`, and raises on those it would not follow.
            event_hooks={"response": [_hide_location]},
        )
    except (ValueError, httpx.InvalidURL):
        raise unusable_proxy() from None
    except OSError as error:
        raise DocdeltaError(
            f"cannot read the trusted certificates ({error})", "correct SSL_CERT_FILE or SSL_CERT_DIR"
        ) from error


def _hide_location(response: httpx.Response) -> None:
    for name, value in response.headers.raw:
        if name.lower() == b"location":
            response.extensions["location"] = value
    response.headers.pop("location", None)
