"""Keep the record of what a publish must keep back, which `generations/withholding.py` explains."""

from collections.abc import Collection, Iterator

import msgspec
from msgspec.structs import replace

from indexer.generations import withholding
from indexer.generations.cache import Entry
from indexer.generations.index import Index
from indexer.generations.manifest import SourceInfo
from indexer.generations.state import State
from indexer.generations.withholding import Record, Version, digest
from indexer.projects.project import UNPUBLISHED
from indexer.update.draft import Draft, excluded_among
from indexer.update.scan import Scan
from indexer.update.settings import restore

_UNPUBLISHED = ("draft", UNPUBLISHED)
"""A page that is skipped for one of these reasons is one that its author keeps from readers."""


def note_taken_out(index: Index, state: State, draft: Draft) -> None:
    """Call this before the draft's generation is written, so that no crash can lose what it takes out."""
    if not (draft.withheld or draft.retired):
        return
    record = withholding.load(index, state)
    record.removed |= set(map(digest, draft.retired))
    labels = {label for label, _ in draft.withheld}
    for info in draft.sources.values():
        if info.label in labels and (keys := set(_taken_out(draft, info, state))):
            record.excluded.setdefault(digest(info.name), set()).update(map(digest, keys))
    withholding.save(index, record)


def note_read(index: Index, state: State, draft: Draft, declared: Collection[str]) -> None:
    """Call this once the draft's generation is active. The `declared` sources were just read."""
    record = withholding.load(index, state)
    if record == Record():
        return
    as_loaded = msgspec.json.encode(record, order="deterministic")
    read = [info for info in draft.sources.values() if info.declared in declared]
    record.removed -= {digest(info.label) for info in read}
    for info in read:
        if (scan := draft.scans.get(info.label)) and (excluded := record.excluded.get(digest(info.name))):
            excluded.difference_update(map(digest, _in_use(scan)))
    record.excluded = {name: keys for name, keys in record.excluded.items() if keys}
    _advance(record, draft, declared)
    if msgspec.json.encode(record, order="deterministic") != as_loaded:
        withholding.save(index, record)


def _taken_out(draft: Draft, info: SourceInfo, state: State) -> Iterator[str]:
    """Yield the keys and the included files that a source has lost on purpose, and not by their deletion."""
    scan = draft.scans.get(info.label)
    before = scan.before if scan else draft.parent_cache.get(info.label, {})
    after = draft.cache[info.label]
    lost = {key for key, old in before.items() if old.text_hash and not after.get(key, Entry()).text_hash}
    if scan is None:
        yield from (key for key in lost if (info.label, key) in draft.withheld and not before[key].needs)
        return
    # A site's globs match addresses, so they say nothing of the paths of a folder that it has replaced.
    if "site" not in info.config or all("://" in key for key in before):
        yield from lost & excluded_among(before, restore(info, state).config)
    yield from scan.private_among(lost)
    yield from (key for key in lost if scan.skipped.get(key) in _UNPUBLISHED)
    if scan.answers:
        needs = {need for key in scan.with_withdrawn_text(before) for need in before[key].needs}
        yield from (need for need in needs if scan.answers.has_withdrawn([need]))


def _in_use(scan: Scan) -> Iterator[str]:
    """Yield the keys and the included files whose text the scan has just taken."""
    read = {key: entry for key, entry in scan.entries.items() if entry.text_hash and _was_read(scan, key)}
    yield from read
    if scan.answers:
        needs = {need for entry in read.values() for need in entry.needs}
        yield from (need for need in needs if not scan.answers.has_withdrawn([need]))


def _was_read(scan: Scan, key: str) -> bool:
    """A page that failed, or whose folder did, has only kept its old text."""
    folders = (key[: end + 1] for end, letter in enumerate(key) if letter == "/")
    return not scan.failed or not any(each in scan.failed for each in (key, *folders))


def _advance(record: Record, draft: Draft, declared: Collection[str]) -> None:
    """Bring the latest pages up to date, and forget them once the index has no others."""
    if record.latest is None:
        return
    up_to_date = withholding.texts_in(record.latest)
    dropped = {info.label for info in draft.parent_sources()} - draft.sources.keys()
    latest = {
        name: version
        for name, version in record.latest.items()
        if version.declared not in declared and name not in dropped
    }
    whole = {name: Version.of(info, draft.cache[name]) for name, info in draft.sources.items()}
    for name, info in draft.sources.items():
        if info.declared not in declared:
            continue
        scan, entries = draft.scans.get(name), draft.cache[name]
        unread = {
            digest(key)
            for key, entry in entries.items()
            if scan and entry.text_hash and not _was_read(scan, key) and entry.text_hash not in up_to_date
        }
        latest[name] = replace(
            whole[name], pages={key: page for key, page in whole[name].pages.items() if key not in unread}
        )
    record.latest = None if withholding.texts_in(whole) <= withholding.texts_in(latest) else latest


def leave_out(index: Index, state: State, draft: Draft) -> int:
    """Drop from a draft the pages of its parent that are excluded or removed now, and return their number."""
    assert draft.parent
    record = withholding.load(index, state)
    withheld = [page for page in withholding.withheld_pages(record, draft.parent) if page.is_outdated]
    names, count = {info.name for info in draft.parent_sources()}, 0
    for info in list(draft.parent_sources()):
        pages = [page for page in withheld if page.source is info]
        if not any(page.is_taken_out or page.is_in_doubt for page in pages):
            continue
        entries = draft.cache[info.label]
        now = withholding.successor(record, info, entries, names)
        if withholding.is_removed(record, info, now):
            draft.retire([info.label])
            count += info.pages
            continue
        keys = {page.key for page in pages if page.is_taken_out}
        if now and (lines := withholding.new_exclusions(info.config, now.config)):
            config = info.config | {"exclude": [*info.config.get("exclude", ()), *lines]}
            draft.sources[info.label] = replace(info, config=config)
            keys |= excluded_among(entries, restore(draft.sources[info.label], state).config)
        count += sum(bool(entries.get(key, Entry()).text_hash) for key in keys)
        draft.take_out(info.label, keys)
    return count
