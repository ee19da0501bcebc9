"""Which project a folder belongs to, and what answers for a client that works in none."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

from indexer.api.scope import Scope, scope_of
from indexer.config.dependency_files import NPM_MANIFEST, PYTHON_MANIFEST
from indexer.errors import DocdeltaError
from indexer.generations.holdings import holdings_of
from indexer.generations.home import index_of
from indexer.generations.index import Index

_SIGNS = (PYTHON_MANIFEST, NPM_MANIFEST, "requirements.txt", ".git")
log = logging.getLogger(__name__)


def project_folders(scope: Scope) -> list[Path]:
    """Return the top folders of a scope's projects, whether or not they have an index yet."""
    if scope.config:
        return [scope.config.path.parent.resolve()]
    if scope.own:
        return sorted({folder for index in scope.own for folder in holdings_of(index).folders})
    for folder in scope.unindexed:
        # Desktop clients start their servers in the home directory, where stray manifests are common.
        if any(os.path.lexists(folder / sign) for sign in _SIGNS) and folder != Path.home().resolve():
            return [folder]
    return []


def own_indexes(scope: Scope) -> list[Index]:
    return [index_of(scope.config)] if scope.config else list(scope.own)


def indexes_of(folders: Iterable[Path]) -> list[Index]:
    """Return the own indexes of several projects. One whose config is broken does not stop the others."""
    indexes: list[Index] = []
    for folder in folders:
        try:
            indexes += own_indexes(scope_of(folder))
        except (DocdeltaError, OSError) as error:
            log.info("leaving out the project in %s: %s", folder, error)
    return list(dict.fromkeys(indexes))
