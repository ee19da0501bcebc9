"""Say what was found of a package, and where."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import replace

from indexer.generations.parts import Part, part_of
from indexer.projects import paths

ROLES = ("README", "changelog", "guides", "API reference")


def with_paths(pages: Mapping[str, Part]) -> tuple[Part, ...]:
    """Give each part the fewest paths that cover its pages and no other's. `pages` has each key's part."""
    owners: dict[str, set[Part]] = defaultdict(set)
    for key, part in pages.items():
        for folder in paths.upwards(paths.parent(key)):
            owners[folder].add(part)
    covering: dict[Part, set[str]] = defaultdict(set)
    for key, part in pages.items():
        own = [folder for folder in paths.upwards(paths.parent(key)) if folder and len(owners[folder]) == 1]
        covering[part].add(f"{own[-1]}/" if own else key)
    parts = [replace(part, paths=tuple(sorted(found))) for part, found in covering.items()]
    return tuple(sorted(parts, key=lambda part: (ROLES.index(part.what), part.origin)))


def describe(label: str, parts: Collection[Part], keys: Iterable[str]) -> str:
    """Such as "kit 1.2.0: README and API reference (9 pages) from the installed files; no guides"."""
    counts = Counter(part_of(parts, key) for key in keys)
    by_origin: dict[str, list[str]] = defaultdict(list)
    for part in parts:
        origin = part.origin if part.is_exact else f"{part.origin}, not tied to this version"
        size = f" ({counts[part]:,} page{'s' * (counts[part] != 1)})" if part.what in ROLES[2:] else ""
        by_origin[origin].append(part.what + size)
    clauses = [f"{_listed(found, 'and')} from {origin}" for origin, found in by_origin.items()]
    if missing := [role for role in ROLES if all(part.what != role for part in parts)]:
        clauses.append(f"no {_listed(missing, 'or')}")
    return f"{label}: {'; '.join(clauses)}"


def _listed(words: list[str], conjunction: str) -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else words[0]
