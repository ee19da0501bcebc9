"""Choose the chunks of each hit: the likeliest that fit the budget, in no more hits than were asked for."""

from dataclasses import dataclass

import numpy as np

from indexer.search.composing.outlines import Outline
from indexer.search.opening.snapshot import Floats, Integers
from indexer.search.query import plain_words
from indexer.search.ranking.scoring import Scored
from indexer.text.markdown import without_leading_headings

REPEAT_PENALTY = 3.0
"""In the order of hits, one loses this much for each better one on its page. In code, so does a chunk."""
DOUBT = 8.0
"""A chunk that scores this far under the best is too unlikely to lengthen a hit."""
MAX_REFUSED = 6
"""Once the hits are all there, the choice ends after so many chunks that found no room."""
COPY_CHARS = 60
"""Shorter texts, such as "None.", are alike by chance, and do not count as copies."""
STUB_CHARS = 250
"""Less than this often only announces what follows."""
CITATION_CHARS = 250
"""A hit takes about this much besides its text."""
JOINT_CHARS = 40
"""A further chunk in a hit takes about this much besides its own text."""


@dataclass
class Choice:
    """What one hit will hold."""

    position: int
    """This is the candidate that earned the hit its place."""
    page: int
    outline: Outline
    ordinals: list[int]
    """The first is that candidate's."""


def choose(scored: Scored, limit: int, room: int, is_code: bool) -> list[Choice]:
    """Return the hits, best first. Beyond `room` characters, a hit gets only the chunk that earned it."""
    chooser = _Chooser(scored, limit, room, is_code)
    for position in _spread_over_pages(scored.scores, scored.pages, REPEAT_PENALTY if is_code else 0):
        if chooser.is_done(position):
            break
        chooser.consider(position)
    return [*_in_order(chooser.choices, scored), *chooser.held_back][:limit]


def _in_order(choices: list[Choice], scored: Scored) -> list[Choice]:
    places = _spread_over_pages(
        scored.scores[[choice.position for choice in choices]],
        np.array([choice.page for choice in choices]),
        REPEAT_PENALTY,
    )
    return [choices[place] for place in places]


