"""Convert a BERT or ModernBERT sentence-transformers model from safetensors to a Q8_0 GGUF."""

from contextlib import closing
from pathlib import Path

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray

from indexer.embedding import metadata
from indexer.embedding.checkpoint import Checkpoint, Unsupported
from indexer.errors import DocdeltaError

_UNUSED = ("pooler.", "cls.", "embeddings.position_ids")
_NEVER_QUANTIZED = ("position_embd", "token_types")
_REMEDY = "name a GGUF of it instead, as owner/repo/file.gguf"


def convert(folder: Path, target: Path, name: str, license: str | None = None) -> None:
    try:
        _write(Checkpoint(folder), target, name, license)
    except Unsupported as error:
        raise DocdeltaError(f"cannot convert {name}: {error}", _REMEDY) from error
    except KeyError as error:
        raise DocdeltaError(f"cannot convert {name}: its settings lack {error}", _REMEDY) from error
    except (AttributeError, IndexError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise DocdeltaError(f"cannot convert {name}: its files are malformed ({error})", _REMEDY) from error


def _write(model: Checkpoint, target: Path, name: str, license: str | None) -> None:
    architecture = gguf.MODEL_ARCH.BERT if model.is_bert else gguf.MODEL_ARCH.MODERN_BERT
    with closing(gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])) as writer:
        writer.add_name(name)
        if license:
            writer.add_license(license)
        _add_settings(writer, model)
        _add_vocabulary(writer, model)
        query_prompt, document_prompt = model.prompts()
        writer.add_string(metadata.QUERY_PROMPT, query_prompt)  # The writer leaves out an empty string.
        writer.add_string(metadata.DOCUMENT_PROMPT, document_prompt)
        _add_tensors(writer, model, architecture)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()


def _add_settings(writer: gguf.GGUFWriter, model: Checkpoint) -> None:
    config = model.config
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(model.trained_length())
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps" if model.is_bert else "norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType[model.pooling().upper()])
    if model.is_bert:
        return
    global_base, local_base = model.rope_bases()
    writer.add_sliding_window(config["local_attention"])
    writer.add_sliding_window_pattern(model.global_attention_period())
    writer.add_rope_freq_base(global_base)
    writer.add_rope_freq_base_swa(local_base)
    # llama.cpp looks the tanh form of GELU up in a table, where the exact one calls erf for each value.
    activation = config["hidden_activation"]
    writer.add_string("modern-bert.hidden_activation", "gelu_fast" if activation == "gelu" else activation)


def _add_tensors(writer: gguf.GGUFWriter, model: Checkpoint, architecture: gguf.MODEL_ARCH) -> None:
    names = gguf.get_tensor_name_map(architecture, model.config["num_hidden_layers"])
    for key, tensor in sorted(safetensors.deserialize(model.weights.read_bytes())):
        key = key.removeprefix("bert.").removeprefix("model.")
        if key.startswith(_UNUSED):
            continue
        name = names.get_name(key, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise Unsupported(f"its tensor {key} is unknown")
        values = _to_float32(key, tensor["dtype"], tensor["data"]).reshape(tensor["shape"])
        if name.startswith("position_embd"):
            values = values[: model.trained_length()]
        if values.ndim == 2 and values.shape[1] % 32 == 0 and not name.startswith(_NEVER_QUANTIZED):
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)
        else:
            writer.add_tensor(name, values)


def _to_float32(key: str, dtype: str, data: bytes) -> NDArray[np.float32]:
    if dtype == "F32":
        return np.frombuffer(data, np.float32)
    if dtype == "F16":
        return np.frombuffer(data, np.float16).astype(np.float32)
    if dtype == "BF16":
        # A bfloat16 is the upper half of a float32.
        return (np.frombuffer(data, np.uint16).astype(np.uint32) << 16).view(np.float32)
    raise Unsupported(f"its tensor {key} is of type {dtype}")


def _to_llama_piece(piece: str) -> str:
    """llama.cpp marks the pieces that start a word, where WordPiece marks the others."""
    return piece.removeprefix("##") if piece.startswith("##") else "\u2581" + piece


def _add_vocabulary(writer: gguf.GGUFWriter, model: Checkpoint) -> None:
    tokenizer, config, bert = model.tokenizer, model.config, model.is_bert
    ids: dict[str, int] = dict(tokenizer["model"]["vocab"])
    tokens = [f"[UNUSED{number}]" for number in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(tokens)
    for token, number in ids.items():
        tokens[number] = _to_llama_piece(token) if bert else token
        kinds[number] = gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        ids[added["content"]] = added["id"]
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    if bert:
        writer.add_tokenizer_model("bert")
        writer.add_token_type_count(config["type_vocab_size"])
    else:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre("modern-bert")
        merges = tokenizer["model"]["merges"]
        writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    start, end = model.marks()
    writer.add_bos_token_id(start)
    writer.add_eos_token_id(end)
    writer.add_sep_token_id(end)
    # WordPiece needs a token for what it cannot spell. Byte-level BPE can spell anything.
    unknown = tokenizer["model"].get("unk_token") or "[UNK]"
    if bert or unknown in ids:
        writer.add_unk_token_id(ids[unknown])
    if "[PAD]" in ids:
        writer.add_pad_token_id(ids["[PAD]"])
    if "[MASK]" in ids:
        writer.add_mask_token_id(ids["[MASK]"])
    if model.composes_characters():
        writer.add_bool(metadata.COMPOSES_CHARACTERS, True)
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)
