"""Python's simple repository API, in JSON and in HTML."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import msgspec
from packaging.utils import parse_sdist_filename, parse_wheel_filename

from indexer.errors import DocdeltaError, NotFound, Unreachable
from indexer.packages import versions
from indexer.packages.installed import environments, project_folders
from indexer.packages.locks.pythons import pythons_of, supports
from indexer.packages.names import Wanted, is_name, normalise
from indexer.packages.registries.base import Archive, Endpoint, Release
from indexer.packages.registries.locked_hashes import LockedHashes
from indexer.packages.registries.nearby import no_such_package
from indexer.packages.registries.pip_settings import PUBLIC

MAX_NAMES_BYTES = 1_000_000
"""An index's list of names is read for suggestions only if it is small, as a private index's is."""

_ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
_NOBODYS_NAME = "docdelta-no-such-package"
_HASHES = ("sha256", "sha512", "sha384", "sha1", "md5")


class _Link(msgspec.Struct):
    url: str
    filename: str = ""
    hashes: dict[str, str] = {}
    yanked: bool | str | None = False
    size: int | None = None
    requires_python: str | None = msgspec.field(default=None, name="requires-python")


class _Project(msgspec.Struct):
    name: str


class _Page(msgspec.Struct):
    files: list[_Link] = []
    projects: list[_Project] = []


class _File(NamedTuple):
    link: _Link
    endpoint: Endpoint

    def archive(self) -> Archive:
        hashes = self.link.hashes
        names = [name for name in _HASHES if name in hashes and name in hashlib.algorithms_available]
        digest = (names[0], hashes[names[0]]) if names else None
        return Archive(self.link.filename, self.link.url, self.endpoint, digest)


class PythonIndexes:
    def __init__(self, wanted: Wanted, endpoints: list[Endpoint]) -> None:
        self._wanted = wanted
        self._endpoints = endpoints
        self.identity = " ".join(endpoint.url for endpoint in self._endpoints)

    def release(self, *, suggest: bool) -> Release:
        """The first index that has the name settles it, so a private name never reaches a later one.

        A folder of wheels is the exception, since it holds a version or two of packages from elsewhere.
        """
        if not self._endpoints:
            raise Unreachable(
                f"the package manager is set to ask no index for {self._wanted}", "install the package"
            )
        seen: set[str] = set()
        for endpoint in self._endpoints:
            files = self._files(endpoint)
            if version := self._best(files):
                release = _release(version, files[version])
                if not _is_another_build(release, self._wanted):
                    return release
                if endpoint is self._endpoints[-1]:
                    raise NotFound(
                        f"{endpoint.title} has no archive of {self._wanted} "
                        "with a hash that the lock file lists",
                        "check the folder, or lock again",
                    )
            seen.update(files)
            if files and not endpoint.is_local:
                break
        if seen:
            raise versions.no_such_version(self._wanted, seen, endpoint.title)
        raise no_such_package(self._wanted, endpoint.title, self._names() if suggest else ())

    def _best(self, files: dict[str, list[_File]]) -> str | None:
        """A release that is yanked, or not for the project's Python, is taken only if no other fits."""
        wanted = self._wanted
        pythons = pythons_of(project_folders(wanted), environments(wanted))
        current = {version: [each for each in own if not each.link.yanked] for version, own in files.items()}
        required = {each.link.requires_python for own in current.values() for each in own}
        met = {each for each in required if supports(each or "", pythons)}
        usable = [
            version
            for version, own in current.items()
            if any(each.link.requires_python in met for each in own)
        ]
        choices = (usable, [version for version, own in current.items() if own], files)
        return next(filter(None, (versions.best(wanted, each) for each in choices)), None)

    def _files(self, endpoint: Endpoint) -> dict[str, list[_File]]:
        """Return the package's files by version."""
        from indexer.packages.registries.requests import Forbidden

        url = endpoint.url if endpoint.is_flat else f"{endpoint.url}{self._wanted.name}/"
        files = defaultdict(list)
        try:
            links = _page(endpoint, url).files
        except Forbidden:
            if not _forbids_what_it_lacks(endpoint, self._wanted.name):
                raise
            links = []
        for link in links:
            parse = parse_wheel_filename if link.filename.endswith(".whl") else parse_sdist_filename
            with suppress(ValueError):
                name, version = parse(link.filename)[:2]
                if name == self._wanted.name and re.fullmatch(r"[\w.+!-]+", link.filename):
                    files[str(version)].append(_File(link, endpoint))
        return files

    def _names(self) -> Iterator[str]:
        for endpoint in self._endpoints:
            if endpoint.url != PUBLIC and not endpoint.is_flat:
                with suppress(DocdeltaError):
                    yield from _names_at(endpoint)