class _Chooser:
    def __init__(self, scored: Scored, limit: int, room: int, is_code: bool) -> None:
        self.choices: list[Choice] = []
        self.held_back: list[Choice] = []
        """These take any places that are left: copies, and chunks of pages that have had their share."""
        self._scored, self._chunks = scored, scored.snapshot.chunks
        self._limit, self._room = limit, room
        # A hit in code cites one range of lines, so nothing is likely enough to lengthen it.
        self._floor = np.inf if is_code else scored.scores.max() - DOUBT
        self._is_code = is_code
        self._taken: set[int] = set()
        self._bodies: set[str] = set()
        self._refused = 0

    def is_done(self, position: int) -> bool:
        is_spent = self._refused >= MAX_REFUSED or not self._is_likely(position)
        return is_spent and len(self.choices) == self._limit and not self._pair_to_join()

    def consider(self, position: int) -> None:
        row, page = int(self._scored.rows[position]), int(self._scored.pages[position])
        if row in self._taken:
            return
        on_page = [choice for choice in self.choices if choice.page == page]
        is_wanted = self._is_likely(position) and self._fits(row)
        is_full = len(self.choices) == self._limit
        if is_full and not (is_wanted if on_page else self._pair_to_join()):
            self._refused += not is_wanted
            return
        outline = Outline.of(self._scored.snapshot, page)
        new = Choice(position, page, outline, [outline.rows.index(row)])
        host = next((each for each in on_page if self._belongs(new, each)), None)
        has_had_share = len(on_page) >= max(2, self._limit * 2 // 5)
        has_no_place = host is None and (has_had_share or is_full)
        sharer = self._shared_hit(on_page) if has_no_place else host

        if self._is_copy(row):
            self._hold_back(new, host)
        elif sharer and is_wanted:
            sharer.ordinals += new.ordinals
            self._pay(row, JOINT_CHARS)
            self._go_on(sharer)
        elif not sharer and not has_had_share and self._find_a_place(may_join=is_wanted or not on_page):
            self._open(new)
        elif not is_wanted:
            self._refused += 1
            self._hold_back(new, host)

    def _is_likely(self, position: int) -> bool:
        return bool(self._scored.scores[position] >= self._floor)

    def _fits(self, row: int) -> bool:
        return bool(self._chunks.sizes[row] + JOINT_CHARS <= self._room)

    def _belongs(self, new: Choice, host: Choice) -> bool:
        """A chunk belongs to the hit of its section, and if it is likely, to that of a section around it."""
        ordinal, best = new.ordinals[0], host.ordinals[0]
        if self._is_likely(new.position):
            return new.outline.is_within(ordinal, best)
        return new.outline.is_same_section(ordinal, best)

    def _is_copy(self, row: int) -> bool:
        # A copy of a section may stand under other headings.
        body = plain_words(without_leading_headings(self._chunks.text(row)))
        is_copy = len(body) >= COPY_CHARS and body in self._bodies
        self._bodies.add(body)
        return is_copy

    def _hold_back(self, new: Choice, host: Choice | None) -> None:
        if host is None:
            self.held_back.append(new)
            self._taken.add(new.outline.rows[new.ordinals[0]])

    def _shared_hit(self, on_page: list[Choice]) -> Choice | None:
        """The first hit is never shared, so that it cites the very section that is best."""
        return on_page[-1] if on_page and on_page[-1] is not self.choices[0] else None

    def _pair_to_join(self) -> tuple[Choice, Choice] | None:
        """Return the last two hits that are on one page, and so could share a hit."""
        for place in range(len(self.choices) - 1, 1, -1):
            later = self.choices[place]
            if host := self._shared_hit([each for each in self.choices[:place] if each.page == later.page]):
                return host, later
        return None

    def _find_a_place(self, may_join: bool) -> bool:
        """Tell whether there can be another hit. If need be and `may_join`, two hits become one."""
        if len(self.choices) == self._limit and may_join and (pair := self._pair_to_join()):
            host, later = pair
            host.ordinals += later.ordinals
            self.choices.remove(later)
            self._room += CITATION_CHARS - JOINT_CHARS
        return len(self.choices) < self._limit

    def _open(self, new: Choice) -> None:
        self.choices.append(new)
        self._pay(new.outline.rows[new.ordinals[0]], CITATION_CHARS)
        if not self._is_code:
            self._go_on(new)

    def _pay(self, row: int, overhead: int) -> None:
        self._taken.add(row)
        self._room -= int(self._chunks.sizes[row]) + overhead

    def _go_on(self, choice: Choice) -> None:
        """Add what the newest chunk announces: the rest of a stub, or the example that comes next."""
        outline, start = choice.outline, choice.ordinals[-1]
        last, length = start, int(self._chunks.sizes[outline.rows[start]])
        while outline.is_within(last + 1, start) and (row := outline.rows[last + 1]) not in self._taken:
            is_announced = length < STUB_CHARS or (
                outline.is_same_section(last, last + 1)
                and _announces(self._chunks.text(outline.rows[last]), self._chunks.text(row))
            )
            if not is_announced or not self._fits(row):
                break
            last, length = last + 1, length + int(self._chunks.sizes[row])
            choice.ordinals.append(last)
            self._pay(row, 0)


def _announces(text: str, following: str) -> bool:
    return text.endswith(":") or (following.startswith("```") and not text.endswith("```"))


def _spread_over_pages(scores: Floats, pages: Integers, penalty: float) -> list[int]:
    """Order the positions by score, less the penalty for each better one on the same page."""
    order = np.argsort(-scores, kind="stable")
    adjusted = scores[order] - penalty * _count_earlier(pages[order])
    positions: list[int] = order[np.argsort(-adjusted, kind="stable")].tolist()
    return positions


def _count_earlier(values: Integers) -> Integers:
    """For each value, count the equal ones before it."""
    order = np.argsort(values, kind="stable")
    ordered = values[order]
    start_of_run = np.searchsorted(ordered, ordered)
    counts = np.empty(len(values), np.int64)
    counts[order] = np.arange(len(values)) - start_of_run
    return counts
