"""The files in which a project names its dependencies, known by their names alone."""

import re
from pathlib import Path

PYTHON_MANIFEST = "pyproject.toml"
NPM_MANIFEST = "package.json"
PYTHON_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
NPM_LOCKS = ("pnpm-lock.yaml", "yarn.lock", "npm-shrinkwrap.json", "package-lock.json")
"""Where a folder has several, the first counts, unless another is named."""
EXAMPLES = "pyproject.toml, requirements.txt, package.json or a lock file"

_REQUIREMENTS = re.compile(r".*requirements.*\.(?:txt|in)")
_REQUIREMENTS_FOLDER = "requirements"


def manifest_name(path: Path) -> str | None:
    """Return the name of the file that lists the direct dependencies, or None if this is no such file."""
    name = path.name.lower()
    if name in (PYTHON_MANIFEST, *PYTHON_LOCKS):
        return PYTHON_MANIFEST
    if name in (NPM_MANIFEST, *NPM_LOCKS):
        return NPM_MANIFEST
    is_in_folder = path.parent.name.lower() == _REQUIREMENTS_FOLDER and name.endswith((".txt", ".in"))
    return path.name if is_in_folder or _REQUIREMENTS.fullmatch(name) else None


def manifest_of(path: Path) -> Path:
    """A lock file and its manifest are one list of dependencies, whichever of them is named."""
    return path.parent / (manifest_name(path) or path.name)


def project_folder(path: Path) -> Path:
    """Return the folder of the project whose dependencies a file names."""
    is_in_folder = path.parent.name.lower() == _REQUIREMENTS_FOLDER and path.suffix.lower() in (".txt", ".in")
    return path.parent.parent if is_in_folder else path.parent
