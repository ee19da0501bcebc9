"""A home stores each model once: its indexes hold hard links to one file."""

import shutil
from pathlib import Path

from indexer.generations.files import link_or_copy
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


def place_model(index: Index, original: Path, wanted: FileInfo, target: Path) -> None:
    """Link to the home's copy of a model, or else copy the original."""
    if shared := shared_model(index, wanted):
        link_or_copy(shared, target)
    else:
        # A link to the user's own file would let an edit of it change the generation.
        shutil.copyfile(original, target)
