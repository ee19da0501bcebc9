"""A package's route is the list of registries to ask for it. This notes routes, and repeats them."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from indexer.errors import DocdeltaError
from indexer.packages.installed import no_project, project_folders
from indexer.packages.names import PUBLIC_HOSTS, Wanted
from indexer.packages.registries.base import Endpoint
from indexer.packages.surroundings import KnownRegistry, NeedsUser, Remembered, Surroundings

_ANY_NAME = "any-package"
_PLAIN_STEP = re.compile(r"\+?[a-z]{1,15}\d?([-_.][a-z]{1,15})*|\d{0,12}|.{1,4}", re.ASCII)


def configured(wanted: Wanted) -> list[Endpoint]:
    """Return the route that the settings of pip, uv or npm give now."""
    if wanted.registry == "npm":
        from indexer.packages.registries.npm_settings import NpmSettings

        return [NpmSettings(wanted).registry(wanted.name, wanted.index)]

    from indexer.packages.registries.pip_settings import indexes_for

    return indexes_for(wanted)


def is_users_own(wanted: Wanted) -> bool:
    """Whether the settings give a package the route that it would have outside any project."""
    with suppress(DocdeltaError, OSError):
        return configured(wanted) == configured(Wanted(wanted.registry, wanted.name, project=no_project()))
    return False


def has_own_registry(wanted: Wanted) -> bool:
    """Whether an npm package's scope has a registry, in the settings now or in those that are remembered."""
    anything = replace(wanted, name=_ANY_NAME)
    remembered = wanted.surroundings.remembered if wanted.surroundings else Remembered()
    is_set_now = configured(wanted)[0].url != configured(anything)[0].url
    return is_set_now or noted_route(remembered, wanted) != noted_route(remembered, anything)


def one_per_route(wanted: list[Wanted]) -> list[Wanted]:
    """Return one package for each registry, folder and index, since reading the settings takes time."""
    return [*{(each.registry, each.project, each.index, each.default_only): each for each in wanted}.values()]


def id_of(endpoint: Endpoint) -> str:
    return hashlib.sha256(endpoint.url.encode()).hexdigest()[:16]


def note_folder(remembered: Remembered, wanted: Wanted) -> None:
    """Note the routes that any package of this registry, folder and index would take, also a new one."""
    anything = replace(wanted, name=_ANY_NAME)
    # Settings that can't be read give no route, and are reported by the package that needs one.
    with suppress(DocdeltaError, OSError):
        note_route(remembered, anything, configured(anything), _general_key(wanted))
        if wanted.registry == "npm" and not wanted.index:
            from indexer.packages.registries.npm_settings import NpmSettings

            settings = NpmSettings(anything)
            for scope in settings.scopes:
                with suppress(DocdeltaError):
                    note_route(remembered, anything, [settings.registry(f"{scope}/")], f"npm:{scope}")


def note_route(remembered: Remembered, wanted: Wanted, route: list[Endpoint], key: str = "") -> None:
    """An index that a project's file names becomes known, but is nobody else's route."""
    for endpoint in route:
        url = "" if _may_hold_token(endpoint) else endpoint.url
        known = KnownRegistry(endpoint.title, url, endpoint.is_flat, bool(endpoint.authorization))
        remembered.registries[id_of(endpoint)] = known
    ids = list(map(id_of, route))
    if not wanted.index and (key or ids != noted_route(remembered, wanted)):
        remembered.routes.setdefault(str(project_folders(wanted)[0]), {})[key or str(wanted)] = ids


def noted_route(remembered: Remembered, wanted: Wanted) -> list[str] | None:
    """A new member of a workspace has the routes of the nearest folder above it."""
    for folder in (*project_folders(wanted), Path(remembered.folder)):
        routes = remembered.routes.get(str(folder), {})
        for key in (str(wanted), str(wanted).partition("/")[0], _general_key(wanted), wanted.registry):
            if key in routes:
                return routes[key]
    return None


