"""Bounded requests to a registry."""

import hashlib
import io
import ipaddress
import logging
import os
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import httpx
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from indexer.bindings import bind, never
from indexer.errors import Damaged, DocdeltaError, Refused, Unreachable
from indexer.packages.archives import MAX_ARCHIVE_BYTES, too_large
from indexer.packages.pauses import SLOW_SECONDS
from indexer.packages.registries.base import Archive, Endpoint, origin_of
from indexer.packages.surroundings import NeedsUser

log = logging.getLogger(__name__)

MAX_LISTING_BYTES = 150_000_000
MAX_REDIRECTS = 10
CONNECT_SECONDS = 5
SILENCE_SECONDS = 15
OUTAGE_SECONDS = 30

_RETRY = "check the network, or install the package so that it is read in place"

_outages: dict[str, tuple[float, Unreachable]] = {}
"""Each registry that was slow to fail has the time and the error. The next package need not wait too."""


class Answer(NamedTuple):
    url: str
    """It is the URL after any redirect, at which relative links start."""
    body: bytes


class Forbidden(Unreachable):
    """The answer was 403, which some indexes also give for a package that they lack."""


class _Overloaded(Unreachable):
    """The registry is there, and may answer in a moment."""


class _TooLarge(Exception):
    """An answer is past its limit."""


def get(endpoint: Endpoint, url: str, accept: str, limit: int = MAX_LISTING_BYTES) -> Answer | None:
    """Return None if there is no such thing."""
    body = io.BytesIO()
    try:
        final = _fetch(endpoint, url, {"Accept": accept, "Accept-Encoding": "gzip"}, body, limit)
    except _TooLarge:
        raise Refused(
            f"an answer of {endpoint.title} is past the limit of {limit // 1_000_000} MB", "check its address"
        ) from None
    return Answer(final, body.getvalue()) if final else None


@contextmanager
def download(archive: Archive) -> Iterator[io.BufferedRandom]:
    """Give the archive as a temporary file, once it has the hash that the registry states."""
    endpoint = archive.endpoint
    with TemporaryFile() as file:
        try:
            if archive.url.startswith("file:") and endpoint.is_local:
                found = _copy(local_path(archive.url), file)
            else:
                headers = {"Accept": "*/*", "Accept-Encoding": "identity"}
                found = bool(_fetch(endpoint, archive.url, headers, file, MAX_ARCHIVE_BYTES))
        except _TooLarge:
            raise too_large(archive.name, f"{MAX_ARCHIVE_BYTES // 1_000_000} MB") from None
        if not found:
            raise Unreachable(
                f"{endpoint.title} lists {archive.name}, but does not have it", "try again later"
            )
        if archive.digest and _hash_of(file, archive.digest[0]) != archive.digest[1].lower():
            raise Damaged(f"{archive.name} does not have the hash that {endpoint.title} states", "try again")
        yield file


def hashes_of(file: io.BufferedIOBase, algorithms: list[str]) -> list[str]:
    """Write each as a lock file's hashes are written: `sha256:HEX`."""
    return [f"{name}:{_hash_of(file, name)}" for name in algorithms]


def _hash_of(file: io.BufferedIOBase, algorithm: str) -> str:
    file.seek(0)
    return hashlib.file_digest(file, algorithm).hexdigest()


def local_path(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path))


def _copy(path: Path, file: IO[bytes]) -> bool:
    if not path.is_file():
        return False
    if path.stat().st_size > MAX_ARCHIVE_BYTES:
        raise _TooLarge
    with path.open("rb") as source:
        file.writelines(iter(lambda: source.read(1 << 20), b""))
    return True


def _fetch(endpoint: Endpoint, url: str, headers: dict[str, str], file: IO[bytes], limit: int) -> str | None:
    """Write the answer to `file`, and return its URL, or None if there is no such thing."""
    _require_agreement(endpoint)
    started = time.monotonic()
    when, error = _outages.get(endpoint.url, (0.0, None))
    is_recent = error is not None and started - when < OUTAGE_SECONDS
    if error and is_recent and not isinstance(error, _Overloaded):
        raise error
    try:
        return (_fetch_once if is_recent else _patiently(_fetch_once))(endpoint, url, headers, file, limit)
    except Unreachable as failure:
        if isinstance(failure, _Overloaded) or time.monotonic() - started > SLOW_SECONDS:
            _outages[endpoint.url] = time.monotonic(), failure
        raise


def _require_agreement(endpoint: Endpoint) -> None:
    """Asked without its credential, an index might deny having a package, whose name would then go on."""
    if endpoint.guarded_variable:
        try:
            bind({endpoint.guarded_variable: {endpoint.origin}}, never)
        except DocdeltaError as error:
            raise NeedsUser(error.cause, error.remedy) from error


