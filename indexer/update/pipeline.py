"""The ways to make a generation: update, remove, compact, and leave out what a rollback must not bring back.

Each starts a draft from the active generation, changes it, and writes it if a reader would notice.
"""

import logging
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from indexer.errors import DamagedModel, DocdeltaError, NotFound, TimeLimitReached
from indexer.generations.files import has_hard_links
from indexer.generations.index import Generation, Index
from indexer.generations.last_read import note_read
from indexer.generations.maintenance import naming_the_remedy, require_undamaged
from indexer.generations.manifest import SourceInfo, label
from indexer.generations.state import State
from indexer.system.observer import Observer
from indexer.text import terms
from indexer.text.versions import version_key
from indexer.update import attended, exclusions, remembering, unfinished
from indexer.update.consent import require_agreement
from indexer.update.draft import Draft
from indexer.update.interim import Interim
from indexer.update.model import Model, choose_model, choose_vector_chars, choosing_model, model_of, set_aside
from indexer.update.pacing import ReadingPace
from indexer.update.plan import Plan, make_plan
from indexer.update.reading import read_sources
from indexer.update.report import ChunkCounts, Report, UnresolvedItem, VersionChange
from indexer.update.request import Request
from indexer.update.restating import restate
from indexer.update.settings import Target
from indexer.update.spool import Spool
from indexer.update.time_limit import TimeLimit

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Run:
    index: Index
    state: State
    """It is read once, since the lock keeps it from changing otherwise."""
    draft: Draft
    spool: Spool
    interim: Interim
    model: Model | None
    """The one that the index has so far."""
    started: float


def update(index: Index, request: Request, observer: Observer, verified: Future[str | None]) -> Report:
    """Bring an index up to date, and repair its model if that is damaged.

    `verified` gives the ID of a generation that another thread finds undamaged in the meantime.
    """
    try:
        return _update(index, request, observer, verified)
    except DamagedModel:
        if request.dry_run:
            raise
    from indexer.update.model_repair import repair_model

    repair_model(index, request)
    observer.note(f"the model of {index.name} was damaged, and is repaired")
    return _update(index, request, observer, verified)


def _update(index: Index, request: Request, observer: Observer, verified: Future[str | None]) -> Report:
    with _start(index, request.dry_run) as run:
        draft, interim = run.draft, run.interim
        plan = make_plan(request, draft.parent, run.state, interim.left_over)
        request = replace(request, vector_chars=choose_vector_chars(request, run.model, plan))
        labels = [target.label for target in plan.read]
        log.info("updating %s from %s", index.path, ", ".join(labels) or "no source")
        require_agreement(plan, request, draft.parent, run.state, observer)
        superseded = interim.let_go(plan.supersedes)
        attendance = attended.Attendance(index, request, draft.sources.values(), observer)
        limit = TimeLimit(index, request.deadline)
        # An unfinished generation is deleted as soon as the next one is shown, so it is checked first.
        stopped = interim.active
        _require_undamaged(stopped, verified)
        model = _read(run, plan, limit, request, attendance, observer)
        _require_undamaged(None if stopped else draft.parent, verified)
        request = replace(request, deadline=limit.begin_new_work())
        if request.dry_run:
            return _finish(run, model, request, observer)

        remembering.remember_choices(index, run.state, plan, request)
        attendance.save()
        exclusions.note_taken_out(index, run.state, draft)
        if draft.differs():
            unfinished.begin(index, labels)
        report = _finish(run, model, request, observer)
        unfinished.finish(index, [*labels, *(info.declared for info in superseded)])
        if interim.finished:
            if interim.finished != draft.parent:
                unfinished.release_vectors(index, interim.finished)
            remembering.remember_cache(index, run.state, draft, interim.finished)
            exclusions.note_read(index, run.state, draft, labels)
            note_read(index, draft.scans)
        return report


def _require_undamaged(generation: Generation | None, verified: Future[str | None]) -> None:
    """A damaged index must not be called unchanged."""
    if generation and generation.id != verified.result():
        require_undamaged(generation)


