"""What the benchmarks share: running the CLI, and printing each figure beside its target."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from indexer.generations.home import locate
from indexer.search.library import Library

# Without cached bytecode, which users have, every process that is timed would compile its libraries again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass
class Timed:
    output: str
    seconds: float
    peak_mb: float

    @property
    def json(self):
        return json.loads(self.output)


def memory_mb(process):
    """Resident, with its children."""
    total = 0
    with suppress(psutil.Error):
        for part in (process, *process.children(recursive=True)):
            total += part.memory_info().rss
    return total / 1e6


def timed(command, env=None):
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([str(part) for part in command], stdout=subprocess.PIPE, text=True, env=env)
    while True:
        try:
            output, _ = process.communicate(timeout=0.25)
            break
        except subprocess.TimeoutExpired:
            peak = max(peak, memory_mb(process))
    if process.returncode:
        sys.exit(f"{command} exited with {process.returncode}")
    return Timed(output, time.perf_counter() - started, peak)


def docdelta(command, *arguments, env=None):
    return timed([sys.executable, "-m", "indexer", command, "--json", *arguments], env)


def open_library(*indexes):
    library = Library(lambda: [locate(str(index)) for index in indexes])
    library.warm_up()
    return library


class Targets:
    def __init__(self):
        self.missed = 0

    def at_least(self, what, value, target):
        self._report(what, value, f"at least {target:g}", value >= target)

    def at_most(self, what, value, target):
        self._report(what, value, f"at most {target:g}", value <= target)

    def exit(self):
        sys.exit(1 if self.missed else 0)

    def _report(self, what, value, target, met):
        self.missed += not met
        print(f"{'met   ' if met else 'MISSED'} {what}: {value:.4g} ({target})", flush=True)
