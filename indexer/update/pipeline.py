"""The three ways to make a generation: update, remove and compact."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import DocdeltaError
from indexer.generations.index import Generation, Index
from indexer.sources import public_location
from indexer.update.builder import Builder
from indexer.update.draft import Draft
from indexer.update.model import Model, choose_model, model_of
from indexer.update.plan import Request, Target, choose_targets
from indexer.update.scan import Scan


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
        state = draft.state
        targets = choose_targets(request, draft.sources.values(), state)
        # A named model is checked first, so that a mistake costs no crawl. The default may need a download.
        model = choose_model(request, draft.parent) if request.model else None
        for target in targets:
            draft.refresh(target, builder, request)
        builder.stop_workers()
        if request.sources is not None:
            _drop_undeclared(draft, request)
        model = model or choose_model(request, draft.parent)
        if request.dry_run:
            return _finish(index, draft, builder, model, request)

        # A path is saved before the generation that needs it, so that no crash can lose it.
        if (paths := state.paths | _paths(targets)) != state.paths:
            state.paths = paths
            index.save_state(state)
        report = _finish(index, draft, builder, model, request)
        if report.generation and not report.changed:
            overlay = draft.overlay()
            if overlay != state.overlay_on(report.generation.id):
                state.cache_base, state.cache_overlay = report.generation.id, overlay
                index.save_state(state)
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
            raise DocdeltaError(
                f"{index.name} has no source {wanted}; it has: {', '.join(draft.sources) or 'none'}"
            )
        draft.drop(labels)
        draft.purge = True
        return _finish(index, draft, builder, choose_model(request, draft.parent), request)


def compact(index: Index) -> Report:
    """Make a generation with the same rows and no trace of deleted ones."""
    index.require_active()
    with _session(index) as (draft, builder):
        assert draft.parent
        draft.purge = True
        return _finish(index, draft, builder, model_of(draft.parent), Request())


@contextmanager
def _session(index: Index, dry_run: bool = False) -> Iterator[tuple[Draft, Builder]]:
    with ExitStack() as stack:
        if dry_run:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        else:
            stack.enter_context(index.lock())
            scratch = index.path / "spool"
            scratch.mkdir(exist_ok=True)
            stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        yield Draft(index.active(), index.state()), stack.enter_context(Builder(scratch))


def _paths(targets: list[Target]) -> dict[str, str]:
    return {target.label: target.config.location for target in targets if not public_location(target.config)}


def _drop_undeclared(draft: Draft, request: Request) -> None:
    """Drop what an earlier config declared and this one doesn't. A new version may replace an old one."""
    gone = {
        label: info for label, info in draft.sources.items() if info.from_config and label not in draft.scans
    }
    present = {draft.sources[label].name for label in draft.scans}
    for info in gone.values():
        if info.name not in present and not request.allow_shrink:
            raise DocdeltaError(
                f"the config no longer has the source {info.name}; to remove it, pass --allow-shrink"
            )
    draft.drop(gone)
    draft.purge |= bool(gone)


def _finish(index: Index, draft: Draft, builder: Builder, model: Model | None, request: Request) -> Report:
    parent = draft.parent
    if parent and model == model_of(parent) and not draft.purge and not draft.differs():
        return Report(parent, False, draft.tally(), parent.manifest.chunks, 0, 0, draft.scans)

    from indexer.update.assemble import assemble

    made = assemble(index, draft, builder, model, request)
    return Report(
        made.generation or parent, True, draft.tally(), made.chunks, made.embedded, made.tokens, draft.scans
    )
