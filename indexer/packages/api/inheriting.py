"""Give each member one home, however many classes or interfaces inherit it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

MAX_ALIASES = 6
"""A member is named after at most this many of the names of its owner."""
MAX_HEIRS = 20
"""A member is also named after at most this many of those that inherit it."""

Owner = TypeVar("Owner", bound=Hashable)


def place_members(
    names: Mapping[Owner, tuple[str, ...]], offers: Iterable[tuple[Owner, str, Owner]]
) -> dict[Owner, dict[str, tuple[str, ...]]]:
    """For each public owner, return the members that it shows, each with its qualified names.

    `names` has the public owners, the most prominent first. An offer is an owner, the name of a member that
    it has, and the owner that declares that. A member stays with the latter if that is public. Otherwise it
    goes to the first that inherits it.
    """
    rank = {owner: place for place, owner in enumerate(names)}
    holders: dict[tuple[Owner, str], list[Owner]] = defaultdict(list)
    for owner, member, declarer in sorted(offers, key=lambda offer: rank[offer[0]]):
        holders[declarer, member].append(owner)

    placed: dict[Owner, dict[str, tuple[str, ...]]] = {owner: {} for owner in names}
    for (declarer, member), owners in holders.items():
        home = declarer if declarer in owners else owners[0]
        heirs = [names[owner][0] for owner in owners[:MAX_HEIRS] if owner != home]
        placed[home][member] = tuple(f"{name}.{member}" for name in (*names[home][:MAX_ALIASES], *heirs))
    return placed
