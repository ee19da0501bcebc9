"""Small made-up generations, for tests that move files and never open them."""

import itertools
import random
from dataclasses import replace

from indexer.config.settings import SourceConfig
from indexer.generations.maintenance import clean_up
from indexer.generations.manifest import Manifest, ModelInfo, SourceInfo, describe_file, encode
from indexer.generations.reclaiming import FRAGMENTS, SEGMENTS

_serial = itertools.count()


def blob(seed, size=20_000):
    return b"\0" + random.Random(seed).randbytes(size - 1)


def advance(index, changes=None, **settings):
    """Commit a child of the active generation. `changes` maps paths to bytes, or to None to drop them."""
    serial = next(_serial)
    with index.lock(), index.staging() as staged:
        parent = index.active()
        contents = {"model.gguf": blob("model", 200_000), "chunks.lance/data/base.lance": blob("base")}
        if parent:
            contents = {name: (parent.path / name).read_bytes() for name in parent.manifest.files}
        contents["cache.json"] = b'{"serial": %d}' % serial
        contents |= {f"chunks.lance/data/{serial}.lance": blob(serial)} if changes is None else changes
        described = {}
        for name, data in contents.items():
            if data is not None:
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_bytes(data)
                described[name] = describe_file(staged / name)
        defaults = {
            "created": "2026-01-01T00:00:00Z",
            "ancestors": (parent.id, *parent.manifest.ancestors) if parent else (),
            "sources": (SourceInfo(config=SourceConfig(name="docs", folder=""), name="docs", version=""),),
            "model": ModelInfo(name="owner/model", dimensions=4),
            "chunks": 1,
            "writer": {},
            "min_lancedb": "0.1",
        }
        generation = index.commit(staged, encode(Manifest(**defaults | settings, files=described)))
        clean_up(index)
        return generation


def whole(index):
    """The active generation's ID, once every file in it has been checked."""
    active = index.require_active()
    assert active.damage() == {}
    return active.id


def store_in_pieces(monkeypatch):
    small = {"least_records": 4, "allowance": 2, "fresh_files": 3, "most_files": 7, "spare_files": 1}
    monkeypatch.setattr("indexer.generations.editing.FRAGMENTS", replace(FRAGMENTS, **small))
    monkeypatch.setattr("indexer.generations.segments.SEGMENTS", replace(SEGMENTS, **small))
    monkeypatch.setattr("indexer.generations.segments.MAX_WHOLE", 4)
    monkeypatch.setattr("indexer.generations.reclaiming.FEW_DEAD", 2)
    monkeypatch.setattr("indexer.generations.changes.MAX_PLAIN_BYTES", 0)