def _names_at(endpoint: Endpoint) -> list[str]:
    page = _page(endpoint, endpoint.url, MAX_NAMES_BYTES)
    names = [each.name for each in page.projects] + [each.filename for each in page.files]
    return [normalise("pypi", name) for name in names if is_name("pypi", name)]


def _forbids_what_it_lacks(endpoint: Endpoint, name: str) -> bool:
    """Whether a 403 only means that the index lacks a name, as it does at PyTorch's and at others on S3.

    A missing or wrong credential gives a 403 too, and the name must then go no further. So the index has
    to show a list that lacks the name, serve a package of that list, and forbid a name that nobody has.
    """
    from indexer.packages.registries.requests import Forbidden

    def has_files(other: str) -> bool:
        with suppress(Forbidden):
            return bool(_page(endpoint, f"{endpoint.url}{other}/").files)
        return False

    with suppress(DocdeltaError):
        names = [] if endpoint.is_flat else _names_at(endpoint)
        # The first few links of a list may lead to other things than packages.
        if name not in names and any(map(has_files, names[:3])):
            try:
                _page(endpoint, f"{endpoint.url}{_NOBODYS_NAME}/")
            except Forbidden:
                return True
    return False


def _is_another_build(release: Release, wanted: Wanted) -> bool:
    """A folder may hold a wheel that was built on this machine, and that the lock file does not list."""
    from indexer.packages.registries.requests import download, hashes_of

    locked = LockedHashes(wanted.hashes)
    if not locked.listed or not release.built.endpoint.is_local:
        return False
    for archive in release.archives:
        with download(archive) as file:
            if locked.allow(hashes_of(file, locked.algorithms)):
                return False
    return True


def _release(version: str, files: list[_File]) -> Release:
    """The wheels of one release have the same Python files, so the plainest and smallest will do."""

    def cost(file: _File) -> tuple[bool, bool, int, str]:
        name = file.link.filename
        return "-py2-" in name or "-cp27-" in name, not name.endswith("-any.whl"), file.link.size or 0, name

    ordered = [file.archive() for file in sorted(files, key=cost)]
    wheel = next((archive for archive in ordered if archive.name.endswith(".whl")), None)
    source = next((archive for archive in ordered if not archive.name.endswith(".whl")), None)
    others = tuple(archive for archive in ordered if archive not in (wheel, source))
    if wheel is None:
        return Release(version, ordered[0], others=others)
    return Release(version, wheel, source, others=others)


def _page(endpoint: Endpoint, url: str, limit: int | None = None) -> _Page:
    from indexer.packages.registries.requests import MAX_LISTING_BYTES, get, local_path

    if not endpoint.is_local:
        answer = get(endpoint, url, _ACCEPT, limit or MAX_LISTING_BYTES)
        return _parse(endpoint, *answer) if answer else _Page()
    path = local_path(url)
    for listing in (path, path / "index.html"):
        if listing.is_file() and (listing == path or not endpoint.is_flat):
            return _parse(endpoint, listing.as_uri(), listing.read_bytes())
    return _Page([_Link(each.as_uri(), each.name) for each in sorted(path.glob("*"))])


def _parse(endpoint: Endpoint, url: str, body: bytes) -> _Page:
    try:
        is_json = body.lstrip().startswith(b"{")
        page = msgspec.json.decode(body, type=_Page) if is_json else _Page(list(_html_links(body)))
        for link in page.files:
            link.url = urljoin(url, link.url).partition("#")[0]
            link.filename = link.filename or unquote(urlsplit(link.url).path.rstrip("/").rpartition("/")[2])
    except (msgspec.DecodeError, ValueError) as error:
        raise Unreachable(
            f"{endpoint.title} does not answer as a package index", "check its address"
        ) from error
    return page


def _html_links(body: bytes) -> Iterator[_Link]:
    from selectolax.lexbor import LexborHTMLParser

    for anchor in LexborHTMLParser(body).css("a[href]"):
        href = anchor.attributes["href"] or ""
        algorithm, _, value = href.partition("#")[2].partition("=")
        yield _Link(
            href,
            hashes={algorithm: value},
            yanked="data-yanked" in anchor.attributes,
            requires_python=anchor.attributes.get("data-requires-python"),
        )
