"""A publisher and a reader on either side of the tests' imitation of the Hub, which counts their bytes."""

import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import docdelta
from tests.support.hub import Hub


class Wire:
    def __init__(self, hub, scratch, writer):
        self._hub, self._writer, self._reader = hub, writer, scratch / "reader"
        self._env = dict(os.environ) | hub.environment(scratch / "hub")

    def megabytes(self):
        """Publish, then download. Return what each put on the wire, both ways and with headers."""
        moved = []
        for command, index in (("publish", self._writer), ("download", self._reader)):
            docdelta(command, "bench/docs", "--index", index, env=self._env)
            moved.append(self._hub.take_traffic() / 1e6)
        return moved

    def check(self, targets, what, most_megabytes):
        sent, fetched = self.megabytes()
        targets.at_most(f"{what}: publish, MB", sent, most_megabytes)
        targets.at_most(f"{what}: download, MB", fetched, most_megabytes)
        targets.at_most(f"{what}: operations in the commit", self._hub.operations[-1], 99)


@contextmanager
def wire_from(writer):
    with TemporaryDirectory() as scratch, Hub() as hub:
        yield Wire(hub, Path(scratch), writer)
