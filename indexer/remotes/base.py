"""What every kind of remote can do. Paths are those of an index: `current.json`, `generations/ID/…`."""

import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from indexer.errors import Damaged, DocdeltaError
from indexer.generations.index import Generation
from indexer.generations.manifest import MANIFEST, POINTER
from indexer.remotes.errors import Missing
from indexer.remotes.transfer import Meter, in_parallel

GENERATIONS = "generations"
GENERATION_PATH = re.compile(rf"{GENERATIONS}/(?P<id>[0-9a-f]{{16}})/(?P<name>.+)")
MAX_POINTER_BYTES = 4 << 20
TIMEOUT_SECONDS = 60

log = logging.getLogger(__name__)

ByteStream = Generator[bytes, None, None]


def remote_path(generation: str, name: str) -> str:
    return f"{GENERATIONS}/{generation}/{name}"


@dataclass(frozen=True)
class Stored:
    """This is what a remote tells about one of its files."""

    size: int
    sha256: str | None = None
    """It is set if the remote can tell it without a transfer."""
    copyable: bool = True
    """It is true if the remote can copy the file without a transfer."""


@dataclass(frozen=True)
class File:
    """The local file belongs at `path` on the remote."""

    path: str
    local: Path
    size: int


@dataclass
class Plan:
    """A plan takes a remote from what it holds to a given generation."""

    generation: Generation
    pointer: bytes
    uploads: list[File] = field(default_factory=list)
    copies: list[tuple[str, File]] = field(default_factory=list)
    """Each file comes with a remote path that has its bytes, or will once the uploads are done."""
    expired: list[str] = field(default_factory=list)
    """These paths are deleted once the pointer has moved."""


class Remote(ABC):
    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def read(self, path: str) -> ByteStream:
        """Stream a file, or raise `Missing`."""

    def head(self) -> bytes | None:
        """Read the pointer. Return None if the remote answers and has none."""
        try:
            return self.read_small(POINTER, MAX_POINTER_BYTES)
        except Missing:
            return None

    def read_small(self, path: str, limit: int) -> bytes:
        return b"".join(self.bounded(self.read(path), path, limit))

    def bounded(self, stream: ByteStream, path: str, limit: int) -> ByteStream:
        """Pass a file's bytes on, and stop with an error if there are more than `limit`."""
        log.debug("Reading %s from %s", path, self.name)
        size = 0
        with closing(stream):
            for data in stream:
                size += len(data)
                if size > limit:
                    raise Damaged(
                        f"{self.name}/{path} is longer than the {limit:,} bytes allowed", "tell its publisher"
                    )
                yield data

    def close(self) -> None:  # noqa: B027
        """Release connections."""


class Writable(Remote):
    public = False
    """It is true if anyone is known to be able to read the remote."""

    @abstractmethod
    def prepare(self, *, public: bool, force: bool) -> None:
        """Create the remote if need be, or refuse one that is unsafe to write to. Call `head` first."""

    @abstractmethod
    def inventory(self) -> dict[str, Stored]:
        """List the files under `generations/`."""

    @abstractmethod
    def apply(self, plan: Plan, meter: Meter) -> None:
        """Carry out a plan. Raise `Conflict` if the pointer is no longer the one that `head` read."""

    def has_same_bytes(self, path: str, local: Path) -> bool:
        """Compare a file whose SHA-256 the inventory could not tell. A store may know a cheaper way."""
        with local.open("rb") as file, closing(self.read(path)) as chunks:
            return all(chunk == file.read(len(chunk)) for chunk in chunks) and not file.read(1)

    def tidy(self) -> None:
        """Clear away what stopped publishes have left. It is called after one has succeeded."""


class ObjectStore(Writable):
    """This kind of remote has no transactions, so the order of writes keeps it whole."""

    @abstractmethod
    def put(self, path: str, local: Path) -> None:
        """Write a file, whole or not at all."""

    @abstractmethod
    def copy(self, source: str, path: str) -> None:
        """Copy a file within the remote."""

    @abstractmethod
    def swap(self, pointer: bytes) -> None:
        """Replace the pointer, or raise `Conflict` if it is no longer the one that `head` read."""

    @abstractmethod
    def delete(self, paths: list[str]) -> None:
        """Delete files, of which some may be gone already."""

    def apply(self, plan: Plan, meter: Meter) -> None:
        def upload(file: File) -> None:
            log.debug("Sending %s to %s", file.path, self.name)
            self.put(file.path, file.local)
            meter.advance(file.size)
            meter.count(file.size)

        def copy(job: tuple[str, File]) -> None:
            source, file = job
            self.copy(source, file.path)

        def is_manifest(path: str) -> bool:
            return path.split("/", 2)[2] == MANIFEST

        meter.expect(sum(file.size for file in plan.uploads))
        in_parallel(upload, [file for file in plan.uploads if not is_manifest(file.path)])
        in_parallel(copy, plan.copies)
        in_parallel(upload, [file for file in plan.uploads if is_manifest(file.path)])
        self.swap(plan.pointer)
        log.info("%s now points at generation %s", self.name, plan.generation.id)
        try:
            self.delete([path for path in plan.expired if is_manifest(path)])
            self.delete([path for path in plan.expired if not is_manifest(path)])
        except DocdeltaError as error:
            # The generation is published, and the same files expire again with the next one.
            log.warning("Old generations are still readable on %s: %s", self.name, error)
