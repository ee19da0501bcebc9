"""Collect a package's README, changelog and guides. Each place adds what those before it lack."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Literal

from indexer.config.settings import SourceConfig
from indexer.content.formats import format_of
from indexer.content.pages import Known, Note, Page, Skipped, blob_id
from indexer.errors import DocdeltaError, Refused
from indexer.packages import choosing, versions
from indexer.packages.bundle import Bundle
from indexer.packages.choosing import Role
from indexer.packages.elsewhere import ELSEWHERE
from indexer.packages.fetching import SOURCE_ARCHIVE, Package
from indexer.packages.monorepos import Home, find_home
from indexer.packages.repositories import Address, repository_of
from indexer.projects import paths
from indexer.projects.dependencies import own_hash
from indexer.projects.settings import Settings
from indexer.projects.tree import Tree, TreeFiles
from indexer.sources.folder_tree import tree_around
from indexer.sources.package.checkouts import Checkout, Checkouts
from indexer.sources.package.placing import place
from indexer.sources.selection import Globs

Step = Literal["files", "source archive", "repository", "elsewhere", "api"]

PLACES: dict[Step, str] = {
    "source archive": "its source archive",
    "repository": "its repository",
    "elsewhere": "the repository of its guides",
}
"""These are the steps that a package can do without."""
FEW_GUIDES = 3
"""An archive with more guides than this is not mixed with a repository at another version."""

_PLACEHOLDER = re.compile(r"|0\.0\.[01](?:\D.*)?|.*(?:dev|semantic|placeholder).*", re.IGNORECASE)


@dataclass(frozen=True)
class Origin:
    step: Step
    title: str
    is_exact: bool = True
    permalink: str | None = None


@dataclass(frozen=True)
class Found:
    page: Page
    role: Role
    origin: Origin


@dataclass(frozen=True)
class _Place:
    origin: Origin
    tree: Tree
    roles: dict[str, Role]


@dataclass
class Gathering:
    """`reach` asks the network, and `collect` then reads what it got."""

    package: Package
    config: SourceConfig
    stack: ExitStack
    found: dict[str, Found] = field(default_factory=dict)
    skipped: dict[str, Skipped] = field(default_factory=dict)
    failed: dict[Step, str] = field(default_factory=dict)
    """These steps may succeed at a later attempt. Each has the cause."""
    notes: list[str] = field(default_factory=list)
    checkout: Checkout | None = None
    """This is the repository at the package's version, if that was found."""
    _source: Bundle | None = None
    _repositories: dict[Step, Checkout] = field(default_factory=dict)

    def reach(self, steps: Collection[str]) -> None:
        package = self.package
        about = package.about  # The package's own files are the one step that it cannot do without.
        if package.is_private:
            return
        if "source archive" in steps:
            self._try("source archive", self._reach_source)
        hosts = package.wanted.surroundings.remembered.hosts if package.wanted.surroundings else ()
        # The repository of all `@types` has no guides and no tags, and is very large.
        address = None if package.wanted.name.startswith("@types/") else repository_of(about, hosts)
        if "repository" in steps and address:
            self._try("repository", lambda: self._reach_repository("repository", address))
        entry = ELSEWHERE.get(str(package.wanted))
        if "elsewhere" in steps and entry:
            self._try("elsewhere", lambda: self._reach_repository("elsewhere", entry.address))

    def collect(self, known: Mapping[str, Known]) -> None:
        package = self.package
        own = Origin("files", package.origin)
        if package.about.readme:
            key, data = package.about.readme[0], package.about.readme[1].encode(errors="replace")
            self.add(
                Page(key, blob_id(data), format_of(key, code=False) or "text", lambda: data), "README", own
            )
        self._take(self._archive(own, self._public_files()), known)
        if self._source:
            self._take(self._archive(Origin("source archive", SOURCE_ARCHIVE), self._source), known)
        if "repository" in self._repositories:
            self._try("repository", lambda: self._take(self._repository(), known))
        if "elsewhere" in self._repositories:
            self._try("elsewhere", lambda: self._take(self._elsewhere(), known))
        if all(each.role != "changelog" for each in self.found.values()):
            for key in filter(choosing.is_changelog, list(self.found)):
                self.found[key] = replace(self.found[key], role="changelog")

    def add(self, page: Page, role: Role, origin: Origin) -> None:
        globs = Globs(self.config)
        if globs.include(page.key) and not globs.exclude(page.key):
            self.found[page.key] = Found(page, role, origin)

    def _try(self, step: Step, action: Callable[[], None]) -> None:
        try:
            action()
        except Refused as error:
            self.notes.append(f"{self._label} is read without {PLACES[step]}: {error}")
            if step != "source archive":  # The user may yet allow the host, which costs nothing to check.
                self.failed[step] = ""
        except DocdeltaError as error:
            self.failed[step] = error.cause

    @property
    def _label(self) -> str:
        return f"{self.config.name} {self.package.version}"

    def _reach_source(self) -> None:
        self._source = self.package.source_files()

    def _reach_repository(self, step: Step, address: Address) -> None:
        self._repositories[step] = Checkouts(self.package, self.stack).open(
            address, by_tag=step == "repository"
        )

    def _public_files(self) -> Bundle:
        """A workspace's package is a folder of the user's own, in which what git ignores is private."""
        bundle, installed = self.package.files, self.package.installed
        if not (installed and installed.is_direct and installed.registry == "npm"):
            return bundle
        tree, inside, _ = tree_around(installed.path)
        files = _files(tree)
        return Bundle(
            {path: at for path, at in bundle.places.items() if files.exists(paths.join(inside, path))}
        )

    def _archive(self, origin: Origin, bundle: Bundle) -> _Place:
        return _Place(origin, bundle, self._roles(bundle, bundle.places, Home()))

    def _repository(self) -> _Place | None:
        checkout, package = self._repositories["repository"], self.package
        tree, address = checkout.tree, checkout.address
        home = find_home(_settings(tree), tree.entries, package.wanted, address)
        if home is None:
            self.notes.append(f"{self._label} is not to be found in {address.title}, which it names")
            return None
        is_anothers = checkout.is_shared_tag and not home.is_main and not _agrees(home.version, package)
        is_exact = checkout.ref is not None and not is_anothers
        at = checkout.commit[:12] if checkout.ref in (None, checkout.commit) else checkout.ref
        title = f"{address.title} at {at}"
        roles = self._roles(tree, tree.entries, home)
        if is_exact:
            self.checkout = checkout
        else:
            title = title if checkout.ref else f"the default branch of {title}"
            self.notes.append(f"{address.title} has no tag for {self._label}")
            if sum(each.role == "guides" for each in self.found.values()) > FEW_GUIDES:
                roles = {path: role for path, role in roles.items() if role != "guides"}
        return _Place(Origin("repository", title, is_exact, checkout.permalink), tree, roles)

    def _elsewhere(self) -> _Place:
        checkout, entry = self._repositories["elsewhere"], ELSEWHERE[str(self.package.wanted)]
        origin = Origin(
            "elsewhere", f"{entry.address.title} at {checkout.commit[:12]}", False, checkout.permalink
        )
        guides = choosing.in_folders(checkout.tree.entries, entry.folders)
        return _Place(origin, checkout.tree, dict.fromkeys(guides, "guides"))

    def _roles(self, tree: Tree, files: Collection[str], home: Home) -> dict[str, Role]:
        """`include` may also name files that would not be chosen."""
        roles = choosing.choose(_settings(tree), files, home)
        if not self.config.include:
            return roles
        globs = Globs(self.config)
        named = (path for path in files if format_of(path, code=False) and globs.include(path))
        return {path: roles.get(path, "guides") for path in named}

    def _take(self, where: _Place | None, known: Mapping[str, Known]) -> None:
        if where is None:
            return
        had = {each.role for each in self.found.values()} - {"guides"}
        wanted = [path for path, role in where.roles.items() if role not in had]
        twins = {own_hash(each.page.hash): key for key, each in self.found.items()}
        for event in list(place(self.config, where.tree, wanted, known)):
            if isinstance(event, Note):
                self.notes.append(event.text)
            elif isinstance(event, Skipped):
                self.skipped[event.key] = event
            elif twin := twins.get(own_hash(event.hash)):
                # The repository has all that the same page includes, which an archive may not.
                if twin == event.key and where.origin.step == "repository" and where.origin.is_exact:
                    self.found[event.key] = Found(event, self.found[twin].role, where.origin)
            elif event.key not in self.found:
                self.found[event.key] = Found(event, where.roles[event.key], where.origin)


def _agrees(stated: str, package: Package) -> bool:
    """Some projects set the version only when they publish."""
    return bool(_PLACEHOLDER.fullmatch(stated)) or versions.is_same(
        package.wanted.registry, stated, package.version
    )


def _files(tree: Tree) -> TreeFiles:
    return TreeFiles(tree, lambda path: "")


def _settings(tree: Tree) -> Settings:
    files = _files(tree)
    return Settings(files, files.prefetch)
