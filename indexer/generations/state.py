"""`state.json`: what this machine knows about an index. It is never published."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from indexer.generations.manifest import FORMAT, SourceInfo
from indexer.generations.withdrawals import Withdrawals

STATE = "state.json"
ATTENDED = "attended.json"
"""`update/attended.py` keeps this file beside the state."""
REMEMBERED = 100
"""How many generation IDs each local list holds."""


class Owner(Struct, frozen=True):
    """The config that made an index."""

    path: str
    remote: str | None = None


class State(Struct, kw_only=True):
    format: int = FORMAT
    owner: Owner | None = None
    named_after_source: bool = False
    """Nobody chose the index's name, so `update SOURCE` may find it by the source's origin."""

    paths: dict[str, str] = {}
    """The location of each local source, by its declared label."""
    settings: dict[str, dict[str, Any]] = {}
    """Each source's settings as they were last given on this machine, by its declared label."""
    model_path: str | None = None
    """The file or folder that the model came from, if it was one, from which a damaged copy is repaired."""
    followed: list[str] = []
    """The labels of the files of dependencies that were named on the command line."""
    exclusions: dict[str, tuple[str, ...]] = {}
    """What `--exclude` has named, by source. No rollback, download or config takes these back."""

    remote: str | None = None
    """Where the index was downloaded from."""
    published: dict[str, list[str]] = {}
    """Generations known to have been on each remote, and compacted copies of them, newest first."""
    last_published_to: str | None = None
    sent: list[str] = []
    """Generations that this machine published, newest first."""
    agreed: dict[str, list[str]] = {}
    """For each remote, the sources that were sent to it or came from it, as `describe` gives them."""
    withdrawals: dict[str, Withdrawals] = {}
    """What each remote has recorded. A remote that is restored from a backup forgets, and this does not."""
    rolled_back: list[str] = []

    cache_base: str | None = None
    cache_overlay: msgspec.Raw = msgspec.Raw(b"{}")
    """Page cache entries that generation `cache_base` lacks, and that make no difference to a reader."""

    @property
    def is_writer(self) -> bool:
        """Whether this machine has updated or published the index, and not only downloaded it."""
        return bool(self.settings or self.sent)

    def remotes_of(self, generations: Iterable[str]) -> list[str]:
        """Name the remotes that have had any of these, beginning with the one that was last published to."""
        wanted = set(generations)
        remotes = [remote for remote, known in self.published.items() if not wanted.isdisjoint(known)]
        return sorted(remotes, key=lambda remote: (remote != self.last_published_to, remote != self.remote))

    def overlay_on(self, generation: str) -> msgspec.Raw:
        return self.cache_overlay if self.cache_base == generation else msgspec.Raw(b"{}")

    def describe(self, source: SourceInfo) -> str:
        """A source's name with its origin, so that agreeing to one folder is not agreeing to the next."""
        if source.package:
            return f"{source.package} {self.paths.get(source.declared, '')}"
        return f"{source.declared_name} {source.address or self.paths.get(source.declared, '')}"

    def note_published(self, remote: str, generation: str, sources: Iterable[SourceInfo]) -> None:
        self.published[remote] = remember(generation, self.published.get(remote, []))
        self.agreed[remote] = sorted({*self.agreed.get(remote, []), *map(self.describe, sources)})

    def note_restored(self, lineage: Iterable[str]) -> None:
        """What becomes active is no longer rolled back, and neither is what it was built on."""
        restored = set(lineage)
        self.rolled_back = [old for old in dict.fromkeys(self.rolled_back) if old not in restored]


def remember(generation: str, earlier: list[str]) -> list[str]:
    return list(dict.fromkeys([generation, *earlier]))[:REMEMBERED]
