"""The other packages that an npm package's declarations need: its `@types`, and those that it re-exports."""

from dataclasses import replace

from indexer.errors import DocdeltaError, NotFound, Refused
from indexer.packages import versions
from indexer.packages.fetching import Package
from indexer.packages.installed import find_installed
from indexer.packages.names import Wanted, is_name, parse_location
from indexer.packages.pauses import attempt
from indexer.packages.registries.catalogs import catalog_for, require_open
from indexer.packages.registries.routes import has_own_registry
from indexer.packages.store import Key


class Companions:
    def __init__(self, main: Package) -> None:
        self._main = main
        self.found: dict[str, Package | None] = {}
        self.unreachable: dict[str, str] = {}
        """These may be had at a later attempt. Each has the cause."""

    def get(self, name: str) -> Package | None:
        if name not in self.found:
            self.found[name] = None
            try:
                package = (self._installed(name) or self._published(name)) if is_name("npm", name) else None
                if package and package.files.places:
                    self.found[name] = package
            except Refused as error:
                self._main.notes.append(f"{name} is passed over: {error.cause}")
            except DocdeltaError as error:
                self.unreachable[name] = error.cause
        return self.found[name]

    def versions(self) -> dict[str, str]:
        """A package that does not exist has an empty version."""
        return {name: package.version if package else "" for name, package in self.found.items()}

    def fit_the_version(self) -> bool:
        """A package's `@types` may describe another major version, if none were published for its own."""
        types = self.found.get(_types_of(self._main))
        return types is None or types.version.partition(".")[0] == self._main.version.partition(".")[0]

    def _opened(self) -> list[Package]:
        return [self._main, *filter(None, self.found.values())]

    def _installed(self, name: str) -> Package | None:
        """Look where Node would, from each package that is installed, and then from the project."""
        main = self._main
        folders = [each.installed.path for each in reversed(self._opened()) if each.installed]
        for folder in [*folders, main.wanted.project]:
            found = find_installed(Wanted("npm", name, project=folder))
            # Beside another version of the main package, the project's copy may be the wrong one.
            if found and (
                main.installed
                or any(versions.best(each, [found.version]) for each in self._choices(name)[:2])
            ):
                return Package(Wanted("npm", name, installed=found.path, is_private=True), main.store)
        return None

    def _choices(self, name: str) -> list[Wanted]:
        """Return the versions to try, best first. There are none for a package that is from no registry."""
        project = self._main.wanted.project
        for opened in self._opened():
            if (written := opened.about.dependencies.get(name)) is None:
                continue
            if written.startswith("npm:"):
                return [replace(parse_location(written), project=project)]
            is_elsewhere = ":" in written or "/" in written or written.startswith(".")
            return [] if is_elsewhere else [Wanted("npm", name, written, project=project)]
        for opened in self._opened():
            if name == _types_of(opened):
                major, minor, *_ = [*opened.version.split("."), "0"]
                return [
                    Wanted("npm", name, each, project=project) for each in (f"{major}.{minor}", major, "")
                ]
        is_of_a_dependency = name.startswith("@types/")
        return [Wanted("npm", name, project=project)] if is_of_a_dependency else []

    def _published(self, name: str) -> Package | None:
        main = self._main
        choices = [] if main.is_private else self._choices(name)
        if not choices:
            return None
        require_open(main.catalog)
        choices = [self._confined(replace(each, surroundings=main.wanted.surroundings)) for each in choices]
        place = Package(choices[0], main.store).catalog.identity
        # The first answer stands, so that a pinned package needs no request again.
        key = _key(main, name, place)
        version = main.store.load(key, str)
        if version is None:
            package = attempt(main.store, place, lambda: self._first_published(choices))
            main.store.save(key, package.version if package else "")
            return package
        return Package(replace(choices[0], version=version), main.store, suggest=False) if version else None

    def _first_published(self, choices: list[Wanted]) -> Package | None:
        for wanted in choices:
            package = Package(wanted, self._main.store, suggest=False)
            try:
                if package.files.places:
                    return package
            except NotFound:
                continue
        return None

    def _confined(self, wanted: Wanted) -> Wanted:
        """What a package from another registry refers to is as private as it is, so only that is asked."""
        from indexer.packages.registries.npm_managers import PUBLIC
        from indexer.packages.registries.npm_settings import NpmSettings

        main, settings = self._main, NpmSettings(wanted)
        own = main.catalog.identity

        def registry_for(name: str) -> str:
            named = replace(wanted, name=name)
            if name == main.wanted.name or not has_own_registry(named):
                return own
            catalog = catalog_for(named)
            require_open(catalog)
            return catalog.identity

        address = registry_for(wanted.name)
        # A name under `@types` that no package lists is our guess, which gives away the name that it is for.
        is_listed = any(wanted.name in each.about.dependencies for each in self._opened())
        if wanted.name.startswith("@types/") and not is_listed:
            described = wanted.name.removeprefix("@types/")
            theirs = registry_for("@" + described.replace("__", "/", 1) if "__" in described else described)
            address = address if theirs == PUBLIC else theirs
        if address == settings.registry(wanted.name).url:
            return wanted
        return replace(wanted, index=(address == own and main.wanted.index) or address)


def was_looked_for(name: str, main: Package) -> bool:
    """Whether the registry in today's settings has been asked for `name`, on behalf of this version.

    To ask for a package's `@types` tells the registry of the package too, unless that scope has its own.
    """
    if name == main.wanted.name:
        from indexer.packages.registries.npm_settings import NpmSettings

        if "@types" in NpmSettings(main.wanted).scopes:
            return False
        name = _types_of(main)
    place = catalog_for(Wanted("npm", name, project=main.wanted.project)).identity
    return main.store.load(_key(main, name, place), str) is not None


def _key(main: Package, name: str, place: str) -> Key:
    return "companions", str(main.wanted), main.version, name, place


def _types_of(package: Package) -> str:
    return "@types/" + package.wanted.name.removeprefix("@").replace("/", "__")
