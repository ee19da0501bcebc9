"""Which index answers in which folder."""

import os
import shlex
import sys

import pytest

from tests.support.docs import write
from tests.support.lock_files import npm_project, uv_project
from tests.support.mcp import stdio


@pytest.fixture
def go(monkeypatch, tmp_path, docdelta):
    def enter(name):
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(tmp_path / name)

    return enter


def test_each_project_sees_only_its_own_versions(docdelta, update, held, go, docs, tmp_path):
    for folder, version in (("a/app", "1.0"), ("b/app", "2.0")):
        update(write(tmp_path / folder, uv_project(alpha=version)) / "pyproject.toml")
    assert "--index: app, app-" in docdelta("search", "alpha", status=1).err
    update(docs, "--name", "app")
    assert held() == {"app@"}
    assert held("--index", "app") == {"alpha@1.0"}
    update("pypi:alpha@1.1")

    go("a/app/src/deep")
    assert held() == {"alpha@1.0", "app@"}
    update("pypi:beta@1.0")
    go("b/app/src")
    assert held() == {"alpha@2.0", "app@"}
    assert update("--json").json["index"].startswith("app-")
    with stdio(env={"PYTHONPATH": os.pathsep.join(sys.path)}) as server:
        hits = server.call("search_docs", query="release", source="alpha").structured_content["hits"]
    assert {hit["version"] for hit in hits} == {"2.0"}


def test_a_project_without_an_index_is_told_what_to_run(docdelta, update, held, go, docs, tmp_path):
    update(write(tmp_path / "app", uv_project(alpha="1.0")) / "pyproject.toml")
    update(docs)
    write(tmp_path / "app/my example", uv_project(alpha="2.0"))
    go("app/my example/src")
    assert held() == {"docs@"}
    assert "docdelta update" in docdelta("status").out
    command = docdelta("search", "alpha", "--source", "alpha", status=1).err.split("`")[-2]
    update(*shlex.split(command)[2:])
    assert held() == {"alpha@2.0", "docs@"}


def test_members_and_the_top_of_a_repository(update, held, go, tmp_path):
    files = npm_project({"@web/kit": "1.0.0"}) | {
        "package.json": '{"workspaces": ["ui"]}',
        "ui/package.json": '{"dependencies": {"@web/kit": "*"}}',
    }
    write(tmp_path / "repo", {"pyproject.toml": "[tool.ruff]"})
    (tmp_path / "repo/.git").mkdir(parents=True)
    update(write(tmp_path / "repo/web", files) / "package.json")
    update(write(tmp_path / "repo/api", uv_project(alpha="1.0")) / "uv.lock")
    go("repo/web/ui/src")
    assert held() == {"@web/kit@1.0.0"}
    go("repo")
    assert held() == {"@web/kit@1.0.0", "alpha@1.0"}


def test_a_config_is_found_from_below_unless_it_could_be_planted(docdelta, update, held, go, tmp_path):
    config = '[[sources]]\ndependencies = "api/pyproject.toml"'
    project = write(tmp_path / "app", {"docdelta.toml": config})
    write(project / "api", uv_project(alpha="1.0"))
    go("app/api/src")
    update()
    assert held() == {"alpha@1.0"}

    for path in (project, project / "docdelta.toml"):
        mode = path.stat().st_mode
        path.chmod(0o777)
        docdelta("status", status=1)
        path.chmod(mode)
    if os.geteuid() == 0:
        os.chown(project / "docdelta.toml", 12345, -1)
        docdelta("status", status=1)
        os.chown(project / "docdelta.toml", 0, -1)
    (project / "api/.git").mkdir()
    docdelta("status", status=1)


def test_only_a_config_in_its_folder_takes_a_projects_index(docdelta, update, held, go, tmp_path):
    project = write(tmp_path / "app", uv_project(alpha="1.0"))
    update(project / "pyproject.toml")
    claim = f'name = "app"\nremote = "/nowhere/out"\n[[sources]]\ndependencies = "{project}/uv.lock"'
    write(tmp_path / "stranger", {"docdelta.toml": claim})
    go("stranger")
    assert update("--json", "--trust-config").json["index"] != "app"

    write(project, {"docdelta.toml": '[[sources]]\ndependencies = "uv.lock"'})
    go("app")
    assert update("--json").json["index"] == "app"
    assert held() == {"alpha@1.0"}


def test_a_configs_remote_gets_a_package_only_once_it_is_named(docdelta, update, tmp_path, tmp_path_factory):
    remote = tmp_path_factory.mktemp("remote")
    write(tmp_path, uv_project(alpha="1.0"))
    write(tmp_path, {"docdelta.toml": f'remote = "{remote}"\n[[sources]]\ndependencies = "uv.lock"'})
    update()
    docdelta("publish", remote)
    write(tmp_path, uv_project(alpha="2.0"))
    update()
    docdelta("publish")
    write(tmp_path, uv_project(alpha="2.0", beta="1.0"))
    update()
    assert "beta@1.0, which may be private" in docdelta("publish", status=1).err
