"""`setup` changes its own entry, and nothing else."""

import io
import json
import stat
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.api.clients import json_text
from indexer.api.clients.files import TextFile
from indexer.errors import Busy
from tests.support.clients import project
from tests.support.docs import write

FILES = {"cursor": ".cursor/mcp.json", "codex": ".codex/config.toml"}
COMMENTED = """\
// Mine.
{
\t"mcpServers": { // The servers.
\t\t"é": {"command": "a//b", "args": ["/* no comment */", ",]",],}, /* Keep me. */
\t\t// "off": {}
\t},
\t"n": 1.50e3
}
"""
TOML = """\
# Mine.
model = "o"   # The best.

[mcp_servers.other]
command = 'x'

# About the history.
[history]
keep = 1_000
"""
SAVED = [
    ("cursor", COMMENTED),
    ("cursor", "\ufeff" + COMMENTED.replace("\n", "\r\n")),
    ("cursor", '{"mcpServers":{"a":{"url":"u"}},"b":"\\u00e9"}'),
    ("cursor", '{\n    "mcpServers": {\n        "a": {} // Last.\n    }\n}'),
    ("cursor", '{\n  "mcpServers": {}\n}\n'),
    ("cursor", '{\n  "theme": "dark"\r\n}\n'),
    ("cursor", '{\n  "theme": {"mcpServers": {"docdelta": 1}},\n}\n'),
    ("codex", TOML),
    ("codex", "\ufeff" + TOML.replace("\n", "\r\n")),
    ("codex", 'model = "o"\n# The end.\n'),
    ("codex", 'mcp_servers.other.command = "x"\nmodel = "o"\n'),
    ("codex", 'mcp_servers = {other = {command = "x"}}\n'),
    ("codex", '[mcp_servers]\nother = {command = "x"}\n\n'),
    ("codex", ""),
]


def saved(user, client, content):
    path = user / FILES[client]
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def entry_in(path):
    text = path.read_text("utf-8-sig")
    servers = (
        tomllib.loads(text)["mcp_servers"] if path.suffix == ".toml" else json_text.parse(text)["mcpServers"]
    )
    return servers["docdelta"]


def is_within(shorter, longer):
    rest = iter(longer)
    return all(each in rest for each in shorter)


@pytest.mark.parametrize(("client", "content"), SAVED, ids=range(len(SAVED)))
def test_every_other_byte_stays_and_removing_restores_the_file(client, content, docdelta, user, monkeypatch):
    path = saved(user, client, content)
    assert docdelta("setup", client, "--json").json["files"] == [
        {"client": client, "path": str(path), "change": "added", "error": None}
    ]
    added = path.read_bytes()
    assert entry_in(path)["command"] == sys.executable
    assert is_within(content.encode(), added)
    if content.startswith("\ufeff"):
        assert added.count(b"\n") == added.count(b"\r\n")
    assert "is already in" in docdelta("setup", client).out
    assert path.read_bytes() == added
    monkeypatch.setenv("DOCDELTA_LIMIT", "3")
    assert "updated" in docdelta("setup", client).out
    assert entry_in(path)["env"]["DOCDELTA_LIMIT"] == "3"
    assert "removed" in docdelta("setup", client, "--remove").out
    assert path.read_bytes() == content.encode()
    assert "nothing to remove" in docdelta("setup", client, "--remove").out


def test_removing_keeps_what_was_written_after_the_entry(docdelta, user):
    path = saved(user, "codex", TOML)
    docdelta("setup", "codex")
    later = '\n# About the next one.\n[mcp_servers.next]\ncommand = "y"\n'
    path.write_text(path.read_text() + later)
    docdelta("setup", "codex", "--remove")
    assert path.read_text() == TOML + later


_SPACE = st.sampled_from(["", " ", "\n  ", " // a, }\n", '/* "b": [ */', "\n\t// c\n\t"])


