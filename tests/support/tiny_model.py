"""A real BERT with random weights, which loads in no time. It is for tests where ranking does not matter."""

import string

import gguf
import numpy as np

WIDTH, LENGTH = 64, 512


def write_tiny_model(path, distinct=False):
    """If `distinct`, it lacks the weights that all texts share, so that their vectors lie far apart."""
    characters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"▁{c}" for c in characters)]
    writer = gguf.GGUFWriter(path, "bert")
    writer.add_context_length(LENGTH)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_eps(1e-6)
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_tokenizer_model("bert")
    writer.add_token_type_count(1)
    writer.add_token_list(tokens)
    writer.add_unk_token_id(1)
    writer.add_bos_token_id(2)
    writer.add_sep_token_id(3)
    writer.add_mask_token_id(4)

    shapes = {"token_embd.weight": (len(tokens), WIDTH), "position_embd.weight": (LENGTH, WIDTH)}
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_up", "ffn_down"):
        shapes |= {f"blk.0.{name}.weight": (WIDTH, WIDTH), f"blk.0.{name}.bias": (WIDTH,)}
    for name in ("token_embd_norm", "blk.0.attn_output_norm", "blk.0.layer_output_norm"):
        shapes |= {f"{name}.weight": (WIDTH,), f"{name}.bias": (WIDTH,)}
    chance = np.random.default_rng(0)
    for name, shape in shapes.items():
        weights = chance.standard_normal(shape, np.float32) / 4
        is_shared = name.endswith(".bias") or name.startswith("position")
        writer.add_tensor(name, weights * 0 if distinct and is_shared else weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
