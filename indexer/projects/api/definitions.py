"""What Python source declares. Parsed modules are shared between pages, so nothing here is ever changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["module", "class", "function", "attribute"]


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    """With its stars. The markers `/` and `*` count as parameters."""
    annotation: str = ""
    default: str = ""
    doc: str = ""
    """What its annotation says of it, in `Annotated[..., Doc(...)]`."""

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
    """False under `if TYPE_CHECKING`."""
    stub: "Definition | None" = None
    """What the module's stub declares in its place, which is all that is known if the target is compiled."""


@dataclass(frozen=True, slots=True)
class Base:
    text: str
    path: str


@dataclass(frozen=True, slots=True, eq=False)
class Definition:
    kind: Kind
    path: str
    """Its dotted name where it is defined."""
    line: int = 0
    docstring: str = ""
    labels: frozenset[str] = frozenset()
    """Such as "async", "classmethod", "property", "dataclass" and "instance-attribute"."""
    deprecation: str = ""

    signature: Signature | None = None
    """A function's own. A stub or a protocol may have only overloads."""
    overloads: tuple[Signature, ...] = ()

    annotation: str = ""
    value: str = ""
    same_as: str = ""
    """The dotted name that an attribute's value consists of, as in `Alias = module.Class`."""
    made_by: str = ""
    """The dotted name that an attribute's value calls, as in `app = Application()`."""
    as_field: Parameter | None = None
    """The parameter that an attribute would add to the constructor of a dataclass."""

    bases: tuple[Base, ...] = ()
    members: Mapping[str, "Definition | Import"] = field(default_factory=dict)
    wildcards: tuple[Import, ...] = ()
    """The modules of `from module import *`."""
    exports: tuple["str | Import", ...] | None = None
    """A module's `__all__`, in which an import stands for that of another module."""

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
