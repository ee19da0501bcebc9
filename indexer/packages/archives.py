"""Read a package's archive, which is untrusted. None of its names ever becomes a path on this machine."""

import gzip
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, NamedTuple

from indexer.content.pages import MAX_PAGE_BYTES
from indexer.errors import Damaged, DocdeltaError, Refused
from indexer.packages.bundle import may_be_useful
from indexer.packages.store import Store
from indexer.text.decoding import BYTE_ORDER_MARKS
from indexer.text.lines import one_line

MAX_ARCHIVE_BYTES = 300_000_000
MAX_UNPACKED_BYTES = 1_500_000_000
MAX_MEMBERS = 100_000
MAX_PATH = 1000
MAX_HEADER_BYTES = 1_000_000

_UNSAFE = re.compile(r"\A(?:/|[A-Za-z]:)|(?:\A|/)\.\.(?:/|\Z)|[\x00-\x1f]")
_BROKEN = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, ValueError)
_REPORT = "choose another version, and tell the package's authors"


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None
    """It is None for a folder, a link or a device, none of which is ever followed."""


def is_wanted(path: str, size: int) -> bool:
    return size <= MAX_PAGE_BYTES and may_be_useful(path) and "/node_modules/" not in f"/{path}"


def unpack(
    archive: IO[bytes], name: str, store: Store, wants: Callable[[str, int], bool] = is_wanted
) -> dict[str, str]:
    """Put an archive's text files in the store, and return their IDs by path. `name` is its file's name.

    Every archive but a wheel has one folder around its files, which the paths leave out.
    """
    members = _zip_members if name.endswith((".whl", ".zip")) else _tar_members
    ids = {}
    try:
        # All names and sizes are checked first, so that a bad archive leaves nothing in the store.
        _check(members(archive), name)
        for member in members(archive):
            steps = [step for step in member.name.replace("\\", "/").split("/") if step not in ("", ".")]
            path = "/".join(steps if name.endswith(".whl") else steps[1:])
            path = path.encode(errors="replace").decode()
            if path and member.open and wants(path, member.size) and (file := member.open()):
                with file:
                    data = file.read(member.size)
                if b"\0" not in data or data.startswith(BYTE_ORDER_MARKS):
                    ids[path] = store.add(data)
    except (*_BROKEN, RuntimeError) as error:  # zipfile raises the last for an encrypted file.
        raise Damaged(f"the archive {name} cannot be read ({one_line(str(error))[:100]})", _REPORT) from error
    return ids


def too_large(name: str, limit: str) -> DocdeltaError:
    return Refused(
        f"the archive {name} is past the limit of {limit}", "install the package, so that it is read in place"
    )


def _check(members: Iterator[_Member], name: str) -> None:
    total = 0
    for count, member in enumerate(members, 1):
        total += member.size
        if len(member.name) > MAX_PATH or member.size < 0 or _UNSAFE.search(member.name.replace("\\", "/")):
            raise Refused(f"the archive {name} has an unsafe path, {member.name[:100]!a}", _REPORT)
        if total > MAX_UNPACKED_BYTES:
            raise too_large(name, f"{MAX_UNPACKED_BYTES / 1e9:g} GB unpacked")
        if count > MAX_MEMBERS:
            raise too_large(name, f"{MAX_MEMBERS:,} files")


def _zip_members(archive: IO[bytes]) -> Iterator[_Member]:
    archive.seek(0)
    # zipfile reads all names into memory at once, so their marks are counted first.
    marks = sum(block.count(b"PK\1\2") for block in iter(partial(archive.read, 1 << 20), b""))
    if marks > 2 * MAX_MEMBERS:
        raise ValueError(f"it has over {MAX_MEMBERS:,} files")
    with zipfile.ZipFile(archive) as zipped:
        for info in zipped.infolist():
            # zipfile cannot bound what the other methods inflate to.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is not compressed with deflate")
            is_file = not info.is_dir() and not stat.S_ISLNK(info.external_attr >> 16)
            yield _Member(info.filename, info.file_size, partial(zipped.open, info) if is_file else None)


class _BoundedHeader(tarfile.TarInfo):
    """tarfile reads a long name or an extended header into memory, whatever size it states."""

    def _proc_member(self, tar: tarfile.TarFile) -> tarfile.TarInfo:  # This is its hook for subclasses.
        is_header = self.type in b"LKxXg"
        if is_header and self.size > MAX_HEADER_BYTES:
            raise ValueError("a header is too long")
        return super()._proc_member(tar)  # type: ignore[misc, no-any-return]


def _tar_members(archive: IO[bytes]) -> Iterator[_Member]:
    archive.seek(0)
    with tarfile.open(fileobj=archive, tarinfo=_BoundedHeader) as tar:
        for info in tar:
            yield _Member(info.name, info.size, partial(tar.extractfile, info) if info.isreg() else None)
