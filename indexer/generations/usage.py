"""How much disk some files take. Generations and indexes share files through hard links."""

import os
import stat
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

_Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Usage:
    bytes: int
    """Each file counts once, however many names it has."""
    shared: int
    """This many of the bytes also have a name somewhere else, so deleting these paths would not free them."""

    @classmethod
    def of(cls, *paths: _Path) -> Self:
        """Measure files and folders that do not lie in one another."""
        names: Counter[tuple[int, int]] = Counter()
        distinct = {}
        for path in paths:
            for found in _files(path):
                names[found.st_dev, found.st_ino] += 1
                distinct[found.st_dev, found.st_ino] = found
        shared = sum(found.st_size for key, found in distinct.items() if found.st_nlink > names[key])
        return cls(sum(found.st_size for found in distinct.values()), shared)


def _files(path: _Path) -> Iterator[os.stat_result]:
    """Links are not followed. What cannot be read, or goes meanwhile, counts as nothing."""
    try:
        found = os.lstat(path)
        inside = [entry.path for entry in os.scandir(path)] if stat.S_ISDIR(found.st_mode) else None
    except OSError:
        return
    if inside is None:
        yield found
    for each in inside or ():
        yield from _files(each)
