"""How long commands take on a terminal, and what drawing adds to a search.

    python -m benchmarks.terminal INDEX QUERY

Each runs on a pseudo-terminal of 80 columns, in turns with and without NO_COLOR. Figures are medians.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress

from benchmarks.common import Targets


def seconds(arguments, no_color):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "80", "PYTHONUTF8": "1", "NO_COLOR": no_color}
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "indexer", *arguments], stdout=theirs, env=environment)
    os.close(theirs)
    with suppress(OSError):  # Linux ends a terminal with an error.
        while os.read(ours, 1 << 16):
            pass
    os.close(ours)
    if process.wait():
        sys.exit(f"{arguments} exited with {process.returncode}")
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("query")
    parser.add_argument("--runs", type=int, default=9)
    args, targets = parser.parse_args(), Targets()
    commands = {
        ("--help",): 0.3,
        ("status", "--index", args.index): 0.3,
        ("search", args.query, "--index", args.index): 0.9,
    }
    for command, target in commands.items():
        runs = [(seconds(command, ""), seconds(command, "1")) for _ in range(args.runs)]
        drawn, plain = map(statistics.median, zip(*runs, strict=True))
        targets.at_most(f"{command[0]} on a terminal, s ({plain:.3f} with NO_COLOR)", drawn, target)
    targets.exit()


if __name__ == "__main__":
    main()
