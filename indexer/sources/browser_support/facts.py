"""A feature's Baseline status and first browser versions, from two data packages on npm."""

from collections.abc import Sequence
from typing import Any

import msgspec

from indexer.errors import DocdeltaError
from indexer.packages.data import fetch_files

COMPAT_DATA = "@mdn/browser-compat-data"
WEB_FEATURES = "web-features"
MAX_FEATURES = 2
"""A page may be about many features. If they differ, this many are described."""

_BROWSERS = {"chrome": "Chrome", "edge": "Edge", "firefox": "Firefox", "safari": "Safari"}
_MOBILE = {
    "chrome_android": ("Chrome Android", "chrome"),
    "firefox_android": ("Firefox Android", "firefox"),
    "safari_ios": ("Safari iOS", "safari"),
}
"""Each is named only if it has a feature that its desktop browser lacks, or the reverse."""
_NOT_BY_DEFAULT = frozenset(("flags", "prefix", "alternative_name", "version_removed"))
_MALFORMED = (msgspec.DecodeError, AttributeError, KeyError, TypeError)


class Facts:
    def __init__(self, *, keep: bool) -> None:
        """Fetch the newest data. Without `keep`, it is not added to the home's downloads."""
        features, compat = (
            fetch_files(name, ["data.json"], keep=keep)[1]["data.json"]
            for name in (WEB_FEATURES, COMPAT_DATA)
        )
        try:
            # A feature has a status of its own too, which may differ from that of each of its keys.
            self._baseline = {
                key: _baseline(status)
                for feature in msgspec.json.decode(features)["features"].values()
                for key, status in feature.get("status", {}).get("by_compat_key", {}).items()
            }
            self._versions: dict[str, str] = {}
            for area, tree in msgspec.json.decode(compat, type=dict[str, msgspec.Raw]).items():
                if area not in ("__meta", "browsers"):
                    self._add(area, tree)
        except _MALFORMED as error:
            raise DocdeltaError(
                "the browser data has a form that is not known", "upgrade docdelta"
            ) from error
        if not self._baseline or not self._versions:
            raise DocdeltaError("the browser data describes no feature", "upgrade docdelta")

    def of(self, keys: Sequence[str]) -> str:
        """Return what is known of the features with these keys, in one line. It is empty if nothing is."""
        lines = {
            key: f"{self._baseline.get(key, '')} {self._versions[key]}".strip()
            for key in keys
            if key in self._versions
        }
        if len(set(lines.values())) <= 1 and len(lines) in (0, len(keys)):
            return next(iter(lines.values()), "")
        shown = [f"`{key}`: {line}" for key, line in list(lines.items())[:MAX_FEATURES]]
        if len(keys) > len(shown):
            shown.append(f"MDN lists {len(keys) - len(shown)} more.")
        return " ".join(shown)

    def _add(self, key: str, tree: msgspec.Raw) -> None:
        """Decoding one level at a time keeps 20 MB of JSON from becoming ten times that in objects."""
        for name, branch in msgspec.json.decode(tree, type=dict[str, msgspec.Raw]).items():
            if name == "__compat":
                self._versions[key] = _first_versions(msgspec.json.decode(branch)["support"])
            else:
                self._add(f"{key}.{name}", branch)


def _baseline(status: dict[str, Any]) -> str:
    if not status["baseline"]:
        return "Not Baseline: limited availability."
    level = "widely" if status["baseline"] == "high" else "newly"
    month = status["baseline_low_date"].rpartition("-")[0]
    return f"Baseline {level} available (in all main browsers since {month})."


def _first_versions(support: dict[str, Any]) -> str:
    versions = {title: _first_version(support.get(name)) for name, title in _BROWSERS.items()}
    for name, (title, desktop) in _MOBILE.items():
        version = _first_version(support.get(name))
        if name in support and bool(version) != bool(versions[_BROWSERS[desktop]]):
            versions[title] = version
    if version := _first_version(support.get("nodejs")):
        versions["Node.js"] = version
    having = ", ".join(f"{title} {version}" for title, version in versions.items() if version)
    lacking = ", ".join(title for title, version in versions.items() if not version)
    return " ".join(filter(None, [having and f"From {having}.", lacking and f"Not in {lacking}."]))


def _first_version(statements: list[dict[str, Any]] | dict[str, Any] | None) -> str:
    """The statements come with the most telling first. Support behind a flag, or that has ended, is none."""
    released = [
        each
        for each in (statements if isinstance(statements, list) else [statements or {}])
        if isinstance(each.get("version_added"), str) and each["version_added"] != "preview"
    ]
    for each in released:
        if _NOT_BY_DEFAULT.isdisjoint(each):
            return f"{each['version_added']}{' (partly)' if each.get('partial_implementation') else ''}"
    for each in released:
        if "flags" not in each and "version_removed" not in each:
            how = f"prefixed `{each['prefix']}`" if "prefix" in each else f"as `{each['alternative_name']}`"
            return f"{each['version_added']} ({how})"
    return ""
