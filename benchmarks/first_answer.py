"""How soon a first `update` can be searched, and what that adds to the whole build.

    python -m benchmarks.first_answer SOURCE QUERY [--holds TEXT] [--target SECONDS] [--whole | --compare]

The time runs from the start of `update` until `docdelta search QUERY` has printed a hit that holds TEXT. The
build is then stopped, unless `--whole` lets it end, and gives the share of its time that unfinished
generations took. `--compare` also builds once more without them. Other options are those of `update`. Indexes
go to a temporary folder; the model is that of the home, so an empty DOCDELTA_HOME adds its download.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.common import Targets, memory_mb, timed
from indexer.generations.index import Index

_STEP = re.compile(r"became searchable in ([\d.]+) s")
_WITHOUT_STEPS = (
    "import math, sys; from indexer.cli import main; from indexer.update import pacing; "
    "pacing.LEAST_SECONDS = pacing.LEAST_GAP_SECONDS = pacing.READING_SECONDS = math.inf; sys.exit(main())"
)


@dataclass
class Build:
    first_answer: float
    seconds: float
    steps: list[float]
    """The seconds that each unfinished generation took."""
    peak_mb: float
    report: dict | None
    """A build that was stopped has none."""

    def judge_steps(self, targets):
        print(f"unfinished generations took {self.steps} s, of {self.seconds:.0f} s")
        spent = sum(self.steps)
        targets.at_most("time that they add to the build, %", 100 * spent / (self.seconds - spent), 5)


def watch_build(arguments, index, query, holds="", whole=True):
    """Run a first update into the folder `index`, and search each generation until one answers."""
    program, on_index = [sys.executable, "-m", "indexer"], ["--index", str(index), "--json"]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
        started, first_answer, peak = time.perf_counter(), None, 0
        command = [*program, "update", *map(str, arguments), *on_index, "--verbose"]
        update = psutil.Popen(command, stdout=out, stderr=log)
        searched, has_ended = None, False
        while not has_ended:
            has_ended = update.poll() is not None
            if first_answer is None and (pointer := Index(Path(index)).pointer()) != searched:
                searched = pointer
                hits = timed([*program, "search", query, *on_index]).json["hits"]
                if any(holds in hit["text"] for hit in hits):
                    first_answer = time.perf_counter() - started
            if first_answer is not None and not whole and not has_ended:
                update.terminate()
                update.wait()
                break
            peak = max(peak, memory_mb(update))
            time.sleep(0.05 if first_answer is None else 0.25)
        seconds = time.perf_counter() - started
        out.seek(0)
        log.seek(0)
        said = log.read()
        if update.returncode and (whole or first_answer is None):
            sys.exit(f"update exited with {update.returncode}:\n{said[-2000:]}")
        if first_answer is None:
            sys.exit(f"no answer to {query!r} held {holds!r}")
        steps = [float(each) for each in _STEP.findall(said)]
        return Build(first_answer, seconds, steps, peak, json.load(out) if whole else None)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("source")
    parser.add_argument("query")
    parser.add_argument("--holds", default="")
    parser.add_argument("--target", type=float, default=45)
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("--compare", action="store_true")
    args, options = parser.parse_known_args()

    targets, whole = Targets(), args.whole or args.compare
    with tempfile.TemporaryDirectory() as scratch:
        build = watch_build([args.source, *options], Path(scratch) / "early", args.query, args.holds, whole)
        targets.at_most("first answer, s", build.first_answer, args.target)
        if whole:
            build.judge_steps(targets)
        if args.compare:
            command = ["update", args.source, *options, "--index", Path(scratch) / "plain", "--json"]
            plain = timed([sys.executable, "-c", _WITHOUT_STEPS, *command]).seconds
            print(f"without them: {plain:.0f} s")
            targets.at_most("slower than that, %", 100 * (build.seconds / plain - 1), 5)
    targets.exit()


if __name__ == "__main__":
    main()
