"""Ordering version labels, which may be any text."""

import re
from collections.abc import Iterable

from packaging.version import InvalidVersion, Version

_RELEASE = re.compile(r"[vV]?(\d{1,18}(?:\.\d{1,18})*)(.*)", re.DOTALL | re.ASCII)
_WORD = re.compile(r"[a-z]+")
_UNSTABLE = re.compile(
    r"(?<![a-z])(?:(?:alpha|beta|dev|pre|snapshot|canary|nightly|experimental|insider|unstable)[a-z]*"
    r"|rc|cr|ea|eap|next|edge|draft|testing|milestone|main|master|trunk|head|m(?=\d))(?![a-z])"
)
_STABLE_WORDS = frozenset(
    {
        "final",
        "ga",
        "release",
        "stable",
        "latest",
        "lts",
        "esr",
        "post",
        "patch",
        "hotfix",
        "sp",
        "p",
        "r",
        "x",
    }
)

VersionKey = tuple[bool, Version, tuple[str, ...], str]


def _parse(label: str) -> Version | None:
    """Of a label that is not a standard version (`2.0.0-canary.3`, `4.x`) the leading numbers count."""
    try:
        # In semantic versioning `1.0.0-1` comes before `1.0.0`; in Python's it comes after.
        return Version(re.sub(r"^(v?\d+\.\d+\.\d+)-(\d+)$", r"\1.dev\2", label))
    except (InvalidVersion, ValueError):
        match = _RELEASE.match(label)
        if match is None:
            return None
        return Version(match[1] + (".dev0" if _marks_a_prerelease(match[1], match[2]) else ""))


def _marks_a_prerelease(release: str, suffix: str) -> bool:
    """Projects invent their own words, so any word after a hyphen marks one, unless it is known not to."""
    suffix = suffix.partition("+")[0].lower()
    if _UNSTABLE.search(suffix):
        return True
    if words := _WORD.findall(suffix.partition("-")[2]):
        return not _STABLE_WORDS.issuperset(words)
    # Numbers alone mark one only in a semantic version, such as `1.0.0-0.3`, and not in a date.
    return release.count(".") == 2 and suffix.startswith("-")


def version_key(version: str) -> VersionKey:
    """Sort oldest first. Labels with no number (`""`, `main`) come before all others."""
    parsed = _parse(version)
    natural = tuple(part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", version))
    return parsed is not None, parsed or Version("0"), natural, version


def newest(versions: Iterable[str]) -> str:
    """Return the newest stable version, or the newest if none is stable. `versions` must not be empty."""

    def rank(version: str) -> tuple[bool, VersionKey]:
        key = version_key(version)
        is_numbered, parsed = key[:2]
        unstable = parsed.is_prerelease if is_numbered else _UNSTABLE.search(version.lower())
        return not unstable, key

    return max(versions, key=rank)
