"""A project's dependencies, indexed with two commands and no config, and asked through the server.

    python -m benchmarks.stack STACK FOLDER [--model MODEL] [--repository ADDRESS=LOCAL_COPY]... [--misses]

STACK has `versions.json` and `queries.jsonl`. A project that depends on those packages is made in FOLDER,
and locked by uv and npm. Its home is kept there too, so a second run embeds only what has changed. A local
copy stands in for its address through git's `insteadOf`.

A query is answered when a hit holds any of its `answers`, ignoring white space and Markdown's marks. Every
other query of a kind is held out: `--misses` never shows those, and they are counted apart.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.common import Targets
from indexer.search.evaluation import Labelled, holds_answer
from tests.support.mcp import stdio

TARGETS = {"reference": 0.75, "example": 0.80}


def make_project(project, versions):
    def pins(registry):
        return {name: one["version"] for name, one in versions.items() if one["registry"] == registry}

    project.mkdir(parents=True, exist_ok=True)
    required = json.dumps([f"{name}=={version}" for name, version in pins("pypi").items()])
    (project / "pyproject.toml").write_text(
        f'[project]\nname = "app"\nversion = "0"\nrequires-python = ">=3.11"\ndependencies = {required}\n'
    )
    (project / "package.json").write_text(json.dumps({"name": "app", "dependencies": pins("npm")}))
    subprocess.run(["uv", "lock", "--quiet"], cwd=project, check=True)
    subprocess.run(
        ["npm", "install", "--ignore-scripts", "--package-lock-only", "--silent"], cwd=project, check=True
    )


def git_settings(path, repositories):
    lines = ["[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true"]
    for address, _, local in (given.partition("=") for given in repositories):
        lines.append(
            f'[url "{Path(local).resolve().as_uri()}"]\ninsteadOf = {address}.git\ninsteadOf = {address}'
        )
    path.write_text("\n".join(lines) + "\n")
    return str(path)


def ask(server, query, *, with_source):
    """Return whether it is answered, and its hits."""
    arguments = {"source": query["source"]} if with_source else {}
    result = server.call("search_docs", query=query["query"], **arguments)
    assert not result.is_error, result.content
    hits = result.structured_content["hits"]
    labelled = Labelled(query["query"], answers=query["answers"])
    return any(holds_answer(hit["text"], labelled) for hit in hits if hit["source"] == query["source"]), hits


def score(server, queries, targets, show_misses):
    by_kind = defaultdict(list)
    for query in queries:
        by_kind[query["kind"]].append(query)
    for kind, group in by_kind.items():
        results = [ask(server, query, with_source=True) for query in group]
        answered = [is_answered for is_answered, _ in results]
        seen, held_out = answered[::2], answered[1::2]
        unfiltered = sum(ask(server, query, with_source=False)[0] for query in group)
        print(
            f"{kind}: {sum(answered)} of {len(group)}; seen {sum(seen)} of {len(seen)}, "
            f"held out {sum(held_out)} of {len(held_out)}; {unfiltered} with no filter"
        )
        if kind in TARGETS:
            targets.at_least(f"{kind} queries answered", fmean(answered), TARGETS[kind])
        for query, (is_answered, hits) in zip(group[::2], results[::2], strict=True):
            if show_misses and not is_answered:
                print(f"  {query['query']!r} wants {query['answers']}")
                print("".join(f"    {hit['url']}\n" for hit in hits), end="")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stack", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--repository", action="append", default=[])
    parser.add_argument("--misses", action="store_true")
    args, targets = parser.parse_args(), Targets()
    versions = json.loads((args.stack / "versions.json").read_text())
    queries = [json.loads(line) for line in (args.stack / "queries.jsonl").read_text().splitlines()]

    folder = args.folder.resolve()
    make_project(folder / "app", versions)
    os.environ["DOCDELTA_HOME"] = str(folder / "home")
    os.environ["GIT_CONFIG_GLOBAL"] = git_settings(folder / "gitconfig", args.repository)
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent.parent)
    os.chdir(folder / "app")
    for file in ("pyproject.toml", "package.json"):
        model = ["--model", args.model] if args.model else []
        subprocess.run([sys.executable, "-m", "indexer", "update", file, *model], check=True)

    with stdio() as server:
        sources = {query["source"] for query in queries}
        at_version = 0
        for name in sorted(sources):
            hits = server.call("search_docs", query=name, source=name).structured_content["hits"]
            at_version += {hit["version"] for hit in hits} == {versions[name]["version"]}
        targets.at_least("sources at their locked version", at_version, len(sources))
        score(server, queries, targets, args.misses)
    targets.exit()


if __name__ == "__main__":
    main()
