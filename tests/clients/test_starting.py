"""Each client's file has the form that its documentation gives, and the server starts from it."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import msgspec
import pytest
from mcp.types import ListRootsResult, Root

import indexer
from indexer.api.clients.known import CLIENTS
from indexer.cli.setup import CLIENT_NAMES
from tests.support.clients import project, sources, start
from tests.support.docs import write

SETTINGS = "Library/Application Support" if sys.platform == "darwin" else ".config"
DOCUMENTED = {
    "claude-code": (".claude.json", "mcpServers", {"type": "stdio"}),
    "claude-desktop": (f"{SETTINGS}/Claude/claude_desktop_config.json", "mcpServers", {}),
    "codex": (".codex/config.toml", "mcp_servers", {}),
    "cursor": (".cursor/mcp.json", "mcpServers", {"type": "stdio"}),
    "gemini": (".gemini/settings.json", "mcpServers", {}),
    "vscode": (f"{SETTINGS}/Code/User/mcp.json", "servers", {"type": "stdio"}),
}


def cursor_entry(user):
    return json.loads((user / ".cursor/mcp.json").read_text())["mcpServers"]["docdelta"]


def test_the_help_names_every_client():
    assert list(CLIENT_NAMES) == [client.name for client in CLIENTS] == list(DOCUMENTED)


@pytest.mark.parametrize("client", DOCUMENTED)
def test_the_server_answers_from_each_clients_entry(client, docdelta, tiny, user, tmp_path, monkeypatch):
    # The indexes are where only a variable that clients drop says that they are.
    monkeypatch.delenv("DOCDELTA_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.chdir(project(tmp_path / "shop", "basket"))
    docdelta("update", "--model", tiny)
    before = sorted(Path.cwd().rglob("*"))
    docdelta("setup", client)
    assert sorted(Path.cwd().rglob("*")) == before

    name, key, fixed = DOCUMENTED[client]
    settings = (tomllib.loads if client == "codex" else json.loads)((user / name).read_text())
    entry = settings[key]["docdelta"]
    command, args, env = entry["command"], entry["args"], entry["env"]
    assert settings == {key: {"docdelta": {**fixed, "command": command, "args": args, "env": env}}}
    assert Path(command).is_absolute()
    assert all(isinstance(each, str) for each in (*args, *env.values()))

    # A folder with packages of the same names as ours must not take their place.
    decoy = write(tmp_path / "decoy", {f"{name}/__init__.py": "1 / 0" for name in ("indexer", "mcp_server")})
    with start(entry, cwd=decoy) as session:
        assert session.urls("basket") == ["basket.md"]


def test_one_entry_serves_each_project_and_the_indexes_that_come_later(
    docdelta, tiny, docs, user, tmp_path, monkeypatch
):
    shop, blog = project(tmp_path / "shop", "basket"), project(tmp_path / "blog", "post")
    for folder in (shop, blog):
        monkeypatch.chdir(folder / "docs")
        docdelta("setup", "cursor")
        docdelta("update", "--model", tiny)
    entry = cursor_entry(user)
    assert entry["args"][-4:] == ["--project", str(shop), "--project", str(blog)]

    with start(entry, cwd=blog / "docs") as session:
        assert sources(session) == "blog"

    opened = [shop]

    async def roots(context):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in opened])

    with start(entry, cwd=user, mode="legacy", list_roots_callback=roots) as session:
        assert sources(session) == "shop"

    with start(entry, cwd=user) as session:
        assert sources(session) == "blog, shop"
        monkeypatch.chdir(tmp_path)
        docdelta("update", docs, "--model", tiny)
        (blog / "docdelta.toml").write_text("broken")
        assert session.urls("max_idle", source="docs")[0] == "pool.md#sizing"
        assert session.urls("basket", source="shop") == ["basket.md"]


def test_a_projects_dependencies_answer_in_no_other_project(docdelta, tiny, user, tmp_path, monkeypatch):
    monkeypatch.setenv("npm_config_registry", "http://127.0.0.1:9")
    monkeypatch.setenv("npm_config_offline", "true")
    files = {
        "package.json": '{"dependencies": {"left": "1.2.3"}}',
        "node_modules/left/package.json": '{"name": "left", "version": "1.2.3"}',
        "node_modules/left/README.md": "# Left\n\nPads a string.\n",
    }
    monkeypatch.chdir(write(tmp_path / "app", files))
    docdelta("setup", "cursor")
    docdelta("update", "package.json", "--model", tiny, status=None)
    with start(cursor_entry(user), cwd=user) as session:
        assert sources(session) == "left 1.2.3"
    with start(cursor_entry(user), cwd=write(tmp_path / "other", {".git/HEAD": ""})) as session:
        assert sources(session) == "see list_sources"


def test_the_entry_outlives_the_cache_that_setup_ran_from(docdelta, docs, tiny, user, home, tmp_path):
    docdelta("update", docs, "--model", tiny)
    cache = write(tmp_path / "cache", {"CACHEDIR.TAG": ""})
    environment = cache / "archive" / "one"
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    ours = Path(indexer.__file__).parent
    for package in (ours, ours.with_name("mcp_server"), Path(msgspec.__file__).parent):
        shutil.copytree(package, packages / package.name)
    (packages / "others.pth").write_text(sysconfig.get_path("purelib"))

    def set_up():
        command = [environment / "bin/python", "-I", "-m", "indexer", "setup", "cursor"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert f"a copy of it in {home / '.server'}" in set_up()
    assert "is already in" in set_up()
    shutil.rmtree(cache)
    assert "PYTHONPATH" not in cursor_entry(user)["env"]
    with start(cursor_entry(user), cwd=user) as session:
        assert session.urls("max_idle")[0] == "pool.md#sizing"
