"""Get a package's files from the nearest place: where it is installed, the store, or its registry."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from msgspec import Struct

from indexer.errors import Damaged, NotFound, Refused, Unreachable
from indexer.packages import versions
from indexer.packages.archives import is_wanted, unpack
from indexer.packages.bundle import Bundle
from indexer.packages.installed import Installed, find_installed, installed_copies
from indexer.packages.metadata import About, read_about
from indexer.packages.names import Wanted
from indexer.packages.pauses import attempt
from indexer.packages.registries.base import Archive, Catalog, Release
from indexer.packages.registries.catalogs import catalog_for
from indexer.packages.registries.locked_hashes import LockedHashes
from indexer.packages.store import Key, Store

VERSION = 1
"""Raise it when other files are kept of the same archive."""

INSTALLED = "the installed files"
ARCHIVE = "the registry's archive"
SOURCE_ARCHIVE = "the source archive"


class _Unpacked(Struct):
    ids: dict[str, str] = {}
    commit: str = ""
    has_source: bool = False
    problem: str = ""
    """This says why the archive was refused, so that it is not downloaded again."""
    name: str = ""
    hashes: list[str] = []
    """With these, the record can stand in for the archive in any project whose lock file lists one."""


class Package:
    """One wanted package. Nothing is looked for until it is needed."""

    def __init__(self, wanted: Wanted, store: Store, *, suggest: bool = True) -> None:
        self.wanted, self.store, self._suggest = wanted, store, suggest
        self.notes: list[str] = []
        self.archive_hashes: dict[str, list[str]] = {}
        """These are the hashes of each archive whose files were given, by its selection."""
        self._catalog: Catalog | None = None
        self._release: Release | None = None
        self._locked = LockedHashes(wanted.hashes)

    @cached_property
    def version(self) -> str:
        if self._private_copy:
            return self._private_copy.version
        return versions.pinned(self.wanted) or self._resolve()

    @cached_property
    def installed(self) -> Installed | None:
        """This is the project's own copy, if it is of the right version."""
        copies = (each for each in installed_copies(self.wanted) if not each.is_direct)
        registry = self.wanted.registry
        same = (each for each in copies if versions.is_same(registry, each.version, self.version))
        return self._private_copy or next(same, None)

    @property
    def is_private(self) -> bool:
        """It is read from its installed files alone, which may change while its version stays."""
        return self._private_copy is not None

    @property
    def origin(self) -> str:
        return INSTALLED if self.installed else ARCHIVE

    @cached_property
    def files(self) -> Bundle:
        """These are the files that get installed."""
        return self.installed.bundle() if self.installed else self.archive()

    @cached_property
    def about(self) -> About:
        return read_about(self.wanted.registry, self.files)

    @property
    def commit(self) -> str:
        """The registry says that it was published from this commit. It is empty if that is not known."""
        record = None if self.is_private else self._record("built")
        return record.commit if record else ""

    @property
    def was_fetched(self) -> bool:
        """Whether these same registries have been asked for this version before."""
        return any(map(self._record, ("built", "source")))

    @property
    def catalog(self) -> Catalog:
        # In Python 3.11 all instances share the lock of a `cached_property`. Choosing a catalog may need
        # another package's `version`, which may need a catalog, so two threads would wait for each other.
        self._catalog = self._catalog or catalog_for(self.wanted)
        return self._catalog

    def allows(self, archive_hashes: dict[str, list[str]]) -> bool:
        """Whether the lock file lists all the archives that an earlier reading used."""
        return all(map(self._locked.allow, archive_hashes.values()))

    def archive(self, selection: str = "built", wants: Callable[[str, int], bool] = is_wanted) -> Bundle:
        """Return the files of the registry's archive that `wants` takes, which `selection` names."""
        if bundle := self._stored(selection):
            return bundle
        release = self._find_release()
        record = self._download(release.archives, wants)
        if record is None:
            raise Damaged(
                f"{release.built.endpoint.title} has no archive of {self.wanted.name} {self.version} "
                "with a hash that the lock file lists",
                "check that this is the registry that the lock file was made with",
            )
        record.commit = release.commit
        record.has_source = record.name.endswith(".whl") and release.source is not None
        return self._keep(selection, record, is_usual=record.name == release.built.name)

    def source_files(self) -> Bundle | None:
        """Return the files of a Python package's source archive, if it has one besides its wheel."""
        if self.wanted.registry != "pypi" or self.is_private or (self.installed and self.about.is_private):
            return None
        built = self._record("built")
        if built and not built.has_source:
            if not self.installed:
                return None
            if bundle := self._stored("built"):
                return bundle
        return self._stored("source") or attempt(self.store, self.catalog.identity, self._download_source)

    def _download_source(self) -> Bundle:
        try:
            sources = [each for each in self._find_release().archives if not each.name.endswith(".whl")]
        except NotFound:  # It was installed from somewhere else.
            sources = []
        if not sources:
            return self._keep("source", _Unpacked())
        try:
            record = self._download(sources, is_wanted)
            if record is None:
                raise Refused("the lock file does not list its hash")
        except Refused as error:
            self._keep("source", _Unpacked(problem=error.cause))
            raise
        return self._keep("source", record, is_usual=record.name == sources[0].name)

    @cached_property
    def _private_copy(self) -> Installed | None:
        found = find_installed(self.wanted)
        if self.wanted.is_private and found is None:
            raise NotFound(f"{self.wanted} is not from a registry, and is not installed", "install it")
        is_meant = found and found.is_direct and versions.best(self.wanted, [found.version])
        return found if self.wanted.is_private or is_meant else None

    def _resolve(self) -> str:
        """Ask the registry which version fits. Without one, take the last answer or the installed one."""
        wanted = self.wanted
        key = ("choices", str(wanted), wanted.version, self.catalog.identity)
        last = self.store.load(key, str)
        if last == wanted.version:  # It only looked partial, as `24.2` does.
            return last
        try:
            self._release = self.catalog.release(suggest=self._suggest)
        except Unreachable as error:
            found = find_installed(wanted)
            version = last or (found and versions.best(wanted, [found.version]))
            if not version:
                raise
            self.notes.append(
                f"{wanted.name} is taken at {version}, which may not be the newest: {error.cause}"
            )
            return version
        if last != self._release.version:
            self.store.save(key, self._release.version)
        return self._release.version

    def _find_release(self) -> Release:
        exact = replace(self.wanted, version=self.version, is_exact=True)
        self._release = self._release or catalog_for(exact).release(suggest=self._suggest)
        return self._release

    def _download(self, archives: Iterable[Archive], wants: Callable[[str, int], bool]) -> _Unpacked | None:
        """Unpack the first of the archives that the lock file allows, if it allows any."""
        from indexer.packages.registries.requests import download, hashes_of

        for archive in archives:
            if self._locked.rule_out(archive):
                continue
            with download(archive) as file:
                hashes = hashes_of(file, self._locked.algorithms)
                if self._locked.allow(hashes):
                    ids = unpack(file, archive.name, self.store, wants)
                    return _Unpacked(ids, name=archive.name, hashes=hashes)
        return None

    def _key(self, selection: str) -> Key:
        return "archives", str(VERSION), str(self.wanted), self.version, self.catalog.identity, selection

    def _record(self, selection: str) -> _Unpacked | None:
        """Return the record that all projects share, or else the one for this lock file's hashes."""
        shared = self.store.load(self._key(selection), _Unpacked)
        if shared and self._locked.allow(shared.hashes):
            return shared
        return self.store.load((*self._key(selection), *self._locked.listed), _Unpacked)

    def _stored(self, selection: str) -> Bundle | None:
        record = self._record(selection)
        if record and record.problem:
            raise Refused(record.problem)
        return self._bundle(selection, record) if record else None

    def _keep(self, selection: str, record: _Unpacked, *, is_usual: bool = False) -> Bundle:
        """`is_usual` says that a project with no lock file takes the same archive, so all may share it."""
        self.store.save((*self._key(selection), *(() if is_usual else self._locked.listed)), record)
        bundle = self._bundle(selection, record)
        assert bundle, "an open store keeps what it was given"
        return bundle

    def _bundle(self, selection: str, record: _Unpacked) -> Bundle | None:
        bundle = Bundle.stored(self.store, record.ids)
        if bundle and record.hashes:
            self.archive_hashes[selection] = record.hashes
        return bundle
