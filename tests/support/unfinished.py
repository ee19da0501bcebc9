"""Unfinished generations in builds that are far too small to be given any."""

import math

from indexer.update import pacing


def be_eager(set_attribute):
    """Make an update write an unfinished generation at every chance."""
    for name in ("SHARE", "READING_SHARE"):
        set_attribute(pacing, name, math.inf)
    for name in ("LEAST_SECONDS", "LEAST_GAP_SECONDS", "TRIAL_SECONDS", "READING_SECONDS"):
        set_attribute(pacing, name, 0)


def watch_activations(monkeypatch, look):
    """Return a list that gets `look(generation)` for each generation that becomes active."""
    from indexer.generations.index import Index

    seen, activate = [], Index.activate

    def watched(index, pointer):
        activate(index, pointer)
        seen.append(look(index.require_active()))

    monkeypatch.setattr(Index, "activate", watched)
    return seen
