"""`changes.json`: the pages and sections that differ from the parent generation."""

from typing import Literal

from msgspec import Struct

from indexer.generations.index import Generation
from indexer.generations.manifest import CHANGES, decode

Kind = Literal["added", "changed", "removed"]


class SectionChange(Struct, frozen=True):
    kind: Kind
    headings: tuple[str, ...]
    anchor: str


class PageChange(Struct, frozen=True):
    kind: Kind
    source: str
    version: str
    url: str
    title: str
    sections: tuple[SectionChange, ...] = ()


class Changes(Struct, frozen=True):
    format: int
    pages: list[PageChange]
    unnamed: int = 0
    """How many more pages were removed, whose names may be private."""
    withheld: tuple[str, ...] = ()
    """The URLs of changed pages whose earlier text may be private, so that no diff may show it."""


def read_changes(generation: Generation) -> Changes:
    return decode(generation.manifest.read(generation.path, CHANGES), Changes, generation.path / CHANGES)
