"""pip's requirements files, with those that they include."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from indexer.config.dependency_files import manifest_name, project_folder
from indexer.config.parents import upwards
from indexer.errors import Refused
from indexer.packages.locks.dependency import PATH, Dependency
from indexer.packages.locks.files import damaged, read_text
from indexer.packages.locks.specifiers import from_indexes, origin_of, parse_requirement
from indexer.packages.names import is_name, normalise

MAX_FILES = 100

_OPTION = re.compile(r"(--[\w-]+|-\w)[\s=]*(.*)")
_COMMENT = re.compile(r"(?:^|\s)#(.*)")
_LOCATION = re.compile(r"[.~/\\$]|[\w+.-]+:|[\w.-]+[/\\]|[^\s@]+\.(?:whl|zip|tar\.gz|tgz)(?:[\s\[;]|$)")
_NAME_IN_LOCATION = re.compile(r"[#&]egg=([\w.-]+)|(?:^|[/\\])([\w.]+)-\d[^/\\]*\.whl")


@dataclass
class _Line:
    number: int
    text: str
    comments: list[str]
    """These are its own comment and the indented ones below it, where a compiler says who needs it."""


@dataclass
class _Reading:
    folder: Path
    listed: list[tuple[Dependency, list[str]]] = field(default_factory=list)
    constraints: dict[str, Dependency] = field(default_factory=dict)
    index: str | None = None
    extra_indexes: list[str] = field(default_factory=list)
    has_no_index: bool = False
    local_archives: list[str] = field(default_factory=list)
    seen: set[tuple[Path, bool]] = field(default_factory=set)


def read(path: Path) -> list[Dependency]:
    """Of a compiled file, only what its source named is direct."""
    reading = _read_all(path)
    compiled = path.with_suffix(".txt")
    if path.suffix.lower() == ".in" and compiled.is_file():
        reading.constraints |= pins(compiled)
    names = {dependency.name for dependency, _ in reading.listed}
    direct = [dependency for dependency, needers in reading.listed if not needers or not names >= {*needers}]
    # A package may be listed once for each platform.
    here = {dependency.name for dependency in direct if not dependency.is_optional}
    return [_settled(each, reading) for each in direct if not (each.is_optional and each.name in here)]


def pins(path: Path) -> dict[str, Dependency]:
    """Return all that the file lists by name, as a lock file would."""
    reading = _read_all(path)
    ordered = sorted((dependency for dependency, _ in reading.listed), key=lambda each: not each.is_optional)
    return {dependency.name: _settled(dependency, reading) for dependency in ordered}


def constrained(dependency: Dependency, constraint: Dependency | None) -> Dependency:
    if constraint is None or dependency.private:
        return dependency
    dependency = replace(dependency, private=constraint.private)
    if dependency.indexes == (None,):
        dependency = replace(dependency, indexes=constraint.indexes)
    if dependency.pinned:
        return dependency
    both = ",".join(filter(None, (dependency.range, constraint.range)))
    return replace(dependency, range=both, pinned=constraint.pinned, pinned_in=constraint.pinned_in)


def _settled(dependency: Dependency, reading: _Reading) -> Dependency:
    archive = f"{dependency.name}-"
    is_local = any(
        name.startswith(archive) and name.removeprefix(archive)[:1].isdigit()
        for name in reading.local_archives
    )
    if reading.has_no_index or is_local:
        dependency = replace(dependency, private=dependency.private or PATH)
    # An extra index is asked first, so that the main one never hears of a package that it holds.
    dependency = from_indexes(dependency, [*reading.extra_indexes, reading.index])
    return constrained(dependency, reading.constraints.get(dependency.name))


def _read_all(path: Path) -> _Reading:
    reading = _Reading(project_folder(path))
    _read_file(path, reading, is_constraint=False)
    return reading


def _read_file(path: Path, reading: _Reading, is_constraint: bool) -> None:
    if (path.resolve(), is_constraint) in reading.seen:
        return
    reading.seen.add((path.resolve(), is_constraint))
    if len(reading.seen) > MAX_FILES:
        raise damaged(path, f"it is one of over {MAX_FILES} files that include each other")
    _require_allowed(path, reading.folder)
    for line in _lines(read_text(path)):
        text = line.text
        if option := _OPTION.match(text):
            text = option[2].strip("\"'")
            if option[1] not in ("-e", "--editable"):
                _apply(option[1], text, path, reading, is_constraint)
                continue
        try:
            dependency = _parse(text, path, reading.folder)
        except ValueError as error:
            raise damaged(path, f"line {line.number} is no requirement") from error
        if dependency and option:
            dependency = replace(dependency, private=dependency.private or PATH)
        if dependency and is_constraint:
            if not dependency.is_optional:
                reading.constraints[dependency.name] = dependency
        elif dependency:
            reading.listed.append((dependency, _needers(line.comments)))


def _require_allowed(path: Path, folder: Path) -> None:
    """A file's lines are sent to an index as names, so a stranger's file must not include any file at all."""
    target = path.resolve()
    tops = [top for top in upwards(folder.resolve()) if (top / ".git").exists()] or [folder.resolve()]
    is_inside = target.is_relative_to(tops[0]) and target.suffix.lower() in (".txt", ".in", ".pip", ".lock")
    if not (is_inside or manifest_name(target) or "constraints" in target.name.lower()):
        raise Refused(
            f"{path} is included, but is not known for a requirements file", "put `requirements` in its name"
        )


def _apply(option: str, value: str, path: Path, reading: _Reading, is_constraint: bool) -> None:
    if option in ("-r", "--requirement", "-c", "--constraint"):
        adds_nothing = is_constraint or option in ("-c", "--constraint")
        if "://" not in value:
            _read_file(path.parent / value.replace("\\", "/"), reading, adds_nothing)
        elif not adds_nothing:
            raise Refused(f"{path} includes a URL, which is not fetched", "include a copy of that file")
    elif option in ("-i", "--index-url"):
        reading.index = value
    elif option == "--extra-index-url":
        reading.extra_indexes.append(value)
    elif option == "--no-index":
        reading.has_no_index = True
    elif option in ("-f", "--find-links") and origin_of(value) == PATH:
        folder = path.parent / value.removeprefix("file://")
        reading.local_archives += [normalise("pypi", archive.name) for archive in folder.glob("*")]


def _parse(text: str, path: Path, folder: Path) -> Dependency | None:
    """A path or a URL that gives no name, such as `-e .`, is passed over."""
    text = re.split(r"\s--?[a-zA-Z]", text)[0]
    if not _LOCATION.match(text):
        return parse_requirement(text, path, folder)
    named = _NAME_IN_LOCATION.search(text)
    if named and is_name("pypi", name := named[1] or named[2]):
        return Dependency("pypi", normalise("pypi", name), folder, private=origin_of(text))
    return None


def _lines(text: str) -> Iterator[_Line]:
    line, is_continued = None, False
    for number, raw in enumerate(text.split("\n"), 1):
        code, *comment = _COMMENT.split(raw, maxsplit=1)[:2]
        code = code.strip()
        if line and (is_continued or (not code and comment and raw[0].isspace())):
            line.text = f"{line.text} {code.rstrip(chr(92))}".strip()
            line.comments += comment
        else:
            if line and line.text:
                yield line
            line = _Line(number, code.rstrip("\\").strip(), comment)
        is_continued = code.endswith("\\")
    if line and line.text:
        yield line


def _needers(comments: list[str]) -> list[str]:
    """Return what follows `via`: packages, and the files that name it, such as `-r requirements.in`."""
    lines = [comment.strip() for comment in comments]
    for at, line in enumerate(lines):
        if line == "via" or line.startswith("via "):
            needers = [part.strip() for each in (line[3:], *lines[at + 1 :]) for part in each.split(",")]
            return [normalise("pypi", each) for each in needers if each and not each.startswith("-c ")]
    return []
