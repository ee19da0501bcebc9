"""Find the generation that a rollback should activate on a remote, and fetch it if it is not on disk.

To take back a publish is to return to what the remote published before. The index's own previous generation
will not do: updates between two publishes make generations that no remote ever had.
"""

from contextlib import closing

from indexer.errors import DocdeltaError, NotFound
from indexer.generations import own_files
from indexer.generations.index import Generation, Index, check_readable
from indexer.generations.manifest import MANIFEST, POINTER, decode
from indexer.generations.state import State, remember
from indexer.generations.withdrawals import merge, put_back
from indexer.remotes.address import open_remote
from indexer.remotes.base import Remote, Writable, remote_path
from indexer.remotes.checks import GENERATION_ID, checked_generation, obtain_manifest
from indexer.remotes.errors import Missing
from indexer.remotes.fetching import fetch_generation
from indexer.remotes.history import Head
from indexer.remotes.transfer import Meter


def published_before(index: Index, state: State, active: Generation) -> str | None:
    """Return what a remote published before `active`, whole and on disk. It is None if none has any."""
    for name in state.remotes_of(active.aliases):
        with closing(open_remote(name)) as remote:
            try:
                earlier = _earlier(remote, state, active)
            except DocdeltaError as error:
                return _without_the_remote(index, state, active, name, error)
            for generation in earlier[:1]:
                fetch(index, state, remote, generation)
                if generation not in active.lineage:
                    # A forced publish replaced it, and recorded it as withdrawn.
                    lineage = index.generation(generation).lineage
                    state.withdrawals[name] = put_back(state.withdrawals.get(name, {}), lineage)
                    if generation not in state.sent:
                        # It is someone else's, so its settings are trusted no more than a download's.
                        state.remote = state.remote or name
                return generation
    return None


def fetch_from_any(index: Index, state: State, generation: str) -> bool:
    """Fetch a generation from a remote that this index knows. Return False if none of them has it."""
    failure = None
    names = state.remotes_of([generation]) or list(state.published)
    for name in names if GENERATION_ID.fullmatch(generation) else ():
        try:
            with closing(open_remote(name)) as remote:
                remote.head()
                fetch(index, state, remote, generation)
        except NotFound:
            continue
        except DocdeltaError as error:
            failure = error
            continue
        if generation not in state.sent:
            state.remote = state.remote or name
        return True
    if failure:
        raise failure
    return False


def fetch(index: Index, state: State, remote: Remote, generation: str) -> None:
    """Make sure that a remote's generation is whole on disk, and note that the remote has it."""
    try:
        data = obtain_manifest(index, remote, generation)
        target = checked_generation(index, remote, generation, data)
        if not target.is_whole(data):
            check_readable(target.manifest)
            fetch_generation(index, remote, target, data, Meter(None))
            own_files.clear(index.incoming)
    except Missing as error:
        raise NotFound(
            f"{remote.name} no longer has all of generation {generation}",
            "correct the sources, and run `docdelta update` and `docdelta publish`",
        ) from error
    state.published[remote.name] = remember(generation, state.published.get(remote.name, []))


def _earlier(remote: Remote, state: State, active: Generation) -> list[str]:
    """List what the remote published before `active`, newest first."""
    data = remote.head()
    if data is None:
        return []
    head = decode(data, Head, f"{remote.name}/{POINTER}")
    state.withdrawals[remote.name] = merge(state.withdrawals.get(remote.name, {}), head.withdrawals)
    line = [head.generation, *(head.previous or ())]
    position = next((number for number, each in enumerate(line) if each in active.aliases), None)
    if head.previous is not None and position is not None:
        earlier = line[position + 1 :]
    else:
        # Release 0.2 wrote the pointer, or others have published since.
        held = set(state.published[remote.name])
        if isinstance(remote, Writable):
            stored = remote.inventory()
            held = {each for each in active.lineage if remote_path(each, MANIFEST) in stored}
        earlier = [each for each in active.lineage[len(active.aliases) :] if each in held]
    return [each for each in earlier if each not in state.rolled_back]


def _without_the_remote(
    index: Index, state: State, active: Generation, remote: str, error: DocdeltaError
) -> str:
    """If the remote cannot be asked, the nearest ancestor that it is known to have had will do."""
    ancestors = active.lineage[len(active.aliases) :]
    nearest = next((each for each in ancestors if each in state.published[remote]), None)
    if nearest and nearest in index.held():
        return nearest
    others = ", ".join(each for each in index.held() if each != active.id)
    on_disk = f", or run `docdelta rollback ID` with one that is on disk: {others}" if others else ""
    raise DocdeltaError(
        f"the generation that was published before {active.id} must come from {remote}: {error.cause}",
        f"{error.remedy or 'retry'}{on_disk}",
    ) from error
