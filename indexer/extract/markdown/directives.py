"""These names have moved to `indexer.extract.directives`."""

from indexer.extract.directives import VERBATIM, split_options

__all__ = ["VERBATIM", "split_options"]
