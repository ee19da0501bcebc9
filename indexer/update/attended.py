"""`attended.json`: what the last update that the user ran worked with. It is never published.

An index has one record for its project, which covers all its files of dependencies, and one for each
`pypi:` or `npm:` source, since each of those may have been named in another folder.
"""

import copy
import os
import re
import shlex
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from indexer.bindings import Agrees, bind, never
from indexer.errors import DocdeltaError
from indexer.generations.files import write_atomically
from indexer.generations.home import resume_command
from indexer.generations.index import Index
from indexer.generations.manifest import SourceInfo
from indexer.generations.state import ATTENDED
from indexer.packages.names import Wanted, parse_location
from indexer.packages.store import Store
from indexer.packages.surroundings import Remembered, Surroundings, active_environments, registry_variables
from indexer.system.observer import Observer
from indexer.update.consent import way_to_ask
from indexer.update.request import Request
from indexer.update.settings import Target

if TYPE_CHECKING:
    from indexer.packages.fetching import Package

_PROJECT = "project"
_TRUST = "to use the settings here, add --trust-config"


class _File(Struct):
    records: dict[str, Remembered] = {}


class Attendance:
    """It gives each source of packages its surroundings for one update."""

    def __init__(
        self, index: Index, request: Request, held: Iterable[SourceInfo], observer: Observer
    ) -> None:
        self._index, self._request, self._observer = index, request, observer
        self._held = [info for info in held if info.package and not info.previous]
        self._before = _read(index)
        self._kept = dict(self._before)
        self._used: list[Surroundings] = []

    def of_project(self, files: list[Path], wanted: list[Wanted]) -> Surroundings:
        """`wanted` has each dependency once for every folder and index that the files give it."""
        project = self._request.project
        folders = [*([project.path.parent] if project else []), *files]
        registries = {each.registry for each in wanted}
        others = [Wanted(each, "any", project=folder) for each in registries for folder in folders]
        held = [info for info in self._held if "dependencies" in info.config]
        return self._enter(
            _PROJECT,
            self._before.get(_PROJECT),
            folders[0],
            wanted,
            others,
            held,
            is_attended=not self._request.unattended,
        )

    def note_config(self, config: Path, packages: list[Wanted]) -> None:
        """A config with no file of dependencies may gain packages before the user next runs an update."""
        if any(each.repeats for each in self._used):  # The user has not agreed to the settings here.
            return
        if packages:
            self.of_project([], [replace(each, project=config.parent) for each in packages])
        elif not self._before.get(_PROJECT, Remembered()).routes:
            # Reading the package managers' settings would slow down every update of a mere folder.
            remembered = Remembered(
                folder=str(config.parent), environments=active_environments(), variables=registry_variables()
            )
            self._kept[_PROJECT] = remembered

    def of_package(self, target: Target, wanted: Wanted) -> Wanted:
        """The working directory counts where the user names the source, or works in its config's project."""
        from indexer.packages import versions
        from indexer.packages.installed import find_and_remember, find_installed, no_project

        request, key = self._request, target.config.location
        held = [info for info in self._held if info.package == str(wanted)]
        before = self._before.get(key) or self._inherited(target, wanted, is_new=not held)
        config = request.project.path.parent if request.project and target.from_config else None
        is_users_choice = request.source or (config and Path.cwd().is_relative_to(config))
        is_attended = not request.unattended
        if before is None and held and is_attended and not is_users_choice and not config:
            is_attended = _may_be_from_here(wanted, held)
        if is_attended and (before is None or is_users_choice):
            folder = Path.cwd()
        else:
            folder = Path(before.folder) if before else config or no_project()
        in_folder = replace(wanted, project=folder)
        surroundings = self._enter(key, before, folder, [in_folder], [], held, is_attended=is_attended)
        if not (config or surroundings.remedy == _TRUST):
            surroundings.remedy = self._remedy(key)
        if not surroundings.repeats:
            surroundings.remembered.origins[str(wanted)] = ""
        wanted = replace(wanted, project=Path(surroundings.remembered.folder), surroundings=surroundings)
        # A copy from a path stands for the package only if its version is one that the user asked for.
        copy_here = find_installed(replace(wanted, is_private=True))
        if copy_here and (not copy_here.is_direct or versions.best(wanted, [copy_here.version])):
            find_and_remember(wanted)
        return wanted

    def waiting(self) -> dict[str, DocdeltaError]:
        return {name: error for each in self._used for name, error in each.waiting.items()}

    def save(self) -> None:
        """Call this before the generation is written, as `remembering.remember_choices` is."""
        if not self._request.dry_run and self._kept != self._before:
            _write(self._index, self._kept)

    def _remedy(self, *source: str) -> str:
        command = " ".join([resume_command(self._index), *map(shlex.quote, source)])
        return f"run `{command}` yourself, in the folder and environment that it is for"

    def _inherited(self, target: Target, wanted: Wanted, *, is_new: bool) -> Remembered | None:
        """Another version of a package has that package's record, and a config's new one the project's."""
        for key, record in self._before.items():
            if key != _PROJECT and str(parse_location(key)) == str(wanted):
                return record
        is_followed = self._request.unattended and target.from_config and is_new
        return self._before.get(_PROJECT) if is_followed else None

    def _enter(
        self,
        key: str,
        before: Remembered | None,
        folder: Path,
        wanted: list[Wanted],
        others: list[Wanted],
        held: list[SourceInfo],
        *,
        is_attended: bool,
    ) -> Surroundings:
        remembered = copy.deepcopy(before) if before else _guessed(folder, held)
        surroundings = Surroundings(remembered, repeats=True, remedy=self._remedy())
        surroundings.may_ask = lambda package: (
            _has_users_own_route(package, wanted, surroundings)
            if before
            else _was_asked(package, wanted, held)
        )
        if is_attended:
            from indexer.update import moving

            here = moving.as_it_is_here(remembered, folder, [*others, *wanted])
            loss = moving.loss_by(surroundings, here, wanted, held) if before else ""
            if not loss or self._agrees_to_leave(surroundings, loss):
                surroundings = here
        self._used.append(surroundings)
        self._ask_about_credentials(wanted, held, is_attended=is_attended)
        if before or is_attended:
            self._kept[key] = surroundings.remembered
        return surroundings

    def _ask_about_credentials(
        self, wanted: list[Wanted], held: list[SourceInfo], *, is_attended: bool
    ) -> None:
        """uv's credentials go by an index's name, and a stranger's project can give that name any address."""
        if not any(re.fullmatch(r"UV_INDEX_.+_(USERNAME|PASSWORD)", name) for name in os.environ):
            return
        from indexer.packages.registries import routes

        ask = way_to_ask(self._request, self._observer) if is_attended else never
        python = [info for info in held if info.package.startswith("pypi:")]
        questions: dict[tuple[str, str], Agrees] = {}
        for each in routes.one_per_route(wanted):
            with suppress(DocdeltaError, OSError):
                route = routes.configured(each)
                for endpoint in filter(lambda endpoint: endpoint.guarded_variable, route):
                    key = endpoint.guarded_variable, endpoint.origin
                    questions.setdefault(key, ask)
                    # Release 0.2 kept no record, but its downloads show where it has sent them already.
                    was_asked = (_is_downloaded(info, each.project, each.index) for info in python)
                    if not self._before and endpoint is route[0] and any(was_asked):
                        questions[key] = lambda question: True
        for (variable, origin), agrees in questions.items():
            with suppress(DocdeltaError):  # The package that needs the index reports a refusal.
                bind({variable: {origin}}, agrees)

    def _agrees_to_leave(self, before: Surroundings, loss: str) -> bool:
        """A user may be in the wrong shell or folder too, so giving up something private needs their word."""
        if way_to_ask(self._request, self._observer)(f"{loss}. Use them all the same?"):
            return True
        before.remedy = _TRUST
        self._observer.note(f"{loss}, so those of the last update stay in use; {before.remedy}")
        return False


