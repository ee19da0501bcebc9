"""Find a package among those that a project has installed."""

import csv
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from indexer.packages.bundle import Bundle, may_be_useful
from indexer.packages.metadata import read_package_json
from indexer.packages.names import Registry, Wanted, normalise
from indexer.packages.surroundings import active_environments
from indexer.text.decoding import decode_unicode

_VERSION = re.compile(r"\w[\w.+!-]{0,100}", re.ASCII)


@dataclass(frozen=True)
class Installed:
    registry: Registry
    version: str
    path: Path
    """This is its `.dist-info` folder, or in npm its own."""
    is_direct: bool
    """It came from a path, a URL or a workspace, and not from a registry."""

    def bundle(self) -> Bundle:
        """List its files. Links are not followed, but for those with which an installer shares files."""
        return Bundle(dict(_recorded_files(self.path) if self.registry == "pypi" else _walk(self.path)))


def find_installed(wanted: Wanted) -> Installed | None:
    """Return the copy that the project would import, whatever its version."""
    return next(installed_copies(wanted), None)


def installed_copies(wanted: Wanted) -> Iterator[Installed]:
    """Yield the nearest copy first. A registry's package is no copy of a private one with the same name."""
    is_private = wanted.surroundings is not None and str(wanted) in wanted.surroundings.remembered.private
    return (each for each in _all_copies(wanted) if each.is_direct or wanted.is_private or not is_private)


def find_and_remember(wanted: Wanted) -> Installed | None:
    """Do as `find_installed` does, and let the index remember whether the name is private."""
    nearest = next(_all_copies(wanted), None)
    if nearest is None or wanted.surroundings is None:
        return nearest
    wanted.surroundings.note_installed(str(wanted), place_of(nearest, wanted), is_direct=nearest.is_direct)
    return find_installed(wanted) if str(wanted) in wanted.surroundings.remembered.private else nearest


def place_of(installed: Installed, wanted: Wanted) -> Path:
    """Return the Python environment or the npm project that a copy is installed in."""
    if installed.registry == "npm":
        return project_folders(wanted)[0]
    return next(each.parent for each in installed.path.parents if each.name.lower() == "lib")


def _all_copies(wanted: Wanted) -> Iterator[Installed]:
    for place in _places(wanted):
        if wanted.registry == "npm":
            folder = place if wanted.installed else place / wanted.name
            if found := _npm_package(folder, wanted):
                yield found
            continue
        for name, version, info in _distributions(place):
            if name == wanted.name:
                yield Installed("pypi", version, info, _is_direct(info))


def installed_names(wanted: Wanted) -> list[str]:
    """Return the names of all packages of its registry that the project has installed."""
    if wanted.registry == "pypi":
        return [name for place in _places(wanted) for name, _, _ in _distributions(place)]
    return [
        folder.relative_to(place).as_posix()
        for place in _places(wanted)
        for pattern in ("[!@.]*", "@*/*")
        for folder in place.glob(pattern)
    ]


def project_folders(wanted: Wanted) -> list[Path]:
    """Return the project's folder, and then each one above it."""
    start = (wanted.project or Path.cwd()).absolute()
    return [start, *start.parents]


def no_project() -> Path:
    """Return a folder in which only the user's own settings apply: the top of the file system."""
    return Path(Path.home().anchor)


def environments(wanted: Wanted) -> list[Path]:
    """Return the Python environments that the project may use, the likeliest first."""
    folders = project_folders(wanted)
    found = [folder / name for folder in folders for name in (".venv", "venv")]
    active = wanted.surroundings.remembered.environments if wanted.surroundings else active_environments()
    if chosen := active.get("UV_PROJECT_ENVIRONMENT"):
        found.insert(0, folders[0] / chosen)
    # An environment inside the project comes before an active one, and one above it comes after.
    found[2:2] = [Path(active[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if name in active]
    return list(filter(os.path.isdir, found))


def _places(wanted: Wanted) -> list[Path]:
    if wanted.installed:
        return [wanted.installed]
    if wanted.registry == "npm":
        return [folder / "node_modules" for folder in project_folders(wanted)]
    return [
        place
        for environment in environments(wanted)
        for pattern in ("lib/*/site-packages", "Lib/site-packages")
        for place in sorted(environment.glob(pattern))
    ]


def _distributions(place: Path) -> Iterator[tuple[str, str, Path]]:
    with suppress(OSError):
        for entry in sorted(os.listdir(place)):  # noqa: PTH208 - making a Path of each name is the slow part
            name, _, version = entry.removesuffix(".dist-info").rpartition("-")
            if entry.endswith(".dist-info") and _VERSION.fullmatch(version):
                yield normalise("pypi", name), version, place / entry


def _is_direct(info: Path) -> bool:
    """conda's packages name the folder that they were built in, although they are public."""
    with suppress(OSError):
        if (info / "INSTALLER").read_bytes().strip() == b"conda":
            return False
    return (info / "direct_url.json").exists()


def _npm_package(folder: Path, wanted: Wanted) -> Installed | None:
    try:
        manifest = read_package_json(decode_unicode((folder / "package.json").read_bytes()))
    except OSError:
        return None
    # Under an alias, the folder holds a package of another name.
    if manifest.get("name") != wanted.name and not wanted.is_private:
        return None
    version, real = str(manifest.get("version", "")), folder.resolve()
    is_direct = "node_modules" not in real.parts
    return Installed("npm", version if _VERSION.fullmatch(version) else "0.0.0", real, is_direct)


def _walk(root: Path) -> Iterator[tuple[str, str]]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in ("node_modules", ".git")]
        for place in (Path(folder, name) for name in filter(may_be_useful, names)):
            if place.is_file() and not place.is_symlink():
                yield place.relative_to(root).as_posix().encode(errors="replace").decode(), str(place)


def _recorded_files(info: Path) -> Iterator[tuple[str, str]]:
    """Yield the files that a distribution's RECORD lists, as far as they lie where it is installed."""
    metadata = info / "METADATA"
    # An installer that links files to its cache links them all, so METADATA shows where they really are.
    root = str(metadata.resolve().parent.parent) + os.sep
    listed = {f"{info.name}/METADATA"}
    with suppress(OSError, csv.Error):
        record = decode_unicode((info / "RECORD").read_bytes())
        listed.update(row[0].replace("\\", "/") for row in csv.reader(record.splitlines()) if row)
    for path in sorted(filter(may_be_useful, listed)):
        if "\0" in path or not {"..", ".", ""}.isdisjoint(path.split("/")):
            continue
        place = os.path.realpath(info.parent / path)
        if place.startswith(root) and os.path.isfile(place):  # noqa: PTH113 - Path.is_file can raise
            yield path, place
