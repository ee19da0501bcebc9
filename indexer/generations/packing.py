"""Large JSON files are stored with gzip."""

import gzip
import zlib

from indexer.generations.index import Generation
from indexer.generations.manifest import malformed

MAX_UNPACKED_BYTES = 1 << 30


def pack(data: bytes) -> bytes:
    return gzip.compress(data, compresslevel=6, mtime=0)


def read_packed(generation: Generation, name: str) -> bytes:
    """A publisher chooses these bytes, so they may not swell without limit."""
    data, where = generation.manifest.read(generation.path, name), generation.path / name
    stream = zlib.decompressobj(16 + zlib.MAX_WBITS)
    try:
        unpacked = stream.decompress(data, MAX_UNPACKED_BYTES)
    except zlib.error as error:
        raise malformed(where, error) from error
    if not stream.eof:
        raise malformed(where, f"it is cut short, or unpacks to over {MAX_UNPACKED_BYTES:,} bytes")
    return unpacked
