"""Which model the next generation has."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from indexer.config.settings import DEFAULT_MODEL
from indexer.embedding import inputs
from indexer.embedding.models import describe, model_name, obtain
from indexer.generations.files import link_or_copy
from indexer.generations.index import Generation
from indexer.generations.manifest import MODEL, ModelInfo, describe_file
from indexer.system.observer import Observer
from indexer.system.threads import in_own_thread
from indexer.update.plan import Plan
from indexer.update.request import Request

FETCH_AFTER_SECONDS = 1.5


@dataclass(frozen=True)
class Model:
    path: Path
    sha256: str
    info: ModelInfo
    is_own: bool = field(default=False, compare=False)
    """The file is the index's own, so that nobody edits it and a generation may link to it."""

    @property
    def space(self) -> str:
        """Vectors of one space are interchangeable."""
        return xxh3_64_hexdigest((self.sha256 + self.info.document_prefix).encode())


def model_of(generation: Generation) -> Model:
    manifest = generation.manifest
    return Model(generation.path / MODEL, manifest.files[MODEL].sha256, manifest.model, is_own=True)


def set_aside(model: Model, folder: Path) -> Model:
    """Link a generation's model into a folder, where it outlasts that generation."""
    link_or_copy(model.path, folder / MODEL)
    return Model(folder / MODEL, model.sha256, model.info, is_own=True)


def choose_model(request: Request, inherited: Model | None) -> Model | None:
    """The index's own, unless another is named. A dry run obtains no model, so it may get none."""
    model, wanted = inherited, request.model
    # A Hub name that is unchanged keeps its file: converting again could change the hash.
    if model is None or (wanted and (wanted != model.info.name or Path(wanted).exists())):
        wanted = wanted or DEFAULT_MODEL
        if request.dry_run and not Path(wanted).is_file():
            return None
        path = obtain(wanted)
        sha256 = describe_file(path).sha256
        if model is None or sha256 != model.sha256:
            model = Model(path, sha256, describe(path, model_name(wanted)))
    query_prefix, document_prefix = _prefixes(request, model.info, is_inherited=model == inherited)
    rule = inputs.rule_for(request.vector_chars) if request.vector_chars else model.info.input_rule
    info = replace(model.info, input_rule=rule, query_prefix=query_prefix, document_prefix=document_prefix)
    return Model(model.path, model.sha256, info, model.is_own)


def choose_vector_chars(request: Request, inherited: Model | None, plan: Plan) -> int:
    """An index keeps its rule until another is asked for, since a change embeds much of it again."""
    if asked := request.vector_chars or (request.project and request.project.config.vector_chars):
        return asked
    if inherited:
        return inputs.vector_chars_in(inherited.info.input_rule)
    return inputs.default_vector_chars(target.config for target in plan.read)


def _prefixes(request: Request, info: ModelInfo, is_inherited: bool) -> tuple[str, str]:
    """A config decides them, or where it is silent the model. Without a config an index keeps its own."""
    query, document = info.prompts
    if request.project is None:
        return (info.query_prefix, info.document_prefix) if is_inherited else (query, document)
    config = request.project.config
    return (
        query if config.query_prefix is None else config.query_prefix,
        document if config.document_prefix is None else config.document_prefix,
    )


@contextmanager
def choosing_model(
    request: Request, inherited: Model | None, observer: Observer
) -> Iterator[Callable[[], Model | None]]:
    """Give a function that returns an update's model. A first build's default is fetched in the meantime."""
    is_too_late = threading.Event()

    def fetch_default() -> None:
        # A mistake in naming a source shows at once, and should cost no download.
        if not is_too_late.wait(FETCH_AFTER_SECONDS):
            obtain(DEFAULT_MODEL)

    needs_default = not (inherited or request.model or request.dry_run)
    fetching = in_own_thread(fetch_default) if needs_default else None

    @cache
    def chosen() -> Model | None:
        is_too_late.set()
        if fetching:
            if not wait([fetching], FETCH_AFTER_SECONDS).done:
                observer.note(f"Waiting for the model {DEFAULT_MODEL}, which is downloaded only once")
            fetching.result()
        return choose_model(request, inherited)

    if request.model:
        chosen()  # A named model is checked first, so that a mistake costs no crawl.
    try:
        yield chosen
    finally:
        is_too_late.set()
