"""The sources of several indexes, under names that tell them apart."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from indexer.errors import NotFound
from indexer.generations.manifest import SourceInfo, label
from indexer.generations.parts import part_of
from indexer.search.arguments import SourceNames, source_names
from indexer.search.opening.shelf import Served
from indexer.search.results import UNVERSIONED
from indexer.search.spellings import NAME_TESTS, VERSION_TESTS
from indexer.text.lines import visible_line

MAX_CHOICES = 40
MAX_SPLITS = 8
"""A filter is taken apart at no more than this many slashes, and as many `@`."""
LATEST = "latest"


@dataclass(frozen=True, eq=False)
class Source:
    """One version of one source of one index."""

    served: Served
    info: SourceInfo
    name: str
    """It is cited by this name, which is `index/name` if another index has a source of that name."""

    @property
    def version(self) -> str:
        return self.info.version

    @property
    def label(self) -> str:
        return label(self.name, self.version)

    @property
    def permalinks(self) -> tuple[str, ...]:
        """The permalink of each page, if it has one, starts with one of these."""
        return tuple(filter(None, (self.info.permalink, *(part.permalink for part in self.info.parts))))

    def permalink_for(self, key: str) -> str | None:
        """Return what goes before this key in its permalink."""
        part = part_of(self.info.parts, key)
        return part.permalink if part else self.info.permalink

    def is_exact(self, key: str) -> bool:
        """Tell whether a page is known to describe this very version."""
        part = part_of(self.info.parts, key)
        return part is None or part.is_exact

    def is_in(self, index: str) -> bool:
        """Tell whether `index` is empty, or is the last parts of its index's path."""
        path = self.served.index.path.as_posix()
        return not index or path == index or path.endswith(f"/{index}")


@dataclass(frozen=True)
class Sources:
    """A set of sources that can be narrowed by name and by version."""

    members: list[Source]

    @classmethod
    def of(cls, served: Iterable[Served], former: Iterable[tuple[Served, SourceInfo]] = ()) -> "Sources":
        """Name the sources in these generations, and `former` ones that only their changes still have."""
        found = [(each, info) for each in served for info in each.generation.manifest.sources]
        found += former
        holders = defaultdict(set)
        for each, info in found:
            holders[info.name].add(each)
        return cls(
            [
                Source(each, info, f"{each.name}/{info.name}" if len(holders[info.name]) > 1 else info.name)
                for each, info in found
            ]
        )

    def __iter__(self) -> Iterator[Source]:
        return iter(self.members)

    def narrow(self, wanted: SourceNames, version: str | None = None) -> "Sources":
        """Each name is `NAME` or `INDEX/NAME`, and may end in `@VERSION`."""
        names = source_names(wanted or None)
        found = dict.fromkeys(source for name in names for source in self._labelled(name))
        named = Sources(list(found)) if wanted else self
        return named if version is None else named._at(version)

    def by_name(self) -> dict[str, list[Source]]:
        """Return the versions of each source, in the order of their names."""
        versions = defaultdict(list)
        for source in self:
            versions[source.name].append(source)
        return dict(sorted(versions.items()))

    def defaults(self) -> list[Source]:
        """Return the version of each source that answers if none is named, in the order of their names."""
        return list(map(default_of, self.by_name().values()))

    def _labelled(self, text: str) -> "Sources":
        # A name, an index's path and a version may each hold an `@`, so each one is tried.
        marks = [offset for offset, character in enumerate(text) if character == "@" and offset]
        for fits in NAME_TESTS:
            if named := self._named(text, fits):
                return Sources(named)
            for mark in marks[:MAX_SPLITS]:
                if named := self._named(text[:mark], fits):
                    return Sources(named)._at(text[mark + 1 :])
        raise NotFound(f"there is no source {text!r}", choose_from(_nearest_first(text, self.by_name())))

    def _named(self, text: str, fits: Callable[[str, SourceInfo], bool]) -> list[Source]:
        """A name may hold a slash too, so the whole text is tried before an index is taken from its start."""
        slashes = [offset for offset, character in enumerate(text) if character == "/"]
        for slash in (-1, *slashes[-MAX_SPLITS:]):
            index, name = text[: max(slash, 0)], text[slash + 1 :]
            if found := [source for source in self if source.is_in(index) and fits(name, source.info)]:
                return found
        return []

    def _at(self, version: str) -> "Sources":
        if found := [source for own in self.by_name().values() for source in _versions_meant(own, version)]:
            return Sources(found)
        raise NotFound(f"there is no version {version!r}", choose_from(source.label for source in self))


def default_of(versions: list[Source]) -> Source:
    """Return the newest stable one. A version that a project has left behind counts only if all are such."""
    if len(versions) == 1:
        return versions[0]
    from indexer.text.versions import newest

    in_use = [source for source in versions if not source.info.previous] or versions
    by_version = {source.version: source for source in in_use}
    return by_version[newest(by_version)]


def _versions_meant(versions: list[Source], asked: str) -> list[Source]:
    if not asked:
        # This is the version of an unversioned hit. A source with no such copy keeps all its versions.
        return [source for source in versions if not source.version] or versions
    for fits in VERSION_TESTS:
        # An answer shows control characters as signs, and a version can be asked for as it was shown.
        if found := [each for each in versions if fits(visible_line(asked), visible_line(each.version))]:
            return found
    if asked == UNVERSIONED:
        return [source for source in versions if not source.version]
    return [default_of(versions)] if asked.strip().lower() == LATEST else []


def _nearest_first(text: str, names: Iterable[str]) -> list[str]:
    """Of more names than a message lists, the one that was meant should be among the first."""
    listed = list(names)
    if len(listed) <= MAX_CHOICES:
        return listed
    from rapidfuzz.fuzz import WRatio

    return sorted(listed, key=lambda name: -WRatio(text.casefold(), name.casefold()))


def choose_from(names: Iterable[str]) -> str:
    """Return a remedy that lists the choices, or the first of very many."""
    distinct = list(dict.fromkeys(names))
    more = ", …" if len(distinct) > MAX_CHOICES else ""
    return f"choose from: {', '.join(distinct[:MAX_CHOICES]) or '(none)'}{more}"
