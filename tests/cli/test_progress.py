"""Progress in a file or a pipe."""

import itertools
import time

from indexer.cli.output import complain
from indexer.cli.terminal import Terminal


def test_a_log_gets_whole_lines_and_no_bar(capsys, monkeypatch):
    import tqdm.std

    seconds = itertools.count(step=20)
    monkeypatch.setattr(time, "monotonic", lambda: next(seconds))
    monkeypatch.setattr(tqdm.std, "time", lambda: next(seconds))
    with Terminal().progress("Embedding", " chunks") as advance:
        for done in (500, 1000, 1500):
            advance(done, 2000)
    complain("the disk is full")
    assert capsys.readouterr().err == "Embedding: 1,000 of 2,000 chunks\ndocdelta: the disk is full\n"
