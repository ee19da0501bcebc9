"""The ways in which a repository's location is written."""

import re
from urllib.parse import unquote, urlsplit

from indexer.config.settings import SourceConfig, is_local, to_name
from indexer.sources.locations import literal_glob, local_path, without_credentials
from indexer.text.addresses import is_web

_SCP = re.compile(r"[\w.-]+@([\w.-]+):/?(.*)")
# These match what a browser shows on GitHub and GitLab. The groups are the repository, a ref and a path.
_BROWSER_URLS = (
    r"(https?://(?:[^/]*@)?(?:www\.)?github\.com/[^/]+/[^/]+)(?:/(?:tree|blob)/([^/]+)(?:/(.+))?)?",
    r"(https?://[^/]+/.+?/.+?)/-/(?:tree|blob)/([^/]+)(?:/(.+))?",
    r"(https?://(?:[^/]*@)?(?:www\.)?gitlab\.com(?:/(?!-/)[^/]+){2,})()()",
)
# This matches the `URL@REF` of pip and uv, but not the `@` after a user's name.
_WITH_REF = re.compile(r"([\w+.-]+://[^/]*/[^@]*[^@/])@([^@:]+)")


def describe(location: str) -> SourceConfig | None:
    without_query = re.split(r"[?#]", location)[0].rstrip("/")
    for pattern in _BROWSER_URLS:
        if match := re.fullmatch(pattern, without_query):
            return _describe_browser_url(*match.groups())
    has_git_protocol = not is_local(location) and not is_web(location)
    if has_git_protocol or location.startswith("git+") or without_query.endswith(".git"):
        return _describe_clone_url(location.removeprefix("git+"))
    return None


def _describe_browser_url(url: str, ref: str | None = None, path: str | None = None) -> SourceConfig:
    include = (literal_glob(unquote(path)),) if path else ()
    return SourceConfig(
        name=repository_name(url), git=url, ref=unquote(ref) if ref else None, include=include
    )


def _describe_clone_url(url: str) -> SourceConfig:
    ref = None
    if match := _WITH_REF.fullmatch(url):
        url, ref = match.groups()
    if is_local(url) and not url.startswith("file:"):
        url = str(local_path(url))
    return SourceConfig(name=repository_name(url), git=url, ref=ref)


def public_location(location: str) -> str:
    return "" if is_local(location) else without_credentials(location.removeprefix("git+"))


def repository_name(url: str) -> str:
    path = without_credentials(url).rstrip("/").removesuffix(".git").rstrip("/")
    return to_name(re.split(r"[/:\\]", path)[-1])


def browse_prefix(location: str, commit: str) -> str | None:
    """Return what comes before a file's path in its URL on a well-known host, or None for another."""
    if is_local(location):
        return None
    if "://" not in location:
        location = _SCP.sub(r"ssh://\1/\2", location)
    url = urlsplit(without_credentials(location))
    host = (url.hostname or "").removeprefix("www.")
    path = url.path.strip("/").removesuffix(".git")
    if host == "bitbucket.org":
        return f"https://{host}/{path}/src/{commit}/"
    if host == "codeberg.org":
        return f"https://{host}/{path}/src/commit/{commit}/"
    if host.startswith("github."):
        return f"https://{host}/{path}/blob/{commit}/"
    if host.startswith("gitlab."):
        return f"https://{host}/{path}/-/blob/{commit}/"
    return None
