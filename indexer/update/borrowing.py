"""Take a package's vectors from another index of the home, so that no second project embeds it again."""

import logging
from collections.abc import Iterable, Iterator, Set

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from indexer.errors import DocdeltaError
from indexer.generations.home import all_indexes
from indexer.generations.index import Generation, Index
from indexer.generations.maintenance import require_usable
from indexer.generations.manifest import SourceInfo
from indexer.generations.table import ChunkTable
from indexer.update.model import Model, model_of

log = logging.getLogger(__name__)

Vectors = tuple[list[int], NDArray[np.int8]]
"""Input hashes, and the stored vector of each."""


def borrow(index: Index, sources: Iterable[SourceInfo], model: Model, missing: Set[int]) -> Iterator[Vectors]:
    """Yield those of the missing vectors that other indexes have, or this one's unfinished generation."""
    packages, left = _packages(sources), set(missing)
    others = [lender for lender in all_indexes() if lender != index] if packages else []
    for lender in (index, *others):
        if not left:
            return
        try:
            generation = _unfinished(index, model) if lender == index else _lends(lender, packages, model)
            for input_hashes, vectors in stored_vectors(generation, left) if generation else ():
                left.difference_update(input_hashes)
                yield input_hashes, vectors
        except (DocdeltaError, OSError) as error:
            log.info("%s lends no vectors: %s", lender.name, error)


def stored_vectors(generation: Generation, wanted: Set[int] | None = None) -> Iterator[Vectors]:
    """Yield a generation's vectors, or those of them that are `wanted`."""
    dimensions = generation.manifest.model.dimensions
    chosen = None if wanted is None else pa.array(wanted, pa.int64())
    for batch in ChunkTable(generation.path).scan(["input_hash", "vector"]):
        if chosen is not None:
            batch = batch.filter(pc.is_in(batch["input_hash"], chosen))
        vectors = batch["vector"].flatten().to_numpy().reshape(-1, dimensions)
        # In an unfinished generation, zeros stand for a vector that is still to come.
        is_embedded = vectors.any(axis=1)
        yield batch["input_hash"].filter(is_embedded).to_pylist(), vectors[is_embedded]


def _packages(sources: Iterable[SourceInfo]) -> set[str]:
    return {info.package for info in sources if info.package}


def _unfinished(index: Index, model: Model) -> Generation | None:
    generation = index.active()
    if generation is None or not generation.manifest.waiting or model_of(generation).space != model.space:
        return None
    require_usable(generation)
    return generation


def _lends(lender: Index, packages: set[str], model: Model) -> Generation | None:
    """Only what was embedded on this machine is lent. A download could hold any vector for any text."""
    generation = lender.active()
    if generation is None or lender.state().remote or model_of(generation).space != model.space:
        return None
    if packages.isdisjoint(_packages(generation.manifest.sources)):
        return None
    require_usable(generation)
    return generation
