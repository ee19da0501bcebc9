"""The ways in which people and agents write a source's name and its version."""

import re
from collections.abc import Callable
from functools import lru_cache

from indexer.generations.manifest import SourceInfo

_REGISTRY = re.compile(r"(pypi|npm):", re.IGNORECASE)
_WORD = re.compile(r"(?:[^\W_]|[+#])+")
_ASKED_RELEASE = re.compile(r"(?:==?|[\^~])? ?v?(\d{1,18}(?:\.\d{1,18})*)((?:\.[x*])*)", re.ASCII)
_LABELLED_RELEASE = re.compile(r"v?(\d{1,18}(?:\.\d{1,18})*)(.*)", re.ASCII | re.DOTALL)


def _is_the_name(text: str, info: SourceInfo) -> bool:
    return text == info.name


def _differs_in_case(text: str, info: SourceInfo) -> bool:
    return text.strip().casefold() in (info.name.casefold(), (info.declared_name or info.name).casefold())


def _loosely(spellings: Callable[[str], list[str]]) -> Callable[[str, SourceInfo], bool]:
    """Compare letters and digits alone. A registry in front of the text must be the source's own."""

    def fits(text: str, info: SourceInfo) -> bool:
        asked_registry, asked = _without_registry(text.strip())
        registry, name = _without_registry(info.name)
        if asked_registry and asked_registry != (registry or _without_registry(info.package)[0]):
            return False
        return bool(letters(asked)) and letters(asked) in map(letters, spellings(name))

    return fits


def _without_registry(name: str) -> tuple[str, str]:
    found = _REGISTRY.match(name)
    return (found[1].lower(), name[found.end() :]) if found else ("", name)


def letters(text: str) -> str:
    return "".join(_WORD.findall(text.casefold()))


@lru_cache(maxsize=4096)
def spellings_of(name: str) -> frozenset[str]:
    """Return the letters of each way in which a source's name may be written."""
    bare = _without_registry(name)[1]
    return frozenset(map(letters, (name, bare, *_short_names(bare), *_family_names(bare)))) - {""}


def _short_names(name: str) -> list[str]:
    """`@tanstack/react-query` is known as React Query, and `next` as Next.js."""
    unscoped = name.rpartition("/")[2]
    return [unscoped, f"{unscoped}js", unscoped.removesuffix("js")]


def _family_names(name: str) -> list[str]:
    """`@angular/core` is part of Angular, and `@tanstack/react-query` of TanStack Query."""
    scope, _, unscoped = name.rpartition("/")
    return [scope, scope + unscoped.rpartition("-")[2]] if scope else []


NAME_TESTS = (
    _is_the_name,
    _differs_in_case,
    _loosely(lambda name: [name]),
    _loosely(_short_names),
    _loosely(_family_names),
)
"""The strictest comes first, and the first that some source passes decides."""


def _is_the_label(asked: str, label: str) -> bool:
    return asked == label


def _differs_in_form(asked: str, label: str) -> bool:
    return asked.strip().lower().removeprefix("v") == label.lower().removeprefix("v")


def is_in_series(asked: str, label: str) -> bool:
    """`7`, `7.x` and `7.1` take in 7.1.12, but not 7.10. A label such as `7.x` takes in all of its own."""
    wanted = _ASKED_RELEASE.fullmatch(asked.strip().lower())
    held = _LABELLED_RELEASE.fullmatch(label.lower())
    if not wanted or not held:
        return False
    start, numbers = ([int(part) for part in found[1].split(".")] for found in (wanted, held))
    if held[2] == ".x" and start[: len(numbers)] == numbers:
        return True
    padded = numbers + [0] * len(start)
    return padded[: len(start)] == start


VERSION_TESTS = (_is_the_label, _differs_in_form, is_in_series)
"""For each source, the first that one of its versions passes decides."""
