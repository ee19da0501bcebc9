"""Which generation may replace which. Nothing goes back in time, or drops work, unless it is told to."""

from collections.abc import Collection
from dataclasses import dataclass

from msgspec import Struct

from indexer.errors import Refused
from indexer.generations.home import command_on
from indexer.generations.index import Generation, Index
from indexer.generations.manifest import GenerationId, Pointer, Sha256
from indexer.generations.state import State
from indexer.generations.withdrawals import Withdrawals, put_back, withdraw, withdrawn_among

KEPT = 3
"""Generations that stay on a remote, for downloads in flight, pins and rollbacks."""
MAX_WITHDRAWN_AT_ONCE = 100
"""Of a longer line of generations the oldest are recorded. The others are known by their ancestors."""


class Head(Struct, frozen=True, omit_defaults=True):
    """A remote's `current.json`: its pointer, and the record of what was published and withdrawn."""

    format: int
    generation: GenerationId
    manifest_sha256: Sha256
    withdrawals: Withdrawals = {}
    previous: tuple[GenerationId, ...] | None = None
    """What it published before, newest first, without what was taken back. Release 0.2 does not write it."""

    @property
    def pointer(self) -> Pointer:
        return Pointer(self.format, self.generation, self.manifest_sha256)


@dataclass(frozen=True)
class History:
    """What an index and a remote know together."""

    index: Index
    remote: str
    state: State
    withdrawals: Withdrawals

    def check_publish(self, active: Generation, head: Generation | str | None) -> None:
        """`head` is only an ID if the remote has lost its manifest."""
        again = (
            f"run `{command_on(self.index, 'download', self.remote, '--force')}` and repeat your updates, "
            "or add --force to publish this one"
        )
        if withdrawn := withdrawn_among(self.withdrawals, active.lineage):
            raise Refused(
                f"{self.index.name} is built on {withdrawn[-1]}, a generation withdrawn from {self.remote}",
                again,
            )
        if head is None or _edition(head) in active.lineage:
            return
        head_id = _lineage(head)[0]
        if _edition(head) not in self.state.rolled_back and not withdrawn_among(self.withdrawals, [head_id]):
            raise Refused(
                f"{self.remote} has generation {head_id}, which {self.index.name} does not descend from",
                again,
            )

    def after_publish(self, active: Generation, head: Generation | str | None) -> Withdrawals:
        """The record once `active` has replaced `head`."""
        record = put_back(self.withdrawals, active.lineage)
        if head is None or _edition(head) in active.lineage:
            return record
        kept = set(active.lineage)
        dropped = [generation for generation in _lineage(head) if generation not in kept]
        return withdraw(record, [dropped[0], *dropped[-MAX_WITHDRAWN_AT_ONCE:]])

    def previous(
        self, active: Generation, head: Head | None, held: Collection[str]
    ) -> tuple[str, ...] | None:
        """What the remote will have published before `active`. It holds the generations in `held`."""
        if head is None:
            return ()
        if head.generation == active.id:
            return head.previous
        earlier = head.previous
        if earlier is None:
            earlier = tuple(each for each in active.manifest.ancestors if each != head.generation)
        line = [each for each in (head.generation, *earlier) if each in held]
        if active.id in line:
            line = line[line.index(active.id) + 1 :]
        elif head.generation not in active.lineage and self._is_taken_back(head.generation):
            line = [each for each in line if each in active.lineage]
        return tuple(line[: KEPT - 1])

    def _is_taken_back(self, generation: str) -> bool:
        return generation in self.state.rolled_back or bool(withdrawn_among(self.withdrawals, [generation]))

    def check_download(self, active: Generation | str, target: Generation, *, pinned: bool) -> None:
        """`active` is only an ID if its manifest is damaged. A pinned target was asked for by its ID."""
        is_forward = _edition(active) in target.lineage
        own = {active} if isinstance(active, str) else set(active.aliases)
        if not is_forward and own.isdisjoint(self.state.published.get(self.remote, [])):
            raise Refused(
                f"{self.index.name} holds work that was not published to {self.remote}",
                "choose another --index, or add --force to replace it",
            )
        if pinned:
            return
        restore = (
            "if it was restored from a backup, `docdelta publish` from an up-to-date index mends it; "
            "to take it as it is, add --force"
        )
        if withdrawn := withdrawn_among(self.withdrawals, target.lineage):
            raise Refused(f"{self.remote} is back at the withdrawn generation {withdrawn[-1]}", restore)
        if is_forward or withdrawn_among(self.withdrawals, _lineage(active)):
            return
        # A reader follows a remote that was built afresh. A publisher's generation may now be the only copy.
        if own.isdisjoint(self.state.sent) and self._is_rebuilt(active, target):
            return
        raise Refused(
            f"{self.remote} has lost generation {_lineage(active)[0]}, which {self.index.name} has, "
            "and records no rollback",
            restore,
        )

    def _is_rebuilt(self, active: Generation | str, target: Generation) -> bool:
        """A restored backup is an ancestor, or is of a line that this index once followed and has left."""
        if isinstance(active, str):
            return True
        left = set(self.state.published.get(self.remote, [])) - set(active.lineage)
        return target.edition not in active.lineage and left.isdisjoint(target.lineage)


def _lineage(generation: Generation | str) -> tuple[str, ...]:
    return (generation,) if isinstance(generation, str) else generation.lineage


def _edition(generation: Generation | str) -> str:
    return generation if isinstance(generation, str) else generation.edition