_patiently = retry(
    retry=retry_if_exception_type(_Overloaded),
    stop=stop_after_attempt(3),
    wait=wait_exponential(0.2),
    reraise=True,
)


def _fetch_once(
    endpoint: Endpoint, url: str, headers: dict[str, str], file: IO[bytes], limit: int
) -> str | None:
    """Each redirect is checked before it is followed."""
    try:
        for _ in range(MAX_REDIRECTS):
            _check_address(endpoint, url)
            is_own = endpoint.authorization and origin_of(url) == origin_of(endpoint.url)
            credentials = {"Authorization": endpoint.authorization} if is_own else {}
            log.debug(
                "Asking %s for %s", urlsplit(url).hostname, urlsplit(url).path.rstrip("/").split("/")[-1]
            )
            client = _client(endpoint.certificates, endpoint.proxy, _is_exempt(url, endpoint.no_proxy))
            with client.stream("GET", url, headers=headers | credentials) as response:
                if not response.has_redirect_location:
                    return url if _receive(endpoint, response, file, limit) else None
                url = urljoin(url, response.headers["location"])
    except (httpx.LocalProtocolError, httpx.InvalidURL, ValueError) as error:
        # The library's message would quote the URL or the header, either of which may hold a token.
        raise Unreachable(
            f"an address or a credential for {endpoint.title} is malformed", "check it"
        ) from error
    except httpx.HTTPError as error:
        raise Unreachable(
            f"cannot reach {endpoint.title}: {error or type(error).__name__}", _RETRY
        ) from error
    raise Unreachable(f"{endpoint.title} redirects without end", "check its address")


def _receive(endpoint: Endpoint, response: httpx.Response, file: IO[bytes], limit: int) -> bool:
    status = response.status_code
    if status in (404, 405, 410, *endpoint.missing_statuses):
        return False
    if status in (401, 403):
        refusal = Forbidden if status == 403 else Unreachable
        raise refusal(f"{endpoint.title} refuses the request (HTTP {status})", endpoint.advice)
    if status != 200:
        failure = _Overloaded if status in (429, 500, 502, 503, 504) else Unreachable
        raise failure(f"{endpoint.title} answers HTTP {status}", "try again later")
    if int(response.headers.get("content-length", 0)) > limit:
        raise _TooLarge
    # Some servers call a .tar.gz encoded, although no encoding was asked for.
    is_raw = response.request.headers["accept-encoding"] == "identity"
    for chunk in response.iter_raw() if is_raw else response.iter_bytes():
        file.write(chunk)
        if file.tell() > limit:
            raise _TooLarge
    return True


def _check_address(endpoint: Endpoint, url: str) -> None:
    """A registry may keep its files on another host, but not on this machine or at a private address."""
    parts = urlsplit(url)
    host, own = parts.hostname or "", urlsplit(endpoint.url).hostname or ""
    if parts.scheme not in ("http", "https") or (_is_private(host) and not _is_private(own)):
        raise Refused(
            f"{endpoint.title} points to a local file or a private address, which is not followed",
            "tell those who run it",
        )


def _is_private(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        # A name that ends in a number is another spelling of an address.
        ending = host.rstrip(".").rpartition(".")[2]
        return ending == "localhost" or ending[:1].isdigit()


def _is_exempt(url: str, no_proxy: str) -> bool:
    parts = urlsplit(url)
    places = (f".{parts.hostname}", f".{parts.netloc}")
    domains = ["." + each.lstrip("*.") for each in no_proxy.lower().replace(",", " ").split()]
    return no_proxy.strip() == "*" or any(place.endswith(tuple(domains)) for place in places)


@cache
def _client(certificates: str, proxy: str, is_direct: bool) -> httpx.Client:
    try:
        context: ssl.SSLContext = httpx.create_ssl_context()
        for written in filter(None, certificates.split(os.pathsep)):
            path = Path(written).expanduser()
            context.load_verify_locations(**{"capath" if path.is_dir() else "cafile": str(path)})
        return httpx.Client(
            headers={"User-Agent": "docdelta"},
            timeout=httpx.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS),
            verify=context,
            proxy=None if is_direct else proxy or None,
            trust_env=not is_direct,
        )
    except (OSError, ValueError, httpx.InvalidURL) as error:
        raise DocdeltaError(
            f"the certificates or the proxy for registries cannot be used ({type(error).__name__})",
            "correct them in the settings of pip or npm, or in the environment",
        ) from error
