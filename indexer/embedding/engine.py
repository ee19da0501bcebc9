"""Run a GGUF embedding model. This is the only module that talks to llama.cpp.

It uses the C API directly: `Llama` sets up for text generation, and cuts long input without its end mark.
"""

import ctypes
import logging
import math
import os
import threading
import unicodedata
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from indexer.embedding.metadata import COMPOSES_CHARACTERS
from indexer.errors import DocdeltaError
from indexer.system.deferring import deferring

with deferring(["llama_cpp.llama_chat_format"]):
    import llama_cpp as llama

log = logging.getLogger(__name__)


MAX_TOKENS = 512
"""A text is cut to this many tokens, or to the model's trained length if that is less."""
TOKEN_GROUP = 4
"""On a CPU, llama.cpp multiplies this many tokens at a time."""
TILE = 64
"""It has a faster attention kernel for this many tokens or more."""
WORTH_A_TILE = 48
"""From this length on, that kernel saves more than the padding to reach it costs."""
GPU_BATCH_TOKENS = 4096
GPU_BATCH_TEXTS = 64

_Lane = tuple[llama.llama_context_p, Any]
"""A lane is what one thread needs to embed: a context, and its `llama_batch`."""


@cache
def _start_llama() -> None:
    """Silence llama.cpp. A portable wheel has a backend for each kind of processor: load the best."""
    # A callback in Python would wait for the interpreter at each of the thousand lines that a load logs.
    # This one is a C function that reads no argument and does nothing.
    llama.llama_log_set(ctypes.cast(cast(Any, llama.llama_max_devices), llama.llama_log_callback), None)
    folder = Path(llama.__file__).parent / "lib"
    if any(folder.glob("libggml-cpu-*.so")):
        ctypes.CDLL(str(folder / "libllama.so")).ggml_backend_load_all_from_path(os.fsencode(folder))
    llama.llama_backend_init()


def has_gpu() -> bool:
    _start_llama()
    return bool(llama.llama_supports_gpu_offload())


def _padding(tokens: int) -> int:
    """Return how many tokens of a throwaway sequence make a call quicker. No text attends to another."""
    if WORTH_A_TILE <= tokens < TILE:
        return TILE - tokens
    if tokens % TOKEN_GROUP == 1:
        return 0  # One token that is left over costs less than a whole group.
    return math.ceil(tokens / TOKEN_GROUP) * TOKEN_GROUP - tokens


def _unusable(path: Path, reason: str) -> DocdeltaError:
    return DocdeltaError(
        f"{path} is no embedding model: {reason}", "choose a GGUF file of an embedding model"
    )


class _Memory:
    """This owns what llama.cpp has allocated for one engine, and frees it only while no thread uses it."""

    def __init__(self) -> None:
        self.allocations = ExitStack()
        self._changed = threading.Condition()
        self._users = 0
        self._closed = False

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._changed:
            if self._closed:
                raise DocdeltaError("the model is closed", "open it again")
            self._users += 1
        try:
            yield
        finally:
            with self._changed:
                self._users -= 1
                self._changed.notify_all()

    def free(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: self._users == 0)
            self.allocations.close()


