"""Where indexes live."""

import os
import shlex
from pathlib import Path

from platformdirs import user_data_path

from indexer.config.project import CONFIG_NAME, Project, index_names
from indexer.config.settings import NAME, to_name
from indexer.errors import UsageError
from indexer.generations.holdings import holdings_of
from indexer.generations.index import Index
from indexer.generations.manifest import POINTER
from indexer.generations.ownership import belongs

IndexLike = Index | str | os.PathLike[str]


def home() -> Path:
    return Path(os.environ.get("DOCDELTA_HOME") or user_data_path("docdelta", appauthor=False)).expanduser()


def locate(index: IndexLike) -> Index:
    """A string is a path if it has a slash, and else a name under the home."""
    if isinstance(index, Index):
        return index
    if not isinstance(index, str) or "/" in index or os.sep in index:
        return Index(Path(index).expanduser().resolve())
    if not NAME.match(index):
        raise UsageError(f"{index!r} is no index name; use letters, digits and . _ + -, or a path")
    return Index(home().resolve() / index)


def locate_as_given(index: IndexLike) -> Index:
    """Locate an index, but if the path that is given is itself a link, do not follow it."""
    located = locate(index)
    if isinstance(index, Index) or (isinstance(index, str) and NAME.match(index)):
        return located
    given = Path(index).expanduser()
    return Index(given.parent.resolve() / given.name) if given.is_symlink() else located


def address_of(index: Index) -> str:
    """Return what to give `--index` for this index: its name if it is in the home, and else its path."""
    is_named = index.path.parent == home().resolve() and NAME.match(index.name)
    return index.name if is_named else str(index.path)


def all_indexes() -> list[Index]:
    return [Index(pointer.parent) for pointer in sorted(home().resolve().glob(f"*/{POINTER}"))]


def index_of(project: Project) -> Index:
    """The index with the config's name, unless that is another's. Then the config gets one of its own."""
    plain, qualified = map(locate, project.index_names)
    return plain if not qualified.path.exists() and belongs(plain, project) else qualified


def index_of_folder(folder: Path) -> Index:
    """The index for a project that has no config. A config that is put there later finds the same one."""
    plain, qualified = map(locate, index_names(to_name(folder.name), folder / CONFIG_NAME))
    held = holdings_of(plain)
    is_free = held.is_unused or (folder in held.folders and not held.has_owner)
    return plain if is_free and not qualified.path.exists() else qualified


def resume_command(index: Index) -> str:
    """Return a command that goes on with an index's build, in any folder."""
    return command_on(index, "update")


def command_on(index: Index, *words: str) -> str:
    """Return a command that acts on an index, in any folder."""
    return shlex.join(["docdelta", *words, "--index", address_of(index)])
