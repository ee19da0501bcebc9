"""What a package offers, in any language."""

from dataclasses import dataclass, field

from indexer.projects.context import Unresolved


@dataclass(slots=True)
class Item:
    names: tuple[str, ...]
    """The qualified name under which it is documented, then its other public names."""
    label: str
    """Its name within its module or owner."""
    signatures: list[str]
    text: str = ""
    """Its documentation, as Markdown."""
    members: list["Item"] = field(default_factory=list)
    has_page: bool = False
    """True of a module's functions and classes, as opposed to its variables and plain type aliases."""
    defined_as: str = ""
    """A name that guides may know it by, although users do not import that."""


@dataclass(slots=True)
class Module:
    name: str
    language: str
    text: str = ""
    items: list[Item] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Api:
    pages: dict[str, str]
    """Each page's Markdown, by its key."""
    unresolved: list[Unresolved]
