"""What a comparison has found, before a query narrows it and it is worded."""

from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.generations.changes import PageChange, SectionChange
from indexer.search.results import ApiChange, Release


class Hunk(NamedTuple):
    """Neighbouring lines that were taken out, and those that came in their place."""

    old: list[str]
    new: list[str]


@dataclass(frozen=True)
class SectionEdit:
    change: SectionChange
    hunks: list[Hunk]
    moved_to: str = ""
    """A removed section's text is now on the page with this URL."""


@dataclass(frozen=True)
class PageEdit:
    change: PageChange
    sections: list[SectionEdit] = field(default_factory=list)
    moved_from: str = ""
    remark: str = ""
    """This says what changed, where no line did."""


@dataclass
class Findings:
    api: list[ApiChange] = field(default_factory=list)
    changelog: list[Release] = field(default_factory=list)
    pages: list[PageEdit] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, other: "Findings") -> None:
        self.api += other.api
        self.changelog += other.changelog
        self.pages += other.pages
        self.warnings += other.warnings
