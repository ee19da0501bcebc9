"""Which old records an update writes again, so that dead ones go and the files stay few.

The table, the page cache and the catalog are each stored as a few files that never change. An update marks
the records that it replaces as dead, and adds a file with the new ones, which is all that users download.
It also moves some live records to that file, in proportion to its own change. A file goes when its last live
record has left it, so no update has to pay for the wear of all those before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from indexer.generations.layout import Piece, Purge

MOVED_PER_CHANGE = 1.75
"""For each record that it changes, an update may move this many out of worn files."""
MERGED_AT_ONCE = 4
FEW_DEAD = 16


@dataclass(frozen=True, kw_only=True)
class Policy:
    fresh_files: int
    """A fresh build has about this many files."""
    least_records: int
    """Records are not split into files smaller than this."""
    most_files: int
    spare_files: int
    """A large update leaves room for this many files, so that small updates need not merge large ones."""
    allowance: int
    """This many records cost too little to count."""
    dead_share: float
    """Dead records are left alone until they are this share of all, and more than `FEW_DEAD`."""

    def file_size(self, total: int) -> int:
        return max(self.least_records, total // self.fresh_files)

    def split(self, count: int, total: int) -> list[int]:
        """Return the sizes of the files for `count` records, of `total` live ones."""
        files = max(round(count / self.file_size(total)), 1) if count else 0
        return [(count + number) // files for number in range(files)]


# A commit to the Hub has an operation for each file, and should have under 100. A fragment of the table is up
# to two files, the cache and the catalog have segments each, and about ten other operations are needed.
FRAGMENTS = Policy(
    fresh_files=12, least_records=256, most_files=32, spare_files=6, allowance=128, dead_share=0.15
)
SEGMENTS = Policy(
    fresh_files=3, least_records=1000, most_files=10, spare_files=3, allowance=1000, dead_share=0.3
)


@dataclass(frozen=True, eq=False)
class Wear:
    """One file, once the update's own deletions are counted."""

    live: int
    dead: int
    must_go: bool = False
    """Its dead records may not stay, whatever that costs."""


def wear_of(piece: Piece, live: int, purge: Purge) -> Wear:
    return Wear(live, piece.records - live, must_go=live < piece.records and purge(piece))


def plan_moves(policy: Policy, files: Sequence[Wear], added: int, deleted: int) -> list[int]:
    """Return how many live records to move out of each file."""
    moved = {file: file.live for file in files if file.must_go or not file.live}
    change = max(added, deleted)
    budget = round(MOVED_PER_CHANGE * change)
    _drain(policy, files, moved, budget)
    _merge(policy, files, moved, added, budget)
    return [moved.get(file, 0) for file in files]


def _drain(policy: Policy, files: Sequence[Wear], moved: dict[Wear, int], budget: int) -> None:
    """Begin with the most worn file. One that is left half drained is the most worn the next time too."""
    live = sum(file.live for file in files)
    worn = [file for file in files if file.dead and file not in moved]
    dead = sum(file.dead for file in worn)
    for file in sorted(worn, key=lambda file: file.live / file.dead):
        if budget <= 0 or dead <= max(policy.dead_share * (dead + live), FEW_DEAD):
            return
        moved[file] = file.live if file.live <= budget + policy.allowance else budget
        budget -= moved[file]
        dead -= file.dead


def _merge(policy: Policy, files: Sequence[Wear], moved: dict[Wear, int], added: int, budget: int) -> None:
    """The new file takes in the smallest ones: while that costs little, or else for lack of room."""
    total = added + sum(file.live for file in files)
    writing = added + sum(moved.values())
    left = {file: file.live - moved.get(file, 0) for file in files if file.live > moved.get(file, 0)}
    most_files = policy.most_files - (policy.spare_files if added > policy.allowance else 0)
    allowance, is_overdrawn = policy.allowance, False
    for merged, (file, size) in enumerate(sorted(left.items(), key=lambda item: item[1])):
        is_crowded = len(left) - merged + len(policy.split(writing, total)) > most_files
        # An update that must far exceed its budget makes room for several files, to spare the next ones.
        makes_room = is_overdrawn and merged < MERGED_AT_ONCE and writing + size <= policy.file_size(total)
        # A record's file then at least doubles, so the record is seldom moved.
        doubles = size <= writing
        if not (is_crowded or (doubles and (size <= allowance or makes_room))):
            return
        moved[file] = file.live
        writing += size
        allowance -= size
        is_overdrawn |= is_crowded and writing > 2 * (added + budget)
