"""Another source's pages, each with a remark on browser support.

A page's memo has its feature keys and its line, and its hash covers the line. So new data is checked without
reading any page, and with no data at all each page keeps its line.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cache

from indexer.content.pages import Event, Known, Note, Page, Source, Workspace
from indexer.errors import DocdeltaError, NotIndexable, Unreadable
from indexer.extract.front_matter import is_draft, split_front_matter
from indexer.projects.dependencies import digest, own_hash
from indexer.sources.browser_support.facts import WEB_FEATURES, Facts
from indexer.text.decoding import decode
from indexer.text.lines import one_line

MAX_KEYS = 100
_REMARK = "> **Browser support:** {} (Data: MDN's browser-compat-data, and " + WEB_FEATURES + ".)"


@contextmanager
def with_browser_support(
    opening: AbstractContextManager[list[Source]], workspace: Workspace
) -> Iterator[list[Source]]:
    facts = cache(lambda: Facts(keep=workspace.folder is not None))
    with opening as sources:
        yield [_Supported(source, facts) for source in sources]


class _Supported:
    def __init__(self, source: Source, facts: Callable[[], Facts]) -> None:
        self._source, self._facts = source, facts
        self.config = source.config

    @property
    def ref(self) -> str | None:
        return self._source.ref

    @property
    def commit(self) -> str | None:
        return self._source.commit

    @property
    def permalink(self) -> str | None:
        return self._source.permalink

    def scan(self, known: Mapping[str, Known]) -> Iterator[Event]:
        facts = None
        try:
            facts = self._facts()
        except DocdeltaError as error:
            yield Note(
                f"Pages keep the browser support that they had, as there is no new data: {error.cause}"
            )

        def line_of(keys: list[str], old: Known | None) -> str:
            if facts:
                return one_line(facts.of(keys))
            return str(old.memo.get("support", "")) if old and old.memo.get("features") == keys else ""

        # The source is told which pages will be read although their files are the same, so it fetches them.
        told = {}
        for key, old in known.items():
            is_current = old.hash == _hash(old.hash, line_of(old.memo.get("features", []), old))
            told[key] = replace(old, hash=own_hash(old.hash), reusable=old.reusable and is_current)

        for event in self._source.scan(told):
            if not isinstance(event, Page) or event.format != "markdown":
                yield event
                continue
            page, was = replace(event, load=cache(event.load)), known.get(event.key)
            is_same_file = was and was.hash == _hash(page.hash, was.memo.get("support", ""))
            keys = was.memo.get("features", []) if was and is_same_file else _feature_keys(page)
            line = line_of(keys, was)
            yield replace(
                page,
                hash=_hash(page.hash, line),
                memo={"features": keys, "support": line} if keys else {},
                remark=_REMARK.format(line) if line else "",
            )


def _hash(page_hash: str, line: str) -> str:
    return f"{own_hash(page_hash)}+{digest((_REMARK, line))[:8]}"


def _feature_keys(page: Page) -> list[str]:
    """A draft has none, since a memo would put its name in the published page cache."""
    try:
        text = decode(page.load(), page.charset)
    except (NotIndexable, Unreadable):
        return []
    named = split_front_matter(text)[0].get("browser-compat")
    keys = [key for key in (named if isinstance(named, list) else [named]) if isinstance(key, str)]
    return [] if is_draft(text) else list(dict.fromkeys(keys))[:MAX_KEYS]
