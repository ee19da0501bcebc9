"""The converter, on a tiny model of the default's architecture."""

import unicodedata

import pytest

from indexer.config.settings import DEFAULT_MODEL
from indexer.embedding.convert import convert
from indexer.embedding.engine import Engine
from indexer.embedding.models import describe, obtain
from indexer.errors import DocdeltaError
from indexer.remotes import hub_models
from tests.support import modern_bert
from tests.support.modern_bert import CORPUS, expected_vector, make_tokenizer, write_modern_bert

TOKENIZER = make_tokenizer()
TEXTS = [*CORPUS, " ".join(CORPUS), unicodedata.normalize("NFD", "crème  brûlée\n\t日本語 12345's")]


def changing(file, **settings):
    return lambda files: files.setdefault(file, {}).update(settings)


def as_transformers_5_saves_it(files):
    config = files["config.json"]
    del config["global_attn_every_n_layers"]
    config["layer_types"] = ["full_attention", "sliding_attention"] * (modern_bert.LAYERS // 2)
    config["rope_parameters"] = {
        "full_attention": {"rope_type": "default", "rope_theta": config.pop("global_rope_theta")},
        "sliding_attention": {"rope_type": "default", "rope_theta": config.pop("local_rope_theta")},
    }
    files["1_Pooling/config.json"] = {"pooling_mode": "cls"}


@pytest.mark.parametrize(
    ("tokenizer", "edit"),
    [
        (TOKENIZER, changing("config.json")),
        (TOKENIZER, as_transformers_5_saves_it),
        (make_tokenizer("<s>", "</s>"), changing("config.json")),
    ],
    ids=["as the default", "rope_parameters", "other marks"],
)
def test_tokens_and_vectors_are_the_original_models(tmp_path, tokenizer, edit):
    engine = Engine(obtain(str(write_modern_bert(tmp_path / "model", tokenizer, edit))))
    for text, vector in zip(TEXTS, engine.embed(TEXTS)[0], strict=True):
        assert engine.tokenize(text) == tokenizer.encode(text).ids
        assert vector @ expected_vector(tokenizer, text) > 0.998


def test_each_type_of_weights_gives_the_same_file(tmp_path):
    for dtype in ("F32", "F16", "BF16"):
        convert(write_modern_bert(tmp_path / dtype, TOKENIZER, dtype=dtype), tmp_path / f"{dtype}.gguf", "m")
    assert len({file.read_bytes() for file in tmp_path.glob("*.gguf")}) == 1


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (changing("tokenizer.json", pre_tokenizer={"type": "Metaspace"}), "pre-tokenizer.*Metaspace"),
        (changing("tokenizer.json", pre_tokenizer={"type": "ByteLevel", "add_prefix_space": True}), "prefix"),
        (changing("tokenizer.json", normalizer={"type": "Lowercase"}), "normalizer.*Lowercase"),
        (changing("tokenizer.json", post_processor=None), "one mark before"),
        (changing("config.json", rope_parameters={"rope_type": "yarn", "rope_theta": 1}), "yarn"),
        (changing("config.json", layer_types=["sliding_attention"] * 4), "layer_types"),
        (changing("config.json", hidden_activation="relu"), "relu"),
        (changing("config.json", norm_bias=True), "norm_bias"),
        (changing("config.json", vocab_size=3), "malformed"),
        (changing("1_Pooling/config.json", pooling_mode_mean_tokens=True), "cls and mean"),
        (lambda files: files["modules.json"].append({"type": "models.LayerNorm"}), "LayerNorm"),
        (lambda files: files["config.json"].pop("local_attention"), "lack 'local_attention'"),
    ],
)
def test_what_would_run_differently_is_refused_by_name(tmp_path, home, edit, named):
    with pytest.raises(DocdeltaError, match=f"cannot convert model: .*{named}.*; name a GGUF"):
        obtain(str(write_modern_bert(tmp_path / "model", TOKENIZER, edit)))
    assert not list(home.rglob("*.gguf"))


@pytest.mark.parametrize(
    ("settings", "prompts"),
    [
        ({}, ("", "")),
        ({"prompts": {"query": "q: ", "document": "", "passage": "p: "}}, ("q: ", "p: ")),
        ({"prompts": {"query": "Représente " * 40, "clustering": "c: "}}, ("Représente " * 40, "")),
        ({"prompts": {"query": "q: ", "any": "a: "}, "default_prompt_name": "any"}, ("q: ", "a: ")),
    ],
)
def test_a_models_prompts_travel_in_its_file(tmp_path, settings, prompts):
    edit = changing("config_sentence_transformers.json", **settings)
    path = obtain(str(write_modern_bert(tmp_path / "model", TOKENIZER, edit)))
    assert describe(path, "model").prompts == prompts


def test_the_default_model_is_taken_at_one_commit(tmp_path, monkeypatch):
    folder, revisions = write_modern_bert(tmp_path / "model", TOKENIZER), []
    monkeypatch.setattr(hub_models, "fetch_model", lambda *call: revisions.append(call[2]) or folder)
    for name in (DEFAULT_MODEL, DEFAULT_MODEL, "team/other"):
        obtain(name)
    assert [revision and len(revision) for revision in revisions] == [40, None]
