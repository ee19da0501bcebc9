"""Check `changes` on real upgrades, against git for pages and against griffe for Python's removed names.

    python -m benchmarks.upgrades --model MODEL --index FOLDER \
        --upgrade pypi:flask 2.3.3 3.1.2 CLONE --upgrade npm:vite 6.3.5 7.1.12 CLONE

Both versions of each package are indexed, and `CLONE` is a clone of its repository with the tags.
"""

import argparse
import io
import subprocess
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import griffe

from benchmarks.common import Targets, docdelta
from indexer.content.formats import format_of
from indexer.generations.catalog import read_catalog
from indexer.generations.home import locate


def git(clone, *arguments):
    return subprocess.run(["git", "-C", clone, *arguments], check=True, capture_output=True).stdout


def tag_of(clone, version):
    return git(clone, "tag", "--list", version, f"v{version}").decode().split()[0]


def edited_files(clone, old, new):
    """The documents that both tags have, maybe under two names, with other text. Each has its new name."""
    lines = git(clone, "diff", "--name-status", "-M", "--diff-filter=MR", old, new).decode().splitlines()
    paths = [line.split("\t")[-1] for line in lines if not line.startswith("R100")]
    return {path for path in paths if format_of(path, code=False)}


def removed_names(clone, module, old, new):
    """These are the objects that `griffe check` calls removed, found by the function that it calls."""
    loaded = []
    for tag in (old, new):
        with tempfile.TemporaryDirectory() as folder:
            with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", tag))) as archive:
                archive.extractall(folder, filter="data")
            places = [Path(folder, "src"), Path(folder)]
            # griffe skips a folder with no `__init__.py`, and would call all that moved there removed.
            for file in [file for place in places for file in (place / module).rglob("*.py")]:
                file.with_name("__init__.py").touch()
            loaded.append(
                griffe.load(
                    module,
                    search_paths=places,
                    allow_inspection=False,
                    resolve_aliases=True,
                    try_relative_path=False,
                )
            )
    breaks = list(griffe.find_breaking_changes(*loaded))
    follow_imports(loaded[0])
    return {each.obj.path: each.obj for each in breaks if each.kind is griffe.BreakageKind.OBJECT_REMOVED}


def follow_imports(module):
    """An object learns of its other names when they are resolved."""
    for member in module.members.values():
        if member.is_alias:
            with suppress(griffe.AliasResolutionError, griffe.CyclicAliasError):
                member.final_target.aliases[member.path] = member
        elif member.is_module:
            follow_imports(member)


def is_named(removed, names):
    """griffe names an object where it is defined, and `changes` where users import it.

    A module counts if its own name is there, or that of something in it.
    """
    paths = {removed.path}
    if removed.parent.is_class:
        paths |= {f"{alias}.{removed.name}" for alias in removed.parent.aliases}
    if not removed.is_alias:
        paths |= set(removed.aliases)
        if removed.is_module and any(name.startswith(f"{removed.path}.") for name in names):
            return True
    return not paths.isdisjoint(names)


def check(targets, index, model, package, old, new, clone):
    registry, _, name = package.partition(":")
    for version in (old, new):
        docdelta("update", f"{package}@{version}", "--index", index, "--model", model)
    run = docdelta("changes", "--index", index, "--source", name, "--from", old, "--to", new)
    changes, tags = run.json, (tag_of(clone, old), tag_of(clone, new))
    print(f"\n{package} {old} to {new}: {changes['counts']}, {run.seconds:.1f} s, {run.peak_mb:.0f} MB")

    catalog = read_catalog(locate(str(index)).require_active()).to_pylist()
    urls = {page["key"]: page["url"] for page in catalog if (page["source"], page["version"]) == (name, new)}
    edited = edited_files(clone, *tags)
    print(f"edited, and no pages of the package: {len(edited - urls.keys())}")
    print(
        "  of those, under docs/:", *sorted(path for path in edited - urls.keys() if path.startswith("docs/"))
    )
    edited &= urls.keys()
    named = {page["url"] for page in changes["pages"] if page["kind"] == "changed" and page["diff"]}
    missed = sorted(path for path in edited if urls[path] not in named)
    print(f"edited pages: {len(edited)}; not named:", *missed)
    targets.at_least("share of edited pages that are named", 1 - len(missed) / len(edited), 0.95)

    if registry == "pypi":
        removed = removed_names(clone, name.replace("-", "_"), *tags)
        gone = [change for change in changes["api"] if change["kind"] == "removed"]
        names = {name for change in gone for name in (change["name"], *change["aliases"])}
        missed = sorted(path for path, found in removed.items() if not is_named(found, names))
        print(f"removed names: griffe has {len(removed)}, changes {len(gone)}; not named:", *missed)
        targets.at_most("removed names that are not named", len(missed), 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="any will do, since no search is made")
    parser.add_argument("--index", required=True, type=Path, help="a folder for the indexes")
    parser.add_argument(
        "--upgrade", required=True, nargs=4, action="append", metavar=("PACKAGE", "OLD", "NEW", "CLONE")
    )
    args = parser.parse_args()
    targets = Targets()
    for number, upgrade in enumerate(args.upgrade):
        check(targets, args.index.absolute() / str(number), args.model, *upgrade)
    targets.exit()


if __name__ == "__main__":
    main()
