"""An index: a directory of generations, a pointer to the active one, and one writer at a time."""

import shutil
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from indexer.errors import Busy, Damaged, DocdeltaError, NotFound, Refused
from indexer.generations import files, own_files
from indexer.generations.manifest import (
    FORMAT,
    MANIFEST,
    MODEL,
    POINTER,
    FileInfo,
    GenerationId,
    Manifest,
    Pointer,
    decode,
    describe_file,
    encode,
    parse_manifest,
    pointer_to,
)
from indexer.generations.state import STATE, State, remember

LOCK = "docdelta.lock"
PUBLISH_LOCK = ".publish.lock"
HISTORY = "history.json"
STRAY = "not in the manifest"

Sound = set[tuple[int, int, FileInfo]]
"""These files, by device and inode, were just hashed, so other links to them need not be."""


class _History(Struct, kw_only=True):
    format: int = FORMAT
    replaced: list[GenerationId] = []
    """Generations that were once active here, newest first."""


def check_readable(manifest: Manifest) -> None:
    """Refuse a generation that the installed LanceDB would misread: an old one ignores a newer FTS index."""
    from importlib.metadata import version

    from packaging.version import InvalidVersion, Version

    installed = version("lancedb")
    with suppress(InvalidVersion):
        if Version(manifest.min_lancedb) <= Version(installed):
            return
    raise DocdeltaError(
        f"the generation needs lancedb {manifest.min_lancedb}, and {installed} is installed; upgrade docdelta"
    )


def is_intact(path: Path, info: FileInfo, sound: Sound | None = None) -> bool:
    """Whether a path is a regular, readable file with the given size and hash."""
    try:
        found = path.lstat()
        identity = found.st_dev, found.st_ino, info
        if sound and identity in sound:
            return True
        if not (stat.S_ISREG(found.st_mode) and found.st_size == info.size and describe_file(path) == info):
            return False
    except OSError:
        return False
    # A file system without hard links may give all files one inode number.
    if sound is not None and found.st_ino and found.st_nlink > 1:
        sound.add(identity)
    return True


@dataclass(frozen=True)
class Generation:
    id: str
    path: Path
    manifest: Manifest

    @property
    def lineage(self) -> tuple[str, ...]:
        """Its ID, then those of its ancestors."""
        return (self.id, *self.manifest.ancestors)

    @property
    def edition(self) -> str:
        """The ID of the generation that first had its pages. In history, a copy counts as its original."""
        return self.manifest.copy_of or self.id

    @property
    def aliases(self) -> tuple[str, ...]:
        """Its ID, then those of the generations that it is a copy of."""
        lineage = self.lineage
        return lineage[: lineage.index(self.edition) + 1] if self.edition in lineage else (self.id,)

    def is_whole(self, manifest: bytes) -> bool:
        """Whether it is on disk and undamaged, with this manifest."""
        path = self.path / MANIFEST
        return path.is_file() and path.read_bytes() == manifest and not self.damage()

    def damage(self, sound: Sound | None = None) -> dict[str, str]:
        """Hash every file; return what is wrong, by path."""
        expected, present = self.manifest.files, set(files.list_files(self.path)) - {MANIFEST}
        strays = (name for name in sorted(present - expected.keys()) if not files.is_litter(name))
        found = dict.fromkeys(strays, STRAY)
        for name, info in expected.items():
            if name not in present:
                found[name] = "missing"
            elif not is_intact(self.path / name, info, sound):
                found[name] = "altered"
        return found


