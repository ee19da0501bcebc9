"""Compare a source with the page cache, and send the pages that differ to be built."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from indexer.content.formats import FORMATS
from indexer.content.pages import Failed, Known, Note, Page, Skipped, Source
from indexer.errors import Unreadable
from indexer.generations.cache import Entry
from indexer.projects.context import UNREADABLE_API
from indexer.projects.dependencies import Answers, Recorder, files_read, own_hash
from indexer.sources.sealing import is_sealed_out, sealed_lines
from indexer.system.observer import Observer
from indexer.text.lines import one_line
from indexer.text.tokens import blank_tokens, holds_token
from indexer.update.budget import Job, LeftOut, Result
from indexer.update.builder import Builder
from indexer.update.rows import fingerprint
from indexer.update.spool import Spool

log = logging.getLogger(__name__)

MAX_TARGET = 200

_Started = tuple[Page, Recorder | None]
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
    by_default: set[str] = field(default_factory=set)
    """The skipped pages that `include` can bring back."""
    answers: Answers | None = None
    """In a tree of files, this tells what has become of those that pages needed."""
    oddities: Counter[str] = field(default_factory=Counter)
    broken_config: str = ""
    """A generator's configuration that cannot be parsed, if indexed pages have lost their settings by it."""

    def lost(self) -> list[str]:
        """Keys that had rows and now have none."""
        return [
            key
            for key, old in self.before.items()
            if old.text_hash and not self.entries.get(key, Entry()).text_hash
        ]

    def lost_for_good(self, has_new_settings: bool, is_migrating: bool) -> int:
        """Count the lost pages, but not those that only moved, or that a new default leaves out."""
        arrived = Counter(
            own_hash(new.hash)
            for key, new in self.entries.items()
            if new.text_hash and key not in self.before
        )
        lost = {key for key in self.lost() if has_new_settings or not self._is_judged_anew(key)}
        if is_migrating:
            lost -= set(self.private_among(lost))
        return (Counter(own_hash(self.before[key].hash) for key in lost - self.by_default) - arrived).total()

    def _is_judged_anew(self, key: str) -> bool:
        """Whether the same bytes were extracted again, by a new rule such as that for drafts."""
        old, new = self.before[key], self.entries.get(key, Entry())
        return own_hash(new.hash) == own_hash(old.hash) and new.fingerprint not in ("", old.fingerprint)

    def left_out(self) -> list[str]:
        """Keys that had rows and are now skipped on purpose, themselves or with their directory."""
        return _covered(self.lost(), self.skipped.keys() | self.private)

    def private_among(self, keys: Iterable[str]) -> list[str]:
        return _covered(keys, self.private)

    def with_withdrawn_text(self, entries: dict[str, Entry]) -> list[str]:
        """Return the keys of the pages that included a file which is now ignored, excluded or secret."""
        answers = self.answers
        return [
            key for key, old in entries.items() if old.needs and answers and answers.has_withdrawn(old.needs)
        ]


def _covered(keys: Iterable[str], skipped: Collection[str]) -> list[str]:
    folders = tuple(key for key in skipped if key.endswith("/"))
    return [key for key in keys if key in skipped or key.startswith(folders)]


def _reportable(text: str) -> str:
    """A reason or a target may quote the page."""
    return blank_tokens(one_line(text))


def text_hashes(entries: dict[str, Entry]) -> dict[str, str]:
    return {key: entry.text_hash for key, entry in entries.items() if entry.text_hash}


def count_pages(entries: dict[str, Entry]) -> int:
    return len(text_hashes(entries))