def _general_key(wanted: Wanted) -> str:
    return f"{wanted.registry} default" if wanted.default_only else wanted.registry


def is_public(registry: Endpoint | KnownRegistry) -> bool:
    return registry.title in PUBLIC_HOSTS


def allowed_route(wanted: Wanted, surroundings: Surroundings, now: list[Endpoint]) -> list[Endpoint]:
    """Return the route to take, given the one in the settings. Raises `NeedsUser` if there is none."""
    package, remembered = str(wanted), surroundings.remembered
    if package in remembered.private:
        verb = "was" if remembered.private[package] else "may have been"
        raise NeedsUser(
            f"it {verb} installed from a path or a URL, and is not installed here",
            f"install it, or to read it from a registry run `docdelta remove {wanted.name}` first",
        )
    if package in surroundings.held_back:
        raise surroundings.held_back[package]
    if not surroundings.repeats:
        note_route(remembered, wanted, now)
        return now
    if not any(wanted.registry in routes for routes in remembered.routes.values()):
        if surroundings.may_ask(package):
            return now
        raise NeedsUser("the index has no record of its registries yet", surroundings.remedy)

    current = {id_of(endpoint): endpoint for endpoint in now}
    if wanted.index:
        ids = [id for id in current if id in remembered.registries]
    else:
        ids = noted_route(remembered, wanted) or []
    folder_routes = remembered.routes.get(str(project_folders(wanted)[0]), {})
    # A default registry is what remains when a setting is missing, so it is no sign of a new choice.
    defaults = [
        id for id in current if is_public(current[id]) or id in folder_routes.get(wanted.registry, ())
    ]
    new = [each for id, each in current.items() if id not in ids and not (ids and id in defaults)]
    # Without a variable of the user's shell, a setting that it overrode may show. Known names ignore that.
    is_known = bool(ids) and package in remembered.origins and _general_key(wanted) in folder_routes
    if new and not (is_known and surroundings.lacks_variables):
        raise NeedsUser(f"the settings name a new registry, {new[0].title}", surroundings.remedy)
    if not now:
        return []
    if id_of(now[-1]) in ids:  # The settings may have given up the registries that came after it.
        ids = ids[: ids.index(id_of(now[-1])) + 1]
    return [_as_before(wanted, surroundings, remembered.registries[id], current.get(id)) for id in ids]


def _as_before(
    wanted: Wanted, surroundings: Surroundings, known: KnownRegistry, endpoint: Endpoint | None
) -> Endpoint:
    if endpoint is None and known.url:
        signed_in = configured(replace(wanted, index=known.url))
        endpoint = replace(signed_in[0], url=known.url, is_flat=known.is_flat) if signed_in else None
    if endpoint is None:
        raise NeedsUser(f"the settings here lack the address of {known.title}", surroundings.remedy)
    # Many registries tell a stranger that they lack a package, and the next one would then hear its name.
    if known.has_login and not endpoint.authorization and not is_public(endpoint):
        raise NeedsUser(
            f"the credential for {known.title} is not set here", f"set it, or {surroundings.remedy}"
        )
    return endpoint


def up_to_its_own(wanted: Wanted, remembered: Remembered, route: list[Endpoint]) -> list[Endpoint]:
    """If a private registry loses a package, a namesake on a later one must not take its place."""
    own, ids = remembered.found_at.get(str(wanted)), list(map(id_of, route))
    if own in ids:
        return route[: ids.index(own) + 1]
    if own and route and not wanted.index:
        raise NeedsUser(
            f"it came from another registry than {route[-1].title}",
            f"if it has moved, run `docdelta remove {wanted.name}` first",
        )
    return route


def _may_hold_token(endpoint: Endpoint) -> bool:
    """Some registries take a token in the path, so only an address of plain words is written down."""
    if endpoint.is_local:
        return False
    url, values = urlsplit(endpoint.url), {*os.environ.values()} - {""}
    return bool(url.query) or any(
        step in values or not _PLAIN_STEP.fullmatch(step) for step in url.path.split("/")
    )
