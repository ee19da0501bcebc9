"""Which archives of a version a lock file allows. Each hash is written as `sha256:HEX`."""

from collections.abc import Iterable

from indexer.packages.registries.base import Archive

_USUAL = ("sha256", "sha512")
"""Python's lock files have the first, and npm's the second."""
_RARE = ("md5", "sha1", "sha224", "sha384")


class LockedHashes:
    """A lock file that lists no hash allows every archive."""

    def __init__(self, hashes: Iterable[str]) -> None:
        written = {each.lower() for each in hashes}
        self.listed = sorted(each for each in written if _algorithm(each) in (*_USUAL, *_RARE))
        self._used = set(map(_algorithm, self.listed))

    @property
    def algorithms(self) -> list[str]:
        """These hashes are taken of a download, for this lock file and for those of other projects."""
        return sorted({*_USUAL, *self._used})

    def allow(self, hashes: Iterable[str]) -> bool:
        """Whether an archive with these hashes may be used."""
        return not self.listed or any(each in self.listed for each in hashes)

    def rule_out(self, archive: Archive) -> bool:
        """Whether the hash that the registry states shows that the archive is not worth downloading."""
        if archive.digest is None or self._used != {archive.digest[0]}:
            return False
        return not self.allow([":".join(archive.digest).lower()])


def _algorithm(hash: str) -> str:
    return hash.partition(":")[0]
