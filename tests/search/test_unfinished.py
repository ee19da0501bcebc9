"""Chunks that wait for their vectors are ranked by their words, beside those that have one."""

import numpy as np
import pytest

from indexer.generations.vectors import Vectors
from tests.support.docs import library


def with_vectors_only_where(path, is_kept):
    searched = library(path)
    (snapshot,) = searched.shelf.snapshots()
    chunks = snapshot.chunks
    snapshot.embedded = np.array([is_kept(chunks.text(row)) for row in range(len(chunks))])
    chunks.vectors = Vectors(chunks.vectors.stored * snapshot.embedded[:, None].astype(np.int8))
    return searched


@pytest.mark.parametrize("is_kept", [lambda text: False, lambda text: "wombat" not in text])
def test_a_chunk_without_a_vector_is_a_good_match_by_its_words(manual_path, is_kept):
    results = with_vectors_only_where(manual_path, is_kept).search("where is the wombat last seen")
    assert "wombat" in results.hits[0].text
    assert results.confident


def test_with_no_vector_and_no_word_in_common_there_is_no_good_match(manual_path):
    results = with_vectors_only_where(manual_path, lambda text: False).search("zyzzyva")
    assert results.hits and not results.confident
