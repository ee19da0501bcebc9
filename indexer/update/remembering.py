"""What an update leaves in `state.json` for the next one."""

from contextlib import suppress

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


def forget(index: Index, state: State, source: str) -> None:
    """Drop what was chosen for a source or a file of dependencies that has been removed."""
    if source in state.exclusions or source in state.followed:
        state.exclusions.pop(source, None)
        state.followed = [file for file in state.followed if file != source]
        index.save_state(state)


def remember_cache(index: Index, state: State, draft: Draft, active: Generation) -> None:
    """Keep what was learned of pages beyond the active generation's own page cache."""
    stored: Cache = draft.parent_cache if active == draft.parent else draft.shared_cache()
    overlay = draft.overlay(stored)
    if overlay != state.overlay_on(active.id):
        state.cache_base, state.cache_overlay = active.id, overlay
        with suppress(OSError):  # It only saves work, and the generation is active by now.
            index.save_state(state)
