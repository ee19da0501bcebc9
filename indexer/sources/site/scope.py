"""Which URLs belong to a site source."""

import re
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from indexer.config.settings import SourceConfig
from indexer.projects.copies import find_copies
from indexer.sources.selection import GENERATED_DIRECTORIES, Globs
from indexer.sources.site.urls import origin_of, path_of, same_site, target_of

_ROOT_NAME = re.compile(
    r"docs?|documentation|manual|handbook|guides?|reference|api|help|kb|wiki|latest|stable|current|v?\d[\d.x]*",
    re.I,
)
_FILE_NAME = re.compile(r"\.(x?html?|php|aspx?|jsp|mdx?|rst|txt|xml|gz)$", re.I)
_ASSET = re.compile(
    r"\.(png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|webm|mov|ogg|wav|woff2?|[ot]tf|eot|epub|doc|xlsx?"
    r"|pptx?|zip|tar|t?gz|bz2|xz|zst|7z|jar|whl|deb|rpm|dmg|msi|exe|iso)$|/llms-\w+\.txt$|^/cdn-cgi/",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Scope:
    origin: str
    prefixes: tuple[str, ...]
    """These paths end in a slash, so that they match whole segments."""

    @classmethod
    def around(cls, typed: str, landing: str, links: Collection[str]) -> "Scope":
        """The scope for a start URL, given the page that it led to and that page's links."""
        paths = {path_of(link) for link in links if same_site(link, landing)}
        own = _as_directory(path_of(typed))
        if typed == landing:
            prefixes = [_directory(path_of(typed), paths)]
        elif _holds_any(own, {*paths, path_of(landing)}):
            prefixes = [own]
        else:
            prefixes = [_directory(path_of(landing), paths)]
            if not own.startswith(prefixes[0]) and not _FILE_NAME.search(path_of(typed)):
                prefixes.append(own)
        return cls(origin_of(landing), tuple(prefixes))

    @property
    def root(self) -> str:
        return self.origin + self.prefixes[0]

    def __str__(self) -> str:
        return " and ".join(self.origin + prefix for prefix in self.prefixes)

    def adopt(self, url: str) -> str:
        """A link to this site under its other scheme or `www.` name, respelled; any other unchanged."""
        if url.startswith(self.origin + "/") or not same_site(url, self.root):
            return url
        return self.origin + target_of(url)

    def inside(self, url: str) -> str | None:
        """What follows the prefix that covers a URL, or None if none does."""
        for prefix in self.prefixes:
            root = self.origin + prefix
            if url.startswith(root):
                return url[len(root) :]
            if url.partition("?")[0] == root[:-1]:
                return url[len(root) - 1 :]
        return None

    def shorten(self, url: str) -> str:
        """Spell a URL briefly for a memo, so that `expand` gives it back."""
        if not url.startswith(self.root):
            return target_of(url) if url.startswith(self.origin + "/") else url
        rest = url[len(self.root) :]
        if rest.startswith("/") or "://" in rest:
            return target_of(url)
        return rest or "."

    def expand(self, short: str) -> str:
        if short.startswith("/"):
            return sys.intern(self.origin + short)
        return short if "://" in short else sys.intern(self.root + ("" if short == "." else short))


def is_asset(url: str) -> bool:
    """Whether a URL is plainly not a page, and so not worth a request."""
    path = path_of(url)
    return bool(_ASSET.search(path)) or not GENERATED_DIRECTORIES.isdisjoint(path.split("/"))


class Filter:
    """`include` and `exclude` match what follows the scope, which a glob may also spell out."""

    def __init__(self, config: SourceConfig, scope: Scope) -> None:
        self._scope = scope
        self._globs = Globs(config, f"({re.escape(scope.origin)})?{re.escape(unquote(scope.prefixes[0]))}")

    def includes(self, url: str) -> bool:
        return any(map(self._globs.include, self._spellings(url)))

    def excludes(self, url: str) -> bool:
        return any(map(self._globs.exclude, self._spellings(url)))

    def leaves_out(self, urls: Iterable[str]) -> dict[str, str]:
        """The translations and old versions among `urls` that `include` does not ask for, with the reason."""
        copies = find_copies(urls).items()
        return {url: copy.reason for url, copy in copies if not self._restores(url, copy.original)}

    def _restores(self, url: str, original: str) -> bool:
        pairs = zip(self._spellings(url), self._spellings(original), strict=True)
        return any(self._globs.restores(*pair) for pair in pairs)

    def _spellings(self, url: str) -> tuple[str, str]:
        rest = self._scope.inside(url)
        rest = target_of(url) if rest is None else rest
        path = unquote(rest.partition("?")[0])
        return unquote(rest) or "index.html", path.rstrip("/") + "/" if path else "index.html"


def _as_directory(path: str) -> str:
    return path.rpartition("/")[0] + "/" if _FILE_NAME.search(path) else path.rstrip("/") + "/"


def _holds_any(directory: str, paths: Collection[str]) -> bool:
    return any(path.startswith(directory) for path in paths)


def _directory(path: str, links: set[str]) -> str:
    """A page's own directory, or if it is a leaf, the one that it shares with the pages beside it."""
    own = _as_directory(path)
    parent, _, name = own[:-1].rpartition("/")
    others = links - {own, own + "index.html", path}
    if _FILE_NAME.search(path) or _ROOT_NAME.fullmatch(name) or _holds_any(own, others):
        return own
    if path.endswith("/") and not (parent and _holds_any(parent + "/", others)):
        return own
    return parent + "/"
