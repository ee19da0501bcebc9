"""The sources and page cache of the next generation, before any row is written."""

from collections import Counter
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from indexer.config.settings import SourceConfig
from indexer.content.pages import Known
from indexer.generations.cache import Cache, Entry, read_cache
from indexer.generations.index import Generation
from indexer.generations.manifest import FORMAT, SourceInfo
from indexer.generations.state import State
from indexer.update.report import DependencyReport, PageCounts
from indexer.update.scan import Outcomes, Scan, text_hashes
from indexer.update.settings import Target, recorded

_Overlay = dict[str, dict[str, Entry | None]]


class Draft:
    def __init__(self, parent: Generation | None, state: State) -> None:
        self.parent = parent
        self.parent_cache: Cache = read_cache(parent) if parent else {}
        self._parent_sources = {info.label: info for info in parent.manifest.sources} if parent else {}
        self.sources = dict(self._parent_sources)
        self.cache = {name: dict(entries) for name, entries in self.parent_cache.items()}
        if parent:
            for name, entries in msgspec.json.decode(state.overlay_on(parent.id), type=_Overlay).items():
                merged = self.cache[name] | entries
                self.cache[name] = {key: entry for key, entry in merged.items() if entry is not None}
        self.scans: dict[str, Scan] = {}
        self.dependencies: list[DependencyReport] = []
        self.retired: set[str] = set()
        """The labels of the sources that the user has taken out."""
        self.has_retired_source = False
        """This is true also if another version has taken a retired one's place."""
        self.is_copy = False
        """It has its parent's pages, and is written only to leave deleted text behind."""
        self.new_names: set[str] = set()
        """The names that the parent's sources have just been given."""
        self.withheld: set[tuple[str, str]] = set()
        """The labels and keys of removed pages that the new generation must not name."""

    @property
    def is_migrating(self) -> bool:
        return self.parent is not None and self.parent.manifest.format < FORMAT

    def has_new_settings(self, name: str, config: SourceConfig) -> bool:
        """Whether the user has changed how a held source's pages are extracted."""
        held, given = self.sources.get(name), recorded(config)
        keys = ("preset", "content", "remove")
        return held is not None and any(held.config.get(key) != given.get(key) for key in keys)

    def parent_sources(self) -> Iterable[SourceInfo]:
        return self._parent_sources.values()

    def declared_as(self, declared: str) -> list[SourceInfo]:
        return [info for info in self.sources.values() if info.declared == declared]

    def add(self, info: SourceInfo, scan: Scan) -> None:
        """Take a version as it was just read."""
        old = self.sources.get(info.label)
        if old and old.config != info.config:
            self._withhold(info.label, scan.lost())
        elif "site" not in info.config:
            # A site's pages are skipped for many passing reasons, and its names are no secret.
            self._withhold(info.label, scan.left_out())
        self._withhold(info.label, scan.with_withdrawn_text(scan.before))
        self.sources[info.label], self.cache[info.label], self.scans[info.label] = info, scan.entries, scan
        for other in self.sources.values():
            if other.name == info.name and other.frozen and other.label not in self.scans:
                self.take_out(other.label, scan.private_among(self.cache[other.label]))
                self.take_out(other.label, scan.with_withdrawn_text(self.cache[other.label]))

    def keep(self, target: Target) -> None:
        """Give new settings to a source that is not read. Its pages stay, but for those now excluded."""
        self.hand_over(self.declared_as(target.label), target)

    def hand_over(self, infos: Iterable[SourceInfo], target: Target) -> None:
        """Put versions that are not read under a declaration, whose exclusions then hold for them."""
        for old in infos:
            info = replace(
                old, config=recorded(target.config), from_config=target.from_config, frozen=target.frozen
            )
            self.sources[info.label] = info
            if info.config != old.config:
                self.exclude(info.label, target.config)

    def leave_behind(self, infos: list[SourceInfo], name: str, target: Target) -> None:
        """Of a package's versions that are no longer wanted, keep those that were in use last."""
        own = [info for info in infos if info.name == name]
        last = [info for info in own if not info.previous] or own
        self.drop(info.label for info in infos if info not in last)
        self.hand_over([replace(info, previous=True) for info in last], target)

    def exclude(self, name: str, config: SourceConfig) -> None:
        self.take_out(name, excluded_among(self.cache[name], config))

    def rename(self, old: str, new: str) -> None:
        for info in [info for info in self.sources.values() if info.declared_name == old]:
            name = new if info.name == old else info.name
            self.new_names.add(name)
            renamed = replace(info, name=name, config=info.config | {"name": new})
            del self.sources[info.label]
            self.sources[renamed.label], self.cache[renamed.label] = renamed, self.cache.pop(info.label)

    def drop(self, labels: Iterable[str]) -> None:
        for name in labels:
            del self.sources[name], self.cache[name]

    def retire(self, labels: list[str]) -> None:
        """Drop sources that the user has taken out, as opposed to versions that have gone upstream."""
        # A version that a config exchanges for another is compared with it, so its pages keep their names.
        upgraded = {info.name for name, info in self.sources.items() if name not in self._parent_sources}
        for name in labels:
            if self.sources[name].name not in upgraded:
                self.retired.add(name)
                self._withhold(name, text_hashes(self.parent_cache.get(name, {})))
        self.drop(labels)
        self.has_retired_source |= bool(labels)

    def outcomes(self, source: str) -> Outcomes:
        return {
            (key, entry.hash, entry.fingerprint): entry
            for name, info in self.sources.items()
            if info.name == source
            for key, entry in self.cache[name].items()
        }

    def tally(self) -> PageCounts:
        """Pages by what happened to them. A page that failed counts only as that."""
        counts = Counter[str]()
        for name in self.cache.keys() | self.parent_cache.keys():
            old, new = text_hashes(self.parent_cache.get(name, {})), text_hashes(self.cache.get(name, {}))
            failed = self.sources[name].failed if name in self.sources else {}
            counts["failed"] += len(failed)
            counts["removed"] += len(old.keys() - new.keys())
            for key in new.keys() - failed.keys():
                if key not in old:
                    counts["added"] += 1
                else:
                    counts["unchanged" if old[key] == new[key] else "changed"] += 1
        return PageCounts(**counts)

    def differs(self) -> bool:
        """Whether a reader could tell it from the parent."""
        return _visible(self.sources, self.cache) != _visible(self._parent_sources, self.parent_cache)

    def shared_cache(self) -> Cache:
        """The page cache as a generation holds it. A file with no text, such as a draft, is not named."""
        return {
            name: {key: _shared(entry) for key, entry in entries.items() if entry.text_hash or entry.memo}
            for name, entries in self.cache.items()
        }

    def overlay(self, stored: Cache) -> msgspec.Raw:
        """What this machine knows beyond a generation's page cache, which has the same texts."""
        newer = {
            name: {
                key: entries.get(key)
                for key in entries.keys() | stored[name].keys()
                if entries.get(key) != stored[name].get(key)
            }
            for name, entries in self.cache.items()
            if entries != stored[name]
        }
        return msgspec.Raw(msgspec.json.encode(newer, order="deterministic"))

    def take_out(self, name: str, keys: Iterable[str]) -> None:
        gone = set(keys)
        self._withhold(name, gone & text_hashes(self.cache[name]).keys())
        self.cache[name] = {key: entry for key, entry in self.cache[name].items() if key not in gone}
        failed = {key: reason for key, reason in self.sources[name].failed.items() if key not in gone}
        self.sources[name] = replace(self.sources[name], failed=failed)

    def _withhold(self, name: str, keys: Iterable[str]) -> None:
        self.withheld.update((name, key) for key in keys)


def excluded_among(entries: dict[str, Entry], config: SourceConfig) -> set[str]:
    """Return the keys of the pages that a source's `include` and `exclude` rule out."""
    if config.kind == "dependencies":  # Its globs choose packages, not pages.
        return set()

    from indexer.sources.excluding import excluded_keys

    known = {
        key: Known(entry.hash, entry.memo, reusable=True, needs=entry.needs) for key, entry in entries.items()
    }
    return excluded_keys(config, known)


def _shared(entry: Entry) -> Entry:
    if not entry.unresolved:
        return entry
    return replace(entry, unresolved=tuple((kind, "") for kind, _ in entry.unresolved))


def _visible(sources: dict[str, SourceInfo], cache: Cache) -> object:
    """A new commit with the same pages is no change, since links to the old commit still show them."""
    return {
        name: (
            info.config,
            info.from_config,
            info.frozen,
            info.previous,
            info.parts,
            info.ref,
            info.commit is None,
            info.failed.keys(),
            text_hashes(cache[name]),
        )
        for name, info in sources.items()
    }
