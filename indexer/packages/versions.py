"""Choose among a package's versions by the rules of its registry."""

import re
from collections.abc import Collection

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from indexer.errors import NotFound
from indexer.packages.names import Registry, Wanted
from indexer.text.versions import version_key

NEAR = 8
LATEST = ("", "latest", "*", "x")

_SEMANTIC = re.compile(r"=?v?(\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?)", re.ASCII)
_PARTIAL = re.compile(r"v?(\d+(?:\.\d+)?)|v?(\d+(?:\.\d+)*?)(?:\.[xX*])+", re.ASCII)


def pinned(wanted: Wanted) -> str | None:
    """Return the one version that is meant, or None if only the registry can tell."""
    if wanted.registry == "npm":
        match = _SEMANTIC.fullmatch(wanted.version)
        return match[1] if match else None
    if not wanted.is_exact and _PARTIAL.fullmatch(wanted.version):
        return None
    try:
        return str(Version(wanted.version.lstrip("=")))
    except InvalidVersion:
        return None


def is_same(registry: Registry, one: str, other: str) -> bool:
    """In Python, `1.0` and `1.0.0` are one version."""
    try:
        return one == other or (registry == "pypi" and Version(one) == Version(other))
    except InvalidVersion:
        return False


def best(wanted: Wanted, versions: Collection[str]) -> str | None:
    """Return the newest of the versions that fit. A pre-release fits only if nothing else does."""
    if exact := pinned(wanted):
        return next((each for each in versions if is_same(wanted.registry, each, exact)), None)
    fitting = _fitting_npm if wanted.registry == "npm" else _fitting_pypi
    return max(fitting(wanted.version, versions), key=version_key, default=None)


def _fitting_npm(written: str, versions: Collection[str]) -> list[str]:
    import nodesemver

    valid = [each for each in versions if _SEMANTIC.fullmatch(each)]
    try:
        allowed = nodesemver.make_range("*" if written in LATEST else written, loose=False)
    except ValueError:
        return []
    if fitting := [each for each in valid if allowed.test(nodesemver.make_semver(each, loose=True))]:
        return fitting
    if partial := _PARTIAL.fullmatch(written):
        return [each for each in valid if each.startswith(f"{partial[1] or partial[2]}.")]
    return valid if written in LATEST else []


def _fitting_pypi(written: str, versions: Collection[str]) -> list[str]:
    if partial := _PARTIAL.fullmatch(written):
        written = f"=={partial[1] or partial[2]}.*"
    try:
        allowed = SpecifierSet("" if written in LATEST else written)
    except InvalidSpecifier:
        return []
    return list(allowed.filter(versions)) or list(allowed.filter(versions, prereleases=True))


def no_such_version(wanted: Wanted, versions: Collection[str], where: str) -> NotFound:
    """The remedy lists the versions on both sides of the one that was asked for."""
    ordered = sorted(versions, key=version_key)
    if not re.search(r"\d[^\d.]", wanted.version):
        ordered = [each for each in ordered if not version_key(each)[1].is_prerelease] or ordered
    asked = version_key(wanted.version.lstrip("=<>~^! "))
    before = sum(version_key(each) < asked for each in ordered) if asked[0] else len(ordered)
    start = max(0, min(before - NEAR // 2, len(ordered) - NEAR))
    return NotFound(
        f"{where} has no version {wanted.version or 'at all'} of {wanted}",
        f"the nearest are {', '.join(ordered[start : start + NEAR])}" if ordered else "check the name",
    )
