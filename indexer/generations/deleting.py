"""Deleting an index, and nothing else."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import DocdeltaError, NotFound, Refused
from indexer.generations import files, own_files
from indexer.generations.home import all_indexes
from indexer.generations.index import HISTORY, LOCK, Index
from indexer.generations.last_read import LAST_READ
from indexer.generations.manifest import POINTER
from indexer.generations.state import ATTENDED, STATE
from indexer.generations.usage import Usage
from indexer.generations.withholding import WITHHELD

_FILES = (POINTER, STATE, HISTORY, LAST_READ, WITHHELD, ATTENDED)
"""The pointer goes first, so that a reader finds either the whole index or none."""


@dataclass(frozen=True)
class Deletion:
    index: str
    path: str
    bytes_freed: int
    bytes_shared: int
    """These stay on disk, because something else has hard links to them. Usually they are the model."""
    kept: list[str]
    """These files and folders were in its directory, and are no part of an index."""


def require_deletable(index: Index) -> None:
    """A damaged or half-built index counts, since only a writer leaves its lock file in a directory."""
    if index.path.is_symlink():
        raise Refused(
            f"{index.path} is a link to {index.path.resolve()}",
            "remove the link yourself, or give that path to delete the index there",
        )
    if not index.path.exists():
        names = ", ".join(each.name for each in all_indexes()) or "none"
        raise NotFound(f"there is no index at {index.path}", f"the home has: {names}")
    if index.is_published_folder():
        raise Refused(
            f"{index.path} is a published folder and no index, so nothing was deleted",
            "if nobody needs to download from it any more, delete the folder yourself",
        )
    with suppress(DocdeltaError):
        if (index.path / LOCK).is_file() or (index.generations.is_dir() and index.pointer()):
            return
    raise Refused(f"{index.path} is no index, so nothing was deleted")


def delete(index: Index) -> Deletion:
    """The lock file goes last, so a deletion that was stopped can be run again."""
    require_deletable(index)
    with index.lock():
        own = _own_paths(index)
        usage = Usage.of(*(path for path in own if not path.is_dir()))
        own_files.remove(own)
        for path in _folders(index):
            if path.is_symlink():
                path.unlink()
            else:
                own_files.remove_if_empty(path)
        with suppress(PermissionError):  # Windows keeps an open file.
            (index.path / LOCK).unlink()
    with suppress(OSError):
        if files.list_files(index.path) == [LOCK]:
            (index.path / LOCK).unlink()
    own_files.remove_if_empty(index.path)
    kept = sorted(path.name for path in index.path.glob("*"))
    return Deletion(index.name, str(index.path), usage.bytes - usage.shared, usage.shared, kept)


def _folders(index: Index) -> list[Path]:
    return [index.generations, *(index.path / name for name in own_files.FOLDERS)]


def _own_paths(index: Index) -> list[Path]:
    """No link is followed."""
    own = [index.path / name for name in (*_FILES, *(f".{name}.tmp" for name in _FILES))]
    for folder in _folders(index):
        if folder.is_symlink():
            continue
        if folder == index.generations:
            own += [path for held in index.held() for path in own_files.in_generation(folder / held)]
        else:
            own += own_files.in_folder(folder)
    return own