def _read(
    run: _Run,
    plan: Plan,
    limit: TimeLimit,
    request: Request,
    attendance: attended.Attendance,
    observer: Observer,
) -> Model | None:
    """Read the sources into the draft, and return the model. If that takes long, new ones are shown early."""
    index, draft = run.index, run.draft
    pace = ReadingPace(run.interim, draft.parent.manifest.chunks if draft.parent else 0)
    with choosing_model(request, run.model, observer) as chosen_model:

        def show_what_is_read(read: list[Target], before_long_wait: bool) -> None:
            if not request.dry_run and pace.is_due(before_long_wait) and (model := chosen_model()):
                remembering.remember_choices(index, run.state, replace(plan, read=read, keep=[]), request)
                attendance.save()
                unfinished.begin(index, [target.label for target in read])
                run.interim.show(model, observer)

        restate(draft, run.spool, plan.renamed)
        was_finished = run.interim.active is None
        try:
            read_sources(
                index, plan, draft, run.spool, limit, request, observer, attendance, show_what_is_read
            )
        except DocdeltaError as error:
            # An update that fails, as opposed to one that is stopped, leaves a finished index as it was.
            if was_finished and not isinstance(error, TimeLimitReached):
                run.interim.withdraw()
            raise
        return chosen_model()


def remove(index: Index, name: str, version: str | None, observer: Observer) -> Report:
    index.require_active()
    with _start(index) as run:
        draft = run.draft
        held = [*draft.sources.values(), *run.interim.left_over]
        own = [info for info in held if name in (info.name, info.declared_name)]
        labels = [info.label for info in own if version in (None, info.version)]
        wanted = name if version is None else f"{name}@{version}"
        # A source that was stopped before it could be searched has only a folder in `pending/`.
        if not labels and name not in run.state.followed and not unfinished.folder_of(index, wanted).exists():
            listed = ", ".join(info.label for info in held)
            raise NotFound(f"{index.name} has no source {wanted}", f"it has: {listed or 'none'}")
        if any("dependencies" in info.config and info.name == name for info in own):
            observer.note(f"{name} returns at the next update, unless its file is given `--exclude {name}`")
        restate(draft, run.spool)
        draft.retire([each for each in labels if each in draft.sources])
        run.interim.let_go(lambda info: info.label in labels)
        exclusions.note_taken_out(index, run.state, draft)
        report = _finish(run, choose_model(Request(), run.model), Request(), observer)
        if run.interim.finished:
            remembering.remember_cache(index, run.state, draft, run.interim.finished)
            exclusions.note_read(index, run.state, draft, ())
        unfinished.finish(index, [*labels, wanted])
        if len(labels) == len(own):
            remembering.forget(index, run.state, name, from_config=any(info.from_config for info in own))
            attended.forget(index, {info.package for info in own})
        return report


def compact(index: Index, observer: Observer) -> Report:
    """Make a generation with the same rows and no trace of deleted ones."""
    index.require_active()
    with _start(index) as run:
        restate(run.draft, run.spool)
        run.draft.is_copy = True
        report = _finish(run, run.model, Request(compact=True), observer)
        if copy := run.interim.finished:
            remembering.remember_copy(index, run.state, copy)
        return report


def leave_out_excluded(index: Index, observer: Observer) -> None:
    """After a rollback, make a generation without the pages that have been excluded or removed since."""
    with _start(index) as run:
        assert run.draft.parent
        restate(run.draft, run.spool)
        if count := exclusions.leave_out(index, run.state, run.draft):
            pages = "1 page stays" if count == 1 else f"{count:,} pages stay"
            observer.note(f"{pages} out, as excluded or removed since. An update can bring any back.")
        if _finish(run, run.model, Request(), observer).changed:
            # The next rollback goes further back, and not to the same pages again.
            run.state.rolled_back.append(run.draft.parent.id)
            index.save_state(run.state)


@contextmanager
def _start(index: Index, dry_run: bool = False) -> Iterator[_Run]:
    """A dry run takes no lock, and writes nothing in the index."""
    started = time.monotonic()
    with ExitStack() as stack:
        if dry_run:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        else:
            stack.enter_context(index.lock())
            scratch = stack.enter_context(index.scratch("spool"))
            if not has_hard_links(scratch):
                raise DocdeltaError(
                    f"the file system of {index.path} has no hard links, which LanceDB needs for writing",
                    "keep the index elsewhere, with DOCDELTA_HOME or --index",
                )
        spool = stack.enter_context(closing(Spool(scratch)))
        state = index.state()
        with naming_the_remedy(index):
            active = index.active()
            draft = Draft(index.finished() if active and active.manifest.waiting else active, state)
        model = model_of(draft.parent) if draft.parent else None
        if active and not model:
            # A first build that was stopped has chosen the model, and its generation will not last.
            model = set_aside(model_of(active), scratch)
        yield _Run(index, state, draft, spool, Interim(index, active, draft, spool), model, started)


