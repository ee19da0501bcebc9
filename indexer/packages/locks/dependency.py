"""What a project's files say of one dependency."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from indexer.errors import DocdeltaError
from indexer.packages.names import PUBLIC_HOSTS, Registry

PATH = "a path"
URL = "a URL"
WORKSPACE = "this workspace"
UNKNOWN_INDEX = "an index whose address is not known"

FLAT = "flat+"
"""This goes before the address of an index that is one list of files, as pip's `--find-links` is."""


@dataclass(frozen=True)
class Dependency:
    registry: Registry
    name: str
    """It is the name under which the package is published."""
    folder: Path
    """This is the folder of the project, or of the workspace's member, that names it."""
    range: str = ""
    pinned: tuple[str, ...] = ()
    """A lock file may have a version for each platform. The likeliest comes first."""
    pinned_in: str = ""
    """This is the name of the file that pins it."""
    missing_from: str = ""
    """This is the name of a lock file that ought to pin it, and does not."""
    alias: str = ""
    """npm can install a package under another name."""
    indexes: tuple[str | None, ...] = (None,)
    """These may be asked for it, in this order. None stands for the one that the user has configured."""
    default_only: bool = False
    """The project's files say where it comes from, so None stands for no extra index of the user's."""
    private: str = ""
    """If no registry may hear of it, this says where it comes from, as `PATH` does."""
    is_optional: bool = False
    """It is left out unless it is pinned or installed."""
    hashes: tuple[tuple[str, str], ...] = ()
    """These are the lock file's hashes of its archives, each as a version and `sha256:HEX` or the like."""
    problem: str = ""
    """This says why the line that names it can't be read. If it gives no name, `name` says which line."""

    @property
    def package(self) -> str:
        return f"{self.registry}:{self.name}"


def index_at(address: str) -> str | None:
    """A file that names the public registry leaves the user free to reach it through a mirror."""
    try:
        return None if urlsplit(address).hostname in PUBLIC_HOSTS else address
    except ValueError:
        return address


def require_whole(lock: Path, dependencies: Sequence[Dependency], command: str) -> None:
    """A lock file that was emptied or cut short may still parse, and would unpin what it has lost."""
    needed = [each for each in dependencies if not (each.is_optional or each.private or each.problem)]
    missing = [each for each in needed if each.missing_from]
    if len(missing) * 2 > len(needed):
        raise DocdeltaError(
            f"{lock} is cut short or out of date: it lacks {len(missing)} of {len(needed)} dependencies",
            f"restore it, or run `{command}`",
        )
