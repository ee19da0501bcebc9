"""A remote in a folder."""

import errno
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from indexer.errors import Damaged, DocdeltaError, Refused, Unreachable
from indexer.generations import files
from indexer.generations.index import LOCK, PUBLISH_LOCK, Index
from indexer.generations.manifest import POINTER, describe_file
from indexer.remotes.base import (
    GENERATION_PATH,
    GENERATIONS,
    TIMEOUT_SECONDS,
    ByteStream,
    ObjectStore,
    Remote,
    Stored,
)
from indexer.remotes.errors import Conflict, Missing

_REMEDIES: dict[int | None, str] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "free some disk space there"),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "check its permissions"),
}

_TEMPORARY = re.compile(r"\.[0-9a-f]{32}\.tmp")


class Folder(ObjectStore):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._root = Path(name)
        self._pointer_read: bytes | None = None

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            remedy = _REMEDIES.get(
                error.errno, "check that its file system is mounted, and can hold an index"
            )
            raise DocdeltaError(f"cannot use {self.name}: {error.strerror or error}", remedy) from error

    def _locate(self, path: str) -> Path:
        file = self._root / path
        if file.resolve() != file or (file.exists() and not file.is_file()):
            raise Damaged(f"{file} is a link or no regular file", "a remote must hold the files themselves")
        return file

    def read(self, path: str) -> ByteStream:
        with self._errors():
            try:
                with self._locate(path).open("rb") as file:
                    yield from iter(partial(file.read, 1 << 20), b"")
            except FileNotFoundError as error:
                raise Missing(f"{self.name} has no {path}", "publish again") from error

    def head(self) -> bytes | None:
        if not self._root.parent.is_dir():
            raise Unreachable(
                f"cannot reach {self.name}: there is no {self._root.parent}", "mount or create it"
            )
        if self._root.is_file():
            raise DocdeltaError(f"{self.name} is a file", "name a folder")
        self._pointer_read = super().head()
        return self._pointer_read

    def prepare(self, *, public: bool, force: bool) -> None:
        with self._errors():
            self._root.mkdir(exist_ok=True)
            if (self._root / LOCK).exists():
                # Release 0.2 left its lock in a published folder that was given to it as an index.
                others = {path.name for path in self._root.glob("[!.]*")} - {LOCK}
                if not (Index(self._root).is_published_folder() or others == {POINTER, GENERATIONS}):
                    raise Refused(f"{self.name} is a working index", "publish to a folder of its own")
                (self._root / LOCK).unlink(missing_ok=True)

    def tidy(self) -> None:
        """Delete the half-written files of killed publishes. One that is still running tries again."""
        with suppress(OSError, DocdeltaError):
            for name in files.list_files(self._root / GENERATIONS):
                if _TEMPORARY.fullmatch(name.rpartition("/")[2]):
                    self.delete([f"{GENERATIONS}/{name}"])

    def inventory(self) -> dict[str, Stored]:
        found: dict[str, Stored] = {}
        hashed: dict[object, Stored] = {}
        for name in files.list_files(self._root / GENERATIONS):
            path = f"{GENERATIONS}/{name}"
            if not GENERATION_PATH.fullmatch(path):
                continue
            with self._errors(), suppress(FileNotFoundError):  # Another publisher is at work.
                file = self._locate(path)
                facts = file.stat()
                # Hard links are hashed once. A file system without them may give all files one inode number.
                identity = facts.st_ino if facts.st_ino and facts.st_nlink > 1 else path
                if identity not in hashed:
                    info = describe_file(file)
                    hashed[identity] = Stored(info.size, info.sha256)
                found[path] = hashed[identity]
        return found

    @contextmanager
    def _replacing(self, path: str) -> Iterator[Path]:
        target = self._locate(path)
        # It is outside every generation, so that a kill leaves none with a stray file.
        temporary = self._root / GENERATIONS / f".{uuid4().hex}.tmp"
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            yield temporary
            files.sync(temporary)
            temporary.replace(target)
            for parent in Path(path).parents:
                files.sync(self._root / parent)
        except FileNotFoundError as error:
            raise Conflict(f"{self.name} changed while {path} was written", "retry") from error
        finally:
            temporary.unlink(missing_ok=True)

    def put(self, path: str, local: Path) -> None:
        # A link would let damage to the index reach the remote that is there to repair it.
        with self._errors(), self._replacing(path) as temporary:
            shutil.copyfile(local, temporary)

    def copy(self, source: str, path: str) -> None:
        with self._errors(), self._replacing(path) as temporary:
            files.link_or_copy(self._locate(source), temporary)

    def swap(self, pointer: bytes) -> None:
        with self._errors():
            try:
                with FileLock(self._root / PUBLISH_LOCK, timeout=TIMEOUT_SECONDS, preserve_lock_file=True):
                    if Remote.head(self) != self._pointer_read:
                        raise Conflict(f"{self.name} changed meanwhile", "retry")
                    files.write_atomically(self._root / POINTER, pointer)
            except Timeout as error:
                raise Conflict(
                    f"another process is publishing to {self.name}", "retry when it ends"
                ) from error

    def delete(self, paths: list[str]) -> None:
        for path in paths:
            with self._errors():
                self._locate(path).unlink(missing_ok=True)
            with suppress(OSError):  # A directory that is not empty stays.
                for parent in Path(path).parents[:-2]:  # The last two are `generations` and the root.
                    (self._root / parent).rmdir()
