"""What a library's methods return."""

from typing import Any, Literal

from msgspec import Struct

from indexer.generations.changes import Kind, PageChange

GAP = "…"
"""In a text, this stands for a part that was left out."""
UNVERSIONED = "unversioned"
"""Lists show the empty version by this word, and filters accept it."""


class Hit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A section that answers a query. Its `url`, `source` and `version` read back as that section."""

    url: str
    title: str
    headings: list[str]
    text: str
    source: str
    version: str
    generation: str
    language: str = ""
    """This and `lines` are for code only."""
    path: str = ""
    """Code has it, and so does a file of docs whose `url` is not its path."""
    lines: tuple[int, int] | None = None
    permalink: str | None = None
    """This opens the file at the commit that was read, if the repository's host is a known one."""
    exact: bool = True
    """It is false for docs of a package that were not found at its version, and may describe another."""

    @property
    def is_code(self) -> bool:
        return bool(self.language)


class Results(Struct, frozen=True):
    hits: list[Hit]
    confident: bool
    """It is false when even the best hit has little to do with the query."""
    warnings: list[str]
    named: bool = False
    """It is true when the query is a name that the first hit defines."""
    likeliest: list[int] = []
    """These are the places of the hits from the likeliest down. The hits' own order also varies the page."""


class Heading(Struct, frozen=True):
    headings: list[str]
    anchor: str
    offset: int
    """Its section starts here in the text that was read."""


class Reading(Struct, frozen=True, kw_only=True):
    """A page, a section or a source file."""

    url: str
    title: str
    text: str
    source: str
    version: str
    generation: str
    language: str
    outline: list[Heading]
    exact: bool = True
    """This means what it does in a hit."""

    @property
    def is_code(self) -> bool:
        return bool(self.language)


class Fault(Struct, frozen=True):
    """Why an index cannot be read."""

    index: str
    error: str

    @property
    def warning(self) -> str:
        return f"The index {self.index} was left out: {self.error}."


class Origin(Struct, frozen=True):
    """Where a part of a package's docs was found."""

    what: str
    origin: str
    exact: bool


class SourceStatus(Struct, frozen=True, kw_only=True):
    """One version of one source."""

    name: str
    version: str
    default: bool
    """The default version answers when none is named."""
    frozen: bool
    """Updates leave a frozen version as it is, because its origin has moved on to a later version."""
    previous: bool
    """An upgrade or a downgrade left it behind, and it is kept to compare with."""
    ref: str | None
    commit: str | None
    pages: int
    chunks: int
    code_pages: int
    failed: int
    parts: tuple[Origin, ...]


class IndexStatus(Struct, frozen=True, kw_only=True):
    index: str
    generation: str
    created: str
    age_seconds: int
    partial: bool
    """In a partial generation some pages failed, and are stale or missing."""
    model: str
    chunks: int
    bytes: int
    sources: list[SourceStatus]
    path: str
    remote: str | None
    """It was downloaded from here."""
    waiting: int
    """This many of the chunks have no vector yet, and are found by their words alone."""


class Status(Struct, frozen=True):
    indexes: list[IndexStatus]
    damaged: list[Fault]
    warnings: list[str]


class Compared(Struct, frozen=True):
    """Two versions of a source that were compared."""

    source: str
    from_version: str
    to_version: str


class ApiChange(Struct, frozen=True, kw_only=True):
    """A public name that went, or whose signature changed."""

    kind: Literal["removed", "changed"]
    name: str
    aliases: tuple[str, ...] = ()
    """The same holds for these names of it, in other modules or in the classes that inherit it."""
    source: str
    url: str
    old: str
    new: str = ""
    """This and `old` are signatures. A removed name has no new one."""
    now: str = ""
    """If only the name was removed, what it stood for still has this one."""


class Release(Struct, frozen=True, kw_only=True):
    """One entry of a changelog."""

    version: str
    source: str
    url: str
    text: str


class PageDiff(PageChange, frozen=True):
    diff: str = ""
    """For each section, a line that starts with `@@`, then those that went (`-`) and came (`+`)."""
    moved_from: str = ""


class ChangeList(Struct, frozen=True, kw_only=True):
    """What changed between two versions, or in the last update of each index."""

    generations: list[str]
    compared: list[Compared]
    """These versions were asked for, or are those before and after an upgrade."""
    counts: dict[Kind, int]
    api: list[ApiChange]
    changelog: list[Release]
    pages: list[PageDiff]
    unnamed: int
    """This many of the removed pages are not in `pages`, because their names are withheld."""
    damaged: list[Fault]
    warnings: list[str]


class Rows(Struct, frozen=True):
    """The result of a SELECT."""

    columns: list[str]
    rows: list[list[Any]]
    truncated: bool
    """It is true if there are more rows than these."""
    warnings: list[str] = []
