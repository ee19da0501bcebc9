"""What Python source declares. Parsed modules are shared between pages, so nothing here is ever changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["module", "class", "function", "attribute"]


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    """It has its stars. The markers `/` and `*` count as parameters."""
    annotation: str = ""
    default: str = ""
    doc: str = ""
    """This is what its annotation says of it, in `Annotated[..., Doc(...)]`."""

    def __str__(self) -> str:
        if not self.annotation:
            return f"{self.name}={self.default}" if self.default else self.name
        return f"{self.name}: {self.annotation}" + (f" = {self.default}" if self.default else "")


@dataclass(frozen=True, slots=True)
class Signature:
    parameters: tuple[Parameter, ...] = ()
    returns: str = ""


@dataclass(frozen=True, slots=True)
class Import:
    target: str
    line: int
    is_runtime: bool = True
    """An import under `if TYPE_CHECKING` is not."""
    stub: "Definition | None" = None
    """The module's stub declares this in its place. If the target is compiled, nothing more is known."""


@dataclass(frozen=True, slots=True)
class Base:
    text: str
    path: str


@dataclass(frozen=True, slots=True, eq=False)
class Definition:
    kind: Kind
    path: str
    """This is its dotted name where it is defined."""
    line: int = 0
    docstring: str = ""
    labels: frozenset[str] = frozenset()
    """They include "async", "classmethod", "property", "dataclass" and "instance-attribute"."""
    deprecation: str = ""

    signature: Signature | None = None
    """A function in a stub or a protocol may have none, but only overloads."""
    overloads: tuple[Signature, ...] = ()

    annotation: str = ""
    value: str = ""
    same_as: str = ""
    """This is the dotted name that an attribute's value consists of, as in `Alias = module.Class`."""
    made_by: str = ""
    """This is the dotted name that an attribute's value calls, as in `app = Application()`."""
    as_field: Parameter | None = None
    """This is the parameter that an attribute would add to the constructor of a dataclass."""

    bases: tuple[Base, ...] = ()
    members: Mapping[str, "Definition | Import"] = field(default_factory=dict)
    wildcards: tuple[Import, ...] = ()
    """These are the modules of `from module import *`."""
    exports: tuple["str | Import", ...] | None = None
    """This is a module's `__all__`, in which an import stands for that of another module."""

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
