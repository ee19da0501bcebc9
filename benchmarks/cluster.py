"""What a cluster costs the machines that it doesn't spread: the client and the scheduler.

    python -m benchmarks.cluster [--model MODEL]

A scheduler and one worker run as processes on loopback. Texts have the usual size but one word, to be quick.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from distributed import Client

from indexer.config.settings import DEFAULT_MODEL
from indexer.embedding.cluster import BATCH, embed_on_cluster
from indexer.embedding.models import obtain

BATCHES = 60


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    model = obtain(parser.parse_args().model)
    with tempfile.TemporaryDirectory() as scratch:
        shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        shared += ["--scheduler-file", Path(scratch) / "scheduler.json"]
        scheduler, worker = (
            psutil.Popen([sys.executable, "-m", "dask", *role, *shared], stderr=subprocess.DEVNULL)
            for role in (["scheduler", "--port", "0"], ["worker", "--nthreads", "1", "--no-nanny"])
        )
        try:
            with Client(scheduler_file=shared[-1]) as client:
                client.wait_for_workers(1)
                address = client.scheduler.address
            started = time.perf_counter()
            batches = embed_on_cluster(
                address, model, ((key, "a" + " " * 250) for key in range(BATCH * (BATCHES + 1)))
            )
            next(batches)
            print(f"connecting, sending the model and the first batch: {time.perf_counter() - started:.1f} s")
            watched = {"client": psutil.Process(), "scheduler": scheduler}
            before = {name: cpu_seconds(process) for name, process in watched.items()}
            assert len(list(batches)) == BATCHES
            for name, process in watched.items():
                spent = cpu_seconds(process) - before[name]
                print(f"{name}: {spent / BATCHES * 1000:.1f} ms of CPU for a batch of {BATCH}")
        finally:
            worker.kill()
            scheduler.kill()


if __name__ == "__main__":
    main()
