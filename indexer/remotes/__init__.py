"""Remotes: where an index is published, and the transfers to and from them."""

from indexer.remotes.downloading import download
from indexer.remotes.names import index_name
from indexer.remotes.publishing import publish
from indexer.remotes.transfer import Transfer

__all__ = ["Transfer", "download", "index_name", "publish"]
