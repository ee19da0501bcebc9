"""Download: choose a generation, decide whether it may replace the active one, and activate it."""

from contextlib import closing
from dataclasses import dataclass, replace

from indexer.errors import Damaged, DocdeltaError, NotFound, Refused, UsageError
from indexer.generations import own_files, withholding
from indexer.generations.index import Generation, Index, check_readable
from indexer.generations.maintenance import clean_up, verify
from indexer.generations.manifest import MANIFEST, POINTER, decode, pointer_to
from indexer.generations.state import Owner, State
from indexer.generations.withdrawals import merge, withdrawn_among
from indexer.remotes.address import open_remote
from indexer.remotes.base import Remote, remote_path
from indexer.remotes.checks import GENERATION_ID, checked_generation, obtain_manifest
from indexer.remotes.contents import versions_on
from indexer.remotes.errors import Missing
from indexer.remotes.fetching import fetch_generation
from indexer.remotes.history import Head, History
from indexer.remotes.transfer import ATTEMPTS, Meter, Progress, Transfer, with_retries


@dataclass(frozen=True)
class _Standing:
    """What the index has before the download."""

    held: Generation | str | None
    """This is its last finished generation, or only the ID if that one's manifest is damaged."""
    is_building: bool = False
    """An unfinished generation is active. It is no part of history, so the one that it adds to counts."""

    @classmethod
    def of(cls, index: Index) -> "_Standing":
        try:
            pointer = index.pointer()
        except DocdeltaError:
            return cls(None)
        active = _read(index, pointer.generation) if pointer else None
        if not (isinstance(active, Generation) and active.manifest.waiting):
            return cls(active)
        ancestors = active.manifest.ancestors
        return cls(_read(index, ancestors[0]) if ancestors else None, is_building=True)

    @property
    def id(self) -> str | None:
        return self.held.id if isinstance(self.held, Generation) else self.held


def download(
    index: Index,
    remote: str,
    *,
    owner: Owner | None = None,
    generation: str | None = None,
    allow_missing: bool = False,
    force: bool = False,
    progress: Progress | None = None,
) -> Transfer:
    """Make the remote's generation, or the one named, the active one. This also repairs it.

    `owner` is the config whose index this is, if there is one.
    """
    if generation is not None and not GENERATION_ID.fullmatch(generation):
        raise UsageError(f"{generation!r} is no generation ID; those are 16 hexadecimal digits")
    meter = Meter(progress)
    with closing(open_remote(remote)) as origin, index.lock():
        head = with_retries(origin.head)
        for _ in range(ATTEMPTS):
            if head is None:
                if allow_missing and generation is None:
                    return Transfer(index.name, origin.name, _Standing.of(index).id, missing=True)
                raise NotFound(f"nothing is published at {origin.name}", "check the name and your access")
            pointer = decode(head, Head, f"{origin.name}/{POINTER}")
            try:
                return _download(index, origin, pointer, generation, owner, force, meter)
            except Missing as error:
                # If newer publishes expired this generation, follow them. The finished files still count.
                seen, head = head, with_retries(origin.head)
                if head == seen:
                    wanted = generation or pointer.generation
                    remedy = "only the last few are kept" if generation else "publish it again"
                    raise DocdeltaError(f"{origin.name} lacks all or part of {wanted}; {remedy}") from error
        raise DocdeltaError(f"{origin.name} keeps changing; retry later")


