"""Small folders of documentation, and a look at the tables made of them."""

import lancedb

from indexer.generations.cache import encode_cache, read_cache
from indexer.generations.catalog import read_catalog
from indexer.generations.home import locate
from indexer.search.library import Library

PAGES = {
    "pool.md": "# Connection pool\n\nThe connection pool keeps sockets open between requests.\n\n"
    "## Sizing\n\nSet `max_idle` to limit how many stay open.\n\n## Closing\n\n"
    "Call `close()` when you are done.\n",
    "cache.md": "# Caching\n\nResponses are stored on disk until they expire. See [the pool](pool.md).\n",
    "guide/login.md": "# Signing in\n\nSend a bearer token with each request.\n",
    "guide/retries.md": "# Retries\n\nA failed request is tried three times, with growing pauses.\n",
}


def write(folder, pages):
    for name, text in pages.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return folder


def active(index):
    return locate(str(index)).require_active()


def library(*indexes, **settings):
    return Library(lambda: [locate(str(index)) for index in indexes], **settings)


def contents(index):
    """All that an index holds, read with plain LanceDB, in an order that its history does not affect."""
    generation = active(index)
    rows = lancedb.connect(generation.path).open_table("chunks").to_arrow().sort_by("id").to_pylist()
    return rows, read_catalog(generation).to_pylist(), encode_cache(read_cache(generation)).decode()


def files_under(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".gguf"
    }
