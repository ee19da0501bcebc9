"""What a package's scan leaves in the page cache, so that the next one need not read the package again."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NoReturn

import msgspec
from msgspec import Struct

from indexer.content.formats import FORMATS
from indexer.content.pages import Failed, Known, Page
from indexer.generations.parts import Part
from indexer.projects.dependencies import digest, own_hash


class Summary(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The first page's memo has this. Like every memo it is published, so it names no path or registry."""

    stamp: str
    """This stands for the package, its version, the settings and the code that chose the pages."""
    pages: str = ""
    """This is a hash of all pages. It differs from that of the known ones if one of them failed."""
    failed: tuple[str, ...] = ()
    """These steps are to be tried again."""
    lacking: tuple[str, ...] = ()
    """These packages, which its declarations need, are to be tried again."""
    companions: dict[str, str] = {}
    """The project had these versions of such packages installed."""
    archive_hashes: dict[str, list[str]] = {}
    """It is read again if a lock file comes to list other archives than these."""
    parts: tuple[Part, ...] = ()
    ref: str | None = None
    commit: str | None = None


def memo_of(page: Page, step: str, role: str) -> dict[str, str]:
    return {"step": step, "role": role, "format": page.format}


def with_summary(pages: list[Page], summary: Summary) -> list[Page]:
    whole = msgspec.structs.replace(summary, pages=_hash((page.key, page.hash) for page in pages))
    data = msgspec.json.decode(msgspec.json.encode(whole))
    return [replace(page, memo={**page.memo, "summary": data}) for page in pages[:1]] + pages[1:]


class Memory:
    """This reads the known pages of one version."""

    def __init__(self, known: Mapping[str, Known]) -> None:
        self._known = known
        self.summary: Summary | None = None
        for page in known.values():
            if "summary" in page.memo:
                try:
                    self.summary = msgspec.convert(page.memo["summary"], Summary)
                except msgspec.ValidationError:
                    continue

    def is_current(self, stamp: str) -> bool:
        """Whether reading the package again would give the known pages, and the update has them built."""
        return (
            self.summary is not None
            and self.summary.stamp == stamp
            and self.summary.pages == _hash((key, page.hash) for key, page in self._known.items())
            and all(_can_stand(page) for page in self._known.values())
        )

    def replay(self) -> Iterator[Page]:
        for key, page in self._known.items():
            yield Page(key, page.hash, page.memo["format"], _not_needed, memo=page.memo)

    def held(self, step: str, cause: str) -> Iterator[Page | Failed]:
        """Yield the pages of a step that has failed now. One that must be built again keeps its old rows."""
        for key, page in self._known.items():
            if page.memo.get("step") != step:
                continue
            memo = {name: value for name, value in page.memo.items() if name != "summary"}
            if _can_stand(page):
                yield Page(key, page.hash, memo["format"], _not_needed, memo=memo)
            else:
                yield Failed(key, cause)


def _can_stand(page: Known) -> bool:
    return page.reusable and page.memo.get("format") in FORMATS


def _hash(pages: Iterable[tuple[str, str]]) -> str:
    return digest(sorted((key, own_hash(hash)) for key, hash in pages))


def _not_needed() -> NoReturn:
    raise AssertionError("a page that is known and reusable is never loaded")
