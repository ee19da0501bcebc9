"""How a generation's records are spread over its files. `reclaiming` explains why there are several."""

from collections.abc import Callable
from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0)]


class Piece(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A file of records that never changes, although later generations may count some of them as dead."""

    file: str
    records: Count
    """This counts the dead ones too."""
    dead: Count = 0
    sources: tuple[str, ...]
    """These are the names of the sources that its records came from."""


Purge = Callable[[Piece], bool]
"""It says of a file whether its dead records must leave no trace."""


class Fragment(Piece, frozen=True, kw_only=True):
    """A data file of the table. LanceDB has the list of its dead rows."""

    number: Count


class Segment(Piece, frozen=True, kw_only=True):
    """A file of the page cache or of the catalog."""

    dead_bits: bytes = b""
    """Each record has a bit, which is set if it is dead. The first is the lowest bit of the first byte."""


class Layout(Struct, frozen=True, kw_only=True, omit_defaults=True):
    table: tuple[Fragment, ...]
    cache: tuple[Segment, ...] = ()
    """If there are none, the page cache is the one file `cache.json`."""
    pages: tuple[Segment, ...] = ()
    """If there are none, the catalog is the one file `pages.parquet`."""

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return (*self.table, *self.cache, *self.pages)