def forget(index: Index, packages: Collection[str]) -> None:
    """A package that the user has removed may come back from anywhere."""
    before = _read(index)
    records = {
        key: copy.deepcopy(record)
        for key, record in before.items()
        if key == _PROJECT or str(parse_location(key)) not in packages
    }
    for record in records.values():
        for package in packages:
            for table in (record.origins, record.installed, record.private, record.found_at):
                table.pop(package, None)
    if records != before:
        _write(index, records)


def _guessed(folder: Path, held: list[SourceInfo]) -> Remembered:
    """An index that was downloaded, or made by 0.2.0, tells only where its packages' pages came from."""
    remembered = Remembered(folder=str(folder))
    for info in held:
        from indexer.packages.fetching import INSTALLED

        are_installed = [part.origin.startswith(INSTALLED) for part in info.parts]
        if any(are_installed):
            remembered.installed[info.package] = ""
        # A private package is read from its installed files alone.
        if are_installed and all(are_installed) and not info.commit and not _is_downloaded(info, folder):
            remembered.private[info.package] = ""
    return remembered


def _has_users_own_route(package: str, wanted: list[Wanted], surroundings: Surroundings) -> bool:
    """An index's first package of PyPI or npm may use the user's own files, with the same variables set."""
    from indexer.packages.registries.routes import is_users_own

    own = [replace(each, surroundings=surroundings) for each in wanted if str(each) == package]
    is_same_shell = surroundings.remembered.variables == registry_variables()
    # A package that nobody named is one that another's declarations refer to, which has passed this test.
    return is_same_shell and all(map(is_users_own, own))


def _may_be_from_here(wanted: Wanted, held: list[SourceInfo]) -> bool:
    """With no record, the working directory's own registries count only if they gave the package."""
    from indexer.packages.registries.routes import is_users_own

    return is_users_own(wanted) or any(_is_downloaded(info, Path.cwd()) for info in held)


def _was_asked(package: str, wanted: list[Wanted], held: list[SourceInfo]) -> bool:
    """Whether today's registries have heard this name, as a held package or as one that it refers to."""
    from indexer.packages.companions import was_looked_for

    registry, _, name = package.partition(":")
    for info, each in ((info, each) for info in held for each in wanted if info.package == str(each)):
        if info.package == package and _is_downloaded(info, each.project, each.index):
            return True
        if registry == each.registry == "npm":
            with suppress(DocdeltaError, OSError):
                if was_looked_for(name, _held_package(info, each.project, each.index)):
                    return True
    return False


def _is_downloaded(info: SourceInfo, folder: Path | None, index: str | None = None) -> bool:
    """Whether the registries in today's settings have been asked for this version, on this machine."""
    with suppress(DocdeltaError, OSError):
        return _held_package(info, folder, index).was_fetched
    return False


def _held_package(info: SourceInfo, folder: Path | None, index: str | None) -> "Package":
    """Only its records are read, so its store has nothing to close."""
    from indexer.packages.fetching import Package

    wanted = replace(
        parse_location(info.package), version=info.version, is_exact=True, project=folder, index=index
    )
    return Package(wanted, Store(keep=False))


def _read(index: Index) -> dict[str, Remembered]:
    """A damaged file counts as none, with which an unattended update is at its most careful."""
    try:
        return msgspec.json.decode((index.path / ATTENDED).read_bytes(), type=_File).records
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def _write(index: Index, records: dict[str, Remembered]) -> None:
    write_atomically(index.path / ATTENDED, msgspec.json.encode(_File(records)))
