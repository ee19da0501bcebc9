"""Sitemaps and `llms.txt`: files that list a site's pages."""

import html
import re
import zlib
from collections import Counter
from itertools import chain

from indexer.sources.site.markup import markdown_links
from indexer.sources.site.urls import origin_of, resolve_all, same_site, target_of
from indexer.text.decoding import decode_unicode

MAX_LISTING_BYTES = 60_000_000

_ROOT = re.compile(r"<((?:\w+:)?)(urlset|sitemapindex)\b([^<>]*)>")
_ENTITY = re.compile(r"&#?\w{1,32};")
_BARE_URL = re.compile(r"(?<![^\s])https?://[^\s<>]+")


class NotAListing(Exception):
    """The answer is something else, such as the home page."""


class BrokenListing(Exception):
    """It is a listing, but not the whole of one."""


def is_listing(url: str) -> bool:
    return re.search(r"/(llms\.txt|sitemap[\w-]*\.xml(\.gz)?)$", url) is not None


def read_listing(url: str, data: bytes) -> tuple[list[str], list[str]]:
    """The pages and the further sitemaps that a listing names.

    A preview of a site lists the production host, so only the paths count.
    """
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data)
    text = decode_unicode(data)
    opening = text[:4000].lstrip()
    if not opening.startswith("<") or re.match(r"<(!--|system>).*\n\s*#", opening, re.I):
        return _read_plain(url, text), []
    root = _ROOT.search(text, 0, 4000)
    if root is None:
        raise NotAListing
    prefix, kind, attributes = root.groups()
    if not attributes.endswith("/") and f"</{prefix}{kind}" not in text:
        raise BrokenListing("the sitemap is cut short")
    found = re.finditer(rf"<{prefix}loc>\s*+(?:<!\[CDATA\[([^<]*?)\]\]>|([^<]*))", text)
    hrefs = (match[1] or _unescape(match[2] or "") for match in found)
    urls = [rehome(url, link) for link in resolve_all(url, hrefs)]
    return ([], urls) if kind == "sitemapindex" else (urls, [])


def rehome(home: str, url: str) -> str:
    return origin_of(home) + target_of(url)


def _unescape(text: str) -> str:
    """Replace whole entities only: `html.unescape` would take the `&copy=` of a query for one."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text, count=1000)


def _read_plain(url: str, text: str) -> list[str]:
    bare = (match[0] for match in _BARE_URL.finditer(text))
    links = resolve_all(url, chain(markdown_links(text), bare))
    if not links and not text.lstrip().startswith("#"):
        raise NotAListing
    if not links or any(same_site(url, link) for link in links):
        return links
    [(production, _)] = Counter(map(origin_of, links)).most_common(1)
    return [rehome(url, link) if origin_of(link) == production else link for link in links]


def _gunzip(data: bytes) -> bytes:
    stream = zlib.decompressobj(wbits=31)
    try:
        data = stream.decompress(data, MAX_LISTING_BYTES)
    except zlib.error as error:
        raise BrokenListing("the sitemap is damaged") from error
    if not stream.eof:
        raise BrokenListing(f"the sitemap is cut short, or larger than {MAX_LISTING_BYTES // 1_000_000} MB")
    return data
