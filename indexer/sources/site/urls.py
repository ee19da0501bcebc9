"""One spelling for each URL. Paths keep their slashes and extensions, which servers tell apart."""

import re
import sys
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, urljoin, urlsplit

from indexer.errors import DocdeltaError
from indexer.sources.credentials import REDACTED
from indexer.sources.locations import SECRET_PARAMETER, without_credentials
from indexer.text.tokens import blank_tokens, holds_token

MAX_LINKS = 200_000
MAX_LINK_CHARACTERS = 40_000_000
"""The links of one page or listing may add up to this much, once they are resolved."""
_MAX_HREF_LENGTH = 4000

_TRACKING = re.compile(
    r"(utm_\w+|gclid|fbclid|msclkid|mc_[ce]id|_ga|_gl|phpsessid|jsessionid|sessionid)=", re.I
)
_ROUTE = re.compile(r"#!?/[^?#]+")
_PORTS = {"http": 80, "https": 443}


class TooManyLinks(Exception):
    def __init__(self) -> None:
        super().__init__(f"it has over {MAX_LINKS:,} links, or {MAX_LINK_CHARACTERS // 1_000_000} MB of them")


def resolve_all(base: str, hrefs: Iterable[str], routes: bool = False) -> list[str]:
    """Where a page's links lead, each place once and in order. Raises `TooManyLinks`."""
    distinct: dict[str, None] = {}
    characters = 0
    for href in hrefs:
        href = href if routes else href.partition("#")[0]
        if href not in distinct and len(href) <= _MAX_HREF_LENGTH:
            distinct[href] = None
            characters += len(base) + len(href)
            if len(distinct) > MAX_LINKS or characters > MAX_LINK_CHARACTERS:
                raise TooManyLinks
    links = (resolve(base, href, routes) for href in distinct)
    return list(dict.fromkeys(filter(None, links)))


def resolve(base: str, href: str, routes: bool = False) -> str | None:
    """Where a link leads, without credentials, tracking or fragment; None if it is not to the web.

    It is None too if the path holds a token, since every address that a crawl meets may be stored.
    With `routes`, a fragment such as `#/guide` stays: in the browser it names a page.
    """
    href, hash, fragment = href.strip().partition("#")
    base = base.partition("#")[0]
    if href and not href.startswith("?"):
        # Only the directory matters to such a link, so the pages of one directory share the cached result.
        base = without_query(base).rpartition("/")[0] + "/"
    url = _join(base, href)
    route = _ROUTE.match(hash + fragment) if routes else None
    if url and route:
        return None if holds_token(route[0]) else f"{url}#{_escape(route[0][1:])}"
    return url


def normalise(url: str, routes: bool = False) -> str | None:
    return resolve("", url, routes)


def typed_url(location: str) -> str:
    """The normal spelling of an address that a user gave. Raises `DocdeltaError` if it is not on the web."""
    address, hash, route = location.partition("#")
    public = without_credentials(address) + hash + route
    if holds_token(public):
        raise DocdeltaError(
            f"the address {blank_tokens(public)} holds a token, which would be stored in the index",
            "give the token with `token_env` or `headers_env`",
        )
    url = normalise(public, routes=True)
    if url is None:
        raise DocdeltaError(f"{without_credentials(location)!r} is not an http(s) address", "check it")
    return url


@lru_cache(maxsize=1 << 16)
def _join(base: str, href: str) -> str | None:
    try:
        url = urlsplit(urljoin(base, re.sub("(?i)%2e", ".", href)))
        host, port = (url.hostname or "").encode("idna").decode(), url.port
    except ValueError:
        return None
    if url.scheme not in _PORTS or not host:
        return None
    origin = f"{url.scheme}://{f'[{host}]' if ':' in host else host}"
    if port not in (None, _PORTS[url.scheme]):
        origin += f":{port}"
    path = re.sub(r"(?i);jsessionid=[^/]*", "", url.path) or "/"
    if "/." in path:  # `urljoin` leaves the dot segments of an absolute URL.
        path = urlsplit(urljoin(origin, "/" + path.lstrip("/"))).path
    query = _escape("&".join(filter(_names_page, url.query.split("&"))))
    joined = origin + _escape(path) + (f"?{query}" if query else "")
    return None if holds_token(joined) else sys.intern(joined)


def _names_page(parameter: str) -> bool:
    """In a link, a plain `key` names a page, unless it echoed the start URL's own and was blanked."""
    if parameter.lower().startswith("key="):
        return not parameter.endswith(f"={REDACTED}")
    return not (_TRACKING.match(parameter) or SECRET_PARAMETER.match(parameter) or holds_token(parameter))


def _escape(text: str) -> str:
    def plain(match: re.Match[str]) -> str:
        character = chr(int(match[1], 16))
        return (
            character
            if character.isascii() and (character.isalnum() or character in "-_~")
            else match[0].upper()
        )

    return re.sub(r"%([0-9a-fA-F]{2})", plain, quote(text, safe="%/:@!$&'()*+,;=?[]", errors="replace"))


def origin_of(url: str) -> str:
    """The scheme, host and port. Here and below, `url` must be normalised."""
    return url[: url.index("/", len("https://"))]


def target_of(url: str) -> str:
    """All that follows the origin."""
    return url[len(origin_of(url)) :]


def path_of(url: str) -> str:
    return re.split(r"[?#]", target_of(url))[0]


def without_query(url: str) -> str:
    return url.partition("?")[0]


def same_site(one: str, other: str) -> bool:
    """Whether two URLs differ, as far as their hosts go, only in their scheme and a `www.`."""
    first, second = (origin_of(url).partition("://")[2].removeprefix("www.") for url in (one, other))
    return first == second


def stem(url: str) -> str:
    """What the usual spellings of one page share: `/a`, `/a/`, `/a.html`, `/a/index.html`, `/a.md`."""
    path = path_of(url)
    return re.sub(r"(/index)?(\.html?)?(\.mdx?)?$", "", path.rstrip("/")) + target_of(url)[len(path) :]


def page_of(url: str) -> str:
    """What the spellings of one page share, whatever their queries."""
    return without_query(stem(url))
