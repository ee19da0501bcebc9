"""Data files from npm packages, through the shared downloads."""

from collections.abc import Sequence
from contextlib import closing

from indexer.errors import NotFound
from indexer.packages.fetching import Package
from indexer.packages.installed import no_project
from indexer.packages.names import Wanted
from indexer.packages.store import Store

MAX_FILE_BYTES = 100_000_000


def fetch_files(
    name: str, paths: Sequence[str], version: str = "", *, keep: bool = True
) -> tuple[str, dict[str, bytes]]:
    """Return the version that fits, and these files of it. With no network, it is the last one fetched.

    Without `keep`, as in a dry run, nothing is added to the home.
    """
    # Only the user's own settings choose the registry, whichever folder the command is run in.
    with closing(Store(keep=keep)) as store:
        package = Package(Wanted("npm", name, version, project=no_project()), store, suggest=False)
        selection = "\n".join(sorted(paths))
        bundle = package.archive(selection, lambda path, size: path in paths and size <= MAX_FILE_BYTES)
        if missing := [path for path in paths if path not in bundle.places]:
            raise NotFound(f"npm:{name}@{package.version} has no {missing[0]}", "upgrade docdelta")
        return package.version, {path: bundle.file(path).load() for path in paths}
