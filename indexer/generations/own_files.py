"""Tell the files that we made from anyone else's, so that we delete only ours.

An index's folder is an ordinary one, and names such as `pending` or `trash` are common. So a folder is never
deleted for such a name alone. A file is ours if it has a name that we give, is listed in a manifest, or lies
in a working folder that we named by a hash.
"""

import logging
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from indexer.errors import DocdeltaError
from indexer.generations import files
from indexer.generations.manifest import MANIFEST, MODEL, TABLE, parse_manifest

log = logging.getLogger(__name__)

SCRATCH = "docdelta.tmp"
"""A writer works in this folder. Its name is ours, and so is all that it holds."""
STRAYS = "strays"
"""Someone else's files are moved here if they are in the way of a repair."""

_ID = "[0-9a-f]{16}"
_TABLE_FILE = r"""chunks\.lance/(
    data/[^/]+\.lance | _versions/(\d+\.manifest|latest_version_hint\.json) | _deletions/[\d-]+\.(arrow|bin)
    | _transactions/[^/]+\.txn | _indices/[0-9a-f-]{36}/[^/]+\.lance | (.*/)?\.tmp\w+
)"""
_GENERATION_FILE = rf"""(
    manifest\.json | \.manifest\.json\.tmp | model\.gguf | cache\.json | changes\.json(\.gz)? | pages\.parquet
    | cache/{_ID}\.json\.gz | pages/{_ID}\.parquet | {_TABLE_FILE}
)"""

# What we put in each folder of an index, by the path within it. A folder's path ends in a slash.
_CONTENTS = {
    SCRATCH: r".*",
    "pending": rf"{_ID}\.sqlite(-wal|-shm|-journal)? | source-{_ID}/.*",
    "incoming": r"[0-9a-f]{64}(\.\d+\.part)?",
    "fulltext": rf"({_ID} | \.[0-9a-f]{{32}})(/.*)?",
    "staging": rf"{_GENERATION_FILE} | cache/ | pages/ | chunks\.lance/.*",
    "spool": r"rows | model\.gguf | \.probe | \.link",
    "trash": rf"{_ID}/.*",
}
# Release 0.2 worked in these, and left files there if it was killed.
_FORMER = ("staging", "spool", "trash")
# Anyone might call a file `manifest.json` or `model.gguf`, so in these it is ours only beside this one.
_ONLY_BESIDE = {"staging": TABLE, "spool": "rows"}

FOLDERS = tuple(_CONTENTS)
SCRATCH_FOLDERS = (SCRATCH, *_FORMER)


def in_folder(folder: Path) -> list[Path]:
    """List what we made in one of an index's `FOLDERS`. A folder comes after its contents."""
    if not folder.is_dir() or not (folder / _ONLY_BESIDE.get(folder.name, "")).exists():
        return []
    own = [path for path in sorted(folder.rglob("*"), reverse=True) if _is_own(folder, path)]
    return [*own, folder] if own or folder.name not in _FORMER else []


def in_generation(folder: Path) -> list[Path]:
    """List what we made in a generation's folder, from its manifest to its model, and then the folders."""
    listed: Collection[str] = ()
    with suppress(OSError, DocdeltaError):
        listed = parse_manifest((folder / MANIFEST).read_bytes(), folder.name, folder).files
    names = of_generation(files.list_files(folder), listed)
    # While the model is there, the folder counts as a generation, so a stopped deletion is taken up again.
    names.sort(key=lambda name: (name != MANIFEST, name == MODEL))
    folders = sorted(filter(_is_folder, folder.rglob("*")), reverse=True)
    return [*(folder / name for name in names), *folders, folder] if names else []


def of_generation(names: Iterable[str], listed: Collection[str]) -> list[str]:
    """Pick our files among those in a generation's folder. `listed` is empty without a sound manifest."""
    own = [name for name in names if name in listed or is_generation_file(name)]
    return [] if own == [MANIFEST] and not listed else own


def is_generation_file(name: str) -> bool:
    return bool(re.fullmatch(_GENERATION_FILE, name, re.VERBOSE))


def remove(paths: Iterable[Path]) -> None:
    """Delete these files, and those of these folders that are then empty."""
    for path in paths:
        if _is_folder(path):
            remove_if_empty(path)
        elif not path.is_dir():  # A link to a folder was made by someone else.
            path.unlink(missing_ok=True)


def clear(folder: Path) -> None:
    """Delete what we made in one of an index's `FOLDERS`. What cannot be deleted waits for the next time."""
    with suppress(OSError):
        remove(in_folder(folder))


def remove_if_empty(folder: Path) -> None:
    """A desktop's litter does not keep a folder. A working directory or a mount point may have to stay."""
    with suppress(OSError):
        inside = list(folder.iterdir())
        if all(files.is_litter(path.name) for path in inside):
            for path in inside:
                path.unlink()
            folder.rmdir()


def set_aside(root: Path, path: Path) -> None:
    """Move someone else's file to the `STRAYS` folder of the index at `root`."""
    wanted = root / STRAYS / path.relative_to(root)
    names = (f"{wanted.name}.{number}" if number else wanted.name for number in count())
    target = next(free for free in map(wanted.with_name, names) if not free.exists())
    target.parent.mkdir(parents=True, exist_ok=True)
    path.rename(target)
    log.warning("%s is no part of an index, and was moved to %s", path, target)


def _is_own(folder: Path, path: Path) -> bool:
    name = path.relative_to(folder).as_posix() + ("/" if _is_folder(path) else "")
    return bool(re.fullmatch(_CONTENTS[folder.name], name, re.VERBOSE | re.DOTALL))


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
