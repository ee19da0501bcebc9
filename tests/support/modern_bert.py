"""A tiny ModernBERT with random weights, as sentence-transformers saves one, and what it should compute."""

import json
import math

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

WIDTH, INNER, HEADS, LAYERS, WINDOW = 64, 96, 2, 4, 8
GLOBAL_BASE, LOCAL_BASE, PERIOD = 5000.0, 20.0, 2
CORPUS = ["The client doesn't wait for 30 seconds.", "def parse(text): return text.split()", "Un café crème"]


def make_tokenizer(start="[CLS]", end="[SEP]"):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(initial_alphabet=alphabet, special_tokens=[start, end], show_progress=False)
    tokenizer.train_from_iterator(CORPUS, trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        f"{start} $A {end}", special_tokens=[(start, 0), (end, 1)]
    )
    return tokenizer


def make_weights(vocabulary):
    """Every value fits a bfloat16, so that each type of file holds the same model."""
    shapes = {"embeddings.tok_embeddings": (vocabulary, WIDTH), "embeddings.norm": WIDTH, "final_norm": WIDTH}
    for layer in range(LAYERS):
        parts = {"attn.Wqkv": (3 * WIDTH, WIDTH), "attn.Wo": (WIDTH, WIDTH), "mlp_norm": WIDTH}
        parts |= {"mlp.Wi": (2 * INNER, WIDTH), "mlp.Wo": (WIDTH, INNER)}
        parts |= {"attn_norm": WIDTH} if layer else {}
        shapes |= {f"layers.{layer}.{name}": shape for name, shape in parts.items()}
    chance = np.random.default_rng(0)
    return {
        f"{name}.weight": (chance.integers(-30, 30, shape) / 128 + ("norm" in name)).astype(np.float32)
        for name, shape in shapes.items()
    }


def write_modern_bert(folder, tokenizer, edit=lambda files: None, dtype="F32"):
    """`edit` may change the JSON files, which it gets by name, before they are written."""
    files = {
        "config.json": {
            "model_type": "modernbert",
            "vocab_size": tokenizer.get_vocab_size(),
            "hidden_size": WIDTH,
            "intermediate_size": INNER,
            "num_attention_heads": HEADS,
            "num_hidden_layers": LAYERS,
            "max_position_embeddings": 128,
            "hidden_activation": "gelu",
            "norm_eps": 1e-5,
            "local_attention": WINDOW,
            "global_attn_every_n_layers": PERIOD,
            "global_rope_theta": GLOBAL_BASE,
            "local_rope_theta": LOCAL_BASE,
        },
        "tokenizer.json": json.loads(tokenizer.to_str()),
        "modules.json": [
            {"type": f"sentence_transformers.models.{name}"} for name in ("Transformer", "Pooling")
        ],
        "1_Pooling/config.json": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
    }
    edit(files)
    (folder / "1_Pooling").mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "model.safetensors").write_bytes(_safetensors(make_weights(tokenizer.get_vocab_size()), dtype))
    return folder


def _safetensors(weights, dtype):
    header, data = {}, b""
    for name, values in weights.items():
        # A bfloat16 is the upper half of a float32.
        stored = {"F32": values, "F16": values.astype("<f2"), "BF16": values.view("<u2")[..., 1::2]}[dtype]
        offsets = [len(data), len(data) + stored.nbytes]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": offsets}
        data += stored.tobytes()
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def expected_vector(tokenizer, text):
    """Run the model in NumPy, and return the unit vector of the first token."""
    weights, tokens = make_weights(tokenizer.get_vocab_size()), tokenizer.encode(text).ids
    positions, size = np.arange(len(tokens)), WIDTH // HEADS

    def norm(x, name):
        x = x - x.mean(-1, keepdims=True)
        return x / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * weights[f"{name}.weight"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T

    def rotate(x, base):
        angles = np.outer(positions, base ** -(np.arange(0, size, 2) / size))
        cos, sin, (low, high) = np.cos(angles), np.sin(angles), np.split(x, 2, -1)
        return np.concatenate([low * cos - high * sin, high * cos + low * sin], -1)

    x = norm(weights["embeddings.tok_embeddings.weight"][tokens], "embeddings.norm")
    for number in range(LAYERS):
        layer, is_local = f"layers.{number}", number % PERIOD != 0
        mixed = linear(norm(x, f"{layer}.attn_norm") if number else x, f"{layer}.attn.Wqkv")
        query, key, value = mixed.reshape(-1, 3, HEADS, size).transpose(1, 2, 0, 3)
        base = LOCAL_BASE if is_local else GLOBAL_BASE
        shares = np.exp(rotate(query, base) @ rotate(key, base).swapaxes(1, 2) / math.sqrt(size))
        if is_local:
            shares *= abs(positions[:, None] - positions) <= WINDOW // 2
        attended = shares / shares.sum(-1, keepdims=True) @ value
        x = x + linear(attended.swapaxes(0, 1).reshape(-1, WIDTH), f"{layer}.attn.Wo")
        signal, gate = np.split(linear(norm(x, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi"), 2, -1)
        x = x + linear(
            signal * (1 + np.vectorize(math.erf)(signal / math.sqrt(2))) / 2 * gate, f"{layer}.mlp.Wo"
        )
    vector = norm(x, "final_norm")[0]
    return vector / np.linalg.norm(vector)
