"""Obtain the GGUF that a MODEL argument names, and describe it for the manifest."""

import logging
import re
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from indexer.config.settings import DEFAULT_MODEL
from indexer.embedding import metadata
from indexer.errors import NotFound
from indexer.generations.home import home
from indexer.generations.manifest import ModelInfo, describe_file

log = logging.getLogger(__name__)


_HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?:/(?P<file>[^*?\[]+\.(?i:gguf)))?")
_CONVERSION = 2
"""Raise this when a model converts to other bytes, so that earlier conversions are not used."""
_CHECKSUM = ".sha256"
_REVISIONS = {DEFAULT_MODEL: "2ab6fa8ea2d674564defd37171ae19079b864b33"}
"""The default model is taken at one commit, so that every machine gets the same vectors from it."""
# The mean cosine of these texts shows what a model scores when texts have nothing in common.
_UNRELATED = (
    "Knead the dough and leave it to rise overnight.",
    "Who won the last regional chess tournament?",
    "Settings > Timeouts\nThe number of seconds that the client waits for a reply.",
    "Geometry > Rotation\nReturns a copy of the shape, turned about its centre.",
    "migrating birds in autumn",
    "Billing > Refunds\nAn invoice can be cancelled within thirty days.",
)


def model_name(model: str) -> str:
    """Return the name that a manifest records, which is never a path."""
    return Path(model).name if Path(model).expanduser().exists() else model


def obtain(model: str) -> Path:
    """Return a local GGUF for a file, `owner/repo/file.gguf`, or a model with safetensors weights."""
    path = Path(model).expanduser()
    if path.is_file():
        return path.resolve()
    if path.is_dir():
        last_change = max(
            (file.stat().st_mtime_ns for file in (*path.iterdir(), *path.glob("*/*.json"))), default=0
        )
        return _converted(path, path.resolve().name, str(last_change))
    named = _HUB_NAME.fullmatch(model)
    if not named or named["repo"].lower().endswith(".gguf"):
        raise NotFound(f"there is no model {model}", "name a GGUF file, owner/repo or owner/repo/file.gguf")

    from indexer.remotes.hub_models import fetch_model

    if named["file"]:
        found = fetch_model(named["repo"], [named["file"]]) / named["file"]
        if not found.is_file():
            raise NotFound(f"{named['repo']} has no file {named['file']}", "check its name on the Hub")
        return found.resolve()
    revision = _REVISIONS.get(model)
    if _is_sound(converted := _converted_path(model, revision or "hub")):
        return converted
    folder = fetch_model(model, ["*.json", "README.md", "model.safetensors"], revision)
    return _converted(folder, model, revision or "hub")


def describe(path: Path, name: str) -> ModelInfo:
    """Load a model, which proves that it embeds, and measure what the manifest records."""
    import numpy as np

    from indexer.embedding.engine import Engine

    with closing(Engine(path)) as engine:
        vectors, _ = engine.embed(_UNRELATED)
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return ModelInfo(
            name=name,
            dimensions=engine.dimensions,
            unrelated=round(float(cosines.mean()), 3),
            prompts=(engine.metadata(metadata.QUERY_PROMPT), engine.metadata(metadata.DOCUMENT_PROMPT)),
            license=engine.metadata("general.license") or None,
        )


def forget_conversion(damaged: Path) -> None:
    """Delete the converted model that a damaged file is a hard link to, so that it is converted again."""
    for path in (home() / ".models").glob("*.gguf"):
        with suppress(FileNotFoundError):
            if path.samefile(damaged):
                path.unlink()


def _is_sound(converted: Path) -> bool:
    """A damaged model may still load, and give wrong vectors. Release 0.2 wrote no checksums."""
    checksum = converted.with_suffix(_CHECKSUM)
    if not converted.is_file():
        return False
    return not checksum.is_file() or checksum.read_bytes() == describe_file(converted).sha256.encode()


def _converted_path(name: str, revision: str) -> Path:
    return home() / ".models" / f"{name.replace('/', '--')}.{revision}.{_CONVERSION}.q8_0.gguf"


def _converted(folder: Path, name: str, revision: str) -> Path:
    from indexer.embedding.convert import convert
    from indexer.generations.files import sync

    target = _converted_path(name, revision)
    if not _is_sound(target):
        log.info("Converting the model %s into %s", name, target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            partial = Path(scratch) / target.name
            convert(folder, partial, name, _license_of(folder))
            sync(partial)
            checksum = Path(scratch) / "checksum"
            checksum.write_text(describe_file(partial).sha256)
            checksum.replace(target.with_suffix(_CHECKSUM))
            partial.replace(target)
    return target


def _license_of(folder: Path) -> str | None:
    card = folder / "README.md"
    if card.is_file() and (match := re.search(rb"^license: *([\w.-]+)", card.read_bytes(), re.M)):
        return match[1].decode()
    return None
