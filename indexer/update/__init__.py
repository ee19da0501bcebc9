"""The pipeline: sources, the page cache's diff, rows, vectors, and the next generation."""

from indexer.update.pipeline import Report, compact, remove, update
from indexer.update.request import Request

__all__ = ["Report", "Request", "compact", "remove", "update"]