class Engine:
    """An engine is one loaded model with `lanes` contexts, so that as many threads can embed at once.

    On a CPU it takes one text a call, so that a vector depends on its text alone, to the last bit.
    With `packed`, the default on a GPU, texts share a call.
    """

    def __init__(self, path: Path, *, lanes: int = 1, packed: bool | None = None) -> None:
        self._memory = _Memory()
        # This also runs at exit, where llama.cpp's Metal backend would abort over a model that is loaded.
        weakref.finalize(self, self._memory.free)
        with self._memory.in_use():
            self._load(path, lanes, packed)
        log.debug("Loaded the model %s with %d lanes", path, lanes)
        self._composes_characters = self.metadata(COMPOSES_CHARACTERS) == "true"

    def close(self) -> None:
        """Wait for the calls that are under way, and free the model. Later calls raise an error."""
        self._memory.free()

    def _load(self, path: Path, lanes: int, packed: bool | None) -> None:
        _start_llama()
        resources = self._memory.allocations

        model_params = llama.llama_model_default_params()
        model_params.n_gpu_layers = 999 if has_gpu() else 0
        model = llama.llama_model_load_from_file(bytes(path), model_params)
        if not model:
            raise _unusable(path, "llama.cpp cannot load it")
        resources.callback(llama.llama_model_free, model)
        self._model = model
        self.dimensions: int = llama.llama_model_n_embd_out(model)
        self.max_tokens: int = min(MAX_TOKENS, llama.llama_model_n_ctx_train(model))

        packed = has_gpu() if packed is None else packed
        self._batch_texts = GPU_BATCH_TEXTS if packed else 1
        self._batch_tokens = GPU_BATCH_TOKENS if packed else self.max_tokens
        params = llama.llama_context_default_params()
        # A call has room for the padding, which is one more sequence.
        room = self._batch_tokens + TILE
        params.n_ctx = params.n_batch = params.n_ubatch = room
        params.n_seq_max = self._batch_texts + 1
        params.kv_unified = True
        params.n_threads = params.n_threads_batch = 1
        params.embeddings = True
        params.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_ENABLED
        self._lanes: SimpleQueue[_Lane] = SimpleQueue()
        for _ in range(lanes):
            context = llama.llama_init_from_model(model, params)
            if not context:
                raise _unusable(path, "llama.cpp cannot run it")
            resources.callback(llama.llama_free, context)
            if llama.llama_pooling_type(context) in (
                llama.LLAMA_POOLING_TYPE_NONE,
                llama.LLAMA_POOLING_TYPE_RANK,
            ):
                raise _unusable(path, "it does not pool tokens into one vector")
            batch = llama.llama_batch_init(room, 0, 1)
            resources.callback(llama.llama_batch_free, batch)
            self._lanes.put((context, batch))

    def metadata(self, key: str) -> str:
        """Return a value of the GGUF as text, which is empty if the file has no such key."""
        with self._memory.in_use():
            size = llama.llama_model_meta_val_str(self._model, key.encode(), b"", 0)
            buffer = ctypes.create_string_buffer(max(size, 0) + 1)
            llama.llama_model_meta_val_str(self._model, key.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")

    def tokenize(self, text: str) -> list[int]:
        """Return the tokens that the model sees: the text is cut to fit, and keeps its end mark."""
        with self._memory.in_use():
            return self._tokenize(text)

    def _tokenize(self, text: str) -> list[int]:
        text = text[: self.max_tokens * 32]  # Tokenizing more than can fit would only take time.
        if self._composes_characters:
            text = unicodedata.normalize("NFC", text)
        data = text.encode(errors="replace")
        vocabulary = llama.llama_model_get_vocab(self._model)
        assert vocabulary
        buffer = (llama.llama_token * (3 * len(data) + 8))()
        count = llama.llama_tokenize(vocabulary, data, len(data), buffer, len(buffer), True, False)
        tokens: list[int] = buffer[:count]
        if count > self.max_tokens:
            end_mark = tokens[-1]
            return [*tokens[: self.max_tokens - 1], end_mark]
        return tokens

    def embed(self, texts: Sequence[str]) -> tuple[NDArray[np.float32], int]:
        """Return a unit vector for each text, and the number of tokens that they took."""
        with self._memory.in_use():
            tokenized = [self._tokenize(text) or self._tokenize(".") for text in texts]
            lane = self._lanes.get()
            try:
                vectors = np.stack(
                    [vector for part in self._batches(tokenized) for vector in self._run(lane, part)]
                )
            finally:
                self._lanes.put(lane)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise DocdeltaError("the model gave a vector that is not a number", "choose another model")
        return vectors / lengths, sum(map(len, tokenized))

    def _batches(self, tokenized: list[list[int]]) -> Iterator[list[list[int]]]:
        batch: list[list[int]] = []
        for tokens in tokenized:
            if len(batch) == self._batch_texts or sum(map(len, batch)) + len(tokens) > self._batch_tokens:
                yield batch
                batch = []
            batch.append(tokens)
        yield batch

    def _run(self, lane: _Lane, texts: list[list[int]]) -> list[NDArray[np.float32]]:
        context, batch = lane
        any_token = texts[0][0]
        padding = [any_token] * _padding(sum(map(len, texts)))
        # Each look at a field of the batch would make a new pointer.
        token_at, position_at, sequence_at = batch.token, batch.pos, batch.seq_id
        sequences_at, is_output_at = batch.n_seq_id, batch.logits
        slot = 0
        for sequence, tokens in enumerate([*texts, padding]):
            for position, token in enumerate(tokens):
                token_at[slot], position_at[slot], sequence_at[slot][0] = token, position, sequence
                sequences_at[slot] = is_output_at[slot] = 1
                slot += 1
        batch.n_tokens = slot
        if memory := llama.llama_get_memory(context):
            llama.llama_memory_clear(memory, False)
        if status := llama.llama_decode(context, batch):
            raise DocdeltaError(
                f"llama.cpp failed with status {status}", "free memory, or choose another model"
            )
        outputs = (llama.llama_get_embeddings_seq(context, number) for number in range(len(texts)))
        return [
            np.frombuffer(ctypes.string_at(output, 4 * self.dimensions), np.float32) for output in outputs
        ]
