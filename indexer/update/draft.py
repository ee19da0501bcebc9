"""The sources and page cache of the next generation, before any row is written."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from indexer.errors import DocdeltaError
from indexer.generations.cache import Cache, Entry, read_cache
from indexer.generations.index import Generation, State
from indexer.generations.manifest import SourceInfo, label
from indexer.sources import open_sources
from indexer.update.builder import Builder
from indexer.update.plan import Request, Target, recorded
from indexer.update.scan import Outcomes, Scan, scan_source


class Draft:
    def __init__(self, parent: Generation | None, state: State) -> None:
        self.parent, self.state = parent, state
        self.published: Cache = read_cache(parent) if parent else {}
        self._inherited = {info.label: info for info in parent.manifest.sources} if parent else {}
        self.sources = dict(self._inherited)
        self.cache = {name: dict(entries) for name, entries in self.published.items()}
        if parent:
            for name, entries in msgspec.json.decode(state.overlay_on(parent.id), type=_Overlay).items():
                merged = self.cache[name] | entries
                self.cache[name] = {key: entry for key, entry in merged.items() if entry is not None}
        self.scans: dict[str, Scan] = {}
        self.purge = False
        """Whether what is removed must also become unreadable."""

    def refresh(self, target: Target, builder: Builder, request: Request) -> None:
        """Scan every version that a declared source has now, and drop those that it no longer has."""
        former = {name for name, info in self.sources.items() if info.declared == target.label}
        outcomes: dict[str, Outcomes] = {}
        with open_sources(target.config) as sources:
            for source in sources:
                config = source.config
                name = label(config.name, config.version)
                old = self.sources.get(name)
                if name in self.scans or (old and name not in former and not target.from_config):
                    raise DocdeltaError(f"two sources are both called {name}; give one of them another name")
                if config.name not in outcomes:
                    outcomes[config.name] = self._outcomes(config.name)
                scan = scan_source(source, self.cache.get(name, {}), outcomes[config.name], builder, request)
                info = SourceInfo(
                    name=config.name,
                    version=config.version,
                    config=recorded(target.config),
                    from_config=target.from_config,
                    permalink=source.permalink,
                    skipped=dict(Counter(scan.skipped.values())),
                    failed=scan.failed,
                )
                _guard(name, scan, request.allow_shrink)
                if old and scan.lost():
                    self.purge |= old.config != info.config or (
                        config.kind != "site" and scan.excludes_old_page()
                    )
                self.sources[name], self.cache[name], self.scans[name] = info, scan.entries, scan
        scans = [scan for name, scan in self.scans.items() if self.sources[name].declared == target.label]
        # A source that had pages may end up with none: `_guard` has judged that.
        if not (former and scans) and not any(_count(scan.entries) for scan in scans):
            raise _nothing_to_index(target, scans)
        self.drop(former - self.scans.keys())

    def drop(self, labels: Iterable[str]) -> None:
        for name in labels:
            del self.sources[name], self.cache[name]

    def tally(self) -> Counter[str]:
        """Pages by what happened to them. A page that failed counts only as that."""
        counts = Counter(dict.fromkeys(("added", "changed", "removed", "unchanged", "failed"), 0))
        for name in self.cache.keys() | self.published.keys():
            old, new = _texts(self.published.get(name, {})), _texts(self.cache.get(name, {}))
            failed = self.sources[name].failed if name in self.sources else {}
            counts["failed"] += len(failed)
            counts["removed"] += len(old.keys() - new.keys())
            counts.update(
                "added" if key not in old else "unchanged" if old[key] == text else "changed"
                for key, text in new.items()
                if key not in failed
            )
        return counts

    def differs(self) -> bool:
        """Whether a reader could tell it from the parent."""

        def visible(sources: dict[str, SourceInfo], cache: Cache) -> object:
            return {
                name: (info.config, info.from_config, info.permalink, info.failed.keys(), _texts(cache[name]))
                for name, info in sources.items()
            }

        return visible(self.sources, self.cache) != visible(self._inherited, self.published)

    def overlay(self) -> msgspec.Raw:
        """What the parent's page cache lacks: new hashes and validators of pages whose text is the same."""
        newer = {
            name: {
                key: entries.get(key)
                for key in entries.keys() | old.keys()
                if entries.get(key) != old.get(key)
            }
            for name, entries in self.cache.items()
            if entries != (old := self.published[name])
        }
        return msgspec.Raw(msgspec.json.encode(newer, order="deterministic"))

    def _outcomes(self, source: str) -> Outcomes:
        return {
            (key, entry.hash, entry.fingerprint): entry
            for name, info in self.sources.items()
            if info.name == source
            for key, entry in self.cache[name].items()
        }


_Overlay = dict[str, dict[str, Entry | None]]


def _texts(entries: dict[str, Entry]) -> dict[str, str]:
    return {key: entry.text for key, entry in entries.items() if entry.text}


def _count(entries: dict[str, Entry]) -> int:
    return len(_texts(entries))


def _nothing_to_index(target: Target, scans: list[Scan]) -> DocdeltaError:
    for scan in scans:
        for key, reason in scan.failed.items():
            return DocdeltaError(f"no page of {target.label} could be read; {key}: {reason}")
    reasons = Counter(reason for scan in scans for reason in scan.skipped.values())
    skipped = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common(3))
    return DocdeltaError(
        f"{target.label} has no page to index{f' (skipped: {skipped})' if skipped else ''}; "
        "check its location, `include` and `exclude`"
    )


def _guard(name: str, scan: Scan, allow_shrink: bool) -> None:
    lost, had = scan.lost_for_good(), _count(scan.before)
    if lost * 2 > had and not allow_shrink:
        raise DocdeltaError(
            f"{name} would lose {lost:,} of its {had:,} pages; if that is right, pass --allow-shrink"
        )
