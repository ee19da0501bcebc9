"""The scan of stored vectors gives what plain arithmetic does, at any size."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.generations.vectors import Vectors, quantize
from indexer.search.ranking.candidates import highest

seeds = st.integers(0, 1000)


@settings(max_examples=40)
@given(seeds, st.sampled_from([1, 2, 63, 1000, 16_385, 40_001]), st.sampled_from([1, 7, 64, 100, 384]))
def test_cosines_are_those_of_the_stored_vectors(seed, count, dimensions):
    floats = np.random.default_rng(seed).standard_normal((count, dimensions), np.float32)
    floats[:, 0] += 20 * (seed % 2)  # Some models have one dimension far larger than the rest.
    stored, query = quantize(floats), floats[0] / np.linalg.norm(floats[0])
    expected = stored @ query.astype(float) / np.linalg.norm(stored, axis=1)
    found = Vectors(stored).cosines(query)
    assert np.abs(found - expected).max() < 1e-4
    assert np.array_equal(Vectors(stored[::-1].copy()).cosines(query), found[::-1])


def test_the_widest_and_largest_vectors_do_not_overflow():
    signs = np.where(np.arange(8192) % 3, 1, -1).astype(np.float32)
    found = Vectors(quantize(np.array([signs, -signs]))).cosines(signs / np.linalg.norm(signs))
    assert np.allclose(found, [1, -1], atol=1e-5)


@given(seeds, st.integers(1, 3000), st.integers(1, 200), st.sampled_from([2, 50, 10**6]))
def test_the_highest_are_those_of_a_full_sort_even_when_tied(seed, size, count, levels):
    values = np.random.default_rng(seed).integers(levels, size=size).astype(np.float32)
    assert np.array_equal(highest(values, count), np.argsort(-values, kind="stable")[:count])
