"""Gathering a generation's files: from this disk where they are here under any name, else from the remote."""

import hashlib
import shutil
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

from indexer.errors import DocdeltaError
from indexer.generations import files, own_files
from indexer.generations.index import Generation, Index, is_intact
from indexer.generations.manifest import MODEL, FileInfo
from indexer.generations.sharing import shared_model
from indexer.remotes.base import Remote, remote_path
from indexer.remotes.errors import Transient
from indexer.remotes.transfer import Meter, in_parallel, with_retries


def fetch_generation(index: Index, remote: Remote, target: Generation, manifest: bytes, meter: Meter) -> None:
    """Put a remote's generation on disk, or repair it there, without activating it."""
    from indexer.generations.table import prepare_fulltext

    with index.staging() as staged:
        _assemble(index, remote, target, staged, meter)
        prepare_fulltext(index, staged, target.manifest)
        index.store(staged, manifest)


def _assemble(index: Index, remote: Remote, target: Generation, staged: Path, meter: Meter) -> None:
    """Fill a staging directory with the target's files, each checked against the manifest."""
    names = {info: name for name, info in target.manifest.files.items()}
    found = _on_disk(index, target)
    needed = sorted(names.keys() - found.keys(), key=lambda info: (-info.size, info.sha256))

    reused = set(found.values())
    own_files.remove(path for path in own_files.in_folder(index.incoming) if path not in reused)
    index.incoming.mkdir(exist_ok=True)
    total, free = sum(info.size for info in needed), shutil.disk_usage(index.path).free
    if total > free:
        raise DocdeltaError(
            f"the download needs {total:,} bytes of disk space and {free:,} are free; make room"
        )

    def fetch(info: FileInfo) -> None:
        path, destination = remote_path(target.id, names[info]), index.incoming / info.sha256
        with_retries(lambda: _fetch(remote, path, info, destination, meter))
        found[info] = destination

    meter.expect(total)
    in_parallel(fetch, needed)
    for name, info in target.manifest.files.items():
        files.link_or_copy(found[info], staged / name)


def _on_disk(index: Index, target: Generation) -> dict[FileInfo, Path]:
    """Sound copies of the target's files, in any generation or left by an interrupted download."""
    generations = [target]
    for held in index.held():
        with suppress(DocdeltaError):
            generations.append(index.generation(held))
    candidates = defaultdict(list)
    for generation in generations:
        for name, info in generation.manifest.files.items():
            candidates[info].append(generation.path / name)
    found = {}
    for info in set(target.manifest.files.values()):
        paths = (*candidates[info], index.incoming / info.sha256)
        if path := next((path for path in paths if is_intact(path, info)), None):
            found[info] = path
    model = target.manifest.files[MODEL]
    if model not in found and (shared := shared_model(index, model)):
        found[model] = shared
    return found


def _fetch(remote: Remote, path: str, info: FileInfo, destination: Path, meter: Meter) -> None:
    partial, digest, size = destination.with_suffix(f".{info.size}.part"), hashlib.sha256(), 0
    try:
        with (
            partial.open("wb") as file,
            closing(remote.bounded(remote.read(path), path, info.size)) as chunks,
        ):
            for chunk in chunks:
                file.write(chunk)
                digest.update(chunk)
                size += len(chunk)
                meter.advance(len(chunk))
        if size < info.size:
            raise Transient(f"{remote.name}/{path} is cut short; retry, or publish it again")
        if digest.hexdigest() != info.sha256:
            raise DocdeltaError(
                f"{remote.name}/{path} does not match its SHA-256; retry, or publish it again"
            )
        partial.replace(destination)
        meter.count(size)
    except BaseException:
        meter.advance(-size)
        partial.unlink(missing_ok=True)
        raise
