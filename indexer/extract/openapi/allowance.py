"""How much of a spec's shared parts its page may repeat.

An operation reads best with the fields of its schemas in it. But if hundreds of operations share a few large
objects, the page would be many times the size of the spec. Such a spec is rendered again *sparingly*: a
shared part is described where it is first used, and only named after that.
"""

from dataclasses import dataclass

BASE_CHARACTERS = 500_000
CHARACTERS_PER_CHARACTER = 4
"""With these, the rows stay well within what an update lets one page store."""
ATTEMPT_DISCOUNT = 4
"""A list that is given up as too long takes time but no space, so it costs only a part of its length."""


class TooRepetitive(Exception):
    """The spec must be rendered again, sparingly."""


@dataclass
class Allowance:
    left: int
    is_sparing: bool

    @classmethod
    def for_spec(cls, size: int, *, is_sparing: bool) -> "Allowance":
        """A sparing page gets less, since the text that it cannot do without comes on top."""
        return cls(BASE_CHARACTERS + size * (1 if is_sparing else CHARACTERS_PER_CHARACTER), is_sparing)

    def spend(self, characters: int) -> None:
        self.left -= characters
        if self.left < 0 and not self.is_sparing:
            raise TooRepetitive
