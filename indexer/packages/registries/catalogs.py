"""Choose the registries that may be asked about a package."""

from indexer.packages.names import Wanted
from indexer.packages.registries.base import Catalog


def catalog_for(wanted: Wanted) -> Catalog:
    if wanted.registry == "npm":
        from indexer.packages.registries.npm import NpmRegistry

        return NpmRegistry(wanted)

    from indexer.packages.registries.pypi import PythonIndexes

    return PythonIndexes(wanted)
