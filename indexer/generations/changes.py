"""`changes.json`: the pages and sections that differ from the parent generation."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from indexer.generations.index import Generation
from indexer.generations.manifest import CHANGES, decode
from indexer.generations.packing import pack, read_packed

PACKED_CHANGES = f"{CHANGES}.gz"
MAX_PLAIN_BYTES = 64_000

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


def changes_file(generation: Generation) -> str:
    return PACKED_CHANGES if PACKED_CHANGES in generation.manifest.files else CHANGES


def read_changes(generation: Generation) -> Changes:
    name = changes_file(generation)
    data = (
        generation.manifest.read(generation.path, name) if name == CHANGES else read_packed(generation, name)
    )
    return decode(data, Changes, generation.path / name)


def write_changes(folder: Path, changes: Changes) -> None:
    data = msgspec.json.encode(changes)
    if len(data) <= MAX_PLAIN_BYTES:
        (folder / CHANGES).write_bytes(data)
    else:
        (folder / PACKED_CHANGES).write_bytes(pack(data))
