"""pip's requirements files, with those that they include."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from indexer.config.dependency_files import manifest_name, project_folder
from indexer.config.parents import upwards
from indexer.errors import Refused
from indexer.packages.locks.dependency import FLAT, PATH, Dependency
from indexer.packages.locks.files import damaged, read_text
from indexer.packages.locks.specifiers import from_indexes, origin_of, parse_requirement, require_readable
from indexer.packages.names import is_name, normalise

MAX_FILES = 100

_OPTION = re.compile(r"(--[\w-]+|-\w)[\s=]*(.*)")
_NEXT_OPTION = re.compile(r"\s+(?=--?[a-zA-Z])")
_SHORT_OPTIONS = {
    "-r": "--requirement",
    "-c": "--constraint",
    "-e": "--editable",
    "-i": "--index-url",
    "-f": "--find-links",
}
_LONG_OPTIONS = (*_SHORT_OPTIONS.values(), "--extra-index-url", "--no-index", "--pypi-url")
_HASH = re.compile(r"\s--hash[\s=]+[\"']?(\w+:[0-9a-fA-F]+)")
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
    flat_indexes: list[str] = field(default_factory=list)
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
    dependency = replace(
        dependency, private=constraint.private, problem=dependency.problem or constraint.problem
    )
    if dependency.indexes == (None,):
        dependency = replace(dependency, indexes=constraint.indexes)
    if dependency.pinned:
        return replace(dependency, hashes=dependency.hashes or constraint.hashes)
    both = ",".join(filter(None, (dependency.range, constraint.range)))
    dependency = replace(dependency, range=both, hashes=constraint.hashes)
    return replace(dependency, pinned=constraint.pinned, pinned_in=constraint.pinned_in)


def _settled(dependency: Dependency, reading: _Reading) -> Dependency:
    # The main index is asked last, so that it never hears of a package that another holds.
    others = [] if reading.has_no_index else [*reading.extra_indexes, reading.index]
    dependency = from_indexes(dependency, [*reading.flat_indexes, *others], reading.folder)
    return constrained(dependency, reading.constraints.get(dependency.name))


def _read_all(path: Path) -> _Reading:
    reading = _Reading(project_folder(path))
    _read_file(path, reading, is_constraint=False)
    require_readable(path, [dependency for dependency, _ in reading.listed])
    return reading


def _read_file(path: Path, reading: _Reading, is_constraint: bool) -> None:
    if (path.resolve(), is_constraint) in reading.seen:
        return
    reading.seen.add((path.resolve(), is_constraint))
    if len(reading.seen) > MAX_FILES:
        raise damaged(path, f"it is one of over {MAX_FILES} files that include each other")
    _require_allowed(path, reading.folder)
    for line in _lines(read_text(path)):
        # One line may have several options, or a requirement and then its own.
        text, *rest = _NEXT_OPTION.split(line.text)
        option, value = _option(text)
        if option == "--editable":
            text = value
        elif option:
            for each in (text, *rest):
                _apply(*_option(each), path, reading, is_constraint)
            continue
        dependency = _parse(text, path, reading.folder, f"line {line.number}")
        if dependency and option:
            dependency = replace(dependency, private=dependency.private or PATH)
        if dependency and dependency.pinned:
            hashes = tuple((dependency.pinned[0], each.lower()) for each in _HASH.findall(line.text))
            dependency = replace(dependency, hashes=hashes)
        if dependency and is_constraint:
            if not dependency.is_optional:
                reading.constraints[dependency.name] = dependency
        elif dependency:
            reading.listed.append((dependency, _needers(line.comments)))


def _option(text: str) -> tuple[str, str]:
    """Return an option's full name, of which pip also takes the start, and its value."""
    match = _OPTION.match(text)
    if match is None:
        return "", text
    written = _SHORT_OPTIONS.get(match[1], match[1])
    return next((name for name in _LONG_OPTIONS if name.startswith(written)), written), match[2].strip("\"'")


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
    if option in ("--requirement", "--constraint"):
        adds_nothing = is_constraint or option == "--constraint"
        if "://" not in value:
            _read_file(path.parent / value.replace("\\", "/"), reading, adds_nothing)
        elif not adds_nothing:
            raise Refused(f"{path} includes a URL, which is not fetched", "include a copy of that file")
    elif option in ("--index-url", "--pypi-url"):
        reading.index = value
    elif option == "--extra-index-url":
        reading.extra_indexes.append(value)
    elif option == "--no-index":
        reading.has_no_index = True
    elif option == "--find-links":
        # As in pip, a folder beside the file comes before one in the project.
        beside = path.parent / value
        is_beside = os.path.exists(beside)  # noqa: PTH110 - Path.exists can raise
        reading.flat_indexes.append(FLAT + (str(beside.absolute()) if is_beside else value))


def _parse(text: str, path: Path, folder: Path, place: str) -> Dependency | None:
    """A path or a URL that gives no name, such as `-e .`, is passed over."""
    if not _LOCATION.match(text):
        return parse_requirement(text, path, folder, place)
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
