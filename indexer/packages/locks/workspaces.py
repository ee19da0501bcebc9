"""A workspace is several projects that share one lock file, in the folder of their root."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from indexer.config.parents import could_be_planted, upwards
from indexer.errors import DocdeltaError, Refused
from indexer.packages.locks.files import find_file

Patterns = Callable[[Path], tuple[Path, Sequence[str]] | None]
"""It returns the file that makes a folder a workspace's root, and its globs. One with `!` leaves out."""


def members(root: Path, patterns: Sequence[str], manifest: str) -> list[Path]:
    """Return the folders that the globs name and that have a manifest."""
    found: set[Path] = set()
    for pattern in patterns:
        if not pattern.startswith("!"):
            found.update(_matching(root, _parts(pattern)))
    return sorted(
        folder
        for folder in found - {root}
        if _is_member(folder.relative_to(root), patterns) and find_file(folder, manifest)
    )


def root_of(folder: Path, patterns_at: Patterns) -> Path:
    """Return the root of the workspace that has the folder as a member, or else the folder itself."""
    for parent in list(upwards(folder))[1:]:
        declared = None
        with suppress(DocdeltaError):  # A damaged file further up may have nothing to do with this project.
            declared = patterns_at(parent)
        if declared and _is_member(folder.relative_to(parent), declared[1]):
            if could_be_planted(declared[0]):
                raise Refused(
                    f"{declared[0]} claims {folder.name} for its workspace, and other users can write to it",
                    f"if it is yours, name the manifest in {parent} instead",
                )
            return parent
    return folder


def _parts(pattern: str) -> list[str]:
    return [part for part in pattern.removeprefix("!").replace("\\", "/").split("/") if part not in ("", ".")]


def _is_member(relative: Path, patterns: Sequence[str]) -> bool:
    fitting = [pattern for pattern in patterns if _fits(relative.parts, _parts(pattern))]
    return bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)


def _fits(names: Sequence[str], parts: Sequence[str]) -> bool:
    reached = {0}  # These are the numbers of names that the parts so far can stand for.
    for part in parts:
        if part == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
    return len(names) in reached


def _matching(root: Path, parts: Sequence[str]) -> set[Path]:
    """This never enters installed packages or follows a link, as `Path.glob` would."""
    reached = {root}
    for part in parts:
        if part == "**":
            pending = list(reached)
            while pending:
                children = set(_subfolders(pending.pop(), "*")) - reached
                reached |= children
                pending += children
        else:
            reached = {child for folder in reached for child in _subfolders(folder, part)}
    return reached


def _subfolders(folder: Path, pattern: str) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            is_hidden = entry.name.startswith(".") and not pattern.startswith(".")
            is_wanted = not is_hidden and entry.name != "node_modules" and fnmatchcase(entry.name, pattern)
            if is_wanted and entry.is_dir(follow_symlinks=False):
                yield Path(entry.path)