def _needs_generation(run: _Run, model: Model | None, request: Request) -> bool:
    draft = run.draft
    if draft.parent is None:
        return bool(draft.sources) or not run.interim.left_over
    if request.compact or model != model_of(draft.parent):
        return True
    manifest = draft.parent.manifest
    return not manifest.is_current or manifest.terms != terms.identity() or draft.differs()


def _version_changes(draft: Draft) -> list[VersionChange]:
    """Compare the versions of each package that answer searches, before and after."""

    def in_use(sources: Iterable[SourceInfo]) -> dict[str, list[str]]:
        versions: dict[str, list[str]] = {}
        for info in sources:
            if info.package and not info.previous:
                versions.setdefault(info.package, []).append(info.version)
        return {package: sorted(own, key=version_key) for package, own in versions.items()}

    before, after = in_use(draft.parent_sources()), in_use(draft.sources.values())
    names = {info.package: info.name for info in draft.sources.values()}
    return [
        VersionChange(names[package], before[package], after[package])
        for package in sorted(before.keys() & after.keys())
        if before[package] != after[package]
    ]


def _finish(run: _Run, model: Model | None, request: Request, observer: Observer) -> Report:
    draft, interim = run.draft, run.interim
    changed = _needs_generation(run, model, request)
    before = interim.active
    pointer, chunks, embedded, tokens = None, 0, 0, 0
    if changed:
        # This loads LanceDB and NumPy, which an update with no change never needs.
        from indexer.update import writing

        if request.dry_run or model is None:
            written = writing.estimate(run.index, draft, run.spool, model)
        else:
            written = writing.write_generation(run.index, draft, run.spool, model, request, observer, interim)
        pointer, chunks, embedded, tokens = written.pointer, written.chunks, written.embedded, written.tokens
    elif draft.parent:
        log.info("nothing has changed since generation %s", draft.parent.id)
        chunks = draft.parent.manifest.chunks
    if model and not request.dry_run:
        interim.conclude(pointer, model)
        for name in sorted({info.declared_name for info in interim.left_over}):
            observer.note(f"{name} is still unfinished; repeat its update, or run `docdelta remove {name}`")
    active = run.index.pointer()
    if pointer:
        log.info("generation %s of %s is written, with %d chunks", pointer.generation, run.index.name, chunks)

    pages, scans = draft.tally(), draft.scans.items()
    unresolved = [
        UnresolvedItem(name, key, kind, target)
        for name, scan in scans
        for key in sorted(key for key, entry in scan.entries.items() if entry.unresolved)
        for kind, target in scan.entries[key].unresolved
    ]
    # A page that several versions of a source leave out counts once.
    restorable = {(name.rpartition("@")[0] or name, key) for name, scan in scans for key in scan.by_default}
    unread = {
        label(each.name, each.version): {each.name: each.reason}
        for each in draft.dependencies
        if each.outcome == "failed"
    }
    return Report(
        index=run.index.name,
        generation=active.generation if active else None,
        changed=changed or interim.active != before,
        dry_run=request.dry_run,
        partial=pages.failed > 0,
        pages=pages,
        chunks=ChunkCounts(chunks, embedded, reused=chunks - embedded),
        tokens_embedded=tokens,
        seconds=round(time.monotonic() - run.started, 2),
        failures={name: scan.failed for name, scan in scans if scan.failed} | unread,
        skipped={name: scan.skipped for name, scan in scans if scan.skipped},
        oddities={name: dict(scan.oddities.most_common()) for name, scan in scans if scan.oddities},
        restorable=len(restorable),
        unresolved=dict(Counter(item.kind for item in unresolved).most_common()),
        unresolved_items=unresolved,
        dependencies=draft.dependencies,
        version_changes=_version_changes(draft),
    )
