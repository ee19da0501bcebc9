"""What the walk produces: blocks, and marks where sections begin and end."""

from dataclasses import dataclass, field

from indexer.content.documents import Block


@dataclass(slots=True)
class Heading:
    level: int
    text: str
    anchor: str
    fragments: list[str]
    """All these fragments land in the section."""
    names: tuple[str, ...] = ()
    signature: str | None = None
    """For an API entry, this Markdown stands for its heading."""
    leads_away: bool = False
    """It is a link to another page, as a site's name often is."""


@dataclass(slots=True)
class End:
    """The API entry at `level` ends here, and what follows belongs to the enclosing section again."""

    level: int
    fragments: list[str] = field(default_factory=list)


Item = Block | Heading | End
