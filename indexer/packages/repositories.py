"""Where a package says that its repository is. The address is a stranger's, so only its safe form is used."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from indexer.bindings import hosts_in
from indexer.packages.metadata import About

HOSTS_VARIABLE = "DOCDELTA_REPOSITORY_HOSTS"

_TWO_STEPS = ("github.com", "bitbucket.org", "codeberg.org", "gitee.com", "git.sr.ht", "opendev.org")
"""On these hosts, a repository's path is an owner and a name."""
_ANY_STEPS = (
    "gitlab.com",
    "gitlab.gnome.org",
    "gitlab.freedesktop.org",
    "invent.kde.org",
    "salsa.debian.org",
)
_SHORTHANDS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}

_STEP = r"[\w~][\w.~-]*"
_SHORT = re.compile(rf"(?:(github|gitlab|bitbucket):)?([\w-]+/{_STEP})(?:#.*)?", re.ASCII)
_ADDRESS = re.compile(
    r"""(?:git\+)?(?:(?P<scheme>https?|git|ssh)://(?:[^/@]*@)?|[\w.-]+@)?(?:www\.)?
    (?P<host>[a-z0-9][a-z0-9.-]*)(?P<port>:\d+(?=/))?[/:](?P<path>[^?\#\s]+)(?:[?\#].*)?""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_NOT_AN_OWNER = ("sponsors", "orgs", "users", "topics", "features")


@dataclass(frozen=True)
class Address:
    url: str
    """It has no credentials, and uses HTTPS unless the package gave plain HTTP for a host of its own."""
    directory: str = ""
    remembered_hosts: tuple[str, ...] = ()
    """The user listed these at the last attended update."""

    @property
    def title(self) -> str:
        return self.url.partition("://")[2].removesuffix(".git")

    @property
    def host(self) -> str:
        return self.title.partition("/")[0]

    @property
    def name(self) -> str:
        return self.title.rpartition("/")[2]

    @property
    def is_public(self) -> bool:
        """Whether it is on a well-known host. Any other may be inside the user's own network."""
        return self.host in (*_TWO_STEPS, *_ANY_STEPS)

    @property
    def is_listed(self) -> bool:
        """Whether the user has said that packages may lead to its host."""
        listed = [*allowed_hosts(), *self.remembered_hosts]
        return self.host in listed or self.host.partition(":")[0] in listed


def allowed_hosts() -> list[str]:
    return hosts_in(HOSTS_VARIABLE)


def repository_of(about: About, remembered_hosts: Sequence[str] = ()) -> Address | None:
    """Any link that leads into a well-known host will do, but another host must be named as the source."""
    stated = parse_address(about.repository)
    linked = (parse_address(link) for link in about.links if "://" in link)
    named = (replace(each, remembered_hosts=(*remembered_hosts,)) for each in (stated, *linked) if each)
    usable = (each for each in named if each.is_public or each.is_listed)
    found = next(usable, stated)
    if found and about.directory:
        return replace(found, directory=about.directory.removeprefix("./").strip("/"))
    return found


def parse_address(written: str) -> Address | None:
    """Return None for a path, and for whatever else is not a repository on some host."""
    if short := _SHORT.fullmatch(written):
        written = f"https://{_SHORTHANDS[short[1] or 'github']}/{short[2]}"
    match = _ADDRESS.fullmatch(written)
    if match is None or not (match["scheme"] or "." in match["host"]):
        return None
    host, scheme = match["host"].lower(), (match["scheme"] or "").lower()
    steps = [step for step in unquote(match["path"]).split("/") if step]
    pages = [
        number for number, step in enumerate(steps) if number > 1 and step in ("-", "tree", "blob", "issues")
    ]
    end = 2 if host in _TWO_STEPS else min(pages, default=len(steps))
    own, rest = steps[:end], [step for step in steps[end:] if step != "-"]
    is_known = host in (*_TWO_STEPS, *_ANY_STEPS)
    if not own or not all(re.fullmatch(_STEP, step, re.ASCII) for step in own):
        return None
    if is_known and (len(own) < 2 or own[0] in _NOT_AN_OWNER):
        return None
    directory = "/".join(rest[2:]) if rest[:1] == ["tree"] else ""
    port = match["port"] if scheme in ("http", "https") and not is_known else None
    start = "http" if scheme == "http" and not is_known else "https"
    return Address(f"{start}://{host}{port or ''}/{'/'.join(own)}", directory)
