"""`cache.json`: for each page, what it was made from and what came of it."""

from typing import Any

import msgspec
from msgspec import Struct

from indexer.generations.index import Generation
from indexer.generations.manifest import CACHE, FORMAT, decode


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    hash: str = ""
    """The hash of the page's bytes, and after a `+` that of its project's settings and of what it needs."""
    fingerprint: str = msgspec.field(default="", name="by")
    """It names the code and settings that extracted and chunked the page."""
    text_hash: str = msgspec.field(default="", name="text")
    """The hash of the page's rows. It is empty if the page has none."""
    skipped: str = ""
    memo: dict[str, Any] = {}
    needs: tuple[str, ...] = ()
    """This has what it asked of other files, so that a later update can ask again."""
    unresolved: tuple[tuple[str, str], ...] = ()
    """Each has a kind and a target. A target may be a private name, so a generation has it empty."""


Cache = dict[str, dict[str, Entry]]
"""Entries by source label, then by key."""


class _File(Struct):
    format: int
    sources: Cache


def read_cache(generation: Generation) -> Cache:
    return decode(generation.manifest.read(generation.path, CACHE), _File, generation.path / CACHE).sources


def encode_cache(cache: Cache) -> bytes:
    """Sorted, one page a line, so that a diff shows which pages changed."""
    encode = msgspec.json.Encoder(order="deterministic").encode
    sources = (
        encode(label)
        + b":{\n"
        + b",\n".join(encode(key) + b":" + encode(entries[key]) for key in sorted(entries))
        for label, entries in sorted(cache.items())
    )
    return b'{"format":%d,"sources":{\n%s\n}}\n' % (
        FORMAT,
        b",\n".join(source + b"\n}" for source in sources),
    )


def is_replaceable(data: bytes) -> bool:
    """Whether a file is a page cache, even one with merge conflicts, or an empty placeholder."""
    return data.strip() in (b"", b"{}") or b'"sources":' in data[:200]
