"""The three ways to make a generation: update, remove and compact."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from indexer import terms
from indexer.errors import DocdeltaError, NotFound, TimeLimitReached, Unreachable
from indexer.generations.files import has_hard_links
from indexer.generations.index import Generation, Index
from indexer.generations.manifest import FORMAT
from indexer.generations.ownership import owner_for
from indexer.generations.state import State
from indexer.pages import Workspace
from indexer.sources.credentials import authorize
from indexer.update import unfinished
from indexer.update.builder import Builder
from indexer.update.draft import Draft
from indexer.update.model import Model, choose_model, model_of
from indexer.update.plan import Plan, make_plan
from indexer.update.reading import drop_undeclared, read_target
from indexer.update.request import Request
from indexer.update.scan import Scan
from indexer.update.settings import add_exclusions, remember


@dataclass(frozen=True)
class Report:
    generation: Generation | None
    """The active one."""
    changed: bool
    pages: Counter[str]
    chunks: int
    embedded: int
    tokens: int
    scans: dict[str, Scan]


def update(index: Index, request: Request) -> Report:
    with _session(index, request.dry_run) as (draft, builder):
        state = index.state()
        plan = make_plan(request, draft.parent, state)
        authorize(target.config for target in plan.read)
        # A named model is checked first, so that a mistake costs no crawl. The default may need a download.
        model = choose_model(request, draft.parent) if request.model else None
        _restate(draft, builder, plan.renamed)
        _read(index, draft, plan, builder, request)
        builder.stop_workers()
        model = model or choose_model(request, draft.parent)
        if request.dry_run:
            return _finish(index, draft, builder, model, request)

        # Paths and settings are saved before the generation that needs them, so that no crash can lose them.
        _remember_choices(state, plan, request, is_new=draft.parent is None)
        if state != index.state():
            index.save_state(state)
        labels = [target.label for target in plan.read]
        if draft.differs():
            unfinished.begin(index, labels)
        report = _finish(index, draft, builder, model, request)
        unfinished.finish(index, labels)
        _save_overlay(index, draft, report)
        return report


def remove(index: Index, name: str, version: str | None, request: Request) -> Report:
    index.require_active()
    with _session(index) as (draft, builder):
        labels = [
            label
            for label, info in draft.sources.items()
            if name in (info.name, info.declared_name) and version in (None, info.version)
        ]
        if not labels:
            wanted = name if version is None else f"{name}@{version}"
            raise NotFound(
                f"{index.name} has no source {wanted}", f"it has: {', '.join(draft.sources) or 'none'}"
            )
        _restate(draft, builder)
        draft.drop(labels)
        draft.erase = True
        report = _finish(index, draft, builder, choose_model(request, draft.parent), request)
        unfinished.finish(index, labels)
        state = index.state()
        if name in state.exclusions and not any(
            info.declared_name == name for info in draft.sources.values()
        ):
            del state.exclusions[name]
            index.save_state(state)
        return report


def compact(index: Index) -> Report:
    """Make a generation with the same rows and no trace of deleted ones."""
    index.require_active()
    with _session(index) as (draft, builder):
        assert draft.parent
        _restate(draft, builder)
        draft.erase = True
        return _finish(index, draft, builder, model_of(draft.parent), Request())


@contextmanager
def _session(index: Index, dry_run: bool = False) -> Iterator[tuple[Draft, Builder]]:
    with ExitStack() as stack:
        if dry_run:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        else:
            stack.enter_context(index.lock())
            scratch = index.path / "spool"
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            stack.callback(shutil.rmtree, scratch, ignore_errors=True)
            if not has_hard_links(scratch):
                raise DocdeltaError(
                    f"the file system of {index.path} has no hard links, which LanceDB needs for writing",
                    "keep the index elsewhere, with DOCDELTA_HOME or --index",
                )
        yield Draft(index.active(), index.state()), stack.enter_context(Builder(scratch))


def _restate(draft: Draft, builder: Builder, renamed: tuple[str, str] | None = None) -> None:
    """Make stored rows again where their source has a new name, or where their terms are out of date."""
    parent, names = draft.parent, {}
    if parent and parent.manifest.terms != terms.identity():
        names = {info.name: info.name for info in parent.manifest.sources}
    if renamed:
        draft.rename(*renamed)
        names[renamed[0]] = renamed[1]
    if parent and names:
        from indexer.update.restating import restated

        for name, key, page in restated(parent, names):
            builder._spool(page)
            draft.cache[name][key] = replace(draft.cache[name][key], text=page.record.digest)


def _read(index: Index, draft: Draft, plan: Plan, builder: Builder, request: Request) -> None:
    for note in plan.notes:
        request.note(note)
    for target in plan.keep:
        draft.keep(target)
    for target in plan.read:
        folder = None if request.dry_run else unfinished.folder_of(index, target.label)
        try:
            read_target(
                draft, target, builder, Workspace(folder, request.deadline, request.allow_shrink), request
            )
        except (TimeLimitReached, Unreachable):
            raise
        except DocdeltaError:
            # The next run must ask the source again, not replay the answers that were refused.
            if folder:
                unfinished.abandon(index, target.label)
            raise
    if plan.is_whole_config:
        declared = [target for target in (*plan.read, *plan.keep) if target.from_config]
        drop_undeclared(draft, declared, request.allow_shrink)


def _remember_choices(state: State, plan: Plan, request: Request, is_new: bool) -> None:
    for target in (*plan.read, *plan.keep):
        remember(state, target.config)
    if request.project:
        state.owner = owner_for(request.project) or state.owner
    state.named_after_source |= is_new and request.named_after_source
    if plan.renamed and plan.renamed[0] in state.exclusions:
        state.exclusions[plan.renamed[1]] = state.exclusions[plan.renamed[0]]
    if request.source:
        name = plan.read[0].config.name
        before = () if request.clear_exclude else state.exclusions.get(name, ())
        state.exclusions[name] = add_exclusions(before, request.overrides.get("exclude", ()))


def _save_overlay(index: Index, draft: Draft, report: Report) -> None:
    assert report.generation
    state = index.state()
    overlay = draft.overlay(draft.shared_cache() if report.changed else draft.parent_cache)
    if overlay != state.overlay_on(report.generation.id):
        state.cache_base, state.cache_overlay = report.generation.id, overlay
        with suppress(OSError):  # It only saves work, and the generation is active by now.
            index.save_state(state)


def _finish(index: Index, draft: Draft, builder: Builder, model: Model | None, request: Request) -> Report:
    parent = draft.parent
    is_current = parent and (parent.manifest.format, parent.manifest.terms) == (FORMAT, terms.identity())
    if parent and is_current and model == model_of(parent) and not draft.erase and not draft.differs():
        return Report(parent, False, draft.tally(), parent.manifest.chunks, 0, 0, draft.scans)

    from indexer.update.assemble import assemble

    made = assemble(index, draft, builder, model, request)
    return Report(
        made.generation or parent, True, draft.tally(), made.chunks, made.embedded, made.tokens, draft.scans
    )
