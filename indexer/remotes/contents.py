"""What a remote holds: its generations, their files, and their pages."""

import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from indexer.errors import DocdeltaError
from indexer.generations import own_files
from indexer.generations.index import Generation, Index
from indexer.generations.manifest import CACHE, MANIFEST, FileInfo, parse_manifest, pointer_to
from indexer.generations.packing import MAX_UNPACKED_BYTES
from indexer.generations.withholding import Versions, versions_of
from indexer.remotes.base import GENERATION_PATH, Remote, Writable, remote_path
from indexer.remotes.checks import checked_generation, obtain_manifest
from indexer.remotes.errors import Missing
from indexer.remotes.transfer import with_retries


class RemoteContents:
    """The files that publishes have put on a remote. Anyone else's are passed over."""

    def __init__(self, index: Index, remote: Writable) -> None:
        self._remote, self._stored = remote, remote.inventory()
        self.paths: dict[str, list[str]] = {}
        """The paths of each generation's files."""
        self._contents: dict[str, FileInfo] = {}
        """What each path holds or, where the remote cannot tell, should hold by its manifest."""
        self._holders: defaultdict[FileInfo, list[str]] = defaultdict(list)
        self._checked: dict[str, bool] = {}

        found = defaultdict(list)
        for match in filter(None, map(GENERATION_PATH.fullmatch, self._stored)):
            found[match["id"]].append(match["name"])
        for generation, names in found.items():
            listed = _listed_files(index, remote, generation)
            for name in own_files.of_generation(names, listed):
                self._add(generation, name, listed.get(name))

    @property
    def published(self) -> set[str]:
        """A manifest is sent last, so a generation without one is what an interrupted publish left."""
        return {name for name, paths in self.paths.items() if remote_path(name, MANIFEST) in paths}

    @property
    def published_contents(self) -> set[FileInfo]:
        paths = (path for generation in self.published for path in self.paths[generation])
        return {self._contents[path] for path in paths if path in self._contents}

    def holds(self, path: str, info: FileInfo, local: Path) -> bool:
        """Whether a path has the bytes of a local file, which `info` describes."""
        if self._contents.get(path) != info:
            return False
        if path not in self._checked:
            is_hashed = self._stored[path].sha256 is not None
            self._checked[path] = is_hashed or self._remote.has_same_bytes(path, local)
        return self._checked[path]

    def source_for(self, info: FileInfo, local: Path) -> str | None:
        """Return a path from which the remote can copy a local file's bytes."""
        copyable = (path for path in self._holders[info] if self._stored[path].copyable)
        return next((path for path in copyable if self.holds(path, info, local)), None)

    def _add(self, generation: str, name: str, listed: FileInfo | None) -> None:
        path = remote_path(generation, name)
        stored = self._stored[path]
        self.paths.setdefault(generation, []).append(path)
        info = FileInfo(stored.size, stored.sha256) if stored.sha256 else listed
        if info and info.size == stored.size:
            self._contents[path] = info
            self._holders[info].append(path)


def versions_on(index: Index, remote: Remote, generation: str) -> Versions:
    """Return the pages of a remote's generation. If it is not on disk, only its page cache is fetched."""
    with suppress(DocdeltaError, OSError):
        return versions_of(index.generation(generation))
    data = obtain_manifest(index, remote, generation)
    manifest = checked_generation(index, remote, generation, data).manifest
    segments = manifest.layout.cache if manifest.layout else ()
    with tempfile.TemporaryDirectory() as folder:
        for name in {CACHE, *(segment.file for segment in segments)} & manifest.files.keys():
            local = Path(folder, name)
            local.parent.mkdir(parents=True, exist_ok=True)
            local.write_bytes(_read(remote, remote_path(generation, name), manifest.files[name].size))
        return versions_of(Generation(generation, Path(folder), manifest))


def _read(remote: Remote, path: str, size: int) -> bytes:
    return with_retries(lambda: remote.read_small(path, min(size, MAX_UNPACKED_BYTES)))


def _listed_files(index: Index, remote: Remote, generation: str) -> dict[str, FileInfo]:
    """Return what a generation's manifest says of its files, and nothing if that is missing or damaged."""
    try:
        data = obtain_manifest(index, remote, generation)
    except Missing:
        return {}
    with suppress(DocdeltaError):
        listed = parse_manifest(data, generation, remote.name).files
        return listed | {MANIFEST: FileInfo(len(data), pointer_to(data).manifest_sha256)}
    return {}
