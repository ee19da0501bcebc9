"""Rollback: undo an update, a download or a publish."""

from contextlib import suppress

from indexer.errors import DocdeltaError
from indexer.generations import maintenance, withholding
from indexer.generations.index import Generation, Index
from indexer.generations.state import State
from indexer.system.observer import Observer


def rollback(index: Index, generation: str | None, observer: Observer) -> Generation:
    """Activate the named generation, or else the one before the active one.

    If the active one is published, that is the one that its remote published before. It then comes without
    the pages that have been excluded or removed since, because no publish may bring those back.
    """
    if not index.state().published:
        return maintenance.rollback(index, generation)
    with index.lock():
        state, left = index.state(), _active(index)
        chosen = _named(index, state, generation) if generation else _before(index, state, left)
        target = maintenance.go_back(index, state, chosen, is_named=generation is not None)
        if not (left and _takes_back(state, left, target)):
            return target
        withheld = withholding.withheld_pages(withholding.load(index, state), target)
        if not any(page.is_outdated and (page.is_taken_out or page.is_in_doubt) for page in withheld):
            return target

    from indexer.update.pipeline import leave_out_excluded

    leave_out_excluded(index, observer)
    return index.require_active()


def _active(index: Index) -> Generation | None:
    """A rollback is also the way out of a damaged generation."""
    with suppress(DocdeltaError):
        return index.active()
    return None


def _named(index: Index, state: State, generation: str) -> str:
    if generation not in index.held():
        from indexer.remotes.taking_back import fetch_from_any

        fetch_from_any(index, state, generation)
    return generation


def _before(index: Index, state: State, active: Generation | None) -> str | None:
    """Return the generation to go back to, which is on disk, or None if there is none."""
    on_disk = maintenance.previous(index, state)
    if active is None or active.manifest.waiting:
        return on_disk

    from indexer.remotes.taking_back import fetch_from_any, published_before

    if state.remotes_of(active.aliases):
        if on_disk and _undoes_a_download(index, state, active, on_disk):
            return on_disk
        return published_before(index, state, active) or on_disk
    # Clean-up may have deleted the published generation that the updates since were built on.
    known = {each for generations in state.published.values() for each in generations}
    nearest = next((each for each in active.manifest.ancestors if each in known or each == on_disk), None)
    if nearest and nearest != on_disk and fetch_from_any(index, state, nearest):
        return nearest
    return on_disk


def _undoes_a_download(index: Index, state: State, active: Generation, previous: str) -> bool:
    """A reader wants what they had before. So does a writer whose download went back, or replaced work."""
    if not state.is_writer:
        return True
    if previous in active.lineage:
        return False
    with suppress(DocdeltaError):
        if active.id in index.generation(previous).lineage:
            return True
    return active.id not in state.sent


def _takes_back(state: State, left: Generation, target: Generation) -> bool:
    """Whether the rollback goes to a published generation, and does more than undo unpublished updates."""
    undone = [generation for generation in left.lineage if generation not in target.lineage]
    if not state.remotes_of([target.id]):
        return False
    # A reader keeps the generation as it was published, unless it asks again, as a refused publish advises.
    return left.id == target.id or (state.is_writer and (not undone or bool(state.remotes_of(undone))))
