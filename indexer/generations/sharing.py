"""A home stores each model once: its indexes hold hard links to one file."""

from pathlib import Path

from indexer.generations.home import home
from indexer.generations.index import Index, is_intact
from indexer.generations.manifest import MODEL, FileInfo


def shared_model(index: Index, wanted: FileInfo) -> Path | None:
    """Find a sound copy of a model in the home. An index that is kept elsewhere shares nothing."""
    root = home().resolve()
    if index.path.parent != root:
        return None
    copies = (*root.glob(".models/*.gguf"), *root.glob(f"*/generations/*/{MODEL}"))
    return next((path for path in copies if is_intact(path, wanted)), None)
