"""What the two registries have in common."""

from base64 import b64encode
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import unquote, urlsplit

from indexer.errors import UsageError


@dataclass(frozen=True)
class Endpoint:
    """One index or registry, and how to reach it."""

    url: str
    """It ends in a slash, unless it is flat, and has no credentials."""
    authorization: str = field(default="", repr=False)
    """This header goes only to the URL's own origin."""
    is_flat: bool = False
    """It is one list of the files of all its packages, as pip's `find-links` is."""
    missing_statuses: tuple[int, ...] = ()
    """The user's settings say that these, like 404, mean that it lacks a package."""
    certificates: str = ""
    """These files or folders are trusted too. They are joined as in `PATH`."""
    proxy: str = field(default="", repr=False)
    no_proxy: str = ""
    """These domains are reached without any proxy. They are joined as in `NO_PROXY`."""
    advice: str = "check the credentials that pip, uv or npm have for it"
    """This is the remedy if it refuses a request."""
    guarded_variable: str = ""
    """Its credential is from this variable, and only a project's file says that it may go to this host."""

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file:")

    @property
    def origin(self) -> str:
        return f"{urlsplit(self.url).scheme}://{self.title}".lower()

    @property
    def title(self) -> str:
        """A message may show this. The rest of the URL may hold a token."""
        return "the local index" if self.is_local else urlsplit(self.url).netloc


@dataclass(frozen=True)
class Archive:
    name: str
    url: str
    endpoint: Endpoint
    digest: tuple[str, str] | None = None
    """This has the name of a hash, and its value in hexadecimal."""


@dataclass(frozen=True)
class Release:
    version: str
    built: Archive
    """This is what gets installed: a wheel or an npm tarball, or else a source distribution."""
    source: Archive | None = None
    """A source distribution beside a wheel may have guides and a changelog."""
    commit: str = ""
    """npm records the commit from which a package was published."""
    others: tuple[Archive, ...] = ()
    """These are its remaining archives. A lock file may list only some of a release's."""

    @property
    def archives(self) -> list[Archive]:
        """These are all of them, with the wheels first."""
        found = filter(None, (self.built, self.source, *self.others))
        return sorted(found, key=lambda archive: not archive.name.endswith(".whl"))


class Catalog(Protocol):
    """The registries that may be asked about one package."""

    identity: str
    """Two packages of one name and version are the same if this is."""

    def release(self, *, suggest: bool) -> Release:
        """Find the wanted version. Raises `NotFound` or `Unreachable`.

        With `suggest`, a further request may look for names like an unknown one.
        """


def web_address(written: str, setting: str) -> tuple[str, tuple[str, str] | None]:
    """Split an address from the user's settings into a URL without credentials, and the credentials."""
    try:
        url = urlsplit(written.strip())
        is_sound = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise UsageError(f"{setting} is not a web address", "correct it")
    login = (unquote(url.username or ""), unquote(url.password or "")) if "@" in url.netloc else None
    return url._replace(netloc=url.netloc.rpartition("@")[2], fragment="").geturl(), login


def basic(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


def origin_of(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
