"""The names by which users give a remote: a path, a URL, or `owner/name` on the Hub."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from indexer.config.settings import to_name
from indexer.errors import Refused, UsageError
from indexer.system.hosts import is_loopback

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_HUB_PAGE = re.compile(rf"(?:https://huggingface\.co|hf:/)/datasets/({_HUB_NAME.pattern})/?", re.ASCII)


def canonical(remote: str) -> str:
    """Return the one spelling of a remote that an index remembers."""
    if remote.startswith((".", "/", "~/")) or Path(remote).is_absolute():
        return str(Path(remote).expanduser().resolve())
    if page := _HUB_PAGE.fullmatch(remote):
        return page[1]
    if _HUB_NAME.fullmatch(remote):
        return remote
    with suppress(ValueError):
        url = urlsplit(remote)
        if "@" in url.netloc or url.query or url.fragment:
            raise UsageError(
                "a remote's URL may hold no password, query or fragment",
                "pass credentials in the environment",
            )
        if url.scheme in ("s3", "http", "https") and url.hostname and url.port != 0:
            return url.geturl().rstrip("/")
    raise UsageError(f"{remote!r} is no remote", "use owner/name, s3://…, https://… or a path from / or .")


def index_name(remote: str) -> str:
    """Return the name that a remote's index gets by default, which is the remote's last part."""
    return to_name(Path(canonical(remote)).name)


def require_https(url: str) -> None:
    """Refuse a URL that would send credentials or text over a network unencrypted."""
    parts = urlsplit(url)
    if parts.scheme != "https" and not is_loopback(parts.hostname or ""):
        raise Refused(f"{parts.scheme}://{parts.hostname} is neither encrypted nor local", "use https://")
