"""What resolving a page may look at, and how it reports what it could not resolve."""

from dataclasses import dataclass, field
from typing import Protocol

UNREADABLE_API = "unreadable API source"
"""The kind of `Unresolved` for a name whose module cannot be read or parsed."""


class Unavailable(Exception):
    """A file cannot be used. The message says why in a word or two, such as "missing" or "ignored"."""


class Files(Protocol):
    """The files of a repository or folder. Paths are from its root, with forward slashes.

    Every answer is recorded, so that a page is resolved again when one of its answers would change.
    """

    def read(self, path: str) -> str:
        """Raises `Unavailable` if it is missing, outside, excluded, ignored, secret, a link or too big."""

    def exists(self, path: str) -> bool:
        """Whether it is a file that may be read."""

    def names(self, directory: str) -> list[str]:
        """The sorted names in a directory, those of directories ending in a slash. The root is ""."""


@dataclass(frozen=True, slots=True)
class Unresolved:
    kind: str
    """Short and shared by its kind, such as "missing include": reports count by kind."""
    target: str
    """What the page asked for, as it wrote it."""


@dataclass(slots=True)
class Context:
    """One page that is being resolved."""

    path: str
    files: Files
    unresolved: list[Unresolved] = field(default_factory=list)
