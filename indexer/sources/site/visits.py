"""What a request for a URL found, and how that is remembered for the next crawl."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import msgspec

from indexer.config import SourceConfig
from indexer.pages import Format, Known, Memo, content_hash
from indexer.sources.site.notices import NOTICE_CHARACTERS, has_collapsed
from indexer.sources.site.refusals import Refusal
from indexer.sources.site.scope import Scope
from indexer.sources.site.urls import origin_of

CRAWLER_VERSION = 2
"""Raise it when the same answer would give another memo."""

Kind = Literal["page", "redirect", "listing", "skipped", "failed"]


class Visit(msgspec.Struct, omit_defaults=True):
    """The fields that a later crawl needs, when it is told that nothing has changed, make up the memo."""

    url: str = ""
    kind: Kind = "page"
    reason: str = ""
    """On a page: why it is read for its links alone."""
    etag: str = ""
    modified: str = ""
    hash: str = ""
    format: Format = "html"
    charset: str | None = None
    text: str = ""
    """A hash of what a reader sees, which copies of a page share."""
    refusal: Refusal = ""
    brief: bool = False
    """With `refusal`: there is too little else for it to be plainly a page about that subject."""
    heading: str = ""
    """A hash of the page's main heading, or else its title."""
    size: int = 0
    """The length of its main text, up to a few thousand characters."""
    mentions_signing_in: bool = False
    links: tuple[str, ...] = ()
    rejected: int = 0
    """How many more links lead out of the scope."""
    sitemaps: tuple[str, ...] = ()
    target: str = ""
    canonical: str = ""
    twin: str = ""
    title: str = ""
    """A hash, kept for the start page only, as are the `prefixes` of the scope that it gave."""
    prefixes: tuple[str, ...] = ()
    aside: bool = False
    """It was not given to the update as a page."""

    status: int = 0
    certain: bool = False
    is_shell: bool = False
    has_code: bool = False
    echo: str = ""
    """On the answer for a path that does not exist: its text, if that quotes the path."""
    quotes_path: bool = False
    """It is the site's page for unknown paths, with this path in it."""
    load: Callable[[], bytes] | None = None

    def become(self, kind: Kind, reason: str) -> "Visit":
        """Take on a verdict that is reached anew on every crawl."""
        self.kind, self.reason, self.etag, self.modified = kind, reason, "", ""
        return self


def last_scope(known: Mapping[str, Known]) -> Scope | None:
    """The scope of the last crawl, which the memo of its start page records."""
    for url, entry in known.items():
        if "prefixes" in entry.memo:
            return Scope(origin_of(url), tuple(entry.memo["prefixes"]))
    return None


_URLS = ("links", "sitemaps")
_URL = ("target", "canonical", "twin")


@dataclass
class Memory:
    """The last crawl, as far as it holds under the present scope."""

    config: SourceConfig
    start: str
    known: Mapping[str, Known]
    scope: Scope
    allow_shrink: bool = False
    """The user vouches that pages which look like notices have really become that short."""
    _stamp: str = field(init=False)

    def __post_init__(self) -> None:
        rules = (CRAWLER_VERSION, self.start, self.scope.origin, self.scope.prefixes, self.config.render)
        self._stamp = content_hash(repr(rules).encode())[:6]

    def was_page(self, url: str) -> bool:
        return url in self.known and not self.known[url].memo.get("aside")

    def holds(self, url: str, hash: str) -> bool:
        """Whether the update can do without this page's bytes."""
        return url in self.known and self.known[url].reusable and self.known[url].hash == hash

    def can_reuse(self, url: str) -> bool:
        """Whether a 304 is likely to be enough."""
        return url in self.known and (self.known[url].reusable or not self.was_page(url))

    def is_replaced_by_notice(self, url: str, visit: Visit) -> bool:
        """Whether the page that was at `url` seems to have given way to a notice, in whatever language."""
        if self.allow_shrink or visit.has_code or not 0 < visit.size < NOTICE_CHARACTERS:
            return False
        if self.fact(url, "text") in (None, visit.text):
            return False
        if visit.mentions_signing_in and not self.fact(url, "mentions_signing_in"):
            return True
        # A heading that other pages have too says nothing of which page this is.
        keeps_heading = visit.heading == self.fact(url, "heading") and self._headings[visit.heading] < 3
        return has_collapsed(self.fact(url, "size") or 0, visit.size) and not keeps_heading

    @cached_property
    def _headings(self) -> Counter[str]:
        return Counter(self.fact(url, "heading") for url in self.known if self.was_page(url))

    def fact(self, url: str, name: str) -> Any:
        """One field of a memo that does not depend on the scope."""
        return self.known[url].memo.get(name) if url in self.known else None

    def recall(self, url: str) -> Visit | None:
        if self.fact(url, "crawl") != self._stamp:
            return None
        fields = {"url": url, "hash": self.known[url].hash, **self.known[url].memo}
        try:
            fields |= {
                name: tuple(map(self.scope.expand, fields[name].split())) for name in _URLS if name in fields
            }
            fields |= {name: self.scope.expand(fields[name]) for name in _URL if name in fields}
            return msgspec.convert(fields, Visit)
        except (msgspec.ValidationError, AttributeError):
            return None

    def memo(self, visit: Visit, hash: str, aside: bool) -> Memo:
        """`hash` is the one that is stored beside the memo."""
        kept = msgspec.structs.replace(
            visit,
            url="",
            status=0,
            certain=False,
            is_shell=False,
            has_code=False,
            echo="",
            quotes_path=False,
            load=None,
            aside=aside,
            links=(),
            sitemaps=(),
        )
        if visit.hash == hash:
            kept.hash = ""
        if not visit.prefixes:
            kept.title = ""
        memo: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(kept))
        for name in _URLS:
            if urls := getattr(visit, name):
                memo[name] = " ".join(map(self.scope.shorten, urls))
        return (
            memo
            | {name: self.scope.shorten(memo[name]) for name in _URL if name in memo}
            | {"crawl": self._stamp}
        )