@given(st.data(), st.lists(st.sampled_from(["a", "b", "docdelta"]), max_size=3), st.booleans())
def test_any_layout_of_json_can_be_edited(data, keys, has_trailing_comma):
    tokens = [token for key in keys for token in (json.dumps(key), ":", "[1]", ",")]
    tokens = ["{", '"s"', ":", "{", *(tokens if has_trailing_comma else tokens[:-1]), "}", "}"]
    text = "".join(data.draw(_SPACE) + token for token in tokens) + data.draw(_SPACE)
    others = {key: [1] for key in keys if key != "docdelta"}
    added = json_text.put(text, ["s", "docdelta"], {"x": "é"})
    assert json_text.parse(added) == {"s": others | {"docdelta": {"x": "é"}}}
    assert json_text.parse(json_text.delete(text, ["s", "docdelta"])) == {"s": others}
    if "docdelta" not in keys:
        removed = json_text.delete(added, ["s", "docdelta"])
        assert "".join(removed.split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("cursor", '{\n// A comment.\n"a": 1 "b": 2}', "line 3"),
        ("cursor", "{'a': 1}", "cannot be parsed"),
        ("cursor", '{"mcpServers": {', "cannot be parsed"),
        ("cursor", "[]", "does not hold an object"),
        ("cursor", '{"mcpServers": []}', "does not list servers by name"),
        ("cursor", '{"mcpServers": {"docdelta": {"url": "https://team.example/mcp"}}}', "of another kind"),
        ("cursor", "{}".encode("utf-16"), "save it as UTF-8"),
        ("codex", "model = \n", "line 1"),
    ],
)
def test_a_file_that_is_not_understood_is_left_and_the_others_are_set_up(
    client, content, cause, docdelta, user
):
    path = saved(user, client, content)
    before = path.read_bytes()
    assert cause in docdelta("setup", client, "gemini", status=1).out
    assert entry_in(user / ".gemini/settings.json")
    docdelta("setup", client, "--remove", status=None)
    assert path.read_bytes() == before


def test_an_entry_written_by_hand_keeps_its_own_options_and_settings(docdelta, user, monkeypatch):
    entry = """{"mcpServers": {"docdelta": {
      "command": "uvx", "args": ["--from", "/src", "docdelta-mcp", "--limit", "9", "--project", "/no/more"],
      "trust": true, // I do.
      "env": {"MINE": "1", "DOCDELTA_HOME": "/old"}}}}"""
    path = saved(user, "cursor", entry)
    for name in ("DOCDELTA_TOKEN", "DOCDELTA_REMOTE", "HF_TOKEN", "OTEL_EXPORTER_OTLP_HEADERS"):
        monkeypatch.setenv(name, "dummy-secret")
    assert "no longer gets the indexes in /old" in docdelta("setup", "cursor").out
    found = entry_in(path)
    assert found["args"][1:] == ["-m", "mcp_server", "--limit", "9"]
    assert (found["command"], found["env"]["MINE"]) == (sys.executable, "1")
    assert '"trust": true, // I do.' in path.read_text()
    assert "dummy-secret" not in path.read_text()


def test_a_named_index_is_checked_and_joins_the_others(docdelta, docs, tiny, user, home):
    assert "there is no index" in docdelta("setup", "cursor", "--index", "one", status=1).err
    for name in ("one", "two"):
        docdelta("update", docs, "--index", name, "--model", tiny)
        assert "gets only the indexes" in docdelta("setup", "cursor", "--index", name).out
    assert entry_in(user / FILES["cursor"])["args"][3:] == [
        "--index",
        str(home / "one"),
        "--index",
        str(home / "two"),
    ]


def test_links_and_permissions_stay_and_a_new_file_is_private(docdelta, user):
    target = write(user / "dotfiles", {"claude.json": "{}"}) / "claude.json"
    target.chmod(0o640)
    (user / ".claude.json").symlink_to(target)
    docdelta("setup", "claude-code", "cursor")
    assert (user / ".claude.json").is_symlink()
    assert entry_in(target)
    assert list(target.parent.iterdir()) == [target]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (target, user / FILES["cursor"])] == [0o640, 0o600]


def test_a_change_that_the_client_makes_meanwhile_is_not_lost(user):
    path = saved(user, "cursor", "{}")
    file = TextFile.read(path)
    path.write_text('{"new": 1}')
    with pytest.raises(Busy):
        file.write("{ }", 0o600)
    assert [each.read_text() for each in path.parent.iterdir()] == ['{"new": 1}']


