"""A project's direct dependencies, from its manifest and its lock file. Nothing here asks a registry.

Each function raises `DocdeltaError` for a file that is damaged.
"""

from pathlib import Path

from indexer.config.dependency_files import NPM_MANIFEST, PYTHON_MANIFEST, manifest_name
from indexer.packages.locks import package_json, pyproject, requirements
from indexer.packages.locks.dependency import Dependency

__all__ = ["Dependency", "names_dependencies", "read_dependencies", "workspace_root"]


def read_dependencies(path: Path) -> list[Dependency]:
    """`path` is a manifest or a lock file. A package comes once for each place that names it."""
    readers = {PYTHON_MANIFEST: pyproject.read, NPM_MANIFEST: package_json.read}
    return readers.get(manifest_name(path) or "", requirements.read)(path)


def names_dependencies(manifest: Path) -> bool:
    """Some folders have a manifest only for a tool's settings. This reads no lock file."""
    tests = {PYTHON_MANIFEST: pyproject.names_dependencies, NPM_MANIFEST: package_json.names_dependencies}
    return tests[manifest.name](manifest) if manifest.name in tests else bool(requirements.read(manifest))


def workspace_root(manifest: Path) -> Path:
    """Return the root of the workspace that the project is a member of, or else its own folder."""
    root_of = pyproject.root_of if manifest.name == PYTHON_MANIFEST else package_json.root_of
    return root_of(manifest.parent)
