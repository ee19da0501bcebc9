"""Packages through whole updates: what is asked again, and what survives a failure."""

import shutil

import pytest

from indexer.content.pages import MAX_PAGE_BYTES
from indexer.packages import pauses
from indexer.packages.store import FOLDER
from indexer.sources.package import stored
from tests.support.git import write_files
from tests.support.registries import npm_files, python_files
from tests.support.site import Answer, Site

KIT = "https://github.com/acme/kit"
GUIDES = {
    "mkdocs.yml": "site_name: Kit\nmarkdown_extensions: [pymdownx.snippets]\n",
    "docs/index.md": '# Guide\n\nAn example:\n\n--8<-- "examples/one.txt"\n',
    "examples/one.txt": "Call greet with a name.\n",
}


@pytest.fixture
def kit(registry, github):
    registry.add_python("kit", "1.0.0", source={"CHANGELOG.md": "# 1.0.0\n\nThe first."}, repository=KIT)
    repository = github("acme/kit")
    repository.commit(GUIDES, tag="v1.0.0")
    return repository


def hide(repository):
    hidden = repository.path.with_name("hidden")
    repository.path.rename(hidden)
    return lambda: hidden.rename(repository.path)


def test_what_was_fetched_once_is_never_asked_for_again(kit, registry, update, docdelta, home):
    assert update("pypi:kit@1.0.0").json["pages"]["added"] == 4
    assert "Call greet with a name" in docdelta("read", "docs/index.md", "--index", "all").out
    hide(kit)
    registry.requests.clear()

    second = update("pypi:kit@1.0.0", index="second")
    assert second.json["pages"]["added"] == 4 and "will try" not in second.err
    shutil.rmtree(home / FOLDER)
    again = update()
    assert not again.json["changed"] and "guides (1 page) from github.com/acme/kit at v1.0.0" in again.err
    assert not registry.requests and not (home / FOLDER).exists()


def test_installed_files_are_enough_until_the_network_is_back(kit, registry, update, tmp_path):
    write_files(tmp_path / ".venv/lib/python3.12/site-packages", python_files("kit", "1.0.0", repository=KIT))
    undo = [hide(kit), registry.go_down()]
    offline = update("pypi:kit")
    assert offline.json["pages"]["added"] == 2
    assert "may not be the newest" in offline.err and "will try its repository again" in offline.err
    assert not update().json["changed"]
    for each in undo:
        each()
    assert update().json["pages"] == {"added": 2, "changed": 0, "removed": 0, "unchanged": 2, "failed": 0}


def test_guides_that_arrive_late_may_take_over_the_api(kit, registry, update, tmp_path):
    code = {f"kit/m{n}.py": f'def f():\n    """Do {n}."""\n' for n in range(8)} | {"kit/__init__.py": ""}
    entries = "".join(f".. autofunction:: kit.m{n}.f\n\n" for n in range(8))
    guides = {
        "docs/conf.py": "extensions = ['sphinx.ext.autodoc']",
        "docs/index.rst": f"API\n===\n\n{entries}",
    }
    kit.commit(code | guides | {"mkdocs.yml": None, "docs/index.md": None}, tag="v2.0.0")
    registry.add_python("kit", "2.0.0", code, repository=KIT)
    show = hide(kit)
    update("pypi:kit@2.0.0")
    show()
    assert update().json["pages"]["removed"] == 8


def test_a_step_that_fails_later_costs_no_page(kit, registry, update, home, tmp_path):
    write_files(tmp_path / ".venv/lib/python3.12/site-packages", python_files("kit", "1.0.0", repository=KIT))
    update("pypi:kit@1.0.0")
    shutil.rmtree(home / FOLDER)
    hide(kit)
    registry.go_down()
    after = update("pypi:kit@1.0.0", "--exclude", "README.md")
    assert after.json["pages"] == {"added": 0, "changed": 0, "removed": 1, "unchanged": 3, "failed": 0}
    assert "guides (1 page) from github.com/acme/kit at v1.0.0" in after.err


