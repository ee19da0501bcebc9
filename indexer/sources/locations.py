"""What a location is, and how it may be shown."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from indexer.config import SourceConfig, is_local, to_name
from indexer.errors import DocdeltaError

_SCP = re.compile(r"[\w.-]+@([\w.-]+):/?(.*)")
_REPOSITORY_PAGES = (
    r"(https?://(?:[^/]*@)?(?:www\.)?github\.com/[^/]+/[^/]+)(?:/(?:tree|blob)/([^/]+)(?:/(.+))?)?",
    r"(https?://[^/]+/.+?/.+?)/-/(?:tree|blob)/([^/]+)(?:/(.+))?",
    r"(https?://(?:[^/]*@)?(?:www\.)?gitlab\.com(?:/(?!-/)[^/]+){2,})()()",
)
_GENERIC_FOLDERS = frozenset({"html", "_build", "build", "site", "_site", "public", "dist", "out"})
SECRET_PARAMETER = re.compile(
    r"""
    (?!(?:next|page|continuation))  # A `pageToken` leads to the rest of a list.
    [^=]*(?:token|secret|passw(?:or)?d|pass(?:code|phrase)|credentials?|jwt|authorization|bearer|hmac)=
    | [^=]*(?:api|app|access|auth|client|secret|private|licen[cs]e|session|subscription)[_-]?key(?:[_-]?id)?=
    | (?:[^=]*[_.-])?(?:signature|sig|auth|pwd|vercel_share|protection-bypass)=
    | key=
    """,
    re.IGNORECASE | re.VERBOSE,
)
"""This matches a `name=value` of a query if the value is a credential."""


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def without_credentials(url: str) -> str:
    """Return a URL without its user, its password, and the parameters that hold secrets.

    The user of an SSH address stays: it is no secret, and git cannot connect without it.
    """
    if url.lower().startswith("ssh://"):
        return re.sub(r"^([^/]*//[^/:]*):[^/]*@", r"\1@", url)
    url, _, fragment = re.sub(r"^([\w+.-]+://)[^/]*@", r"\1", url).partition("#")
    url = _without_secret_parameters(url)
    # A fragment may be a route with a query of its own, or a bare list of parameters.
    fragment = _without_secrets(_without_secret_parameters(fragment))
    return f"{url}#{fragment}" if fragment else url


def _without_secret_parameters(url: str) -> str:
    address, _, query = url.partition("?")
    kept = _without_secrets(query)
    return f"{address}?{kept}" if kept else address


def _without_secrets(query: str) -> str:
    return "&".join(part for part in query.split("&") if not SECRET_PARAMETER.match(part))


def public_location(config: SourceConfig) -> str:
    """The location as a generation may record it: no credentials, and nothing of a path on this machine."""
    if config.kind == "folder" or is_local(config.location):
        return ""
    return without_credentials(config.location.removeprefix("git+"))


def browse_prefix(location: str, ref: str) -> str | None:
    """What comes before a path in the address of a file on GitHub or GitLab."""
    if is_local(location):
        return None
    url = urlsplit(
        without_credentials(_SCP.sub(r"ssh://\1/\2", location) if "://" not in location else location)
    )
    host, path = (url.hostname or "").removeprefix("www."), url.path.strip("/").removesuffix(".git")
    if host == "github.com":
        return f"https://{host}/{path}/blob/{ref}/"
    return f"https://{host}/{path}/-/blob/{ref}/" if host.startswith("gitlab.") else None


def describe(location: str) -> SourceConfig:
    """The settings for a folder, site or repository given on the command line."""
    if not location.strip():
        raise DocdeltaError("the source is empty; give a folder, a site URL or a git URL")
    bare = re.split(r"[?#]", location)[0].rstrip("/")
    for pattern in _REPOSITORY_PAGES:
        if page := re.fullmatch(pattern, bare):
            url, ref, path = page.groups()
            include = ("/" + re.sub(r"([*?[\\])", r"\\\1", unquote(path)),) if path else ()
            return SourceConfig(
                name=repository_name(url), git=url, ref=unquote(ref or "") or None, include=include
            )
    remote_git = not is_local(location) and not is_web(location)
    if remote_git or location.startswith("git+") or bare.endswith(".git"):
        return _describe_git(location.removeprefix("git+"))
    if is_web(location):
        return SourceConfig(name=_site_name(location), site=location)
    folder = local_path(location)
    telling = [part for part in folder.parts[1:] if part not in _GENERIC_FOLDERS]
    return SourceConfig(name=to_name(telling[-1] if telling else folder.name), folder=str(folder))


def local_path(location: str) -> Path:
    if location.startswith("file:"):
        from urllib.request import url2pathname

        location = url2pathname(urlsplit(location).path)
    path = Path(location).expanduser().absolute()
    return path.resolve() if ".." in path.parts else path


def _describe_git(url: str) -> SourceConfig:
    ref = None
    # The `@REF` of pip and uv, as opposed to the `@` after a user's name.
    if pinned := re.fullmatch(r"([\w+.-]+://[^/]*/[^@]*[^@/])@([^@:]+)", url):
        url, ref = pinned.groups()
    if is_local(url) and not url.startswith("file:"):
        url = str(local_path(url))
    return SourceConfig(name=repository_name(url), git=url, ref=ref)


def repository_name(url: str) -> str:
    path = without_credentials(url).rstrip("/").removesuffix(".git").rstrip("/")
    return to_name(re.split(r"[/:\\]", path)[-1])


def _site_name(location: str) -> str:
    """The host, and the first segment of the path if it is one that tells projects on a host apart."""
    try:
        url = urlsplit(without_credentials(location))
    except ValueError as error:
        raise DocdeltaError(f"{without_credentials(location)} is not a URL: {error}; check it") from error
    host = re.sub(r"^(www|docs?)\.(?=.+\.)", "", url.hostname or "")
    first = url.path.strip("/").partition("/")[0]
    telling = re.fullmatch(
        r"(?!(docs?|documentation|latest|stable|current|v\d.*)$)[a-z][\w-]{2,}", first, re.I
    )
    is_page = url.path.strip("/") == first and not url.path.endswith("/")
    generic = is_page or not telling or re.fullmatch(r"[a-z]{2}[_-][a-z]{2}", first, re.I)
    return to_name(host if generic else f"{host}-{first}")
