"""What the crawler concludes about a URL."""

from enum import Enum
from typing import Literal

from msgspec import Struct

Kind = Literal["page", "redirect", "listing", "skipped", "failed"]


class Cause(Enum):
    """The grounds for a verdict that a later step acts on. No step reads a verdict's `reason`."""

    NOT_FOUND = 1
    """The status was 404 or 410."""
    LIKE_UNKNOWN_PATHS = 2
    """The answer is the one that the site gives for a path that does not exist."""
    NOT_A_LISTING = 3
    DIRECTORY_INDEX = 4
    """The page is read for its links alone."""
    NEEDS_BROWSER = 5
    STAYED_EMPTY = 6
    """The page was still a shell after it had been rendered."""
    UNREADABLE = 7
    LEFT_OUT = 8
    """It is a translation or an old version of another page, and `include` does not ask for it."""


class Verdict(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    reason: str = ""
    """This is shown to the user."""
    cause: Cause | None = None

    @property
    def names_remedy(self) -> bool:
        return self.cause in (Cause.NEEDS_BROWSER, Cause.UNREADABLE)


PAGE = Verdict("page")
REDIRECT = Verdict("redirect")
LISTING = Verdict("listing")


def skipped(reason: str, cause: Cause | None = None) -> Verdict:
    """The URL is no page, and any rows that it had are removed."""
    return Verdict("skipped", reason, cause)


def failed(reason: str, cause: Cause | None = None) -> Verdict:
    """Nothing was learned of the URL, and any rows that it had are kept."""
    return Verdict("failed", reason, cause)
