"""Durable file operations."""

import errno
import os
import shutil
from pathlib import Path

_LITTER = frozenset({".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory", "icon\r"})


def sync(path: Path) -> None:
    """Flush a file, or a directory's entries, to disk. Windows can do neither through a read handle."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file through a new inode, so that readers and hard links see the old or the new, whole."""
    temporary = path.with_name(f".{path.name}.tmp")
    temporary.unlink(missing_ok=True)
    try:
        temporary.write_bytes(data)
        sync(temporary)
        temporary.replace(path)
    except OSError:
        temporary.unlink(missing_ok=True)
        raise
    sync(path.parent)


def link_or_copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source)
    except FileExistsError:
        raise  # A copy would write through to whatever the target is linked with.
    except OSError:
        shutil.copyfile(source, target)


def list_files(root: Path) -> list[str]:
    """Everything under a directory but directories, as sorted relative paths with forward slashes."""
    found = (path for path in root.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(root).as_posix() for path in found)


def is_litter(path: str) -> bool:
    """Whether a file is one that a desktop leaves in any folder that it shows or copies."""
    name = path.rpartition("/")[2].lower()
    return name in _LITTER or name.startswith("._") or "/@eaDir/" in f"/{path}"


def has_hard_links(folder: Path) -> bool:
    probe, link = folder / ".probe", folder / ".link"
    probe.touch()
    try:
        link.hardlink_to(probe)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    finally:
        probe.unlink()
    link.unlink()
    return True


def remove(path: Path) -> None:
    """Delete whatever is at a path, if anything, without following a link."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def disk_usage(root: Path) -> int:
    """The bytes under a directory, counting hard links once."""
    stats = ((root / name).lstat() for name in list_files(root))
    return sum({stat.st_ino: stat.st_size for stat in stats}.values())
