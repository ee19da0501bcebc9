"""`withheld.json`: which pages a publish must keep back. It is never published, and has no page's name.

An update reads its sources, so what it makes is fit to publish. A rollback or a download can bring back pages
that are not, and there are two kinds:

- A page that was *taken out* is excluded or ignored now, or its source is removed. It may go to no remote.
- A page that is *outdated* was since changed or deleted. It may go only to a remote that has had it, which is
  how a publish is taken back.

The first kind is recorded as updates take pages out. The second is found by comparison with the `latest`
pages, which are recorded when the index goes back, and forgotten once updates have read the sources again.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from indexer.errors import Damaged, DocdeltaError
from indexer.generations.cache import Cache, Entry, read_cache
from indexer.generations.files import write_atomically
from indexer.generations.index import Generation, Index
from indexer.generations.manifest import FORMAT, SourceInfo, decode
from indexer.generations.state import State

WITHHELD = "withheld.json"


class Hashes(NamedTuple):
    text: str
    content: str
    """The hash of the page's bytes. Unlike that of its text, it stays when its source is renamed."""


class Version(Struct):
    """One version of one source, without the names of its pages."""

    name: str
    declared: str
    config: dict[str, Any]
    pages: dict[str, Hashes]
    """They are listed by the digests of their keys."""

    @classmethod
    def of(cls, info: SourceInfo, entries: Mapping[str, Entry]) -> "Version":
        pages = {digest(key): Hashes(text, entry.hash) for key, text, entry in pages_of(info, entries)}
        return cls(info.name, info.declared, info.config, pages)


Versions = dict[str, Version]
"""They are listed by their labels."""


class Record(Struct, kw_only=True):
    format: int = FORMAT
    removed: set[str] = set()
    """The digests of the labels of the sources that were removed."""
    excluded: dict[str, set[str]] = {}
    """By the digest of a source's name, the digests of the keys and the included files that are left out."""
    latest: Versions | None = None
    """What the sources held when they were last read. It is None while the active generation has no other."""


@dataclass(frozen=True)
class Withheld:
    """A page that is not simply fit to publish."""

    source: SourceInfo
    key: str
    text: str
    """The hash of its text."""
    is_taken_out: bool
    is_in_doubt: bool
    """It is gone, and its source has new exclusions. Only matching them tells whether it was taken out."""
    is_outdated: bool


def digest(name: str) -> str:
    return xxh3_64_hexdigest(name.encode(errors="replace"))


def pages_of(info: SourceInfo, entries: Mapping[str, Entry]) -> Iterator[tuple[str, str, Entry]]:
    """Yield each page's key, the hash of its text, and its entry. One that failed may have only its name."""
    for key in entries.keys() | info.failed.keys():
        entry = entries.get(key, Entry())
        if entry.text_hash or key in info.failed:
            yield key, entry.text_hash or digest(key), entry


def cache_of(generation: Generation) -> Cache:
    sources = generation.manifest.sources
    if any(info.pages for info in sources):
        return read_cache(generation)
    return {info.label: {} for info in sources}


def versions_of(generation: Generation) -> Versions:
    cache = cache_of(generation)
    return {info.label: Version.of(info, cache[info.label]) for info in generation.manifest.sources}


def texts_in(versions: Versions) -> set[str]:
    return {page.text for version in versions.values() for page in version.pages.values()}


def load(index: Index, state: State) -> Record:
    path = index.path / WITHHELD
    try:
        return decode(path.read_bytes(), Record, path)
    except FileNotFoundError:
        return Record(latest=_left_by_an_earlier_release(index, state))
    except DocdeltaError as error:
        raise Damaged(f"{path} is damaged or from a newer release", "delete it, or upgrade") from error


def save(index: Index, record: Record) -> None:
    write_atomically(index.path / WITHHELD, msgspec.json.encode(record, order="deterministic"))


