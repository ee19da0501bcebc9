"""Bounded, paced and retried requests. No other module of the crawler talks to the network."""

import ipaddress
import re
import socket
import string
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from functools import cache, partial
from urllib.parse import quote, urlsplit

import httpx
from socksio import SOCKSError
from tenacity import RetryCallState, Retrying, retry_if_result

from indexer.errors import DocdeltaError
from indexer.pages import MAX_PAGE_BYTES
from indexer.sources.credentials import Credentials
from indexer.sources.site.halting import Halt, in_own_thread
from indexer.sources.site.pacing import Pace
from indexer.sources.site.urls import origin_of, resolve

AGENT = "docdelta"
MAX_REDIRECTS = 10
ATTEMPTS = 3
BACKOFF_SECONDS = 0.5
SILENCE_SECONDS = 20.0
RESPONSE_SECONDS = 120.0
MAX_RETRY_AFTER_SECONDS = 120.0
FAILURES_TO_STOP_RETRYING = 10
SILENCES_TO_GIVE_UP = 20


@dataclass(slots=True)
class Reply:
    status: int = 0
    """Zero if no whole answer came; `problem` then says why."""
    problem: str = ""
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
        value = self.headers.get("retry-after", "").strip()
        with suppress(ValueError, OverflowError):
            date = parsedate_tz(value)
            return max(0.0, mktime_tz(date) - time.time() if date else float(value))
        return 0.0


class Fetcher:
    """Credentials go to the origin of `home` alone, or to the same host over HTTPS."""

    def __init__(self, home: str, credentials: Credentials, halt: Halt) -> None:
        self.halt, self.pace = halt, Pace(halt)
        self._host = urlsplit(home).hostname or ""
        self._credentials = credentials
        self._trusted = {origin_of(home), origin_of(home).replace("http://", "https://")}
        self._private = httpx.Headers()
        if credentials.token:
            self._private["Authorization"] = f"Bearer {credentials.token}"
        elif credentials.login:
            self._private["Authorization"] = (
                "Basic " + b64encode(":".join(credentials.login).encode()).decode()
            )
        self._private.update(credentials.headers)
        self._failures = self._silences = 0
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
        """One URL, without following redirects. The body is read only if it is `wanted`."""
        if self._silences >= SILENCES_TO_GIVE_UP:
            return Reply(problem="the site stopped answering")

        def attempt() -> Reply:
            with self.pace.turn():
                began = time.monotonic()
                reply = self.send("GET", url, headers or {}, limit=limit, wanted=wanted)
                if reply.transient:
                    self.pace.refused(
                        reply.retry_after if reply.retry_after <= MAX_RETRY_AFTER_SECONDS else 0
                    )
                elif reply.status < 400:
                    self.pace.answered(time.monotonic() - began)
                return reply

        def last(state: RetryCallState) -> Reply:
            assert state.outcome
            reply: Reply = state.outcome.result()
            return reply

        def hopeless(state: RetryCallState) -> bool:
            return (
                state.attempt_number >= (min(attempts, 2) if last(state).problem == "timed out" else attempts)
                or last(state).retry_after > MAX_RETRY_AFTER_SECONDS
                or self._failures >= FAILURES_TO_STOP_RETRYING
            )

        reply: Reply = Retrying(
            retry=retry_if_result(lambda reply: reply.transient),
            stop=hopeless,
            wait=lambda state: BACKOFF_SECONDS * 2 ** (state.attempt_number - 1),
            sleep=self.halt.sleep,
            retry_error_callback=last,
        )(attempt)
        self._failures = self._failures + 1 if reply.transient else 0
        silent = (
            reply.problem == "timed out" or reply.status == 429 or (reply.transient and reply.retry_after)
        )
        self._silences = self._silences + 1 if silent else 0
        return reply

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
        """One attempt, at once."""
        self.halt.check()
        exchange = in_own_thread(partial(self._exchange, method, url, headers, content, limit, wanted))
        try:
            return self.halt.result(exchange, RESPONSE_SECONDS)
        except TimeoutError:
            return Reply(problem="timed out")

    def _exchange(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        content: bytes | None,
        limit: int,
        wanted: Callable[[Reply], bool],
    ) -> Reply:
        url, sent = url.partition("#")[0], httpx.Headers(headers, encoding="utf-8")
        if origin_of(url) in self._trusted:
            sent.update(self._private)
            url = _with_parameters(url, self._credentials.query)
        try:
            with self._client.stream(method, url, headers=sent, content=content) as response:
                return self._read(response, limit, wanted)
        except httpx.TimeoutException:
            return Reply(problem="timed out")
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
                reply.too_large = True
                del body[limit:]
                break
            self.halt.check()
            if time.monotonic() > deadline:
                return Reply(problem="timed out")
        reply.body = self._credentials.redact(bytes(body))
        return reply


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


def _open_client() -> httpx.Client:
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
        # The library's message may quote the proxy's password.
        raise DocdeltaError(
            "a proxy setting cannot be used; give ALL_PROXY, HTTPS_PROXY and HTTP_PROXY as http://HOST:PORT "
            "or socks5://HOST:PORT, and NO_PROXY as a list of hosts, or unset them"
        ) from None
    except OSError as error:
        raise DocdeltaError(
            f"cannot read the trusted certificates ({error}); correct SSL_CERT_FILE or SSL_CERT_DIR"
        ) from error


def _hide_location(response: httpx.Response) -> None:
    for name, value in response.headers.raw:
        if name.lower() == b"location":
            response.extensions["location"] = value
    response.headers.pop("location", None)
