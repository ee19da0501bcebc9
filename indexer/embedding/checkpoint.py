"""Read the files of a sentence-transformers model, and refuse what llama.cpp would run differently."""

import json
from pathlib import Path
from typing import Any

_REQUIRED = ("config.json", "tokenizer.json", "model.safetensors", "1_Pooling/config.json", "modules.json")
_MODULES = ("Transformer", "Pooling", "Normalize")
_GELUS = ("gelu", "gelu_fast", "gelu_new", "gelu_python", "gelu_pytorch_tanh")
_QUERY_PROMPTS = ("query", "search_query")
_DOCUMENT_PROMPTS = ("document", "passage", "corpus", "search_document")


class Unsupported(Exception):
    """The model cannot be converted faithfully. The message names the feature that is in the way."""


def _require(name: str, value: object, *supported: object) -> None:
    if value not in supported:
        raise Unsupported(f"its {name} is {json.dumps(value)}")


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        for file in _REQUIRED:
            if not (folder / file).is_file():
                raise Unsupported(f"it has no {file}")
        self._folder = folder
        self.weights = folder / "model.safetensors"
        self.config = self._read("config.json")
        self.tokenizer = self._read("tokenizer.json")
        self._pooling = self._read("1_Pooling/config.json")
        self._training = self._read("sentence_bert_config.json")

        if self.config.get("model_type") not in ("bert", "modernbert"):
            raise Unsupported("only BERT (WordPiece) and ModernBERT models are converted")
        self.is_bert: bool = self.config["model_type"] == "bert"
        for module in self._read("modules.json"):
            _require("module", module["type"].rpartition(".")[2], *_MODULES)
        if self.is_bert:
            self._check_bert()
        else:
            self._check_modern_bert()

    def _read(self, file: str) -> Any:
        path = self._folder / file
        try:
            return json.loads(path.read_bytes()) if path.is_file() else {}
        except ValueError as error:
            raise Unsupported(f"its {file} is malformed") from error

    def _step(self, name: str) -> dict[str, Any]:
        """Return one step of the tokenizer, which is empty if the tokenizer has no such step."""
        return self.tokenizer.get(name) or {}

    def _check_bert(self) -> None:
        _require("activation", self.config.get("hidden_act", "gelu"), *_GELUS)
        _require("position_embedding_type", self.config.get("position_embedding_type"), None, "absolute")
        _require("tokenizer", self._step("model").get("type"), None, "WordPiece")
        _require("subword prefix", self._step("model").get("continuing_subword_prefix"), None, "##")
        _require("pre-tokenizer", self._step("pre_tokenizer").get("type"), "BertPreTokenizer")
        normalizer = self._step("normalizer")
        if not normalizer.get("lowercase"):
            raise Unsupported("its tokenizer is cased")
        _require("strip_accents", normalizer.get("strip_accents"), None, True)
        _require("handle_chinese_chars", normalizer.get("handle_chinese_chars"), None, True)

    def _check_modern_bert(self) -> None:
        _require("activation", self.config["hidden_activation"], *_GELUS, "silu", "swish")
        for option in ("attention_bias", "mlp_bias", "norm_bias", "rope_scaling"):
            _require(option, self.config.get(option), None, False)
        _require("do_lower_case", self._training.get("do_lower_case"), None, False)
        _require("normalizer", self._step("normalizer").get("type"), None, "NFC")
        splitter, merger = self._step("pre_tokenizer"), self._step("model")
        _require("pre-tokenizer", splitter.get("type"), "ByteLevel")
        _require("pre-tokenizer's add_prefix_space", splitter.get("add_prefix_space"), False)
        _require("pre-tokenizer's use_regex", splitter.get("use_regex"), None, True)
        _require("tokenizer", merger.get("type"), "BPE")
        for option in ("ignore_merges", "continuing_subword_prefix", "end_of_word_suffix"):
            _require(f"tokenizer's {option}", merger.get(option), None, False, "")

    def composes_characters(self) -> bool:
        return self._step("normalizer").get("type") == "NFC"

    def trained_length(self) -> int:
        positions = self.config["max_position_embeddings"]
        # Newer releases of sentence-transformers keep the length with the tokenizer.
        length = self._training.get("max_seq_length") or self._read("tokenizer_config.json").get(
            "model_max_length"
        )
        return int(min(length or positions, positions))

    def pooling(self) -> str:
        """Return `cls` or `mean`."""
        modes = self._pooling.get("pooling_mode") or [
            key.removeprefix("pooling_mode_").partition("_token")[0]
            for key, is_on in self._pooling.items()
            if key.startswith("pooling_mode_") and is_on
        ]
        mode = modes if isinstance(modes, str) else " and ".join(modes)
        _require("pooling", mode, "cls", "mean")
        if any(self.prompts()):
            _require("include_prompt", self._pooling.get("include_prompt"), None, True)
        return mode

    def prompts(self) -> tuple[str, str]:
        """Return what the model wants before a query, and before a document."""
        settings = self._read("config_sentence_transformers.json")
        declared = settings.get("prompts") or {}

        def first(names: tuple[str, ...]) -> str:
            choices = (*names, settings.get("default_prompt_name"))
            return next((declared[name] for name in choices if declared.get(name)), "")

        return first(_QUERY_PROMPTS), first(_DOCUMENT_PROMPTS)

    def marks(self) -> tuple[int, int]:
        """Return the IDs of the tokens that the tokenizer puts before and after a text."""
        step = self._step("post_processor")
        steps = [each for each in step.get("processors", [step]) if each.get("type") != "ByteLevel"]
        match steps:
            case [{"cls": [_, start], "sep": [_, end]}]:
                return start, end
            case [
                {
                    "single": [{"SpecialToken": before}, {"Sequence": _}, {"SpecialToken": after}],
                    "special_tokens": tokens,
                }
            ]:
                [start], [end] = tokens[before["id"]]["ids"], tokens[after["id"]]["ids"]
                return start, end
        raise Unsupported("its tokenizer does not put one mark before a text and one after it")

    def global_attention_period(self) -> int:
        """Return how far apart the layers of a ModernBERT are that attend to the whole text."""
        kinds = self.config.get("layer_types")
        if not kinds:
            return int(self.config["global_attn_every_n_layers"])
        full = [number for number, kind in enumerate(kinds) if kind == "full_attention"]
        period = full[1] if len(full) > 1 else len(kinds)
        if full != list(range(0, len(kinds), period)):
            raise Unsupported("its layer_types follow no period")
        return period

    def rope_bases(self) -> tuple[float, float]:
        """Return the bases of a ModernBERT's rotary positions, in its global and in its local layers."""
        parameters = self.config.get("rope_parameters")
        if not parameters:
            base = self.config["global_rope_theta"]
            return base, self.config["local_rope_theta"] or base
        full, sliding = (parameters.get(kind, parameters) for kind in ("full_attention", "sliding_attention"))
        for each in (full, sliding):
            _require("rope_type", each.get("rope_type"), None, "default")
        return full["rope_theta"], sliding["rope_theta"]
