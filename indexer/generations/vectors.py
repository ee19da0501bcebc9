"""Vectors are stored as one signed byte a dimension. Only their direction matters, so no scale is kept."""

import os
from concurrent.futures import ThreadPoolExecutor

import numkong
import numpy as np
from numpy.typing import NDArray

_FINE_STEPS = 254
_WORTH_A_THREAD = 16_384
_THREADS = min(os.cpu_count() or 1, 4)
_pool = ThreadPoolExecutor(_THREADS)


def quantize(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    scaled: NDArray[np.float32] = vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))
    return np.rint(scaled).astype(np.int8)


class Vectors:
    """Stored vectors, compared as they are. Sums of whole numbers are exact, in any order and on any CPU."""

    def __init__(self, stored: NDArray[np.int8]) -> None:
        self.stored = stored
        # A row that waits for its vector holds zeros, and its cosine is 0. Any other is at least 1 long.
        self._lengths = np.maximum(np.sqrt(np.asarray(numkong.dot(stored, stored), np.float32)), 1)

    def cosines(self, unit: NDArray[np.float32]) -> NDArray[np.float32]:
        # A second row of bytes holds what rounding took from the first, so the query loses no precision.
        step = np.abs(unit).max() / 127
        coarse = np.rint(unit / step)
        fine = np.rint((unit / step - coarse) * _FINE_STEPS)
        query = numkong.dots_pack(np.array([coarse, fine], np.int8))
        cosines = np.empty(len(self.stored), np.float32)

        def compare(part: slice) -> None:
            sums = np.asarray(numkong.dots_packed(self.stored[part], query)).astype(np.float32)
            cosines[part] = (sums[:, 0] + sums[:, 1] / _FINE_STEPS) * step / self._lengths[part]

        size = max(-(-len(cosines) // _THREADS), _WORTH_A_THREAD)
        first, *rest = (slice(start, start + size) for start in range(0, len(cosines), size))
        others = _pool.map(compare, rest)
        compare(first)
        list(others)
        return cosines
