"""A project's direct dependencies, from its manifest and its lock file. Nothing here asks a registry."""

from pathlib import Path

from indexer.config.dependency_files import EXAMPLES, NPM_MANIFEST, PYTHON_MANIFEST, manifest_name
from indexer.errors import UsageError
from indexer.packages.locks.dependency import Dependency

__all__ = ["Dependency", "read_dependencies"]


def read_dependencies(path: Path) -> list[Dependency]:
    """A package comes once for each place that names it. Raises `DocdeltaError` for a damaged file."""
    from indexer.packages.locks import package_json, pyproject, requirements

    manifest = manifest_name(path)
    if manifest is None:
        raise UsageError(f"{path} is no file of dependencies", f"name {EXAMPLES}")
    readers = {PYTHON_MANIFEST: pyproject.read, NPM_MANIFEST: package_json.read}
    return readers.get(manifest, requirements.read)(path)
