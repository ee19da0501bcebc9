"""What a caller asks for: a package's name, and which of its versions."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from indexer.config.settings import PACKAGE, python_name
from indexer.errors import UsageError
from indexer.packages.surroundings import Surroundings

Registry = Literal["pypi", "npm"]
PUBLIC_HOSTS = ("pypi.org", "pypi.python.org", "registry.npmjs.org", "registry.yarnpkg.com")

_NAMES: dict[Registry, re.Pattern[str]] = {
    "pypi": re.compile(r"[a-z0-9](?:[\w.-]{0,200}[a-z0-9])?", re.ASCII | re.IGNORECASE),
    "npm": re.compile(r"(?:@[a-z0-9_][\w.-]{0,100}/[\w-]|[a-z0-9])[\w.-]{0,200}", re.ASCII | re.IGNORECASE),
}
_EXAMPLES = {"pypi": "pypi:httpx or pypi:httpx@0.28", "npm": "npm:vite or npm:@tanstack/react-query@5"}


@dataclass(frozen=True)
class Wanted:
    registry: Registry
    name: str
    """It is the name under which the package is published, not an alias."""
    version: str = ""
    """This is a version, the start of one, a range in the registry's own syntax, or a tag of npm's."""
    is_exact: bool = False
    """The version is whole even if it looks like the start of one, as `24.2` in a lock file does."""
    project: Path | None = None
    """The folder whose installed packages and settings apply. By default it is the working directory."""
    installed: Path | None = None
    """Where to look instead of the project's environment: a `site-packages`, or an npm package's folder."""
    index: str | None = None
    """The address of the only index or registry that may be asked for it."""
    default_only: bool = False
    """Without an `index`, only the default one is asked, and none of the user's extra ones."""
    is_private: bool = False
    """No registry may hear of it, and it is read from its installed files, whatever their version."""
    hashes: tuple[str, ...] = ()
    """If a lock file lists any for this version, as `sha256:HEX`, a downloaded archive must match one."""
    surroundings: Surroundings | None = field(default=None, compare=False, repr=False)
    """What its index remembers. Without that, this process's environment and settings apply as they are."""

    def __post_init__(self) -> None:
        if not is_name(self.registry, self.name):
            raise UsageError(
                f"{self.name!r} is not the name of a package", f"write it as {_EXAMPLES[self.registry]}"
            )
        object.__setattr__(self, "name", normalise(self.registry, self.name))

    def __str__(self) -> str:
        return f"{self.registry}:{self.name}"


def is_name(registry: Registry, name: str) -> bool:
    return bool(_NAMES[registry].fullmatch(name))


def normalise(registry: Registry, name: str) -> str:
    """npm's names are as they are written."""
    return python_name(name) if registry == "pypi" else name


def parse_location(location: str) -> Wanted:
    """Read `pypi:NAME[@VERSION]` or `npm:NAME[@VERSION]`. pip's own `NAME[extra]==VERSION` is taken too."""
    match = PACKAGE.fullmatch(location.strip())
    if match is None:
        raise UsageError(f"{location!r} is not a package", "write it as pypi:httpx or npm:vite@7")
    registry: Registry = "pypi" if match["registry"].lower() == "pypi" else "npm"
    version = match["version"].removeprefix("@").strip()
    if not re.fullmatch(r"[\w.*+!<>=~^|, -]{0,100}", version, re.ASCII):
        raise UsageError(f"the version of {match['name']} is not one", f"write it as {_EXAMPLES[registry]}")
    return Wanted(registry, match["name"], version)
