"""Time an update whose lock files have not changed, and count its requests.

    python -m benchmarks.unchanged_lock [DEPENDENCIES]...

Each project has that many direct dependencies (by default 7, then 60), half of them from each registry, on
loopback. Each has 100 guides. Both lock files also list 1,500 indirect packages, with their archives' hashes.
"""

import hashlib
import json
import statistics
import sys
import tempfile
from pathlib import Path

import pytest

from benchmarks.common import Targets, docdelta
from tests.support.docs import write
from tests.support.lock_files import uv_project
from tests.support.registries import Registry, isolate
from tests.support.tiny_model import write_tiny_model

GUIDES = 100
INDIRECT = 1500
RUNS = 5


def guides(name):
    return {f"docs/{number}.md": f"# Guide {number}\n\nHow {name} does it.\n" for number in range(GUIDES)}


def project(python, npm):
    indirect = [(f"indirect-{n}", hashlib.sha256(bytes(n)).hexdigest()) for n in range(INDIRECT)]
    files = uv_project(**dict.fromkeys(python, "1.0.0"))
    for name, digest in indirect:
        wheel = f'  {{ url = "https://files.example/{digest}/{name}.whl", hash = "sha256:{digest}" }},\n'
        files["uv.lock"] += f'[[package]]\nname = "{name}"\nversion = "1.0"\nwheels = [\n{wheel * 5}]\n'
    lines = ["lockfileVersion: '9.0'", "importers:", "  .:", "    dependencies:"]
    lines += [f"      {name}:\n        specifier: ^1.0.0\n        version: 1.0.0" for name in npm]
    lines.append("packages:")
    for name, digest in [*((name, "0") for name in npm), *indirect]:
        lines.append(
            f"  {name}@1.0.0:\n    resolution: {{integrity: {digest}}}\n    engines: {{node: '>=18'}}"
        )
    manifest = json.dumps({"dependencies": dict.fromkeys(npm, "^1.0.0")})
    return files | {"package.json": manifest, "pnpm-lock.yaml": "\n".join(lines)}


def measure(count, scratch, registry, targets):
    python = [f"python-{number}" for number in range(count // 2)]
    npm = [f"node-{number}" for number in range(count - count // 2)]
    for name in python:
        registry.add_python(name, "1.0.0", source=guides(name))
    for name in npm:
        registry.add_npm(name, "1.0.0", guides(name))
    folder = write(scratch / "app", project(python, npm))
    first = docdelta("update", folder / "pyproject.toml", "--model", write_tiny_model(scratch / "tiny.gguf"))
    second = docdelta("update", folder / "package.json")
    print(f"the first update of both files, with a tiny model: {first.seconds + second.seconds:.1f} s")

    registry.requests.clear()
    runs = [docdelta("update", folder / "package.json") for _ in range(RUNS)]
    report = runs[-1].json
    print(f"{count} dependencies, {report['pages']['unchanged']:,} pages")
    targets.at_least("indexed", sum(each["outcome"] == "indexed" for each in report["dependencies"]), count)
    targets.at_most("new generations", sum(run.json["changed"] for run in runs), 0)
    targets.at_most("requests", len(registry.requests), 0)
    targets.at_most("seconds, median", statistics.median(run.seconds for run in runs), 2)


def main():
    targets = Targets()
    for count in map(int, sys.argv[1:] or (7, 60)):
        with (
            tempfile.TemporaryDirectory() as scratch,
            Registry() as registry,
            pytest.MonkeyPatch.context() as patch,
        ):
            isolate(patch, Path(scratch) / "user")
            registry.make_default(patch)
            patch.setenv("DOCDELTA_HOME", f"{scratch}/home")
            measure(count, Path(scratch), registry, targets)
    targets.exit()


if __name__ == "__main__":
    main()
