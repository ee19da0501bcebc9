"""Choose the registries that may be asked about a package. Every request to a registry starts here."""

from dataclasses import dataclass

from indexer.packages.names import Wanted
from indexer.packages.registries import routes
from indexer.packages.registries.base import Catalog, Endpoint, Release
from indexer.packages.surroundings import NeedsUser, Surroundings


def catalog_for(wanted: Wanted) -> Catalog:
    now, surroundings = routes.configured(wanted), wanted.surroundings
    if surroundings is None:
        return _catalog(wanted, now)
    try:
        route = routes.allowed_route(wanted, surroundings, now)
        asked = routes.up_to_its_own(wanted, surroundings.remembered, route)
    except NeedsUser as error:
        return _Closed(wanted, surroundings, error)
    if wanted.registry == "npm":  # Its routes have one registry, so there is none to fall back on.
        return _catalog(wanted, route)
    # The identity is that of the whole route, under which earlier downloads are stored.
    return _Noting(wanted, surroundings, route, _catalog(wanted, asked), _catalog(wanted, route).identity)


def require_open(catalog: Catalog) -> None:
    """Raise `NeedsUser` if no registry may be asked. That also holds for what the package refers to."""
    if isinstance(catalog, _Closed):
        catalog.release(suggest=False)


def _catalog(wanted: Wanted, route: list[Endpoint]) -> Catalog:
    if wanted.registry == "npm":
        from indexer.packages.registries.npm import NpmRegistry

        return NpmRegistry(wanted, route[0])

    from indexer.packages.registries.pypi import PythonIndexes

    return PythonIndexes(wanted, route)


@dataclass
class _Noting:
    """It notes which Python packages are found at a registry of their own."""

    wanted: Wanted
    surroundings: Surroundings
    route: list[Endpoint]
    catalog: Catalog
    identity: str

    def release(self, *, suggest: bool) -> Release:
        release = self.catalog.release(suggest=suggest)
        endpoint = release.built.endpoint
        is_last_resort = endpoint.url == self.route[-1].url and not self.wanted.index
        if not is_last_resort and not endpoint.is_local:
            self.surroundings.remembered.found_at[str(self.wanted)] = routes.id_of(endpoint)
        return release


@dataclass
class _Closed:
    """It fails only when it is asked, since installed files and an indexed version need no registry."""

    wanted: Wanted
    surroundings: Surroundings
    error: NeedsUser
    identity: str = ""
    """No download is stored under this, so a namesake that another project has fetched is not found."""

    def release(self, *, suggest: bool) -> Release:
        self.surroundings.waiting[str(self.wanted)] = self.error
        raise self.error
