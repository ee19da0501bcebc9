"""What a file of TypeScript or JavaScript declares, imports and exports."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["function", "class", "interface", "enum", "type", "variable", "namespace", "member"]

WHOLE = "*"
"""In place of a name, this stands for a module itself, or for what it gives with `export =`."""


class Place(NamedTuple):
    package: str
    path: str


class Link(NamedTuple):
    """A dotted name in another module or, if there is no specifier, in the scope that holds the link."""

    specifier: str
    name: str


@dataclass(eq=False, slots=True)
class Declaration:
    kind: Kind
    name: str
    scope: "Scope"
    """Where the names that it mentions are looked up."""
    signature: str = ""
    comment: str = ""
    members: list["Declaration"] = field(default_factory=list)
    is_inline: bool = False
    """Its owner's signature has it in full, as that of a function has an option of its parameter."""
    bases: list[Link] = field(default_factory=list)
    """It has all the members of these."""
    narrows: list[Link] = field(default_factory=list)
    """It has some members of these, as with `Omit`."""
    uses: list[Link] = field(default_factory=list)
    """The types that it mentions."""
    inner: "Scope | None" = None
    """A namespace's content."""


@dataclass(eq=False, slots=True)
class Symbol:
    """All that one scope declares under one name: overloads, merged interfaces, a class and its namespace."""

    declarations: list[Declaration] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Scope:
    """A file, a namespace or a `declare module` block."""

    place: Place
    parent: "Scope | None" = None
    comment: str = ""
    symbols: dict[str, Symbol] = field(default_factory=dict)
    imports: dict[str, Link] = field(default_factory=dict)
    exports: dict[str, Link] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)
    """The specifiers of `export * from`."""
    assigned: Link | None = None
    """What `export =` or `module.exports =` gives."""
    is_module: bool = False
    """It imports or exports. What any other file declares is global."""
    blocks: list[tuple[str, "Scope"]] = field(default_factory=list)
    """Its `declare module` blocks, each with its specifier. That of `declare global` is "globalThis"."""
    references: list[str] = field(default_factory=list)
    """The paths of its `/// <reference>` lines."""

    def declare(self, declaration: Declaration) -> None:
        self.symbols.setdefault(declaration.name, Symbol()).declarations.append(declaration)
