"""Reach into the processes that build pages, where a test's own patches do not apply."""

from functools import partial

from indexer.update import budget

_BUILD = budget._build


def before_building(monkeypatch, statement):
    """Run `statement` in the worker before each page. It can use `indexer` and the page's `key`."""
    monkeypatch.setattr(budget, "_build", partial(_build_after, statement))


def _build_after(statement, job, *others):
    import indexer

    exec(statement, {"indexer": indexer, "key": job.key})
    return _BUILD(job, *others)
