"""What a source tells an update: the contract between `sources` and `update`."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import xxhash

from indexer.config.settings import SourceConfig

if TYPE_CHECKING:
    from indexer.projects.dependencies import Dependent

MAX_PAGE_BYTES = 20_000_000

Format = str
"""A key of the table in `formats`."""

Memo = Mapping[str, Any]
"""What a source wants back on its next scan (HTTP validators, links). It is published in `cache.json`,
so it is plain JSON, the same from run to run, and holds nothing private."""


def content_hash(data: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(data)


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    """Return the ID that git gives these bytes, so that archives and repositories share their files."""
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


@dataclass(frozen=True, slots=True)
class Known:
    """What the last generation holds for a key."""

    hash: str
    memo: Memo
    reusable: bool
    """The update has its result for this hash. If not, a `Page` for the key must be able to `load`."""
    needs: tuple[str, ...] = ()
    """This has what it needed from other files, in the terms of `projects.dependencies`."""


@dataclass(frozen=True, slots=True)
class Page:
    """A page that exists. `load` is called, before the scan resumes, only if the hash is new."""

    key: str
    """The path from the root with forward slashes, or on a site the URL."""
    hash: str
    format: Format
    load: Callable[[], bytes]
    charset: str | None = None
    memo: Memo = field(default_factory=dict)
    dependent: "Dependent | None" = None
    """In a tree of files, this lets it use its project and other files. Its `hash` covers what it uses."""
    remark: str = ""
    """This paragraph is added to its opening, and no vector sees it. Its `hash` must cover it."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Left out on purpose, or proved gone. Any rows it had are removed, even from an incomplete scan."""

    key: str
    reason: str
    """Short and shared by its kind, such as "duplicate": reports count by reason."""
    hash: str = ""
    memo: Memo = field(default_factory=dict)
    private: bool = False
    """Its owner keeps it from others, so it leaves every version, and no generation names it."""
    by_default: bool = False
    """It is sound, and `include` can bring it back. Leaving it out does not count as shrinkage."""
    opaque: bool = False
    """It is there, but its text cannot be had. If it has rows, it counts as `Failed` and keeps them."""


@dataclass(frozen=True, slots=True)
class Failed:
    """Could not be read. It keeps its last good rows and memo, and the generation is partial."""

    key: str
    reason: str
    hides_pages: bool = False
    """It lists other pages (a sitemap, a directory), so pages that the scan did not mention are kept."""


@dataclass(frozen=True, slots=True)
class Note:
    """A line for the user, such as the scope of a crawl. It is not stored."""

    text: str


Event = Page | Skipped | Failed | Note


@dataclass(frozen=True, slots=True)
class Workspace:
    """What lets a slow source stop, and go on in the next run."""

    folder: Path | None = None
    """The source's own, kept until its update succeeds. It may not exist yet. A dry run has none."""
    deadline: float | None = None
    """When to stop with `TimeLimitReached`, on the monotonic clock."""
    allow_shrink: bool = False
    """The user has agreed to lose text, so a page that looks like a wall is taken as it is."""
    begin_package: Callable[[str], None] = lambda label: None
    """It is called before a package is read afresh, and may raise `TimeLimitReached`."""
    scratch: Path | None = None
    """Temporary files go here. If the update is killed, the next one clears it."""


class Source(Protocol):
    """One version of one origin."""

    @property
    def config(self) -> SourceConfig:
        """Its settings. A `tags` source has become one name, `version` and `ref`."""

    @property
    def ref(self) -> str | None:
        """The branch, tag or commit that it reads; None for the default branch, and outside git."""

    @property
    def commit(self) -> str | None:
        """The ID of the commit that it reads, in git."""

    @property
    def permalink(self) -> str | None:
        """What to put before a key to browse that file at this version, where the host is known."""

    def scan(self, known: Mapping[str, Known]) -> Iterator[Event]:
        """Mention each key once. A known key that goes unmentioned is removed.

        Raises `DocdeltaError` if the source as a whole cannot be read.
        """