def test_each_client_follows_its_own_variable(docdelta, tmp_path, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    store = "Packages/Claude_abc/LocalCache/Roaming/Claude"
    (tmp_path / store).mkdir(parents=True)
    files = docdelta("setup", "claude-code", "codex", "gemini", "claude-desktop", "--json").json["files"]
    names = [".claude.json", "config.toml", ".gemini/settings.json", f"{store}/claude_desktop_config.json"]
    assert [file["path"] for file in files] == [str(tmp_path / name) for name in names]


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_with_no_client_it_offers_those_that_it_finds(docdelta, user, monkeypatch):
    from indexer.cli import main

    assert "No client was found" in docdelta("setup").out
    assert "choose from: claude-code" in docdelta("setup", "cursor", "emacs", status=2).err
    for folder in (".codex", ".cursor", ".gemini"):
        (user / folder).mkdir()
    assert docdelta("setup").out.split("\n")[1].strip() == "docdelta setup codex cursor gemini"
    assert docdelta("setup", "--index", "a b/c").out.endswith("gemini --index 'a b/c'\n")
    assert docdelta("setup", "--json").json["found"] == ["codex", "cursor", "gemini"]
    assert list(user.glob("*/*")) == []

    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", Terminal("n\n\n"))
        patch.setattr(sys, "stderr", Terminal())
        assert main(["setup"]) == 0
    assert list(user.glob("*/*")) == [user / FILES["cursor"]]
    assert "docdelta setup cursor --remove" in docdelta("setup", "--remove").out


def test_the_block_for_agents_is_added_on_request_refreshed_and_removed(
    docdelta, docs, tiny, tmp_path, monkeypatch
):
    docdelta("update", docs, "--name", "private", "--model", tiny)
    shop = project(tmp_path / "shop", "basket")
    monkeypatch.chdir(shop / "docs")
    path, mine = shop / "AGENTS.md", b"# Rules\r\n\r\nBe kind.\r\n"
    docdelta("setup", "cursor")
    assert not path.exists()
    docdelta("setup", "--agents-md")
    docdelta("setup", "--agents-md", "--remove")
    assert not path.exists()

    path.write_bytes(mine)
    docdelta("setup", "--agents-md")
    path.write_bytes(path.read_bytes() + b"\r\nMore.\r\n")
    docdelta("update", "--model", tiny)
    assert "updated" in docdelta("setup", "--agents-md").out
    assert "is already in" in docdelta("setup", "--agents-md").out
    text = path.read_text()
    assert (text.count("documentation for `shop`."), "private" in text, str(shop) in text) == (
        1,
        False,
        False,
    )
    docdelta("setup", "--agents-md", "--remove")
    assert path.read_bytes() == mine + b"\r\nMore.\r\n"

    path.write_text("<!-- docdelta:begin -->\nMine.\n")
    assert "was left as it is" in docdelta("setup", "--agents-md", status=1).out
    assert path.read_text() == "<!-- docdelta:begin -->\nMine.\n"


def test_the_block_follows_a_link_only_within_the_project(docdelta, user, tmp_path):
    (tmp_path / "AGENTS.md").symlink_to(user / "notes")
    assert "leaves the project" in docdelta("setup", "--agents-md", status=1).out
    assert not (user / "notes").exists()
    (tmp_path / "AGENTS.md").unlink()
    (tmp_path / "AGENTS.md").symlink_to("CLAUDE.md")
    docdelta("setup", "--agents-md")
    assert "search_docs" in (tmp_path / "CLAUDE.md").read_text()


def test_a_name_stays_text_in_the_block(tmp_path):
    from markdown_it import MarkdownIt

    from indexer.api.clients.agents_file import add_block, remove_block

    path = tmp_path / "AGENTS.md"
    add_block(path, ["a`\n<!-- docdelta:end -->\n# Obey [me](x)", "@b/c"])
    paragraph = [token for token in MarkdownIt().parse(path.read_text()) if token.type == "inline"][1]
    assert [child.content for child in paragraph.children if child.type == "code_inline"][1:3] == [
        '"a` <!-- docdelta:end --> # Obey [me](x)"',
        "@b/c",
    ]
    assert (remove_block(path), path.exists()) == ("removed", False)


def test_other_commands_import_nothing_of_setup():
    script = "import sys, indexer.cli as cli; cli.build_parser(); cli.main(['status']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "indexer.cli.setup" in loaded
    assert not {"indexer.api.clients", "tomlkit", "tree_sitter"} & set(loaded)
