"""Where the chunks of one page stand in its outline."""

from dataclasses import dataclass
from typing import NamedTuple

from indexer.search.anchors import continues
from indexer.search.opening.chunks import Place
from indexer.search.opening.snapshot import Snapshot


class Citation(NamedTuple):
    headings: list[str]
    anchor: str


@dataclass(frozen=True)
class Outline:
    """A chunk is known here by its ordinal, which is its place on the page."""

    rows: list[int]
    places: list[Place]

    @classmethod
    def of(cls, snapshot: Snapshot, page: int) -> "Outline":
        return snapshot.remembered(_read_outline, page)

    def is_same_section(self, one: int, other: int) -> bool:
        if not (0 <= one < len(self.rows) and 0 <= other < len(self.rows)):
            return False
        return self.places[one][:2] == self.places[other][:2]

    def section_start(self, ordinal: int) -> int:
        while self.is_same_section(ordinal - 1, ordinal):
            ordinal -= 1
        return ordinal

    def is_within(self, ordinal: int, outer: int) -> bool:
        """Tell whether a chunk is in the section that `outer` is part of, or in a subsection of it."""
        if not self.section_start(outer) <= ordinal < len(self.rows):
            return False
        headings, anchor, _ = self.places[outer]
        return all(continues(self.places[each], headings, anchor) for each in range(ordinal, outer, -1))

    def enclosing(self, first: int, last: int) -> Citation:
        """Return the narrowest section that holds these two chunks, or else the whole page."""
        for start in range(first, -1, -1):
            headings, anchor, outer = self.places[start]
            if self.is_within(last, start):
                return Citation(headings, anchor)
            # Parents that are only a heading have no chunk of their own.
            for levels_up, parent_anchor in enumerate(reversed(outer), 1):
                path = headings[:-levels_up]
                if all(continues(self.places[each], path, None) for each in range(last, start, -1)):
                    return Citation(path, parent_anchor)
        return Citation([], "")


def _read_outline(snapshot: Snapshot, page: int) -> Outline:
    rows = snapshot.rows_of(page)
    return Outline(rows.tolist(), snapshot.chunks.places(rows))
