"""Paths among a project's files. They have forward slashes and none at the end, and the root is empty."""

import posixpath
from collections.abc import Iterator


def join(folder: str, *parts: str) -> str:
    """The result starts with `..` or a slash if it leads out of the root."""
    path = posixpath.normpath(posixpath.join(folder, *(part.replace("\\", "/") for part in parts)))
    return "" if path == "." else path


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def is_inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(folder + "/")


def relative(path: str, folder: str) -> str:
    """`path` is inside `folder`."""
    return path[len(folder) + 1 :] if folder else path


def as_key(path: str, source: str) -> str:
    """The way from the source's folder to a path, which starts with `..` if that is outside it."""
    return posixpath.relpath(f"/{path}", f"/{source}") if source else path


def upwards(folder: str) -> Iterator[str]:
    """The folder, and each one above it as far as the root."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""
