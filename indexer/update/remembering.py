"""What an update leaves in `state.json` for the next one."""

from contextlib import suppress
from pathlib import Path

import msgspec

from indexer.generations.cache import Cache
from indexer.generations.index import Generation, Index
from indexer.generations.ownership import owner_for
from indexer.generations.state import State
from indexer.update.draft import Draft
from indexer.update.plan import Plan
from indexer.update.request import Request
from indexer.update.settings import add_exclusions, remember


def remember_choices(index: Index, state: State, plan: Plan, request: Request) -> None:
    """Call this before the generation that needs them is written, so that no crash can lose them."""
    as_read = msgspec.json.encode(state)
    for target in (*plan.read, *plan.keep):
        remember(state, target.config)
    files = [target for target in plan.read if target.config.kind == "dependencies"]
    if files:
        state.followed = sorted(target.label for target in files if not target.from_config)
    if request.model and (model := Path(request.model).expanduser()).exists():
        state.model_path = str(model.resolve())
    if request.project:
        state.owner = owner_for(request.project) or state.owner
    if request.named_after_source and index.pointer() is None:
        state.named_after_source = True
    if plan.renamed and plan.renamed[0] in state.exclusions:
        state.exclusions[plan.renamed[1]] = state.exclusions[plan.renamed[0]]
    if request.source:
        name = plan.read[0].config.name
        before = () if request.clear_exclude else state.exclusions.get(name, ())
        state.exclusions[name] = add_exclusions(before, request.overrides.get("exclude", ()))
    if msgspec.json.encode(state) != as_read:
        index.save_state(state)


def forget(index: Index, state: State, source: str, *, from_config: bool) -> None:
    """Drop what was chosen for a source or a file of dependencies that has been removed.

    A config's source returns at the next update, so its exclusions stay.
    """
    if source in state.exclusions or source in state.followed:
        if not from_config:
            state.exclusions.pop(source, None)
        state.followed = [file for file in state.followed if file != source]
        index.save_state(state)


def remember_copy(index: Index, state: State, copy: Generation) -> None:
    """A compacted copy stands for its original, so a downloaded index goes on following its remote."""
    if state.remote in state.remotes_of(copy.aliases) and not set(copy.aliases) & set(state.sent):
        assert state.remote
        state.note_published(state.remote, copy.id, ())
        index.save_state(state)


def remember_cache(index: Index, state: State, draft: Draft, active: Generation) -> None:
    """Keep what was learned of pages beyond the active generation's own page cache."""
    stored: Cache = draft.parent_cache if active == draft.parent else draft.shared_cache()
    overlay = draft.overlay(stored)
    # One that is left from an earlier generation may name the files of a source that has been removed.
    if overlay != state.overlay_on(active.id) or overlay != state.cache_overlay:
        state.cache_base, state.cache_overlay = active.id, overlay
        with suppress(OSError):  # It only saves work, and the generation is active by now.
            index.save_state(state)
