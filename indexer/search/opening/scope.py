"""Which pages of a generation a search is about."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from indexer.errors import UsageError

MAX_GLOB_CHARS = 1000


@dataclass(frozen=True)
class PageKinds:
    """The pages of one source, version and language are of one kind, and a scope judges them together."""

    kinds: list[tuple[str, str, str]]
    kind_of: NDArray[np.int32]
    """This gives each page's place in `kinds`."""

    @classmethod
    def of(cls, catalog: pa.Table) -> "PageKinds":
        places: dict[tuple[str, str, str], int] = {}
        pages = zip(*(catalog[name].to_pylist() for name in ("source", "version", "language")), strict=True)
        kind_of = np.array([places.setdefault(page, len(places)) for page in pages], np.int32)
        return cls(list(places), kind_of)


@dataclass(frozen=True)
class Scope:
    versions: frozenset[tuple[str, str]]
    """Each pair is a source's name in its index, and one of its versions."""
    code: bool = False
    language: str | None = None
    path: str | None = None

    def holds(self, catalog: pa.Table, pages: PageKinds) -> NDArray[np.bool_]:
        """Tell of each page of a catalog whether it is in the scope."""
        inside = np.array([self._admits(*kind) for kind in pages.kinds], bool)[pages.kind_of]
        if self.path:
            inside &= _matches(catalog["key"], self.path)
        return inside

    def _admits(self, source: str, version: str, language: str) -> bool:
        is_code = bool(language)
        return (
            is_code == self.code and (source, version) in self.versions and self.language in (None, language)
        )


def _matches(paths: pa.ChunkedArray, glob: str) -> NDArray[np.bool_]:
    """Arrow runs the pattern in linear time, where Python's `re` could backtrack for hours."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    if len(glob) > MAX_GLOB_CHARS:
        raise UsageError(f"the path pattern is over {MAX_GLOB_CHARS:,} characters", "shorten it")
    invalid = UsageError(f"{glob!r} is no path pattern", "write one such as src/**/*.py")
    try:
        pattern, includes = GitIgnoreSpecPattern.pattern_to_regex(glob)
        if not includes:
            raise invalid
        return np.asarray(pc.match_substring_regex(paths, pattern).to_numpy())
    except ValueError as error:
        raise invalid from error
