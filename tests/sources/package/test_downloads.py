"""The shared downloads: nothing that befalls them changes an update, and they take a bounded, known space."""

import os
import shutil
import subprocess
import sys
from itertools import count

import pytest

from indexer import Docs
from indexer.packages import store
from indexer.packages.fetching import Package
from indexer.packages.names import Wanted
from indexer.packages.store import FOLDER, Store
from tests.support.git import write_files
from tests.support.registries import python_files, tarball
from tests.support.site import Answer

KIT = "https://github.com/acme/kit"


@pytest.fixture
def kit(registry, github):
    """It has pages from its wheel, its source archive and its repository."""
    registry.add_python("kit", "1.0.0", source={"CHANGELOG.md": "# 1.0.0\n\nThe first."}, repository=KIT)
    guides = {
        "mkdocs.yml": "site_name: Kit\nmarkdown_extensions: [pymdownx.snippets]\n",
        "docs/index.md": '# Guide\n\nAn example:\n\n--8<-- "examples/one.txt"\n',
        "examples/one.txt": "Call greet with a name.\n",
    }
    github("acme/kit").commit(guides, tag="v1.0.0")


def cached(home, part="*"):
    return [path for path in (home / FOLDER).glob(f"{part}/*/*") if path.is_file()]


def on_disk(home):
    return sum(path.stat().st_blocks * 512 for path in (*cached(home), *(home / FOLDER).glob("*/*")))


def alter(data):
    """A record is still valid JSON after this."""
    return (
        data.replace(b"hello", b"howdy").replace(b"docs/index", b"docs/other").replace(b"CHANGE", b"CHANCE")
    )


@pytest.mark.parametrize("spoil", [lambda data: b"", alter], ids=["emptied", "altered"])
@pytest.mark.parametrize("part", ["files", "records", "*"])
def test_what_is_spoilt_is_fetched_again_at_once_and_mended(kit, registry, scan, home, part, spoil):
    pages = scan("pypi:kit@1.0.0").pages
    for path in cached(home, part):
        path.write_bytes(spoil(path.read_bytes()))
    assert scan("pypi:kit@1.0.0").pages == pages
    registry.requests.clear()
    assert scan("pypi:kit@1.0.0").pages == pages and not registry.requests


def test_the_downloads_of_release_0_2_still_serve_a_machine_that_is_offline(kit, registry, scan, home):
    pages = scan("pypi:kit@1.0.0").pages
    for path in cached(home, "records"):
        path.write_bytes(path.read_bytes().splitlines()[-1])  # They had no hash.
    registry.go_down()
    assert Package(Wanted("pypi", "kit", "1.0.0"), Store()).was_fetched
    assert scan("pypi:kit@1.0.0").pages == pages


def test_the_next_update_clears_the_copies_that_a_killed_one_left(registry, update, tiny, home, tmp_path):
    def copies():
        return [path for place in (home, tmp_path) for path in place.rglob("docdelta-packages-*/*")]

    def kill(request):
        process.kill()
        return Answer(status=404)

    registry.add_python("kit", "1.0.0", source={})
    registry.routes["/files/kit-1.0.0.tar.gz"] = kill  # The wheel has been unpacked by then.
    command = [sys.executable, "-m", "indexer", "update", "pypi:kit", "--index", "all", "--model", tiny]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        assert process.wait() != 0 and copies()
    update("npm:absent", status=1)
    assert not copies()


def test_one_record_cannot_stand_in_for_another(registry, scan, home):
    registry.add_npm("one", "1.0.0")
    registry.add_npm("two", "1.0.0")
    pages = [scan(f"npm:{name}@1.0.0").pages for name in ("one", "two")]
    first, second = (home / FOLDER / "records/archives").iterdir()
    shutil.copyfile(first, second)
    assert [scan(f"npm:{name}@1.0.0").pages for name in ("one", "two")] == pages


