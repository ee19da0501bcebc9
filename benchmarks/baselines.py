"""Other tools' recipes, on our extractor's text: how they chunk, and plain hybrid search."""

import hashlib
import os
from pathlib import Path

import numpy as np
import pyarrow as pa

from indexer.config.settings import SourceConfig
from indexer.content.pages import Page
from indexer.embedding.engine import Engine
from indexer.embedding.workers import embed_locally
from indexer.errors import NotIndexable, Unreadable
from indexer.extract import extract
from indexer.search.results import Hit, Results
from indexer.sources import open_sources
from indexer.text.markdown import without_link_targets

WINDOW = 1000
_PEER_SKIPS = {"See also", "Try it", "Formal definition", "Formal syntax", "Result"}


def documents(folder, preset=None, wanted=lambda key: True):
    config = SourceConfig(name="baseline", folder=str(Path(folder).resolve()), preset=preset)
    with open_sources(config) as (source,):
        for page in source.scan({}):
            if isinstance(page, Page) and wanted(page.key):
                try:
                    yield page.key, extract(page.load(), page.key, page.format, None, config)
                except (NotIndexable, Unreadable):
                    continue


def peer_chunks(key, document):
    """As the MDN peer does it: each section whole, under its slug and heading path."""
    slug = [
        part.replace("_", " ")
        for part in document.url.split("/docs/Web/")[-1].split("/")
        if part != "Reference"
    ]
    for section in document.sections:
        body = [without_link_targets(block.text) for block in section.blocks if block.kind != "heading"]
        if body and not _PEER_SKIPS.intersection(section.headings):
            yield document.url, "\n\n".join([" - ".join([*slug, *section.headings]) + ":", *body])


def windows(key, document):
    text = "\n\n".join(block.text for section in document.sections for block in section.blocks)
    return ((key, text[start : start + WINDOW]) for start in range(0, len(text), WINDOW))


class PlainHybrid:
    """LanceDB's default full-text index and flat vector search, fused by reciprocal rank."""

    def __init__(self, folder, preset, model, work):
        os.environ.setdefault("LANCEDB_LOG", "off")
        import lancedb
        from lancedb.index import FTS

        self.engine = Engine(model)
        identity = hashlib.sha256(str(Path(folder).resolve()).encode() + model.read_bytes()).hexdigest()[:12]
        database = lancedb.connect(Path(work) / identity)
        if not database.list_tables().tables:
            cut = peer_chunks if preset == "mdn" else windows
            urls, texts = zip(*(row for page in documents(folder, preset) for row in cut(*page)), strict=True)
            vectors, tokens = np.zeros((len(texts), self.engine.dimensions), np.float32), 0
            print(f"embedding the baseline's {len(texts):,} chunks", flush=True)
            for keys, embedded, count in embed_locally(model, enumerate(texts), len(texts)):
                vectors[keys], tokens = embedded, tokens + count
            print(f"that took {tokens:,} tokens", flush=True)
            column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
            table = database.create_table("rows", pa.table({"url": urls, "text": texts, "vector": column}))
            table.create_index("text", config=FTS())
        self.table = database.open_table("rows")

    def search(self, query):
        from lancedb.query import MatchQuery

        vector = self.engine.embed([query])[0][0]
        rows = self.table.search(query_type="hybrid").vector(vector).text(MatchQuery(query, "text")).limit(5)
        hits = [
            Hit(url=row["url"], title="", headings=[], text=row["text"], source="", version="", generation="")
            for row in rows.to_arrow().select(["url", "text"]).to_pylist()
        ]
        return Results(hits, confident=True, warnings=[])
