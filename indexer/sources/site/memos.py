"""What one crawl remembers of each URL for the next."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import msgspec
from msgspec import Struct, field

from indexer.config.settings import SourceConfig
from indexer.content.pages import Format, Known, Memo, content_hash
from indexer.sources.site.notices import NOTICE_CHARACTERS, has_collapsed
from indexer.sources.site.refusals import Refusal
from indexer.sources.site.responses import Finding, Response, Traits
from indexer.sources.site.scope import Scope
from indexer.sources.site.urls import origin_of
from indexer.sources.site.verdicts import Cause, Kind, Verdict

CRAWLER_VERSION = 4
"""Raise it when the same response would give another memo."""

_PAGES_OF_A_SHARED_HEADING = 3


class StoredMemo(Struct, frozen=True, omit_defaults=True):
    """All that is needed of a response when the site says that nothing has changed.

    The fields mean what they do in `Response` and `Traits`. Their stored names are part of the index's
    format. URLs are shortened against the scope, and lists of them are joined by spaces.
    """

    kind: Kind = "page"
    reason: str = ""
    etag: str = ""
    last_modified: str = field(default="", name="modified")
    body_hash: str = field(default="", name="hash")
    """This is left out if it is the hash that is stored beside the memo."""
    format: Format = "html"
    charset: str | None = None
    text_hash: str = field(default="", name="text")
    reads_like: Refusal | None = field(default=None, name="refusal")
    is_brief_refusal: bool = field(default=False, name="brief")
    heading_hash: str = field(default="", name="heading")
    size: int = 0
    mentions_signing_in: bool = False
    rejected_links: int = field(default=0, name="rejected")
    target: str = ""
    canonical: str = ""
    twin: str = ""
    titles_hash: str = field(default="", name="title")
    """Only the start page keeps this."""
    scope_prefixes: tuple[str, ...] = field(default=(), name="prefixes")
    """Only the start page has these."""
    is_aside: bool = field(default=False, name="aside")
    """The URL was not given to the update as a page."""
    links: str = ""
    sitemaps: str = ""
    stamp: str = field(default="", name="crawl")
    """This is a hash of the rules under which the URLs were chosen and shortened."""

    @classmethod
    def read(cls, memo: Memo) -> "StoredMemo":
        """A memo that cannot be understood is as good as none, and its URL is asked for in full."""
        try:
            return msgspec.convert(memo, cls)
        except msgspec.ValidationError:
            return cls(is_aside=bool(memo.get("aside")))


def last_scope(known: Mapping[str, Known]) -> Scope | None:
    """The scope of the last crawl, which the memo of its start page records."""
    for url, entry in known.items():
        if prefixes := StoredMemo.read(entry.memo).scope_prefixes:
            return Scope(origin_of(url), prefixes)
    return None


class Memory:
    """The last crawl, as far as it holds under the present scope."""

    def __init__(self, config: SourceConfig, start: str, known: Mapping[str, Known], scope: Scope) -> None:
        self.known = known
        self.scope = scope
        rules = (CRAWLER_VERSION, start, scope.origin, scope.prefixes, config.render)
        self._stamp = content_hash(repr(rules).encode())[:6]

    def memo_of(self, url: str) -> StoredMemo:
        """The URL's memo, or an empty one. Its URLs may belong to another scope: `recall` checks that."""
        return StoredMemo.read(self.known[url].memo) if url in self.known else StoredMemo()

    def was_page(self, url: str) -> bool:
        return url in self.known and not self.memo_of(url).is_aside

    def holds(self, url: str, body_hash: str) -> bool:
        """Whether the update can do without this page's bytes."""
        return url in self.known and self.known[url].reusable and self.known[url].hash == body_hash

    def can_reuse(self, url: str) -> bool:
        """Whether a 304 is likely to be enough."""
        return url in self.known and (self.known[url].reusable or not self.was_page(url))

    def is_replaced_by_notice(self, url: str, now: Traits) -> bool:
        """Whether the page that was at `url` seems to have given way to a notice, in whatever language."""
        before = self.memo_of(url)
        if now.has_code or not 0 < now.size < NOTICE_CHARACTERS or before.text_hash in ("", now.text_hash):
            return False
        if now.mentions_signing_in and not before.mentions_signing_in:
            return True
        if not has_collapsed(before.size, now.size):
            return False
        # A heading that other pages have too says nothing of which page this is.
        is_shared = self._headings[now.heading_hash] >= _PAGES_OF_A_SHARED_HEADING
        return now.heading_hash != before.heading_hash or is_shared

    @cached_property
    def _headings(self) -> Counter[str]:
        return Counter(self.memo_of(url).heading_hash for url in self.known if self.was_page(url))

    def recall(self, url: str) -> Response | None:
        """The URL's last response, if it was read under the rules that apply now."""
        memo = self.memo_of(url)
        if memo.stamp != self._stamp:
            return None
        # The only page that has a reason is one that is read for its links alone.
        cause = Cause.DIRECTORY_INDEX if memo.kind == "page" and memo.reason else None
        expand = self.scope.expand
        return Response(
            url,
            Verdict(memo.kind, memo.reason, cause),
            etag=memo.etag,
            last_modified=memo.last_modified,
            format=memo.format,
            charset=memo.charset,
            body_hash=memo.body_hash or self.known[url].hash,
            traits=Traits(
                text_hash=memo.text_hash,
                titles_hash=memo.titles_hash,
                heading_hash=memo.heading_hash,
                size=memo.size,
                mentions_signing_in=memo.mentions_signing_in,
                reads_like=memo.reads_like,
                is_brief_refusal=memo.is_brief_refusal,
            ),
            links=tuple(map(expand, memo.links.split())),
            rejected_links=memo.rejected_links,
            sitemaps=tuple(map(expand, memo.sitemaps.split())),
            target=expand(memo.target) if memo.target else "",
            canonical=expand(memo.canonical) if memo.canonical else "",
            twin=expand(memo.twin) if memo.twin else "",
        )

    def write(self, finding: Finding, stored_hash: str, *, is_aside: bool, is_start: bool) -> Memo:
        """The memo of a finding. `stored_hash` is the hash that will be stored beside it."""
        response, traits, shorten = finding.response, finding.traits, self.scope.shorten
        memo = StoredMemo(
            kind=finding.kind,
            reason=finding.verdict.reason,
            etag=response.etag,
            last_modified=response.last_modified,
            body_hash="" if response.body_hash == stored_hash else response.body_hash,
            format=response.format,
            charset=response.charset,
            text_hash=traits.text_hash,
            reads_like=traits.reads_like,
            is_brief_refusal=traits.is_brief_refusal,
            heading_hash=traits.heading_hash,
            size=traits.size,
            mentions_signing_in=traits.mentions_signing_in,
            rejected_links=response.rejected_links,
            target=shorten(response.target),
            canonical=shorten(response.canonical),
            twin=shorten(response.twin),
            titles_hash=traits.titles_hash if is_start else "",
            scope_prefixes=self.scope.prefixes if is_start else (),
            is_aside=is_aside,
            links=" ".join(map(shorten, response.links)),
            sitemaps=" ".join(map(shorten, response.sitemaps)),
            stamp=self._stamp,
        )
        plain: Memo = msgspec.json.decode(msgspec.json.encode(memo))
        return plain
