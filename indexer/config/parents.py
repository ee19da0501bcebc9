"""Which of a folder's parents may speak for it. Nobody named their files, so nobody has vouched for them."""

import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path


def upwards(folder: Path) -> Iterator[Path]:
    """Yield a folder and its parents, up to the top of its git repository, but not the home directory."""
    yield folder
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 - Path's raises if there is none.
    for parent in folder.parents:
        if os.path.lexists(folder / ".git") or home in (folder, parent):
            return
        yield parent
        folder = parent


def could_be_planted(path: Path) -> bool:
    """Whether another user could have written the file, or put it where it is."""
    target = path.resolve()
    if sys.platform == "win32":
        return not target.is_relative_to(Path.home())
    return not all(map(_is_only_ours, {path, path.parent, target, target.parent}))


def _is_only_ours(path: Path) -> bool:
    found = path.lstat()
    if found.st_uid not in (os.geteuid(), 0):
        return False
    if stat.S_ISLNK(found.st_mode):
        return True
    if found.st_mode & stat.S_IWOTH:
        return False
    return not found.st_mode & stat.S_IWGRP or _is_own_group(found.st_gid)


def _is_own_group(number: int) -> bool:
    """Many systems give each user a group of their own, and let that group write to every new file."""
    import grp
    import pwd

    try:
        group, user = grp.getgrgid(number), pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return False
    return group.gr_name == user and set(group.gr_mem) <= {user}
