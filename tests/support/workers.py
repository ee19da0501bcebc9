"""Reach into the processes that build pages, where a test's own patches do not apply."""

import threading
from contextlib import contextmanager
from functools import partial

import pytest

from indexer.packages import reference, shown
from indexer.system import isolation
from indexer.update import budget

_BUILD = budget._build


def before_building(monkeypatch, statement):
    """Run `statement` in the worker before each page. It can use `indexer` and the page's `key`."""
    monkeypatch.setattr(budget, "_build", partial(_build_after, statement))


def _build_after(statement, job, *others):
    import indexer

    exec(statement, {"indexer": indexer, "key": job.key})
    return _BUILD(job, *others)


@contextmanager
def lasting_workers():
    """Let many small updates share their worker processes, since starting one takes most of the time."""
    started, lock, real = {}, threading.RLock(), isolation.Worker

    class Shared:
        def __init__(self, module, *_):
            self._module = module

        def run(self, calls):
            with lock:
                if self._module not in started:
                    started[self._module] = real(self._module)
                return started[self._module].run(calls)

        def close(self):
            pass

    with pytest.MonkeyPatch.context() as patch:
        for module in (budget, reference, shown):
            patch.setattr(module, "Worker", Shared)
        yield
    for worker in started.values():
        worker.close()
