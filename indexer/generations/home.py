"""Where indexes live."""

import os
from pathlib import Path

from platformdirs import user_data_path

from indexer.config.project import Project
from indexer.config.settings import NAME
from indexer.errors import UsageError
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


def all_indexes() -> list[Index]:
    return [Index(pointer.parent) for pointer in sorted(home().resolve().glob(f"*/{POINTER}"))]


def index_of(project: Project) -> Index:
    """The index with the config's name, unless that is another's. Then the config gets one of its own."""
    plain, qualified = map(locate, project.index_names)
    return plain if not qualified.path.exists() and belongs(plain, project) else qualified
