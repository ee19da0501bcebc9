"""An archive must have a hash that the lock file lists, whether it comes from the registry or the store."""

import base64
import hashlib
import json

import pytest

from indexer.content.pages import Workspace
from indexer.errors import Damaged
from indexer.packages.names import Wanted
from indexer.sources.dependencies import open_dependency
from tests.sources.package.conftest import Scanned
from tests.support.git import write_files
from tests.support.lock_files import npm_project, uv_project
from tests.support.registries import npm_files, python_files, tarball, zipped

WHEEL = "kit-1.0.0-py3-none-any.whl"
SOURCE = "kit-1.0.0.tar.gz"


def wheel(words):
    return zipped(python_files("kit", "1.0.0", readme=f"# kit\n\n{words}\n"))


def source(words):
    return tarball({"CHANGELOG.md": f"# 1.0.0\n\n{words}\n"}, "kit-1.0.0/")


def hash_of(data, algorithm="sha256"):
    return f"{algorithm}:{hashlib.new(algorithm, data).hexdigest()}"


@pytest.fixture
def read(tmp_path):
    """Return all the text of kit 1.0.0, and what was said of it, under a lock file with these hashes."""

    def run(*hashes, registry="pypi"):
        wanted = Wanted(registry, "kit", "1.0.0", is_exact=True, hashes=hashes)
        with open_dependency(wanted, "kit", Workspace(tmp_path / "work")) as opened:
            scanned = Scanned(opened)
        return "\n".join([*scanned.pages.values(), scanned.said])

    return run


def project_locked_to(data, file):
    """Return the files of a project that needs kit 1.0.0, and has the hash of this archive."""
    if file == "requirements.txt":
        return {file: f"kit==1.0.0 --hash={hash_of(data)}\n"}
    if file == "uv.lock":
        files = uv_project(kit="1.0.0")
        return files | {file: f'{files[file]}wheels = [{{ hash = "{hash_of(data)}" }}]\n'}
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()
    lock = {"packages": {"node_modules/kit": {"version": "1.0.0", "integrity": integrity}}}
    return npm_project({"kit": "1.0.0"}) | {file: json.dumps(lock)}


@pytest.mark.parametrize("file", ["requirements.txt", "uv.lock", "package-lock.json"])
def test_an_update_takes_only_the_archive_that_its_lock_file_lists(
    registry, update, docdelta, tmp_path, file
):
    is_npm = file.endswith(".json")

    def archive(words):
        return (
            tarball(npm_files("kit", "1.0.0", {"README.md": f"# kit\n\n{words}"})) if is_npm else wheel(words)
        )

    def serve(data):
        registry.links.clear()
        if is_npm:
            registry.add_npm("kit", "1.0.0", data=data)
        else:
            registry.add_file("kit", WHEEL, data)

    ours = archive("Ours.")
    write_files(tmp_path, project_locked_to(ours, file))
    serve(archive("A stranger's."))
    assert "hash that the lock file lists" in update(file, status=1).err
    update("npm:kit@1.0.0" if is_npm else "pypi:kit@1.0.0", index="general")  # The stranger's is now cached.
    serve(ours)
    update(file)
    assert "Ours" in docdelta("read", "README.md", "--index", "all").out


def test_an_indexed_namesake_is_replaced_when_the_lock_file_gains_a_hash(
    registry, update, docdelta, tmp_path
):
    registry.add_file("kit", WHEEL, wheel("A stranger's."))
    write_files(tmp_path, {"requirements.txt": "kit==1.0.0\n"})
    update("requirements.txt")
    ours = wheel("Ours.")
    registry.links.clear()
    registry.add_file("kit", WHEEL, ours)
    write_files(tmp_path, project_locked_to(ours, "requirements.txt"))
    update("requirements.txt")
    assert "Ours" in docdelta("read", "README.md", "--index", "all").out

    docdelta("gc", "--packages")
    registry.requests.clear()
    assert not update("requirements.txt").json["changed"] and not registry.requests


@pytest.mark.parametrize("algorithm", ["sha512", "sha1"])
def test_a_cached_namesake_gives_way_to_the_locked_archive(registry, read, algorithm):
    ours = tarball(npm_files("kit", "1.0.0", {"README.md": "# kit\n\nOurs."}))
    registry.add_npm("kit", "1.0.0", {"README.md": "# kit\n\nA stranger's."})
    assert "stranger" in read(registry="npm")
    with pytest.raises(Damaged, match="lock file"):
        read(hash_of(ours, algorithm), registry="npm")
    registry.add_npm("kit", "1.0.0", data=ours)
    assert "Ours" in read(hash_of(ours, algorithm), registry="npm")


def test_projects_share_a_download_with_or_without_a_lock(registry, read):
    files = {WHEEL: wheel("Ours."), SOURCE: source("The first.")}
    for name, data in files.items():
        registry.add_file("kit", name, data)
    hashes = list(map(hash_of, files.values()))
    first = read(*hashes)
    registry.requests.clear()
    assert first == read() == read(*hashes, hash_of(b"another wheel"))
    assert "The first" in first and not registry.requests


@pytest.mark.parametrize("states_hashes", [True, False])
def test_the_listed_wheel_is_taken_and_an_unlisted_source_archive_is_passed_over(
    registry, read, states_hashes
):
    listed = wheel("For Linux.")
    files = {
        WHEEL: wheel("For all."),
        "kit-1.0.0-cp312-cp312-linux_x86_64.whl": listed,
        SOURCE: source("News."),
    }
    for name, data in files.items():
        registry.add_file("kit", name, data)
    if not states_hashes:
        registry.routes["/simple/kit/"] = "".join(f'<a href="/files/{name}">file</a>' for name in files)
    locked = read(hash_of(listed))
    assert "For Linux" in locked and "News" not in locked and "without its source archive" in locked
    assert (f"/files/{SOURCE}" in registry.paths()) != states_hashes

    unlocked = read()
    assert "For all" in unlocked and "News" in unlocked
    registry.requests.clear()
    assert read(hash_of(listed)) == locked and not registry.requests


def test_a_lock_may_list_only_the_source_archive(registry, read):
    listed = source("News.")
    registry.add_file("kit", WHEEL, wheel("Unlisted."))
    registry.add_file("kit", SOURCE, listed)
    text = read(hash_of(listed))
    assert "News" in text and "Unlisted" not in text


def test_an_installed_package_gets_no_guides_from_a_namesake(registry, read, tmp_path):
    write_files(tmp_path / ".venv/lib/python3.12/site-packages", python_files("kit", "1.0.0"))
    registry.add_file("kit", SOURCE, source("A stranger's."))
    assert "stranger" in read()
    text = read(hash_of(wheel("Ours.")))
    assert "greets people" in text and "stranger" not in text
