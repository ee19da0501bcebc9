"""Embed the same texts with the same GGUF here and on node-llama-cpp, the engine of the MDN peer.

    python -m benchmarks.engine MDN_FOLDER NPM_DIR [--model MODEL] [--texts N]

NPM_DIR is where `npm install @deepsweet/mdn` was run.
"""

import argparse
import json
import random
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
from loky import cpu_count

from benchmarks.baselines import documents, peer_chunks
from benchmarks.common import Targets, timed
from indexer.config.settings import DEFAULT_MODEL
from indexer.embedding.engine import Engine
from indexer.embedding.models import obtain
from indexer.embedding.workers import embed_locally


def embed_on_node(npm, model, texts, threads):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(texts, file)
        file.flush()
        script = Path(__file__).parent / "peer" / "embed.mjs"
        return timed(["node", script, Path(npm).resolve(), model, file.name, threads]).json


def peer_seconds(npm, model, texts, sample):
    """How long the peer's engine takes for all the texts on every core: timed on a random sample of them, and
    scaled by their length. With no sample size it runs them all."""
    chosen = random.Random(1).sample(texts, min(sample or len(texts), len(texts)))
    seconds = embed_on_node(npm, model, chosen, cpu_count())["seconds"]
    return seconds * sum(map(len, texts)) / sum(map(len, chosen))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("npm")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--texts", type=int, default=300)
    args = parser.parse_args()

    model, targets = obtain(args.model), Targets()
    engine = Engine(model)
    pages = documents(args.folder, "mdn", lambda key: zlib.crc32(key.encode()) % 25 == 0)
    texts = [text for page in pages for _, text in peer_chunks(*page)]
    # Neither side may cut a text, or they would not do the same work.
    texts = random.Random(1).sample(
        [text for text in texts if len(engine.tokenize(text)) < engine.max_tokens], args.texts
    )

    started = time.perf_counter()
    tokens = sum(count for *_, count in embed_locally(model, enumerate(texts), len(texts)))
    seconds = time.perf_counter() - started
    print(f"docdelta: {tokens:,} tokens, {tokens / seconds:,.0f} a second")
    for threads, target in ((max(cpu_count() // 2, 1), 2), (cpu_count(), 1.2)):
        peer = embed_on_node(args.npm, model, texts, threads)
        cosine = engine.embed(texts[:1])[0][0] @ peer["first"] / np.linalg.norm(peer["first"])
        print(f"node: {peer['tokens'] / peer['seconds']:,.0f} tokens a second, cosine with ours {cosine:.4f}")
        targets.at_least(f"speed-up over {threads} threads", peer["seconds"] / seconds, target)
    targets.exit()


if __name__ == "__main__":
    main()
