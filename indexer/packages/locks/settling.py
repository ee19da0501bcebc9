"""Choose each dependency's version: the locked one, the installed one, or the newest that fits."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from indexer.config.dependency_files import NPM_LOCKS, PYTHON_LOCKS
from indexer.packages.installed import Installed, find_and_remember, place_of
from indexer.packages.locks.dependency import PATH, WORKSPACE, Dependency
from indexer.packages.names import Wanted, is_name
from indexer.packages.surroundings import Surroundings
from indexer.projects.dependencies import digest


@dataclass(frozen=True)
class Need:
    """One version of one package, or the reason to read none."""

    dependency: Dependency
    basis: str
    """This says in words where the version comes from, or why there is none."""
    attempts: tuple[Wanted, ...] = ()
    """There is one for each index that may be asked, in order. Without any, it is left out."""

    @property
    def version(self) -> str:
        """It is empty if only a registry can tell."""
        is_known = self.attempts and self.attempts[0].is_exact
        return self.attempts[0].version if is_known else ""


def settle(
    dependencies: Iterable[Dependency], held: Mapping[str, str], surroundings: Surroundings | None = None
) -> dict[str, list[Need]]:
    """Return the needs by package, such as `pypi:httpx`. `held` has the versions that are indexed now."""
    mentions = defaultdict(list)
    for dependency in dependencies:
        mentions[dependency.package].append(dependency)
    if surroundings and not surroundings.repeats:
        surroundings.remembered.installed.clear()
    settled = {}
    for package, own in sorted(mentions.items()):
        # A file without hashes does not waive those of another.
        hashes = tuple(pair for each in own for pair in each.hashes)
        strictest = [replace(each, hashes=each.hashes or hashes) for each in _with_strictest_origin(own)]
        if surroundings:
            _compare_origin(package, strictest, surroundings)
        needs = [_need(dependency, held.get(package), surroundings) for dependency in strictest]
        known = {need.version: need for need in reversed(needs) if need.version}
        settled[package] = list(known.values()) or [max(needs, key=lambda need: bool(need.attempts))]
        if surroundings and surroundings.repeats:
            _wait_for_environment(settled[package][0], surroundings)
    return settled


def _compare_origin(package: str, mentions: list[Dependency], surroundings: Surroundings) -> None:
    """Only an attended update follows the project's files when they move a package to another origin."""
    remembered = surroundings.remembered
    without_logins = {re.sub(r"//[^/]*@", "//", f"{bool(each.private)} {each.indexes}") for each in mentions}
    origin = digest(sorted(without_logins))
    has_moved = remembered.origins.get(package, origin) != origin
    if surroundings.repeats:
        if remembered.private.get(package) == "" and all(map(_is_locked, mentions)):
            del remembered.private[package]  # That was a guess, and the lock file knows better.
        if has_moved:
            surroundings.hold_back(package, "the project's files now say that it comes from elsewhere")
        return
    remembered.origins[package] = origin
    if has_moved:
        remembered.found_at.pop(package, None)
    if all(_is_locked(each) or (has_moved and each.pinned) for each in mentions):
        remembered.private.pop(package, None)


def _wait_for_environment(need: Need, surroundings: Surroundings) -> None:
    """Without the installed files, neither the version in use is known, nor whether a new name is private."""
    package, remembered = need.dependency.package, surroundings.remembered
    if not need.version and package in remembered.installed:
        surroundings.hold_back(package, "its version was the installed one, which is not to be found now")
    elif package not in remembered.origins and not _is_locked(need.dependency):
        for place in filter(None, {*remembered.installed.values()}):
            if not Path(place).is_dir():
                surroundings.hold_back(package, f"the environment {place} is gone")


def _is_locked(dependency: Dependency) -> bool:
    return not dependency.private and dependency.pinned_in.lower() in (*PYTHON_LOCKS, *NPM_LOCKS)


def _with_strictest_origin(mentions: list[Dependency]) -> list[Dependency]:
    """A name that one file keeps from the public registry is not sent there for another file's sake."""
    if any(each.private for each in mentions):
        return [each for each in mentions if each.private or _is_locked(each)]
    indexes = next((each.indexes for each in mentions if each.indexes != (None,)), (None,))
    return [
        replace(each, indexes=indexes) if each.indexes == (None,) and not _is_locked(each) else each
        for each in mentions
    ]


def _need(dependency: Dependency, held: str | None, surroundings: Surroundings | None) -> Need:
    if dependency.problem:
        return Need(dependency, dependency.problem)
    if not is_name(dependency.registry, dependency.name):
        return Need(dependency, "that is not the name of a package")
    if dependency.private == WORKSPACE:
        return Need(dependency, "it is part of this project")
    wanted = Wanted(
        dependency.registry, dependency.name, project=dependency.folder, surroundings=surroundings
    )
    if dependency.alias and is_name("npm", dependency.alias):
        places = (
            each / "node_modules" / dependency.alias
            for each in (dependency.folder, *dependency.folder.parents)
        )
        wanted = replace(wanted, installed=next((place for place in places if place.is_dir()), None))

    def at(version: str, basis: str, is_exact: bool = True) -> Need:
        hashes = tuple(digest for locked, digest in dependency.hashes if locked == version)
        exact = replace(
            wanted, version=version, is_exact=is_exact, hashes=hashes, default_only=dependency.default_only
        )
        return Need(dependency, basis, tuple(replace(exact, index=index) for index in dependency.indexes))

    if _is_locked(dependency) and len(dependency.pinned) == 1:
        return at(dependency.pinned[0], f"pinned in {dependency.pinned_in}")
    installed = find_and_remember(replace(wanted, is_private=bool(dependency.private)))
    if installed and surroundings:
        surroundings.remembered.installed[dependency.package] = str(place_of(installed, wanted))
    if dependency.private or (installed and installed.is_direct and not _is_locked(dependency)):
        origin = dependency.private or f"{PATH} or a URL"
        if installed is None:
            return Need(dependency, f"it comes from {origin}, and is not installed")
        private = replace(wanted, version=installed.version, is_exact=True, is_private=True)
        return Need(dependency, f"installed from {origin}", (private,))
    if dependency.pinned:
        version = installed.version if installed and installed.version in dependency.pinned else None
        return at(version or dependency.pinned[0], f"pinned in {dependency.pinned_in}")
    if installed and _is_the_projects(installed, dependency):
        return at(installed.version, "installed")
    if held and dependency.missing_from:
        return at(held, f"as before, since {dependency.missing_from} lacks it")
    if dependency.is_optional:
        return Need(dependency, "it is optional, and neither pinned nor installed")
    newest = f"the newest that fits {dependency.range}" if dependency.range else "the newest"
    return at(dependency.range, f"{newest}, since it is neither pinned nor installed", is_exact=False)


def _is_the_projects(installed: Installed, dependency: Dependency) -> bool:
    """An environment outside the project may be another's, so its version must fit."""
    if not dependency.range or installed.path.is_relative_to(dependency.folder):
        return True
    if dependency.registry == "npm":
        from nodesemver import satisfies, valid_range

        is_tag = valid_range(dependency.range, loose=True) is None
        return is_tag or bool(satisfies(installed.version, dependency.range, loose=True))

    from packaging.specifiers import SpecifierSet

    try:
        return SpecifierSet(dependency.range).contains(installed.version, prereleases=True)
    except ValueError:
        return False
