"""Check the types of the reading methods' arguments, so that a mistake is a `UsageError` that names it."""

from collections.abc import Collection, Mapping
from numbers import Integral

from indexer.errors import UsageError

SourceNames = str | Collection[str] | None
"""One source, several, or None for all."""


def require_text(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, str):
            raise _wrong_type(name, value, "a string")


def require_optional_text(**arguments: object) -> None:
    require_text(**{name: value for name, value in arguments.items() if value is not None})


def require_whole_numbers(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, Integral):
            raise _wrong_type(name, value, "a whole number")


def source_names(source: object) -> tuple[str, ...]:
    """Return the names that a `source` argument gives. None of them means every source."""
    if source is None or isinstance(source, str):
        return (source,) if source else ()
    if not isinstance(source, Collection) or isinstance(source, bytes | Mapping):
        raise _wrong_type("source", source, "a string or a list of strings")
    if not all(isinstance(name, str) and name for name in source):
        raise UsageError("each item of `source` must be a source's name")
    if not source:
        # A list that a program has filtered down to nothing must not turn into a search of everything.
        raise UsageError("`source` is an empty list", "name a source, or pass None for all")
    return tuple(dict.fromkeys(source))


def _wrong_type(name: str, value: object, wanted: str) -> UsageError:
    return UsageError(f"`{name}` must be {wanted}, not {type(value).__name__}")
