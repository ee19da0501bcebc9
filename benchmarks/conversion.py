"""Check converted models against sentence-transformers, on the longest chunks of a folder.

    python -m benchmarks.conversion FOLDER [MODEL]...

It needs `pip install sentence-transformers`.
"""

import sys
from itertools import islice

from sentence_transformers import SentenceTransformer

from benchmarks.baselines import documents
from benchmarks.common import Targets
from indexer.config.settings import DEFAULT_MODEL
from indexer.content.chunking import chunk_document
from indexer.embedding.engine import Engine
from indexer.embedding.models import obtain
from indexer.generations.vectors import Vectors, quantize


def main():
    folder, *models = sys.argv[1:]
    chunks = [
        chunk.text for _, document in islice(documents(folder), 200) for chunk in chunk_document(document)
    ]
    chunks.sort(key=len)
    texts, targets = chunks[-12:] + chunks[:: len(chunks) // 12], Targets()
    for name in models or [DEFAULT_MODEL]:
        engine = Engine(obtain(name))
        original = SentenceTransformer(name, device="cpu").float()
        original.max_seq_length = engine.max_tokens
        expected, (found, _) = (
            original.encode(texts, batch_size=4, normalize_embeddings=True),
            engine.embed(texts),
        )
        print(f"{name}: up to {max(len(engine.tokenize(text)) for text in texts)} tokens")
        targets.at_least("least cosine", float((expected * found).sum(1).min()), 0.995)
        stored = Vectors(quantize(found))
        targets.at_least(
            "as stored", float(min(stored.cosines(row)[n] for n, row in enumerate(expected))), 0.995
        )
    targets.exit()


if __name__ == "__main__":
    main()