@dataclass(frozen=True)
class Index:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def pending(self) -> Path:
        return self.path / "pending"

    @property
    def incoming(self) -> Path:
        """Finished files of a download that has not, named by their hashes."""
        return self.path / "incoming"

    @property
    def generations(self) -> Path:
        return self.path / "generations"

    def held(self) -> list[str]:
        """The IDs of the generations on disk."""
        folders = self.generations.glob("[0-9a-f]" * 16)
        return sorted(
            path.name for path in folders if (path / MODEL).exists() or own_files.in_generation(path)
        )

    def is_published_folder(self) -> bool:
        """Whether this is a remote. It can be searched like an index, but only `publish` may write to it."""
        if (self.path / PUBLISH_LOCK).exists():
            # Release 0.2 let a published folder be updated or downloaded into, which made it an index.
            with suppress(DocdeltaError):
                state = self.state()
                return not (state.settings or state.remote)
            return True
        has_local_files = any((self.path / name).exists() for name in (LOCK, STATE, HISTORY))
        with suppress(DocdeltaError, OSError):
            return not has_local_files and self.generations.is_dir() and self.pointer() is not None
        return False

    def history(self) -> list[str]:
        """Generations that were once active here, newest first. It only orders clean-up and rollback."""
        with suppress(FileNotFoundError, DocdeltaError):
            return decode((self.path / HISTORY).read_bytes(), _History, HISTORY).replaced
        return []

    def just_rolled_back(self, state: State) -> str | None:
        """Return the generation that was active last, if a rollback left it."""
        history = self.history() if state.rolled_back else []
        return history[0] if history and history[0] in state.rolled_back else None

    def pointer(self) -> Pointer | None:
        try:
            return decode((self.path / POINTER).read_bytes(), Pointer, self.path / POINTER)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def generation(self, generation: str) -> Generation:
        path = self.generations / generation
        try:
            data = (path / MANIFEST).read_bytes()
        except FileNotFoundError as error:
            raise Damaged(f"{self.name} has no generation {generation}", "download it again") from error
        return Generation(generation, path, parse_manifest(data, generation, path / MANIFEST))

    def active(self) -> Generation | None:
        pointer = self.pointer()
        return self.generation(pointer.generation) if pointer else None

    def require_active(self) -> Generation:
        if active := self.active():
            return active
        raise NotFound(f"there is no index at {self.path}", "run `docdelta update` or `docdelta download`")

    def finished(self) -> Generation | None:
        """Return the active generation or, while that is unfinished, the one that it adds sources to."""
        active = self.active()
        if active is None or not active.manifest.waiting:
            return active
        return self.generation(active.manifest.ancestors[0]) if active.manifest.ancestors else None

    def is_unfinished(self, generation: str) -> bool:
        """Such a generation only stands in for the one that is being built, and is no part of history."""
        with suppress(DocdeltaError, OSError):
            return self.generation(generation).manifest.waiting > 0
        return False

    def state(self) -> State:
        path = self.path / STATE
        try:
            return decode(path.read_bytes(), State, path) if path.exists() else State()
        except DocdeltaError as error:
            raise Damaged(f"{path} is damaged or from a newer release", "delete it, or upgrade") from error

    def save_state(self, state: State) -> None:
        files.write_atomically(self.path / STATE, encode(replace(state, format=FORMAT)))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Every writer holds this before it reads the pointer. A failed first run leaves no directory."""
        from filelock import FileLock, Timeout

        self._refuse_foreign_directory()
        created = [path for path in (self.path, *self.path.parents) if not path.exists()]
        self.path.mkdir(parents=True, exist_ok=True)
        found = set(self.path.iterdir())
        lock = FileLock(self.path / LOCK, preserve_lock_file=True)
        try:
            lock.acquire(blocking=False)
        except Timeout as error:
            raise Busy(f"another process is writing to {self.name}", "retry when it ends") from error
        try:
            for name in own_files.SCRATCH_FOLDERS:
                own_files.clear(self.path / name)
            yield
        finally:
            with suppress(OSError):
                if not (self.path / POINTER).exists():
                    self._leave_as_found(found, created)
            lock.release()

    def _leave_as_found(self, found: set[Path], created: list[Path]) -> None:
        """If a run made nothing but its lock and empty folders, take those away again."""
        made = set(self.path.iterdir()) - found
        if all(path.name == LOCK or (path.is_dir() and not files.list_files(path)) for path in made):
            for path in sorted(made, key=Path.is_file):
                files.remove(path)
            for path in created:
                path.rmdir()

    def _refuse_foreign_directory(self) -> None:
        if self.path.is_file():
            raise DocdeltaError(f"{self.path} is a file; give --index a directory")
        if self.is_published_folder():
            raise Refused(
                f"{self.path} is a published folder and no index, so only `publish` changes it",
                f"work on a copy, which `docdelta download {self.path} --index NAME` makes",
            )
        names = {path.name for path in self.path.glob("[!.]*") if not files.is_litter(path.name)}
        # A scheduled job restores a saved `pending/` into an empty folder.
        names -= {self.pending.name, "lost+found"}
        is_index = LOCK in names or ({POINTER, self.generations.name} <= names and names & {STATE, HISTORY})
        if names and not is_index:
            raise DocdeltaError(f"{self.path} holds other files and is no index; choose another --index")

    @contextmanager
    def scratch(self, name: str) -> Iterator[Path]:
        """Give the holder of the lock an empty directory, and delete it afterwards."""
        path = self.path / own_files.SCRATCH / name
        files.remove(path)
        path.mkdir(parents=True)
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)
            own_files.remove_if_empty(path.parent)

    def staging(self) -> AbstractContextManager[Path]:
        """A fresh directory in which to build a generation."""
        return self.scratch("staging")

    def commit(self, staged: Path, manifest: bytes) -> Generation:
        """Make a staged directory the active generation: data, then manifest, then pointer."""
        pointer = self.store(staged, manifest)
        self.activate(pointer)
        return self.generation(pointer.generation)

    def store(self, staged: Path, manifest: bytes) -> Pointer:
        """Make a staged directory a generation, without pointing at it.

        Where the generation is already on disk, this repairs it.
        """
        pointer = pointer_to(manifest)
        for path in (*staged.rglob("*"), staged):
            files.sync(path)
        files.write_atomically(staged / MANIFEST, manifest)
        target = self.generations / pointer.generation
        self.generations.mkdir(exist_ok=True)
        if target.exists():
            _repair(self.path, target, staged)
        else:
            staged.rename(target)
        files.sync(self.generations)
        return pointer

    def activate(self, pointer: Pointer) -> None:
        """Point at a generation that is whole and on disk."""
        with suppress(DocdeltaError):
            if (old := self.pointer()) == pointer:
                return
            if old and not self.is_unfinished(old.generation):
                self._save_history(remember(old.generation, self.history()))
        files.write_atomically(self.path / POINTER, encode(pointer))
        # The history leaves out the active generation, so that a lost pointer can be put back.
        with suppress(DocdeltaError, OSError):
            if pointer.generation in (history := self.history()):
                self._save_history([each for each in history if each != pointer.generation])

    def _save_history(self, replaced: list[str]) -> None:
        files.write_atomically(self.path / HISTORY, encode(_History(replaced=replaced)))


def _repair(root: Path, target: Path, staged: Path) -> None:
    """Go file by file, so that the generation is never absent and no sound file is ever missing."""
    wanted = files.list_files(staged)
    for name in set(files.list_files(target)) - set(wanted):
        if own_files.is_generation_file(name) or files.is_litter(name):
            (target / name).unlink()
        else:
            own_files.set_aside(root, target / name)
    for name in wanted:
        path = target / name
        if path.is_dir():
            files.remove(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        (staged / name).replace(path)
        files.sync(path.parent)
