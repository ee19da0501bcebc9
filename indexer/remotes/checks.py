"""What a remote's pointer and manifest must be, before anything is written on their word."""

import re
from pathlib import PurePosixPath

from indexer.errors import DocdeltaError
from indexer.generations.index import Generation, Index
from indexer.generations.manifest import MANIFEST, MODEL, TABLE, Manifest, parse_manifest, pointer_to
from indexer.remotes.base import Remote, remote_path
from indexer.remotes.transfer import Meter, with_retries

MAX_MANIFEST_BYTES = 64 << 20
MAX_FILES = 100_000
MAX_PATH_LENGTH = 200
GENERATION_ID = re.compile(r"[0-9a-f]{16}")

# Names that mean the same on every file system and in a URL: no leading or trailing dot, no Windows device.
_SEGMENT = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|\Z))\w[\w.-]*(?<!\.)", re.ASCII | re.I)


def check_files(manifest: Manifest, where: str) -> None:
    """Refuse a list of files that could not be written safely inside one directory, or is no index."""

    def refuse(problem: str) -> DocdeltaError:
        return DocdeltaError(f"{where} {problem}; its publisher must build it again")

    if len(manifest.files) > MAX_FILES:
        raise refuse(f"lists more than {MAX_FILES:,} files")
    taken = {MANIFEST}
    for name in sorted(manifest.files, key=len):
        if len(name) > MAX_PATH_LENGTH or not all(map(_SEGMENT.fullmatch, name.split("/"))):
            raise refuse(f"lists the unsafe path {name[:MAX_PATH_LENGTH]!r}")
        path = PurePosixPath(name.lower())
        if not taken.isdisjoint(map(str, (path, *path.parents))):
            raise refuse(f"lists {name!r}, which collides with another file")
        taken.add(str(path))
    if MODEL not in manifest.files or not any(name.startswith(f"{TABLE}/") for name in manifest.files):
        raise refuse("lacks a model or a table")
    if manifest.layout and any(piece.file not in manifest.files for piece in manifest.layout.pieces):
        raise refuse("has records in a file that it does not list")


def obtain_manifest(index: Index, remote: Remote, generation: str, meter: Meter | None = None) -> bytes:
    """A generation's manifest: the index's own copy if that is sound, else the remote's, still unchecked."""
    local = index.generations / generation / MANIFEST
    if local.is_file() and pointer_to(data := local.read_bytes()).generation == generation:
        return data
    data = with_retries(lambda: remote.read_small(remote_path(generation, MANIFEST), MAX_MANIFEST_BYTES))
    if meter:
        meter.count(len(data))
    return data


def checked_generation(index: Index, remote: Remote, generation: str, manifest: bytes) -> Generation:
    """Check a remote's manifest, and return its generation as it would lie in the index."""
    where = f"{remote.name}/{remote_path(generation, MANIFEST)}"
    parsed = parse_manifest(manifest, generation, where)
    check_files(parsed, where)
    return Generation(generation, index.generations / generation, parsed)
