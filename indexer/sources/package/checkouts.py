"""A package's repository at the commit of its version, or as near as can be had."""

import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from msgspec import Struct

from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError, UsageError
from indexer.packages.fetching import Package
from indexer.packages.repositories import Address
from indexer.sources.git.locations import browse_prefix
from indexer.sources.git.tags import component_of, split_tag, tag_of_version
from indexer.sources.git.tree import GitTree
from indexer.sources.package.stored import StoredRepository

_ANY_PACKAGE = ("r", "rel", "release", "releases", "tag", "tags", "ver", "version")
_LANGUAGES = {"pypi": ("py", "python"), "npm": ("js", "ts", "node", "npm")}
"""A repository with packages for several languages tags each as `py-1.2.0` or `kit-js-v1.2.0`."""


class _Choice(Struct):
    commit: str
    ref: str | None = None
    """It is the tag, or the commit itself if the registry named it. The default branch has none."""
    is_own_tag: bool = False


@dataclass(frozen=True)
class Checkout:
    address: Address
    tree: GitTree
    commit: str
    ref: str | None
    is_shared_tag: bool
    """The tag does not name the package, so in a monorepo it may be another's."""

    @property
    def permalink(self) -> str | None:
        return browse_prefix(self.address.url, self.commit)


class Checkouts:
    """This opens a package's repositories. They can be read until the `stack` closes."""

    def __init__(self, package: Package, stack: ExitStack) -> None:
        self._package, self._store, self._stack = package, package.store, stack

    def open(self, address: Address, *, by_tag: bool) -> Checkout:
        """Take the version's tag, or else the default branch. Raises `Refused` or `Unreachable`."""
        package = self._package
        repository = StoredRepository(address, self._store, self._stack)
        key = (
            "checkouts",
            address.url,
            repository.location,
            str(package.wanted),
            package.version,
            str(by_tag),
        )
        choice = self._store.load(key, _Choice)
        if choice is None or not repository.knows(choice.commit):
            choice = repository.attempt(lambda: self._choose(repository, address, by_tag))
            repository.keep(choice.commit)
            self._store.save(key, choice)
        is_shared_tag = choice.ref not in (None, choice.commit) and not choice.is_own_tag
        return Checkout(address, GitTree(repository, choice.commit), choice.commit, choice.ref, is_shared_tag)

    def _choose(self, repository: StoredRepository, address: Address, by_tag: bool) -> _Choice:
        package = self._package
        tags = repository.tags()
        if by_tag and (tag := self._tag(address, tags)):
            is_own = (
                component_of(split_tag(tag)[0])
                == component_of(package.wanted.name)
                != component_of(address.name)
            )
            return _Choice(repository.clone.fetch([f"refs/tags/{tag}"])[0], tag, is_own)
        if by_tag and package.commit:
            with suppress(DocdeltaError):
                return _Choice(repository.clone.fetch_commit(package.commit), package.commit)
        return _Choice(repository.clone.fetch(["HEAD"])[0])

    def _tag(self, address: Address, tags: list[str]) -> str | None:
        """A tag that is named after another package is never taken, although its number may be the same."""
        name, language = self._package.wanted.name, _LANGUAGES[self._package.wanted.registry]
        names = ("", component_of(name), component_of(address.name))

        def may_be_own(tag: str) -> bool:
            prefix = split_tag(tag)[0].rpartition("/")[2].lower()
            words = [word for word in re.split(r"[\W_]+", prefix) if word not in (*_ANY_PACKAGE, *language)]
            return component_of(prefix) in names or "".join(words) in names

        possible = list(filter(may_be_own, tags))
        with suppress(UsageError):
            return tag_of_version(
                SourceConfig(name=name, version=self._package.version, git=address.url), possible
            )
        return None
