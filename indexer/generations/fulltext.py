"""Where a table's full-text indexes are kept.

Any change to the table changes them all over, so they never travel: each machine builds its own, in
`fulltext/KEY/` beside `generations/`. No manifest lists them. They have a list of their own hashes, and
whoever finds them missing or damaged builds them again.
"""

import hashlib
import logging
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from msgspec import Struct

from indexer.errors import Busy, DocdeltaError
from indexer.generations import files, own_files
from indexer.generations.index import LOCK, Index, is_intact
from indexer.generations.manifest import FORMAT, TABLE, FileInfo, Manifest, decode, describe_file, encode

log = logging.getLogger(__name__)

FULLTEXT = "fulltext"
_HASHES = "files.json"

Build = Callable[[Path], None]
"""It adds the full-text indexes to the table in a folder."""


class _Hashes(Struct):
    format: int
    key: str
    files: dict[str, FileInfo]


def location(index: Index, manifest: Manifest) -> Path:
    return index.path / FULLTEXT / _key(manifest)


def prepare(index: Index, folder: Path, manifest: Manifest, build: Build) -> None:
    """Make sure that the index has them for the generation in `folder`. This needs no lock."""
    target = location(index, manifest)
    if _is_sound(target):
        return
    log.info("building the full-text indexes of %s", index.name)
    target.parent.mkdir(exist_ok=True)
    scratch = target.with_name(f".{uuid4().hex}")
    scratch.mkdir()
    try:
        witness = scratch / "begun"
        witness.touch()
        built = scratch / target.name
        if files.has_hard_links(scratch):
            _derive(folder, manifest, built, build)
        else:
            # LanceDB cannot write there, though it can read.
            with tempfile.TemporaryDirectory() as elsewhere:
                _derive(folder, manifest, Path(elsewhere), build)
                for name in files.list_files(Path(elsewhere)):
                    files.link_or_copy(Path(elsewhere, name), built / name)
        # A writer may have pruned the scratch folder meanwhile, and then the hashes list only a part.
        if not witness.exists():
            raise Busy(
                f"a clean-up of {index.name} cut the build of its full-text indexes short", "try again"
            )
        _install(built, target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def obtain(index: Index, folder: Path, manifest: Manifest, build: Build) -> Path | None:
    """Return the folder of a reader's sound full-text indexes, or None if the index cannot keep them."""
    path = location(index, manifest)
    # Nothing may be left in a published folder, since nothing would clear it away.
    if (index.path / LOCK).exists() and not index.is_published_folder():
        with suppress(OSError, DocdeltaError):
            prepare(index, folder, manifest, build)
            return path
    elif _is_sound(path):
        return path
    return None


def prune(index: Index) -> None:
    """Delete those that no generation needs, and what a stopped build left. The caller holds the lock."""
    needed = set()
    for generation in index.held():
        with suppress(DocdeltaError, OSError):
            needed.add(location(index, index.generation(generation).manifest))
    root = index.path / FULLTEXT
    for path in {path for path in own_files.in_folder(root) if path.parent == root} - needed:
        with suppress(OSError):
            # One rename takes it away whole, so a reader that is using or building it can tell.
            files.remove(path.rename(path.with_name(f".{uuid4().hex}")))


def _key(manifest: Manifest) -> str:
    """Generations that have the same table share them."""
    return hashlib.sha256(encode(manifest.table_files)).hexdigest()[:16]


def _derive(folder: Path, manifest: Manifest, target: Path, build: Build) -> None:
    """Index a copy of the table, and drop its rows: a search gives only their places and scores."""
    for name in manifest.table_files:
        files.link_or_copy(folder / name, target / name)
    build(target)
    files.remove(target / TABLE / "data")
    hashes = {name: describe_file(target / name) for name in files.list_files(target)}
    (target / _HASHES).write_bytes(encode(_Hashes(FORMAT, _key(manifest), hashes)))


def _is_sound(path: Path) -> bool:
    try:
        listed = decode((path / _HASHES).read_bytes(), _Hashes, path)
    except (OSError, DocdeltaError):
        return False
    present = {name for name in files.list_files(path) if not files.is_litter(name)} - {_HASHES}
    if listed.key != path.name or present != listed.files.keys():
        return False
    return all(is_intact(path / name, info) for name, info in listed.files.items())


def _install(built: Path, target: Path) -> None:
    """One rename puts them in place whole. Of two processes that built them at once, the first wins."""
    with suppress(OSError):
        built.rename(target)
        return
    if _is_sound(target):
        return
    with suppress(FileNotFoundError):
        target.rename(built.with_name("damaged"))
    try:
        built.rename(target)
    except OSError:
        if not _is_sound(target):
            raise
