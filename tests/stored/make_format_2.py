"""Store `format-2/`, with the real commands and a tiny random model.

    python -m tests.stored.make_format_2

This records how the fixture was made. Never run it once format 2 is released: write a migration instead.
"""

import shutil
import tempfile
from pathlib import Path

import pytest

from indexer.cli import main
from tests.stored.test_format_2 import EDITS, GUIDE, PACKAGE_GUIDE, PRIVATE, SOURCES, STORED, WITHDRAWN, ZOO
from tests.support.generations import store_in_pieces
from tests.support.git import Repo, write_files
from tests.support.registries import Registry, isolate
from tests.support.tiny_model import write_tiny_model


def make(root, registry):
    model, guide = write_tiny_model(root / "tiny.gguf", distinct=True), root / "guide"

    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--index", str(root / "index")]) == status

    def update(*arguments, status=0):
        run("update", *arguments, "--model", model, status=status)

    def publish_guide(files):
        write_files(guide, files)
        update(guide, "--version", "2.0", "--code")
        run("publish", root / "remote")

    ant = Repo(root / "hosts/github.com/example/ant")
    for version in ("1.0", "2.0"):
        ant.commit({"docs/colony.md": PACKAGE_GUIDE.format(version)}, tag=f"v{version}")
        registry.add_python("ant", version, repository="https://github.com/example/ant")
        write_files(root, {"app/requirements.txt": f"ant=={version}\n"})
        update(root / "app/requirements.txt")
    Repo(root / "hosts/github.com/example/tool").commit(SOURCES["tool", "3.1"], tag="v3.1")
    update("https://github.com/example/tool", "--ref", "v3.1", "--version", "3.1")
    write_files(guide, SOURCES["guide", "1.0"])
    update(guide, "--version", "1.0")
    write_files(guide, dict.fromkeys(SOURCES["guide", "1.0"]) | GUIDE | PRIVATE)
    update(guide, "--version", "2.0", "--code")

    # The remote never had the page that this removes, so it gets a copy of the generation.
    publish_guide({"draft.md": None})
    publish_guide(WITHDRAWN)
    run("rollback")
    run("publish", root / "remote")
    publish_guide(dict.fromkeys(WITHDRAWN) | {".gitignore": "salaries.md\nkey.txt\n"})
    publish_guide(EDITS)
    write_files(root / "zoo", ZOO)
    update(root / "zoo", "--time-limit", "1e-9", status=4)


def store(root):
    shutil.rmtree(STORED, ignore_errors=True)
    for name in ("index", "remote"):
        shutil.copytree(root / name, STORED / name, ignore=shutil.ignore_patterns("pending", ".publish.lock"))
    state = STORED / "index/state.json"
    state.write_text(state.read_text().replace(str(root), "/home/author"))
    assert not any(root.name.encode() in path.read_bytes() for path in STORED.rglob("*") if path.is_file())


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        pytest.MonkeyPatch.context() as patch,
        Registry() as served,
    ):
        isolate(patch, folder := Path(scratch).resolve())
        patch.setenv("DOCDELTA_HOME", str(folder / "home"))
        patch.chdir(folder)
        served.make_default(patch)
        store_in_pieces(patch)
        make(folder, served)
        store(folder)
