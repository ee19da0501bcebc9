"""An attended update takes on the settings of the shell that it is run in. This tells what that loses."""

import copy
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from indexer.errors import DocdeltaError
from indexer.generations.manifest import SourceInfo
from indexer.packages.installed import find_installed, no_project
from indexer.packages.names import Wanted
from indexer.packages.registries import routes
from indexer.packages.repositories import allowed_hosts
from indexer.packages.surroundings import Remembered, Surroundings, active_environments, registry_variables


def as_it_is_here(before: Remembered, folder: Path, wanted: list[Wanted]) -> Surroundings:
    """If no environment is active, the last one still counts."""
    remembered = msgspec.structs.replace(
        copy.deepcopy(before),
        folder=str(folder),
        environments=active_environments() or before.environments,
        variables=registry_variables(),
        hosts=allowed_hosts(),
        registries={},
        routes={},
    )
    here = Surroundings(remembered, repeats=False)
    for each in routes.one_per_route(wanted):
        routes.note_folder(remembered, replace(each, surroundings=here))
    return here


def loss_by(before: Surroundings, here: Surroundings, wanted: list[Wanted], held: list[SourceInfo]) -> str:
    """Say how a private name could leak, or a namesake get in. It is empty if neither could."""
    old, new = before.remembered, here.remembered
    known = [each for each in wanted if str(each) in old.origins or str(each) in old.found_at]
    if lost := {title for each in known for title in _lost_registries(each, before, here)}:
        return f"The settings here lack a registry ({', '.join(sorted(lost))})"
    if new.environments != old.environments and all(
        Path(old.folder, each).is_dir() for each in old.environments.values()
    ):
        for each in known:
            if _is_another_copy(each, before, here, held):
                return f"The settings here name an environment that may lack your own {each.name}"
    return ""


def _lost_registries(wanted: Wanted, before: Surroundings, here: Surroundings) -> Iterator[str]:
    """Yield those that a package would lose, unless the user has put another in their place."""
    old, new = before.remembered, here.remembered
    was = None if wanted.index else routes.noted_route(old, wanted)
    if was is None or was == routes.noted_route(new, wanted):
        return
    with suppress(DocdeltaError, OSError):
        now = routes.configured(replace(wanted, surroundings=here))
        routes.note_route(new, wanted, now)
        if all(each.is_local for each in now):  # The user works offline, and nobody hears a name.
            return
        gone = {*was} - {*map(routes.id_of, now)}
        if new.found_at.get(str(wanted)) in gone:
            del new.found_at[str(wanted)]
        has_new = any(routes.id_of(each) not in old.registries and not routes.is_public(each) for each in now)
        is_same_shell = (old.folder, old.environments) == (new.folder, new.environments)
        if not has_new or not is_same_shell or before.lacks_variables:
            yield from (old.registries[id].title for id in gone if not routes.is_public(old.registries[id]))


def _is_another_copy(
    wanted: Wanted, before: Surroundings, here: Surroundings, held: list[SourceInfo]
) -> bool:
    """Whether the active environment lacks a private package, or has what may be a namesake of it."""
    old, new = (find_installed(replace(wanted, surroundings=each)) for each in (before, here))
    if str(wanted) in before.remembered.private:
        return old is not None and new is None
    if new is None or new == old or (str(wanted), new.version) in {(i.package, i.version) for i in held}:
        return False
    if wanted.index or str(wanted) in before.remembered.found_at:
        return True
    # An environment of another project was filled from the registries that apply outside this one.
    with suppress(DocdeltaError, OSError):
        outside = replace(wanted, project=no_project(), surroundings=here)
        return routes.noted_route(before.remembered, wanted) != [
            *map(routes.id_of, routes.configured(outside))
        ]
    return False
