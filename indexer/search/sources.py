"""The sources of several indexes, under names that tell them apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from indexer.errors import NotFound
from indexer.generations.manifest import SourceInfo, label
from indexer.search.opening.shelf import Served
from indexer.search.results import UNVERSIONED

MAX_CHOICES = 40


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

    def narrow(self, source: str | None, version: str | None = None) -> "Sources":
        """`source` is `NAME` or `INDEX/NAME`, and may end in `@VERSION`."""
        named = self._labelled(source) if source else self
        return named if version is None else named._at(version)

    def defaults(self) -> list[Source]:
        """Return the newest stable version of each source, in the order of their names."""
        from indexer.text.versions import newest

        versions: defaultdict[str, dict[str, Source]] = defaultdict(dict)
        for source in self:
            versions[source.name][source.version] = source
        return [own[newest(own)] for _, own in sorted(versions.items())]

    def _labelled(self, text: str) -> "Sources":
        if named := self._named(text):
            return Sources(named)
        # Both an index's path and a version may hold an `@`, so each one is tried.
        marks = [offset for offset, character in enumerate(text) if character == "@"]
        for mark in marks:
            if named := self._named(text[:mark]):
                return Sources(named)._at(text[mark + 1 :])
        raise NotFound(f"there is no source {text!r}", choose_from(source.name for source in self))

    def _named(self, text: str) -> list[Source]:
        index, _, name = text.rpartition("/")
        inside = [source for source in self if source.is_in(index)]
        exact = [source for source in inside if source.info.name == name]
        return exact or [
            source
            for source in inside
            if name.casefold() in (source.info.name.casefold(), source.info.declared_name.casefold())
        ]

    def _at(self, version: str) -> "Sources":
        if not version:
            # This is the version of an unversioned hit. A source with no such copy keeps all its versions.
            unversioned = {source.name for source in self if not source.version}
            return Sources(
                [source for source in self if not source.version or source.name not in unversioned]
            )
        exact = {source.name for source in self if source.version == version}

        def matches(source: Source) -> bool:
            if source.name in exact:
                return source.version == version
            return (source.version or UNVERSIONED).removeprefix("v") == version.removeprefix("v")

        if found := list(filter(matches, self)):
            return Sources(found)
        raise NotFound(f"there is no version {version!r}", choose_from(source.label for source in self))


def choose_from(names: Iterable[str]) -> str:
    """Return a remedy that lists the choices, or the first of very many."""
    distinct = list(dict.fromkeys(names))
    more = ", …" if len(distinct) > MAX_CHOICES else ""
    return f"choose from: {', '.join(distinct[:MAX_CHOICES]) or '(none)'}{more}"