def test_an_installed_package_keeps_its_guides_when_their_files_are_lost(registry, scan, home, tmp_path):
    registry.add_file(
        "kit", "kit-1.0.0.tar.gz", tarball({"docs/guide.md": "# Guide\n\nGreet."}, "kit-1.0.0/")
    )
    scan("pypi:kit@1.0.0")
    write_files(tmp_path / ".venv/lib/python3.12/site-packages", python_files("kit", "1.0.0"))
    shutil.rmtree(home / FOLDER / "files")
    assert "docs/guide.md" in scan("pypi:kit@1.0.0").pages


@pytest.mark.parametrize("is_cached", [False, True])
def test_gc_at_every_step_of_an_update_changes_nothing(kit, update, docdelta, monkeypatch, is_cached):
    def rows(index):
        return docdelta("sql", "SELECT text FROM chunks ORDER BY text", "--index", index, "--json").json

    def then_gc(method):
        def run(*arguments):
            result = method(*arguments)
            if next(steps) >= 2 * is_cached:  # An update has taken the wheel's record and a file by then.
                docs.clear_packages()
            return result

        return run

    update("pypi:kit@1.0.0", index="calm")
    steps = count()
    with Docs() as docs, monkeypatch.context() as patch:
        if not is_cached:
            docs.clear_packages()
        for name in ("add", "find", "load", "save"):
            patch.setattr(Store, name, then_gc(getattr(Store, name)))
        update("pypi:kit@1.0.0", index="swept")
    assert rows("swept") == rows("calm")


def test_downloads_that_cannot_be_written_cost_no_page(kit, scan, home):
    pages = scan("pypi:kit@1.0.0").pages
    shutil.rmtree(home / FOLDER)
    (home / FOLDER).write_text("A file is in the way.")
    assert scan("pypi:kit@1.0.0").pages == pages


def test_past_the_limit_the_least_recently_used_go(registry, update, scan, home, monkeypatch):
    for name in ("used", "unused", "new"):
        registry.add_npm(name, "1.0.0", {"data.txt": name.ljust(1_000_000)})
    monkeypatch.setattr(store, "MAX_BYTES", 2_500_000, raising=False)
    for name in ("used", "unused"):
        scan(f"npm:{name}@1.0.0")
    for path in cached(home):
        os.utime(path, (0, path.stat().st_mtime - 3600))
    scan("npm:used@1.0.0")

    update("npm:new@1.0.0")
    assert on_disk(home) <= 2_500_000
    registry.requests.clear()
    scan("npm:used@1.0.0")
    scan("npm:new@1.0.0")
    assert not registry.requests


def test_an_unchanged_update_does_not_measure_the_downloads(registry, update, monkeypatch):
    registry.add_npm("kit", "1.0.0")
    update("npm:kit@1.0.0")
    monkeypatch.setattr(store, "downloaded_bytes", lambda: pytest.fail("they were measured"))
    assert not update().json["changed"]


def test_small_files_are_counted_as_the_disk_holds_them(registry, update, docdelta, home, monkeypatch):
    def reported():
        return docdelta("status", "--json").json["home"]["package_bytes"]

    registry.add_npm("kit", "1.0.0", {f"icons/{n}.txt": f"icon {n}" for n in range(300)})
    update("npm:kit@1.0.0")
    for folder in (home / FOLDER).glob("*/*"):
        os.utime(folder, (0, 0))
    assert reported() == on_disk(home)
    with monkeypatch.context() as patch:
        patch.setattr(store, "_on_disk", lambda found: pytest.fail("it was counted again"))
        assert reported() == on_disk(home)

    registry.add_npm("more", "1.0.0")
    update("npm:more@1.0.0")
    size = on_disk(home)
    assert reported() == size and "MB of downloads" in docdelta("status").out
    docdelta("gc", "--packages", "--keep", 1, status=2)
    assert docdelta("gc", "--packages", "--json").json == {"bytes_freed": size}
    assert not (home / FOLDER).exists()
    docdelta("verify")