def note_going_back(
    index: Index, state: State, target: Generation, latest: Callable[[], Versions], *, is_ancestor: bool
) -> None:
    """Call this before `target` becomes active by the user's choice.

    `latest` gives the pages that are being left. `is_ancestor` says whether they were built on the target.
    """
    record = load(index, state)
    unknown = {info.label: Version.of(info, {}) for info in target.manifest.sources}
    if record.latest is None:
        try:
            record.latest = latest()
        except (DocdeltaError, OSError):
            record.latest = unknown  # What is left is damaged, so no page is known to be up to date.
    if not is_ancestor:
        # A source that only the target has was never removed: it belongs to another line of generations.
        record.latest = unknown | record.latest
    save(index, record)


def note_download(index: Index, left: Generation | None, active: Generation) -> None:
    """Call this once a remote's newest generation is active. Its pages are the latest that anyone has."""
    before = load(index, index.state())
    record = replace(before, latest=None)
    if left and left.edition in active.lineage:
        # Someone else has added these sources, which may be ones that were once removed here.
        had, has = ({digest(info.label) for info in each.manifest.sources} for each in (left, active))
        record.removed = record.removed - (has - had)
    if record != before:
        save(index, record)


def withheld_pages(record: Record, generation: Generation) -> list[Withheld]:
    if record.latest is None and not record.removed and not record.excluded:
        return []
    cache, sources = cache_of(generation), generation.manifest.sources
    up_to_date = None if record.latest is None else texts_in(record.latest)
    found = []
    for info in sources:
        entries = cache[info.label]
        now = successor(record, info, entries, {each.name for each in sources})
        names = {info.name, now.name if now else info.name}
        excluded = {key for name in names for key in record.excluded.get(digest(name), ())}
        was_removed = is_removed(record, info, now)
        has_new_exclusions = bool(now and new_exclusions(info.config, now.config))
        for key, text, entry in pages_of(info, entries):
            is_outdated = up_to_date is not None and text not in up_to_date
            is_taken_out = was_removed or not excluded.isdisjoint(map(digest, (key, *entry.needs)))
            is_gone = bool(now and digest(key) not in now.pages)
            is_in_doubt = is_outdated and has_new_exclusions and (is_gone or bool(entry.needs))
            if is_taken_out or is_outdated:
                found.append(Withheld(info, key, text, is_taken_out, is_in_doubt, is_outdated))
    return found


def successor(
    record: Record, info: SourceInfo, entries: Mapping[str, Entry], names: Collection[str]
) -> Version | None:
    """Return the latest state of an earlier generation's source. `names` are that generation's sources."""
    latest = record.latest or {}
    if info.label in latest:
        return latest[info.label]
    if namesakes := [version for version in latest.values() if version.name == info.name]:
        return namesakes[-1]
    # A source that has been renamed is known by its pages.
    contents = {(digest(key), entry.hash) for key, _, entry in pages_of(info, entries)}
    for version in (version for version in latest.values() if version.name not in names):
        if 2 * sum((key, page.content) in contents for key, page in version.pages.items()) > len(contents):
            return version
    return None


def new_exclusions(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """Return the lines that a source's later settings have added to its `exclude`."""
    return [line for line in new.get("exclude", ()) if line not in old.get("exclude", ())]


def is_removed(record: Record, info: SourceInfo, now: Version | None) -> bool:
    """Someone else may have removed it, in a generation that was downloaded, so the record may not say so."""
    if now and now.name != info.name:
        return False
    if digest(info.label) in record.removed:
        return True
    if now or record.latest is None:
        return False
    # A package that has only left its project's lock file was not taken out.
    siblings = [version for version in record.latest.values() if version.declared == info.declared]
    return not siblings or (
        "dependencies" in info.config and bool(new_exclusions(info.config, siblings[0].config))
    )


def _left_by_an_earlier_release(index: Index, state: State) -> Versions | None:
    """Release 0.2 kept no record, but what it has just rolled back is still on disk."""
    if left := index.just_rolled_back(state):
        with suppress(DocdeltaError, OSError):
            return versions_of(index.generation(left))
    return None