def test_types_that_could_not_be_had_are_fetched_later_and_then_follow_the_project(
    registry, update, tmp_path
):
    write_files(tmp_path / "node_modules/kit", npm_files("kit", "1.0.0", {"index.js": ""}))
    registry.add_npm("@types/kit", "1.0.1")
    come_back = registry.go_down()
    assert "will try @types/kit again" in update("npm:kit@1.0.0").err
    come_back()
    assert "with @types/kit 1.0.1" in update().err
    write_files(tmp_path / "node_modules/@types/kit", npm_files("@types/kit", "1.0.2"))
    assert update().json["pages"]["changed"] == 1


def test_an_unreachable_registry_is_one_line_and_loses_nothing(registry, update, docdelta):
    registry.add_npm("kit", "1.0.0")
    generation = update("npm:kit@1.0.0").json["generation"]
    registry.go_down()
    failed = docdelta("update", "npm:other@2.0.0", "--index", "all", status=1)
    assert failed.err.count("\n") == 1 and "cannot reach 127.0.0.1" in failed.err
    assert update().json["generation"] == generation


def test_a_silent_host_is_waited_for_once(registry, scan, monkeypatch):
    with Site() as host:
        host.fallback = Answer(fault="stall")
        monkeypatch.setattr(stored, "ANSWER_SECONDS", 0.5)
        monkeypatch.setattr(pauses, "SLOW_SECONDS", 0.4)
        monkeypatch.setenv("DOCDELTA_REPOSITORY_HOSTS", "127.0.0.1")
        for name in ("one", "two"):
            registry.add_npm(name, "1.0.0", repository=host.url(f"/{name}.git"))
            assert "does not answer" in scan(f"npm:{name}").said
        assert not any("two" in path for path in host.paths())


def test_a_dry_run_adds_nothing_to_the_home(kit, update, home):
    assert update("pypi:kit@1.0.0", "--dry-run").json["pages"]["added"] == 4
    assert not (home / FOLDER).exists()


def test_a_generation_holds_no_path_registry_or_credential(
    kit, registry, update, home, tmp_path, user, monkeypatch
):
    monkeypatch.setenv("PIP_INDEX_URL", registry.url("/simple").replace("//", "//me:hunter2@"))
    write_files(tmp_path / "node_modules/lib", npm_files("lib", "1.0.0", repository="acme/missing"))
    said = update("pypi:kit@1.0.0").err + update("npm:lib@1.0.0").err
    stored_bytes = b"".join(
        each.read_bytes() for each in (home / "all/generations").rglob("*") if each.is_file()
    )
    assert b"pypi:kit@1.0.0" in stored_bytes
    for secret in ("hunter2", "127.0.0.1", str(tmp_path), str(user), str(home)):
        assert secret.encode() not in stored_bytes
    assert "hunter2" not in said
    assert not any(b"hunter2" in each.read_bytes() for each in (home / FOLDER).rglob("*") if each.is_file())


def test_a_guide_of_an_installed_package_that_grows_too_large_keeps_its_text(docdelta, update, tmp_path):
    files = {
        "package.json": '{"name": "kit", "version": "1.0.0"}',
        "README.md": "# Kit\n\nA kit.",
        "docs/pool.md": "# Pool\n\nHerons wait.",
        "docs/cache.md": "# Cache\n\nIt stays.",
    }
    write_files(tmp_path / "kit", files)
    write_files(tmp_path, {"package.json": '{"dependencies": {"kit": "file:kit"}}'})
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/kit").symlink_to(tmp_path / "kit")
    update("npm:kit")
    write_files(tmp_path / "kit", {"docs/pool.md": "x" * (MAX_PAGE_BYTES + 1)})
    assert update("npm:kit", status=3).json["pages"]["failed"] == 1
    assert "Herons" in docdelta("read", "docs/pool.md").out