class Scanner:
    """Reads one version of one source."""

    def __init__(
        self, source: Source, before: dict[str, Entry], outcomes: Outcomes, said: set[str], vector_chars: int
    ) -> None:
        """`said` has the notes that the source's other versions have given, which are not repeated."""
        self._source, self._outcomes, self._said = source, outcomes, said
        self._vector_chars = vector_chars
        self._scan = Scan(before)
        self._fingerprints = {format: fingerprint(format, source.config, vector_chars) for format in FORMATS}
        self._has_seen_all = True
        self._earlier_needs: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
        for (key, _, _), entry in outcomes.items():
            if entry.needs:
                self._earlier_needs[key].add(entry.needs)

    def run(self, builder: Builder, spool: Spool, observer: Observer, *, from_scratch: bool) -> Scan:
        """With `from_scratch`, the source is told nothing of the pages that it had."""
        scan = self._scan
        current = set(self._fingerprints.values())
        known = {
            key: Known(old.hash, old.memo, old.fingerprint in current, old.needs)
            for key, old in scan.before.items()
        }
        for (page, recorder), result in builder.build(
            self._changed_pages({} if from_scratch else known, observer)
        ):
            self._take_result(page, recorder, result, spool)
        if not self._has_seen_all:
            # A failure may have hidden the pages that were not mentioned, so they stay.
            unmentioned = {key: old for key, old in scan.before.items() if key not in scan.skipped}
            scan.entries = unmentioned | scan.entries
        for key in scan.with_withdrawn_text({key: scan.entries.get(key, Entry()) for key in scan.failed}):
            del scan.entries[key]
        return scan

    def _changed_pages(self, known: dict[str, Known], observer: Observer) -> Iterator[tuple[_Started, Job]]:
        """Yield the pages that must be built, and record every other event."""
        config, expected = self._source.config, len(self._scan.before)
        sealed = sealed_lines(config.exclude)
        with observer.progress(f"Reading {config.name}", " pages") as advance:
            for count, event in enumerate(self._source.scan(known), 1):
                if isinstance(event, Note):
                    if event.text not in self._said:
                        self._said.add(event.text)
                        observer.note(_reportable(event.text))
                elif is_sealed_out(event.key, sealed):
                    continue
                elif not self._had_text(event.key) and holds_token(event.key):
                    # Indexed pages need no check here: their names were checked when they were stored.
                    self._scan.skipped[blank_tokens(event.key)] = "may hold secrets"
                    self._scan.private.add(event.key)
                elif isinstance(event, Skipped):
                    self._skip(event)
                elif isinstance(event, Failed):
                    self._fail(event.key, event.reason)
                    self._has_seen_all &= not event.hides_pages
                elif (outcome := self._earlier_outcome(event)) and not self._loses_text(event.key, outcome):
                    self._keep(event, outcome)
                else:
                    log.debug("building %s", event.key)
                    if event.dependent and event.dependent.broken_config and self._has_new_site(event):
                        self._scan.broken_config = event.dependent.broken_config
                    job = Job.of(event, config, self._vector_chars)
                    yield (event, job.recorder), job
                if isinstance(event, Page) and event.dependent:
                    self._scan.answers = event.dependent.answers
                advance(count, expected if count <= expected else 0)

    def _earlier_outcome(self, page: Page) -> Entry | None:
        """Find what came of the same page. In another version it may have had other needs than in this."""
        fingerprint = self._fingerprints[page.format]
        outcome = self._outcomes.get((page.key, page.hash, fingerprint))
        if outcome or not page.dependent:
            return outcome
        for needs in self._earlier_needs.get(page.key, ()):
            hash = page.dependent.hash(page.dependent.answers.to_all(needs))
            if outcome := self._outcomes.get((page.key, hash, fingerprint)):
                return outcome
        return None

    def _loses_text(self, key: str, outcome: Entry) -> bool:
        """What another version did without may be a failure in this one, which only building it tells."""
        if not self._had_text(key):
            return False
        return not outcome.text_hash or len(outcome.unresolved) > len(self._scan.before[key].unresolved)

    def _has_new_site(self, page: Page) -> bool:
        """Whether an indexed page is as it was, and its project's settings are not."""
        old = self._scan.before.get(page.key, Entry())
        is_same_page = own_hash(page.hash) == own_hash(old.hash) and not old.needs
        return is_same_page and page.hash != old.hash

    def _had_text(self, key: str) -> bool:
        return key in self._scan.before and bool(self._scan.before[key].text_hash)

    def _lost_input(self, page: Page, recorder: Recorder, unresolved: tuple[tuple[str, str], ...]) -> str:
        """Name what a page had some of its text from, and can no longer read. It is empty if there is none.

        A generation stores only the kinds of what a page did without, so a loss shows in their counts.
        """
        old = self._scan.before[page.key]
        had = Counter(kind for kind, _ in old.unresolved)
        gained = set(Counter(kind for kind, _ in unresolved) - had)
        old_files = set(files_read(old.needs))
        if own_hash(page.hash) != own_hash(old.hash):
            # The edit may have added a directive for something that could never be read.
            gained -= had.keys()
            if not old_files.issuperset(files_read(recorder.needs)):
                gained.discard(UNREADABLE_API)
        files = [
            f"{file} ({reason})"
            for file, reason in recorder.unreadable.items()
            if file in old_files and any(kind.startswith((reason, UNREADABLE_API)) for kind in gained)
        ]
        if files or UNREADABLE_API not in gained:
            return " or ".join(files)
        targets = [target for kind, target in unresolved if kind == UNREADABLE_API]
        new_targets = [target for target in targets if (UNREADABLE_API, target) not in old.unresolved]
        return f"the module of {(new_targets or targets)[0]}"

    def _take_result(self, page: Page, recorder: Recorder | None, result: Result, spool: Spool) -> None:
        if isinstance(result, Unreadable):
            self._fail(page.key, str(result))
            return
        unresolved = tuple((each.kind, _reportable(each.target)[:MAX_TARGET]) for each in result.unresolved)
        if self._had_text(page.key):
            if recorder and (lost := self._lost_input(page, recorder, unresolved)):
                self._fail(
                    page.key, f"it needs {lost}, which cannot be read now; restore that, or exclude it"
                )
                return
            if isinstance(result, LeftOut) and result.is_opaque:
                self._fail_as_opaque(page.key, str(result))
                return
        entry = Entry(page.hash, self._fingerprints[page.format], unresolved=unresolved)
        if recorder:
            needs = recorder.needs
            entry = replace(entry, hash=recorder.dependent.hash(needs), needs=tuple(sorted(needs)))
        if isinstance(result, LeftOut):
            self._keep(page, replace(entry, skipped=str(result)))
        else:
            spool.add(result)
            self._scan.oddities.update(result.oddities)
            self._keep(page, replace(entry, text_hash=result.record.text_hash))

    def _keep(self, page: Page, entry: Entry) -> None:
        self._outcomes[page.key, entry.hash, entry.fingerprint] = entry
        if entry.memo != page.memo:
            entry = replace(entry, memo=dict(page.memo))
        self._scan.entries[page.key] = entry
        if entry.skipped:
            self._scan.skipped[page.key] = entry.skipped

    def _skip(self, event: Skipped) -> None:
        if event.opaque and self._had_text(event.key):
            self._fail_as_opaque(event.key, event.reason)
            return
        log.debug("skipping %s: %s", event.key, event.reason)
        self._scan.skipped[event.key] = event.reason
        if event.by_default:
            self._scan.by_default.add(event.key)
        if event.private:
            self._scan.private.add(event.key)
        if event.hash or event.memo:
            self._scan.entries[event.key] = Entry(event.hash, skipped=event.reason, memo=dict(event.memo))

    def _fail_as_opaque(self, key: str, reason: str) -> None:
        self._fail(key, f"it cannot be read now ({reason}); restore it, or exclude it")

    def _fail(self, key: str, reason: str) -> None:
        reason = _reportable(reason)
        log.info("%s failed: %s", key, reason)
        self._scan.failed[key] = reason
        if key in self._scan.before:
            self._scan.entries[key] = self._scan.before[key]
