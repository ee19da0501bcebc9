import subprocess
import sys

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


def test_a_closed_engine_refuses_work(model):
    engine = Engine(model)
    engine.close()
    engine.close()
    for call in (engine.embed, engine.tokenize, engine.metadata):
        with pytest.raises(DocdeltaError, match="closed"):
            call("text")


AT_EXIT = """
import pathlib, sys, threading
import llama_cpp
from indexer.embedding.engine import Engine

decode, free, busy = llama_cpp.llama_decode, llama_cpp.llama_model_free, threading.Event()
llama_cpp.llama_decode = lambda *arguments: (busy.set(), decode(*arguments), print("decoded"))[1]
llama_cpp.llama_model_free = lambda model: (free(model), print("freed"))
engine = Engine(pathlib.Path(sys.argv[1]))
threading.Thread(target=engine.embed, args=(["word " * 200] * 3,), daemon=True).start()
busy.wait()
"""


def test_a_model_is_freed_at_exit_but_not_under_a_call(model):
    done = subprocess.run([sys.executable, "-c", AT_EXIT, model], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, ["decoded"] * 3 + ["freed"])
