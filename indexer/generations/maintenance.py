"""Looking after an index: clean-up, rollback and verification."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from indexer.errors import Damaged, DamagedModel, DocdeltaError, NotFound, Refused
from indexer.generations import files, fulltext, own_files
from indexer.generations.home import address_of, command_on
from indexer.generations.index import STRAY, Generation, Index, Sound, check_readable
from indexer.generations.manifest import MANIFEST, MODEL, POINTER, pointer_to
from indexer.generations.state import State
from indexer.generations.withdrawals import put_back


@dataclass(frozen=True)
class Verdict:
    generation: str | None
    files: int
    damaged: dict[str, str]
    """What is wrong, by path."""


def clean_up(index: Index, keep: int = 2) -> list[str]:
    """Delete all but the active generation and those active just before it; return the IDs that went.

    The caller holds the lock. What cannot be deleted now (on Windows, an open file) waits for the next run.
    """
    if not (active := index.active()):
        return []
    held = index.held()
    newest, count = [active.id], max(keep, 1)
    if active.manifest.waiting:
        # An unfinished generation is kept beside those that count, and needs the one that it adds to.
        newest, count = list(active.lineage[:2]), count + 1
    recent = dict.fromkeys([*newest, *index.history(), *active.manifest.ancestors])
    spared = [generation for generation in recent if generation in held][:count]
    return discard(index, [generation for generation in held if generation not in spared])


def discard(index: Index, generations: list[str]) -> list[str]:
    """Delete generations that are not active; return the IDs that went. The caller holds the lock."""
    removed = []
    for generation in generations:
        folder = index.generations / generation
        with suppress(OSError):
            own = own_files.in_generation(folder)
            names = (name for name in files.list_files(folder) if not files.is_litter(name))
            if not set(own).issuperset(folder / name for name in names):
                own_files.remove(own)
            else:
                # One rename takes it away whole, so `generations` never holds part of one.
                with index.scratch("trash") as trash:
                    folder.rename(trash / generation)
                    files.sync(index.generations)
            removed.append(generation)
    fulltext.prune(index)
    return removed


def gc(index: Index, keep: int = 2) -> list[str]:
    """Clean up, and drop what interrupted runs left, except their vectors."""
    with index.lock():
        active = index.require_active()
        if set(index.held()) != {active.id}:
            require_undamaged(active)  # The others may be needed to repair it.
        own_files.clear(index.incoming)
        return clean_up(index, keep)


def rollback(index: Index, generation: str | None = None) -> Generation:
    """Activate a generation that is on disk: by default, the one before the active one."""
    with index.lock():
        state = index.state()
        return go_back(index, state, generation or previous(index, state), is_named=generation is not None)


def previous(index: Index, state: State) -> str | None:
    """Return the nearest ancestor that is on disk, or else a generation that was active before."""
    held, lineage = index.held(), _lineage(index)
    earlier = [*lineage[1:], *(old for old in index.history() if old not in state.rolled_back)]
    return next((old for old in earlier if old in held and old not in lineage[:1]), None)


def go_back(index: Index, state: State, generation: str | None, *, is_named: bool) -> Generation:
    """Activate a generation that is on disk, and record what was left. The caller holds the lock."""
    if not (held := index.held()):
        index.require_active()
    if generation is None:
        raise NotFound(
            f"{index.name} holds no earlier generation", "fetch one with `download --generation ID`"
        )
    if generation not in held:
        raise NotFound(f"{index.name} has no generation {generation}", f"choose from {', '.join(held)}")
    target, lineage = index.generation(generation), _lineage(index)
    if target.manifest.waiting:
        raise Refused(f"generation {generation} is unfinished", "choose another, or run `docdelta update`")
    check_readable(target.manifest)
    if damage := target.damage():
        remotes = state.remotes_of([generation])
        again = command_on(index, "download", *remotes[:1], "--generation", generation)
        advice = f"repair it with `{again}`" if remotes else "choose another, or run `docdelta update`"
        raise Damaged(_describe(f"generation {generation}", damage), advice)

    from indexer.generations import withholding

    def latest() -> withholding.Versions:
        finished = index.finished()
        return withholding.versions_of(finished) if finished else {}

    withholding.note_going_back(index, state, target, latest, is_ancestor=target.edition in lineage)
    if not _undoes_a_forced_download(state, lineage, target):
        state.rolled_back += lineage
    state.note_restored(target.lineage)
    if is_named:
        # Asking for a withdrawn generation by its ID is asking to have it back.
        state.withdrawals = {
            remote: put_back(record, target.lineage) for remote, record in state.withdrawals.items()
        }
    if lineage and lineage[0] in target.manifest.ancestors and not is_named:
        # This undoes a download that went back in time, which the next refresh must not repeat.
        state.rolled_back.append(lineage[0])
    index.save_state(state)
    index.activate(pointer_to((target.path / MANIFEST).read_bytes()))
    discard(index, [left for left in lineage[:1] if index.is_unfinished(left)])
    # A stopped update was adding to the generation that is left, so it is given up too.
    own_files.clear(index.pending)
    return target


def _undoes_a_forced_download(state: State, left: list[str], target: Generation) -> bool:
    """Whether this returns to work that a download replaced. What others published is then not taken back."""
    on_remote = set(state.published.get(state.remote or "", ()))
    if target.edition in left or not on_remote.isdisjoint(target.aliases):
        return False
    return not on_remote.difference(state.sent, target.lineage).isdisjoint(left)


def _lineage(index: Index) -> list[str]:
    """The active generation, then its ancestors, as far as damage lets them be read."""
    lineage = []
    with suppress(DocdeltaError):
        if pointer := index.pointer():
            lineage.append(pointer.generation)
            lineage.extend(index.generation(pointer.generation).manifest.ancestors)
    return lineage


def require_usable(generation: Generation, sound: Sound | None = None) -> None:
    """Before a generation is searched or built upon."""
    check_readable(generation.manifest)
    require_undamaged(generation, sound)


def require_undamaged(generation: Generation, sound: Sound | None = None) -> None:
    if damage := generation.damage(sound):
        raise _error(Index(generation.path.parent.parent), generation.id, damage)


@contextmanager
def naming_the_remedy(index: Index) -> Iterator[None]:
    """If reading the pointer, the manifest or the page cache meets damage, say how to repair this index."""
    try:
        yield
    except Damaged as error:
        if (verdict := verify(index)).damaged:
            raise _error(index, verdict.generation, verdict.damaged) from error
        raise


def _error(index: Index, generation: str | None, damage: dict[str, str]) -> Damaged:
    kind = DamagedModel if damage.keys() == {MODEL} else Damaged
    subject = f"generation {generation}" if generation else index.name
    return kind(_describe(subject, damage), remedy(index, generation, damage))


def _describe(subject: str, damage: dict[str, str]) -> str:
    name, problem = next(iter(damage.items()))
    return f"{subject} is damaged ({name}: {problem})"


def remedy(index: Index, generation: str | None, damage: dict[str, str]) -> str:
    """Say how to repair the active generation, which is None if the pointer cannot be read."""
    if index.is_published_folder():
        return "publish to it again"
    state = State()
    with suppress(DocdeltaError, OSError):
        state = index.state()
    last = None if generation else _last_active(index)
    # A download would undo a rollback, and is refused over local work.
    if last and (index.just_rolled_back(state) or state.remote not in state.remotes_of([last])):
        return f"run `{command_on(index, 'rollback', last)}`, and update again"
    remotes = state.remotes_of([generation] if generation else index.held())
    if state.remote in remotes:
        return f"run `{command_on(index, 'download')}`"
    if damage.keys() == {MODEL}:
        return f"run `{command_on(index, 'update')}`"
    if generation and set(damage.values()) == {STRAY}:
        return f"move {', '.join(damage)} out of {index.generations / generation}"
    if generation and remotes:
        return f"run `{command_on(index, 'download', remotes[0])}`"
    for other in filter(None, (previous(index, state), *index.held())):
        if other not in state.rolled_back and _is_usable(index, other):
            return f"run `{command_on(index, 'rollback', other)}`, and update again"
    return f"run `{shlex.join(['docdelta', 'delete', address_of(index)])}`, and build it again"


def _last_active(index: Index) -> str | None:
    """Tell from the history which generation a lost pointer most likely named."""
    with suppress(DocdeltaError, OSError):
        rolled_back, history = index.state().rolled_back, index.history()
        held = [*(each for each in index.held() if each not in history), *history]
        return next((each for each in held if each not in rolled_back and _is_usable(index, each)), None)
    return None


def _is_usable(index: Index, generation: str) -> bool:
    with suppress(DocdeltaError, OSError):
        return not (index.is_unfinished(generation) or index.generation(generation).damage())
    return False


def verified_id(index: Index) -> str | None:
    """Return the ID of the active generation, if there is one and it is undamaged."""
    with suppress(DocdeltaError, OSError):
        verdict = verify(index)
        return None if verdict.damaged else verdict.generation
    return None


def verify(index: Index) -> Verdict:
    """Hash the active generation. It takes no lock, so it starts again if a writer moves the pointer."""
    while True:
        try:
            pointer = index.pointer()
        except Damaged:
            return Verdict(None, 0, {POINTER: "malformed"})
        if pointer is None:
            index.require_active()
            continue
        path = index.generations / pointer.generation / MANIFEST
        try:
            if (found := pointer_to(path.read_bytes())) == pointer:
                generation = index.generation(pointer.generation)
                verdict = Verdict(generation.id, len(generation.manifest.files), generation.damage())
            else:
                culprit = POINTER if found.generation == pointer.generation else MANIFEST
                verdict = Verdict(pointer.generation, 0, {culprit: "altered"})
        except FileNotFoundError:
            verdict = Verdict(pointer.generation, 0, {MANIFEST: "missing"})
        if not verdict.damaged or index.pointer() == pointer:
            return verdict
