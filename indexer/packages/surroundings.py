"""The folder, environments and registries with which a source's packages are read.

They depend on the shell from which a command is run. An update that the user runs notes them, and one that
runs from cron, or in another folder, repeats them. Otherwise it would miss a private package's registry or
its installed files, and ask the public registry for the name.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from indexer.errors import DocdeltaError

_REGISTRY_VARIABLE = re.compile(
    r"(PIP|UV|P?NPM|YARN|BUN|XDG)_.*(INDEX|LINKS|REGISTRY|CONFIG_FILE|USERCONFIG|GLOBALCONFIG|CONFIG_HOME)",
    re.IGNORECASE,
)


class NeedsUser(DocdeltaError):
    """A package keeps its text, and no registry is asked for it, until the user has acted."""


class KnownRegistry(Struct, frozen=True, omit_defaults=True):
    title: str
    url: str = ""
    """It is empty if a token may be part of it."""
    is_flat: bool = False
    has_login: bool = False


class Remembered(Struct, kw_only=True, omit_defaults=True):
    """What the last attended update worked with. Packages are named as `pypi:httpx` is."""

    folder: str = ""
    environments: dict[str, str] = {}
    """The paths of the active Python environments, by the variable that named each."""
    variables: list[str] = []
    """The names of the variables that had a say in the choice of registries."""
    hosts: list[str] = []
    """The hosts that the user allowed for packages' repositories."""
    registries: dict[str, KnownRegistry] = {}
    """Each is under a hash of its address."""
    routes: dict[str, dict[str, list[str]]] = {}
    """By folder, the registries to ask in order: for `pypi` and `npm`, for a scope, or for one package."""
    origins: dict[str, str] = {}
    """For each package, a hash of where the project's files say that it comes from."""
    installed: dict[str, str] = {}
    """The environments or projects whose installed copies gave these packages their versions."""
    private: dict[str, str] = {}
    """No registry may hear of these. Each has the place where it was installed, or "" if that is a guess."""
    found_at: dict[str, str] = {}
    """These were found at a registry of their own, so those after it on their route are never asked."""


@dataclass(eq=False)
class Surroundings:
    remembered: Remembered
    """An update adds to it what it learns."""
    repeats: bool
    """It keeps to what is remembered, and trusts nothing new."""
    remedy: str = ""
    """This tells the user how to agree to something new."""
    may_ask: Callable[[str], bool] = lambda package: False
    """Where no route is remembered, this tells whether today's settings can be trusted with a package."""
    held_back: dict[str, NeedsUser] = field(default_factory=dict)
    """These packages may not be asked for in this update."""
    waiting: dict[str, NeedsUser] = field(default_factory=dict)
    """These packages did need a registry, and were kept from it."""

    @property
    def lacks_variables(self) -> bool:
        return not {*self.remembered.variables} <= {*registry_variables()}

    def hold_back(self, package: str, cause: str) -> None:
        self.held_back[package] = NeedsUser(cause, self.remedy)

    def note_installed(self, package: str, place: Path, *, is_direct: bool) -> None:
        """A private name becomes public when the user installs a registry's release in its place."""
        private = self.remembered.private
        if is_direct:
            private[package] = str(place)
        elif private.get(package) == "" or (private.get(package) == str(place) and not self.repeats):
            del private[package]


def active_environments() -> dict[str, str]:
    """Return their paths by variable. uv's may be relative to the project, and stays so."""
    names = [name for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
    found = {name: str(Path(os.environ[name]).absolute()) for name in names}
    if chosen := os.environ.get("UV_PROJECT_ENVIRONMENT"):
        found["UV_PROJECT_ENVIRONMENT"] = chosen
    return found


def registry_variables() -> list[str]:
    return sorted(name for name, value in os.environ.items() if value and _REGISTRY_VARIABLE.match(name))
