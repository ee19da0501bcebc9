"""Put back an index's damaged model file.

All generations share that file through hard links, so no rollback could help.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from indexer.embedding.models import forget_conversion, obtain
from indexer.errors import Damaged, NotFound
from indexer.generations import files
from indexer.generations.index import Generation, Index, is_intact
from indexer.generations.manifest import MODEL
from indexer.generations.sharing import place_model, shared_model
from indexer.update.request import Request


def repair_model(index: Index, request: Request) -> None:
    with index.lock():
        active = index.require_active()
        wanted = active.manifest.files[MODEL]
        forget_conversion(active.path / MODEL)
        sound = shared_model(index, wanted) or next(
            (path for path in _originals(index, active, request) if is_intact(path, wanted)), None
        )
        if sound is None:
            raise Damaged(
                f"the model of {index.name} is damaged, and no sound copy of {active.manifest.model.name} "
                "was found",
                "name the same model with `--model`, or delete the index and build it again",
            )
        with index.staging() as folder:
            place_model(index, sound, wanted, folder / MODEL)
            files.sync(folder / MODEL)
            for generation in _generations_like(index, active):
                files.link_or_copy(folder / MODEL, folder / "link")
                (folder / "link").replace(generation.path / MODEL)
                (folder / "link").unlink(missing_ok=True)  # A rename onto the same file does nothing.


def _originals(index: Index, active: Generation, request: Request) -> Iterator[Path]:
    """Yield the files that the index may have taken its model from."""
    for name in (request.model, index.state().model_path, active.manifest.model.name):
        if name:
            with suppress(NotFound):
                yield obtain(name)


def _generations_like(index: Index, active: Generation) -> Iterator[Generation]:
    """Yield the generations that have the same model. The active one is last, so a stopped repair goes on."""
    for held in index.held():
        with suppress(Damaged, OSError):
            generation = index.generation(held)
            if held != active.id and generation.manifest.files[MODEL] == active.manifest.files[MODEL]:
                yield generation
    yield active
