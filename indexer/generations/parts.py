"""The parts of a source whose pages come from several places, as a package's do."""

from collections.abc import Iterable

from msgspec import Struct


class Part(Struct, frozen=True, kw_only=True, omit_defaults=True):
    what: str
    """Such as "README", "changelog", "guides" or "API reference"."""
    origin: str
    """This says in words where it was found. It holds no path and no credential."""
    paths: tuple[str, ...]
    """These are the keys of its pages. One that ends in a slash stands for all the keys that it begins."""
    is_exact: bool = True
    """Whether it is known to describe the source's version."""
    permalink: str | None = None
    """What to put before a key to browse that file, where the host is known."""


def part_of(parts: Iterable[Part], key: str) -> Part | None:
    """Return the part that has the longest path which fits the key."""
    fitting = [
        (len(path), part)
        for part in parts
        for path in part.paths
        if path == key or (path.endswith("/") and key.startswith(path))
    ]
    return max(fitting, key=lambda found: found[0])[1] if fitting else None
