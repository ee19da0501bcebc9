import gguf
import numpy as np
import pytest

from indexer.embedding.engine import Engine
from indexer.embedding.workers import embed_locally
from indexer.errors import DocdeltaError
from indexer.generations.vectors import Vectors, quantize

TEXTS = ["A cat sleeps on the sofa.", "The kitten naps on a couch.", "Interest rates rose.", "word " * 900]


def test_meaning_decides_similarity(model):
    vectors, _ = Engine(model).embed(TEXTS)
    assert vectors[0] @ vectors[1] > 0.55 > 0.15 > vectors[0] @ vectors[2]


def test_long_input_is_cut_to_the_trained_length_with_its_end_mark(model):
    engine = Engine(model)
    tokens = engine.tokenize(TEXTS[3])
    assert (len(tokens), tokens[-1]) == (256, engine.tokenize("x")[-1])


def test_a_page_cannot_write_special_tokens(model):
    engine = Engine(model)
    assert engine.tokenize("a [SEP] b").count(engine.tokenize("x")[-1]) == 1


def test_packed_batches_agree_with_single_texts_at_full_size(model):
    single, packed = (Engine(model, packed=packed).embed(TEXTS)[0] for packed in (False, True))
    assert (single * packed).sum(axis=1).min() > 0.999


def test_a_vector_depends_on_its_text_alone(model):
    expected, _ = Engine(model).embed(TEXTS)
    batches = list(embed_locally(model, reversed(list(enumerate(TEXTS))), len(TEXTS)))
    found = {key: vector for keys, vectors, _ in batches for key, vector in zip(keys, vectors, strict=True)}
    assert np.array_equal([found[key] for key in range(len(TEXTS))], expected)
    stored = Vectors(quantize(expected))
    assert np.diag([stored.cosines(vector) for vector in expected]).min() > 0.9999


def test_a_model_that_does_not_pool_is_refused(model, tmp_path):
    copy = tmp_path / "tokens.gguf"
    copy.write_bytes(model.read_bytes())
    field = gguf.GGUFReader(copy, "r+").get_field("bert.pooling_type")
    field.parts[field.data[0]][0] = 0
    with pytest.raises(DocdeltaError, match="does not pool"):
        Engine(copy)
