"""Docs projects from their address and tag alone, and what an unchanged one costs.

    python -m benchmarks.projects ADDRESS[@REF][=LOCAL_COPY]... [--runs N]

A local copy stands in for its address through git's `insteadOf`. The model has random weights and costs
almost nothing, so the first update's time is that of reading. The time of an unchanged update is that of the
whole command, and again without the time that it waited for `git fetch`.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import Targets
from indexer.generations.catalog import read_catalog
from indexer.generations.home import locate
from tests.support.tiny_model import write_tiny_model

UNCHANGED_SECONDS = 2


def update(arguments, environment, trace):
    """Return the report, the command's seconds, and those of each fetch, as git's own trace gives them."""
    trace.write_text("")
    command = [sys.executable, "-m", "indexer", "update", *map(str, arguments), "--json"]
    started = time.perf_counter()
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    seconds = time.perf_counter() - started
    events = [json.loads(line) for line in trace.read_text().splitlines()]
    fetches = {event["sid"] for event in events if event.get("hierarchy") == "fetch"}
    waits = [event["t_abs"] for event in events if event["event"] == "atexit" and event["sid"] in fetches]
    return json.loads(done.stdout), seconds, waits


def measure(given, work, model, runs, targets):
    address, ref, local = re.fullmatch(r"([^@=]+)(?:@([^=]+))?(?:=(.+))?", given).groups()
    index, trace, settings = work / address.rpartition("/")[2], work / "trace", work / "gitconfig"
    lines = [f'[trace2]\neventTarget = "{trace}"']
    if local:
        lines += [f'[url "{Path(local).resolve().as_uri()}"]\ninsteadOf = {address}']
        lines += ["[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true"]
    settings.write_text("\n".join(lines))
    environment = os.environ | {"GIT_CONFIG_GLOBAL": str(settings), "DOCDELTA_HOME": str(work / "home")}
    arguments = [address, *(["--ref", ref] if ref else []), "--index", index, "--model", model]

    report, seconds, fetches = update(arguments, environment, trace)
    urls = read_catalog(locate(str(index)).require_active())["url"].to_pylist()
    print(
        f"{address}: {len(urls):,} pages, {sum('://' in url for url in urls):,} with a URL, "
        f"{report['restorable']:,} left out, {report['chunks']['total']:,} chunks; "
        f"{len(fetches)} fetches, {seconds:.1f} s; unresolved: {report['unresolved']}"
    )
    again = [update(arguments, environment, trace) for _ in range(runs)]
    assert not any(report["changed"] for report, _, _ in again)
    whole = statistics.median(seconds for _, seconds, _ in again)
    after = statistics.median(seconds - sum(fetches) for _, seconds, fetches in again)
    print(f"  unchanged: {whole:.2f} s in all, with {len(again[0][2])} fetches")
    targets.at_most(f"{index.name}, unchanged, seconds after the fetch", after, UNCHANGED_SECONDS)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--runs", type=int, default=5)
    args, targets = parser.parse_args(), Targets()
    with tempfile.TemporaryDirectory() as folder:
        model = write_tiny_model(Path(folder, "tiny.gguf"))
        for given in args.repositories:
            measure(given, Path(folder), model, args.runs, targets)
    targets.exit()


if __name__ == "__main__":
    main()
