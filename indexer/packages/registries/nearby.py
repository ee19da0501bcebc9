"""The error for a package that no registry has."""

from collections.abc import Iterable

from indexer.errors import NotFound
from indexer.packages.installed import installed_names
from indexer.packages.names import Wanted, is_name

MAX_NAMES = 5


def no_such_package(wanted: Wanted, where: str, offered: Iterable[str]) -> NotFound:
    """The remedy has the most similar of the names that the registry offered and the project installed."""
    from rapidfuzz import fuzz, process

    names = {name for name in (*offered, *installed_names(wanted)) if is_name(wanted.registry, name)}
    similar = process.extract(
        wanted.name, sorted(names - {wanted.name}), scorer=fuzz.WRatio, score_cutoff=75, limit=None
    )
    near = sorted((name for name, _, _ in similar), key=lambda name: -fuzz.ratio(name, wanted.name))
    return NotFound(
        f"{where} has no package {wanted}",
        f"the nearest are {', '.join(near[:MAX_NAMES])}" if near else "check the name and the registry",
    )
