"""Three years of monthly updates, then many edits of one page: is any costly, and does the index stay small?

    python -m benchmarks.months MDN_FOLDER [--pages N] [--edits N]

Each month 10% of the pages are edited, 1% removed and 1% added, about as on MDN. There is no `gc`. Vectors
are random, and sizes leave the model out, which would hide growth. Each update is published to a folder,
and a download fetches the same files.
"""

import argparse
import io
import random
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median

from benchmarks.common import Targets
from benchmarks.random_vectors import use_random_vectors
from indexer import cli
from indexer.generations.files import disk_usage
from indexer.generations.index import Index
from indexer.generations.manifest import MODEL
from indexer.remotes import publish


def update(folder, index):
    """The size of the new generation, and of the whole index directory."""
    with redirect_stdout(io.StringIO()):
        assert cli.main(["update", str(folder), "--preset", "mdn", "--index", str(index)]) == 0
    manifest = Index(index).require_active().manifest
    return manifest.size - manifest.files[MODEL].size, disk_usage(index) - manifest.files[MODEL].size


def revise(path, generator, when):
    parts = path.read_text().split("\n\n")
    parts[generator.randrange(1, len(parts))] += f"\n\nRevised in {when}."
    path.write_text("\n\n".join(parts))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--edits", type=int, default=500)
    args = parser.parse_args()

    use_random_vectors()
    generator, targets = random.Random(1), Targets()
    spare = generator.sample(sorted(args.folder.rglob("index.md")), 2 * args.pages)
    with tempfile.TemporaryDirectory() as scratch:
        folder, index = Path(scratch) / "docs", Index(Path(scratch) / "index")
        folder.mkdir()
        sizes, files = [], []

        def add(count):
            for _ in range(count):
                (folder / f"{len(spare)}.md").write_bytes(spare.pop().read_bytes())

        def step():
            """Update and publish, and return the megabytes that were sent."""
            sizes.append(update(folder, index.path))
            files.append(len(index.require_active().manifest.files))
            return publish(index, f"{scratch}/remote").bytes_transferred / 1e6

        add(args.pages)
        step()
        months = []
        for month in range(36):
            for path in generator.sample(sorted(folder.iterdir()), args.pages // 100):
                path.unlink()
            add(args.pages // 100)
            for path in generator.sample(sorted(folder.iterdir()), args.pages // 10):
                revise(path, generator, f"month {month}")
            months.append(step())
        print("MB sent, by month:", *(f"{month:.2f}" for month in months))
        targets.at_most("the worst month, times the median", max(months) / median(months), 3)

        edits, seconds = [], []
        for number in range(args.edits):
            revise(generator.choice(sorted(folder.iterdir())), generator, f"edit {number}")
            started = time.process_time()
            edits.append(step())
            seconds.append(time.process_time() - started)
        if edits:
            first, last = median(seconds[:50]), median(seconds[-50:])
            print(f"the median edit: {median(edits):.3f} MB")
            print(f"its processor seconds: {first:.2f} at first, and {last:.2f} at last")
            targets.at_most("the worst edit of one page, MB", max(edits), 1)

        # The pages stay as many and grow a little, so the smaller of two fresh builds is the yardstick.
        fresh = min(sizes[0][0], update(folder, Path(scratch) / "fresh")[0])
    generations, directories = zip(*sizes, strict=True)
    print("generation, by month:", *(f"{size / fresh:.2f}" for size in generations[1:37]))
    targets.at_most("largest generation, times a fresh build", max(generations) / fresh, 1.5)
    targets.at_most("largest index directory, times a fresh build", max(directories) / fresh, 3)
    targets.at_most("most files in a generation", max(files), 90)
    targets.exit()


if __name__ == "__main__":
    main()
