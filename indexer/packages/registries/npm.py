"""The npm registry's API."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote, urljoin, urlsplit

import msgspec

from indexer.errors import DocdeltaError, Unreachable
from indexer.packages import versions
from indexer.packages.locks.npm_specs import strongest_hash
from indexer.packages.names import Wanted
from indexer.packages.registries.base import Archive, Endpoint, Release, origin_of
from indexer.packages.registries.nearby import no_such_package
from indexer.packages.registries.npm_managers import PUBLIC
from indexer.packages.registries.npm_settings import NpmSettings

_SHORT_LISTING = "application/vnd.npm.install-v1+json, application/json;q=0.8"

T = TypeVar("T")


class _Distribution(msgspec.Struct):
    tarball: str = ""
    integrity: str | None = None
    shasum: str | None = None


class _Version(msgspec.Struct):
    dist: _Distribution = msgspec.field(default_factory=_Distribution)
    commit: Any = msgspec.field(default="", name="gitHead")


class _Listing(msgspec.Struct):
    tags: dict[str, Any] = msgspec.field(default_factory=dict, name="dist-tags")
    versions: dict[str, _Version] = {}


class _Named(msgspec.Struct):
    name: str


class _Match(msgspec.Struct):
    package: _Named


class _Matches(msgspec.Struct):
    objects: list[_Match] = []


class NpmRegistry:
    def __init__(self, wanted: Wanted, endpoint: Endpoint) -> None:
        self._wanted = wanted
        self._endpoint = endpoint
        self.identity = self._endpoint.url

    @cached_property
    def _settings(self) -> NpmSettings:
        return NpmSettings(self._wanted)

    def release(self, *, suggest: bool) -> Release:
        wanted, path = self._wanted, self._wanted.name.replace("/", "%2f")
        if self._settings.is_offline:
            raise Unreachable(f"npm is set to ask no registry for {wanted}", "install the package")
        # The list of all versions may have tens of megabytes, so first ask for a single one. npm never
        # does, and registries that don't serve it answer with all kinds of errors: Nexus with 400.
        if exact := versions.pinned(wanted):
            with suppress(Unreachable):
                found = self._get(f"{path}/{quote(exact)}", _Version)
                if found and found.dist.tarball:
                    return self._release(exact, found)
        listing = self._get(path, _Listing, _SHORT_LISTING)
        if listing is None or not listing.versions:
            raise no_such_package(wanted, self._endpoint.title, self._search() if suggest else ())
        usable = {version for version, each in listing.versions.items() if each.dist.tarball}
        tagged, latest = (str(listing.tags.get(tag, "")) for tag in (wanted.version, "latest"))
        # As npm does, take the version that its authors call the latest if it fits.
        version = tagged if tagged in usable else versions.best(wanted, usable & {latest})
        if version := version or versions.best(wanted, usable):
            return self._release(version, listing.versions[version])
        raise versions.no_such_version(wanted, usable, self._endpoint.title)

    def _release(self, version: str, found: _Version) -> Release:
        endpoint = self._endpoint
        try:
            url = urljoin(endpoint.url, found.dist.tarball)
            if url.startswith(PUBLIC):  # A mirror may repeat the public address, which npm replaces too.
                url = endpoint.url + url.removeprefix(PUBLIC)
            if origin_of(url) == origin_of(endpoint.url):
                endpoint = self._settings.signed_in(endpoint, url, self._wanted.name)
            digest = _digest(found.dist)
        except ValueError as error:
            raise self._malformed() from error
        if not versions.pinned(Wanted("npm", self._wanted.name, version)) or not urlsplit(url).scheme:
            raise self._malformed()
        name = f"{self._wanted.name.rpartition('/')[2]}-{version}.tgz"
        commit = found.commit if re.fullmatch(r"[0-9a-f]{40}", str(found.commit)) else ""
        return Release(version, Archive(name, url, endpoint, digest), commit=str(commit))

    def _search(self) -> list[str]:
        """This asks only the registry that has just been asked for the name."""
        with suppress(DocdeltaError):
            if matches := self._get(
                f"-/v1/search?size=20&text={quote(self._wanted.name, safe='')}", _Matches
            ):
                return [match.package.name for match in matches.objects]
        return []

    def _get(self, path: str, type: type[T], accept: str = "application/json") -> T | None:
        from indexer.packages.registries.requests import get

        answer = get(self._endpoint, self._endpoint.url + path, accept)
        try:
            return msgspec.json.decode(answer.body, type=type) if answer else None
        except (msgspec.DecodeError, RecursionError) as error:
            raise self._malformed() from error

    def _malformed(self) -> Unreachable:
        return Unreachable(f"{self._endpoint.title} does not answer as an npm registry", "check its address")


def _digest(dist: _Distribution) -> tuple[str, str] | None:
    return strongest_hash(dist.integrity or "") or (("sha1", dist.shasum) if dist.shasum else None)
