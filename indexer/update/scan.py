"""Compare a source with the page cache, and send the pages that differ to be built."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import get_args

from msgspec.structs import replace

from indexer.documents import NotIndexable, Unreadable
from indexer.generations.cache import Entry
from indexer.pages import Failed, Format, Known, Note, Page, Skipped, Source
from indexer.sources.sealing import is_sealed_out, sealed_lines
from indexer.update.builder import Builder, Result
from indexer.update.request import Request
from indexer.update.rows import fingerprint

Outcomes = dict[tuple[str, str, str], Entry]
"""What came of a key, hash and fingerprint, in any version of one source."""


@dataclass
class Scan:
    before: dict[str, Entry]
    entries: dict[str, Entry] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    private: set[str] = field(default_factory=set)
    """The skipped files and directories that their owner keeps from others."""
    oddities: Counter[str] = field(default_factory=Counter)

    def lost(self) -> list[str]:
        """Keys that had rows and now have none."""
        return [
            key for key, old in self.before.items() if old.text and not self.entries.get(key, Entry()).text
        ]

    def lost_for_good(self, has_new_settings: bool, is_migrating: bool) -> int:
        """Count the lost pages, but not those that only moved, or that a new default leaves out."""
        arrived = Counter(
            new.hash for key, new in self.entries.items() if new.text and key not in self.before
        )
        lost = {key for key in self.lost() if has_new_settings or not self._is_judged_anew(key)}
        if is_migrating:
            lost -= set(self.private_among(lost))
        return (Counter(self.before[key].hash for key in lost) - arrived).total()

    def _is_judged_anew(self, key: str) -> bool:
        """Whether the same bytes were extracted again, by a new rule such as that for drafts."""
        old, new = self.before[key], self.entries.get(key, Entry())
        return new.hash == old.hash and new.fingerprint not in ("", old.fingerprint)

    def left_out(self) -> list[str]:
        """Keys that had rows and are now skipped on purpose, themselves or with their directory."""
        return _covered(self.lost(), self.skipped)

    def private_among(self, keys: Iterable[str]) -> list[str]:
        return _covered(keys, self.private)


def _covered(keys: Iterable[str], skipped: Collection[str]) -> list[str]:
    folders = tuple(key for key in skipped if key.endswith("/"))
    return [key for key in keys if key in skipped or key.startswith(folders)]


def texts_of(entries: dict[str, Entry]) -> dict[str, str]:
    return {key: entry.text for key, entry in entries.items() if entry.text}


def count_pages(entries: dict[str, Entry]) -> int:
    return len(texts_of(entries))


def scan_source(
    source: Source,
    before: dict[str, Entry],
    is_same_kind: bool,
    outcomes: Outcomes,
    builder: Builder,
    request: Request,
) -> Scan:
    scan, complete = Scan(before), True
    fingerprint_of: Callable[[Format], str] = cache(lambda format: fingerprint(format, source.config))
    current = set(map(fingerprint_of, get_args(Format)))
    known = {key: Known(old.hash, old.memo, old.fingerprint in current) for key, old in before.items()}

    sealed = sealed_lines(source.config.exclude)

    def fail(key: str, reason: str) -> None:
        scan.failed[key] = reason
        if key in before:
            scan.entries[key] = before[key]

    def keep(page: Page, entry: Entry) -> None:
        outcomes[page.key, page.hash, entry.fingerprint] = entry
        scan.entries[page.key] = entry if entry.memo == page.memo else replace(entry, memo=dict(page.memo))
        if entry.skipped:
            scan.skipped[page.key] = entry.skipped

    def built(page: Page, result: Result) -> None:
        entry = Entry(page.hash, fingerprint_of(page.format))
        if isinstance(result, Unreadable):
            fail(page.key, str(result))
        elif isinstance(result, NotIndexable):
            keep(page, replace(entry, skipped=str(result)))
        else:
            scan.oddities.update(result.oddities)
            keep(page, replace(entry, text=result.record.digest))

    with request.progress(f"Reading {source.config.name}", " pages") as report:
        for count, event in enumerate(source.scan(known if is_same_kind else {}), 1):
            match event:
                case Page() | Skipped() | Failed() if is_sealed_out(event.key, sealed):
                    pass
                case Page():
                    if outcome := outcomes.get((event.key, event.hash, fingerprint_of(event.format))):
                        keep(event, outcome)
                    else:
                        job = (event.load(), event.key, event.format, event.charset, source.config)
                        builder.submit(job, partial(built, event))
                case Skipped():
                    scan.skipped[event.key] = event.reason
                    if event.private:
                        scan.private.add(event.key)
                    if event.hash or event.memo:
                        scan.entries[event.key] = Entry(
                            event.hash, skipped=event.reason, memo=dict(event.memo)
                        )
                case Failed():
                    fail(event.key, event.reason)
                    complete &= not event.hides_pages
                case Note():
                    request.note(event.text)
            report(count, len(before) if count <= len(before) else 0)
        builder.drain()
    if not complete:
        scan.entries = {key: old for key, old in before.items() if key not in scan.skipped} | scan.entries
    return scan