def _download(
    index: Index,
    remote: Remote,
    head: Head,
    pinned: str | None,
    owner: Owner | None,
    force: bool,
    meter: Meter,
) -> Transfer:
    from indexer.generations.table import prepare_fulltext

    standing, state = _Standing.of(index), index.state()
    wanted, active, held = pinned or head.generation, standing.id, standing.held
    if active and wanted != active and wanted in state.rolled_back and not (force or pinned):
        if verify(index).damaged:
            return replace(_download(index, remote, head, active, owner, force, meter), skipped=wanted)
        return Transfer(index.name, remote.name, active, skipped=wanted)
    # A compacted copy has the same pages, and fetching its original would only bring deleted text back.
    is_copy = isinstance(held, Generation) and wanted in held.aliases[1:]
    if is_copy and not (force or pinned or verify(index).damaged):
        return Transfer(index.name, remote.name, active)

    data = obtain_manifest(index, remote, wanted, meter)
    if wanted == head.generation and pointer_to(data) != head.pointer:
        where = f"{remote.name}/{remote_path(wanted, MANIFEST)}"
        raise Damaged(f"{where} does not match the pointer's SHA-256", "publish it again with --force")
    target = checked_generation(index, remote, wanted, data)
    check_readable(target.manifest)

    record = merge(state.withdrawals.get(remote.name, {}), head.withdrawals)
    if not force:
        history = History(index, remote.name, state, record)
        _check_replaceable(index, history, standing, target, bool(pinned))
    elif _is_unrelated(held, state, remote, target):
        # Paths and credentials were chosen for the sources that go, whatever the new ones are called.
        state = State(
            owner=state.owner,
            exclusions=state.exclusions,
            published=state.published,
            withdrawals=state.withdrawals,
        )
    if isinstance(held, Generation) and active != wanted:
        # A source that was removed here does not get its folder back by being named in a manifest.
        labels = {info.declared for info in held.manifest.sources}
        state.paths = {name: path for name, path in state.paths.items() if name in labels}
    state.remote, state.owner = remote.name, owner or state.owner
    state.withdrawals[remote.name] = record
    state.note_published(remote.name, wanted, target.manifest.sources)
    state.note_restored(target.lineage)
    left = held if isinstance(held, Generation) else None
    if wanted not in (active, head.generation):
        _note_going_back(index, remote, head, left, target)
    if is_whole := target.is_whole(data):
        prepare_fulltext(index, target.path, target.manifest)
    else:
        fetch_generation(index, remote, target, data, meter)
    if state != index.state():
        index.save_state(state)
    # An unfinished build goes on, if it adds to the very generation that the remote has.
    if wanted != active or force or pinned or not (is_whole and standing.is_building):
        index.activate(pointer_to(data))
    if wanted == head.generation and (wanted != active or force):
        withholding.note_download(index, left, target)
    own_files.clear(index.incoming)
    clean_up(index)
    return Transfer(index.name, remote.name, wanted, meter.files, meter.bytes, changed=wanted != active)


def _note_going_back(
    index: Index, remote: Remote, head: Head, left: Generation | None, target: Generation
) -> None:
    """An earlier generation brings back pages that were replaced, which a later publish must know."""
    state = index.state()

    def latest() -> withholding.Versions:
        if left and not state.remotes_of(left.aliases):  # It is unpublished work, so nothing is later.
            return withholding.versions_of(left)
        return versions_on(index, remote, head.generation)

    is_ancestor = not withdrawn_among(head.withdrawals, [target.id])
    withholding.note_going_back(index, state, target, latest, is_ancestor=is_ancestor)


def _read(index: Index, generation: str) -> Generation | str:
    try:
        return index.generation(generation)
    except DocdeltaError:
        return generation


def _check_replaceable(
    index: Index, history: History, standing: _Standing, target: Generation, pinned: bool
) -> None:
    held = standing.held
    is_empty = held is None and (standing.is_building or not (index.path / POINTER).exists())
    if is_empty or standing.id == target.id:
        return
    if history.state.remote not in (None, history.remote):
        raise Refused(
            f"{index.name} was downloaded from {history.state.remote}",
            "choose another --index, or add --force to replace it",
        )
    # With a damaged pointer, any generation may have been the active one.
    for generation in [held] if held else [_read(index, each) for each in index.held()]:
        history.check_download(generation, target, pinned=pinned)


def _is_unrelated(held: Generation | str | None, state: State, remote: Remote, target: Generation) -> bool:
    """Whether the index has had nothing to do with this remote, or with this line of generations."""
    shares_history = isinstance(held, Generation) and not set(held.lineage).isdisjoint(target.lineage)
    return remote.name not in state.published and not shares_history
