"""What every kind of remote can do. Paths are those of an index: `current.json`, `generations/ID/…`."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from indexer.errors import DocdeltaError
from indexer.generations.index import Generation
from indexer.generations.manifest import MANIFEST, POINTER
from indexer.remotes.errors import Missing
from indexer.remotes.transfer import Meter, in_parallel

GENERATIONS = "generations"
MAX_POINTER_BYTES = 4 << 20
TIMEOUT_SECONDS = 60

_log = logging.getLogger(__name__)

Chunks = Generator[bytes, None, None]


def remote_path(generation: str, name: str) -> str:
    return f"{GENERATIONS}/{generation}/{name}"


@dataclass(frozen=True)
class Stored:
    size: int
    sha256: str | None = None
    """Where the remote can tell it without a transfer."""
    copyable: bool = True


@dataclass(frozen=True)
class File:
    path: str
    local: Path
    size: int


@dataclass
class Plan:
    """What takes a remote from what it holds to a given generation."""

    generation: Generation
    pointer: bytes
    uploads: list[File] = field(default_factory=list)
    copies: list[tuple[str, File]] = field(default_factory=list)
    """Each with the remote path that has its bytes, or will once the uploads are done."""
    expired: list[str] = field(default_factory=list)
    """Paths to delete once the pointer has moved."""


class Remote(ABC):
    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def read(self, path: str) -> Chunks:
        """Stream a file, or raise `Missing`."""

    def head(self) -> bytes | None:
        """Read the pointer; None if the remote answers and has none."""
        with suppress(Missing):
            return self.read_small(POINTER, MAX_POINTER_BYTES)
        return None

    def read_small(self, path: str, limit: int) -> bytes:
        return b"".join(self.bounded(self.read(path), path, limit))

    def bounded(self, chunks: Chunks, path: str, limit: int) -> Chunks:
        size = 0
        with closing(chunks):
            for chunk in chunks:
                if (size := size + len(chunk)) > limit:
                    raise DocdeltaError(
                        f"{self.name}/{path} is longer than the {limit:,} bytes allowed; tell its publisher"
                    )
                yield chunk

    def close(self) -> None:  # noqa: B027
        """Release connections."""


class Writable(Remote):
    public = False
    """Whether anyone is known to be able to read it."""

    @abstractmethod
    def prepare(self, *, public: bool, force: bool) -> None:
        """After `head`: create the remote if need be, or refuse one that is unsafe to write to."""

    @abstractmethod
    def inventory(self) -> dict[str, Stored]:
        """The files under `generations/`."""

    @abstractmethod
    def apply(self, plan: Plan, meter: Meter) -> None:
        """Carry out a plan. Raise `Conflict` if the pointer is no longer the one that `head` read."""


class ObjectStore(Writable):
    """A remote without transactions, where the order of writes keeps it whole."""

    @abstractmethod
    def put(self, path: str, local: Path) -> None:
        """Write a file, whole or not at all."""

    @abstractmethod
    def copy(self, source: str, path: str) -> None: ...

    @abstractmethod
    def swap(self, pointer: bytes) -> None: ...

    @abstractmethod
    def delete(self, paths: list[str]) -> None: ...

    def apply(self, plan: Plan, meter: Meter) -> None:
        def upload(file: File) -> None:
            self.put(file.path, file.local)
            meter.advance(file.size)
            meter.count(file.size)

        def is_manifest(path: str) -> bool:
            return path.split("/", 2)[2] == MANIFEST

        meter.expect(sum(file.size for file in plan.uploads))
        in_parallel(upload, [file for file in plan.uploads if not is_manifest(file.path)])
        in_parallel(lambda copy: self.copy(copy[0], copy[1].path), plan.copies)
        in_parallel(upload, [file for file in plan.uploads if is_manifest(file.path)])
        self.swap(plan.pointer)
        try:
            self.delete([path for path in plan.expired if is_manifest(path)])
            self.delete([path for path in plan.expired if not is_manifest(path)])
        except DocdeltaError as error:
            # The generation is published, and the same files expire again with the next one.
            _log.warning("Old generations are still readable on %s: %s", self.name, error)
