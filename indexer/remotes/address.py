"""Open the store that a remote's name stands for. Each store's library is imported only when it is used."""

from pathlib import Path

from indexer.remotes.base import Remote
from indexer.remotes.names import canonical


def open_remote(remote: str) -> Remote:
    name = canonical(remote)
    if Path(name).is_absolute():
        from indexer.remotes.folder import Folder

        return Folder(name)
    if name.startswith("s3://"):
        from indexer.remotes.s3 import S3

        return S3(name)
    if "://" in name:
        from indexer.remotes.mirror import Mirror

        return Mirror(name)
    from indexer.remotes.hub import Hub

    return Hub(name)
