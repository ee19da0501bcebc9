"""Source code by release tag: what ten releases cost, and whether a symbol's definition comes first.

    python -m benchmarks.releases ARCHIVE... [--model MODEL] [--work DIR]

The archives are source distributions of one package, oldest first, named NAME-VERSION.tar.gz or .tgz. The
truth comes from Python's `ast`, and for TypeScript from a pattern for declarations; neither shares code
with the indexer. Only symbols with one definition in their version are asked for, by their bare name.
"""

import argparse
import ast
import random
import re
import shutil
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.common import Targets, docdelta, open_library
from indexer.config.settings import DEFAULT_MODEL
from indexer.generations.home import locate
from indexer.generations.manifest import MODEL
from indexer.generations.table import ChunkTable
from tests.support.git import Repo

_DECLARATION = re.compile(
    r"^(?:export )?(?:declare |default |abstract |async )*"
    r"(?:function\*?|class|interface|type|enum|const) (\w+)",
    re.M,
)


def definitions(path):
    text = path.read_text(errors="replace")
    if path.suffix == ".ts":
        return [(found[1], text.count("\n", 0, found.start()) + 1) for found in _DECLARATION.finditer(text)]
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    top = [node for node in ast.parse(text).body if isinstance(node, kinds)]
    methods = [
        node
        for owner in top
        if isinstance(owner, ast.ClassDef)
        for node in owner.body
        if isinstance(node, kinds)
    ]
    return [(node.name, node.lineno) for node in top + methods]


def release(repo, archive):
    """Commit and tag an archive's content; return its version and its symbols."""
    version = re.search(r"-(\d[\w.]*?)\.(?:tar\.gz|tgz)$", archive.name)[1]
    repo.git("rm", "-rq", "--ignore-unmatch", ".")
    with tarfile.open(archive) as tar, tempfile.TemporaryDirectory() as unpacked:
        tar.extractall(unpacked, filter="data")
        shutil.copytree(next(Path(unpacked).iterdir()), repo.path, dirs_exist_ok=True)
    repo.commit({}, tag=f"v{version}")
    places = defaultdict(list)
    for path in sorted(
        path for pattern in ("*.py", "*.ts") for path in repo.path.rglob(pattern) if ".d" not in path.suffixes
    ):
        for name, line in definitions(path):
            places[name].append((path.relative_to(repo.path).as_posix(), line))
    return [(version, name, *found[0]) for name, found in places.items() if len(found) == 1]


def state(index):
    generation = locate(str(index)).require_active()
    inputs = set(ChunkTable(generation.path).read(["input"])["input"].to_pylist())
    return inputs, generation.manifest.size - generation.manifest.files[MODEL].size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--work", type=Path)
    args = parser.parse_args()

    targets, symbols, last = Targets(), [], len(args.archives)
    with tempfile.TemporaryDirectory() as scratch:
        work = (args.work or Path(scratch)).resolve()
        repo, index, states = Repo(work / "package"), work / "index", []
        for number, archive in enumerate(args.archives, 1):
            symbols += release(repo, archive)
            if number in (1, last - 1, last):
                run = docdelta(
                    "update", repo.url, "--tags", "v*", "--code", "--model", args.model, "--index", index
                )
                states.append(state(index))
                print(
                    f"{number} releases: {run.seconds:.1f} s, {states[-1][1] / 1e6:.2f} MB,",
                    run.json["chunks"],
                    flush=True,
                )
        if last > 1:
            new = len(states[-1][0] - states[-2][0])
            targets.at_most(
                "chunks embedded for the last release that are not new",
                run.json["chunks"]["embedded"] - new,
                0,
            )
            targets.at_most(
                "space without the model, times that of one release", states[-1][1] / states[0][1], 2
            )

        library, right = open_library(index), 0
        asked = random.Random(1).sample(symbols, 200)
        for version, name, path, line in asked:
            hit = library.search(name, version=version, code=True).hits[0]
            if (hit.version, hit.path) == (version, path) and hit.lines[0] <= line <= hit.lines[1]:
                right += 1
            else:
                print(f"  {name} is at {path}:{line} in {version}, but got {hit.url} {hit.lines}")
        targets.at_least("definition first", right / len(asked), 0.95)
    targets.exit()


if __name__ == "__main__":
    main()
