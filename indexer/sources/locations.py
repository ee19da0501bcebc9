"""A location is the path or URL of a source. These helpers serve every kind of source."""

import re
from pathlib import Path
from urllib.parse import urlsplit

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


def literal_glob(path: str) -> str:
    """Return the line of `include` that matches this path from the top of a source, and no other."""
    return "/" + re.sub(r"([*?[\\])", r"\\\1", path)


def local_path(location: str) -> Path:
    if location.startswith("file:"):
        from urllib.request import url2pathname

        location = url2pathname(urlsplit(location).path)
    path = Path(location).expanduser().absolute()
    return path.resolve() if ".." in path.parts else path
