"""The manual covers the interface, and the package keeps its extras apart."""

import re
import tomllib
from argparse import _SubParsersAction
from pathlib import Path

import pytest

from indexer import __version__, cli
from indexer.config.project import load_config
from indexer.config.settings import Config, SourceConfig
from mcp_server import main

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
MANUAL = "\n".join(path.read_text() for path in ROOT.glob("docs/*.md"))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_every_command_option_setting_and_tool_is_in_the_manual():
    (commands,) = (
        action.choices for action in cli.build_parser()._actions if isinstance(action, _SubParsersAction)
    )
    parsers = [*commands.values(), main.build_parser()]
    options = {option for parser in parsers for option in parser._option_string_actions} - {"-h", "--help"}
    tools = re.findall(r"@tool\s+def (\w+)", (ROOT / "mcp_server/tools.py").read_text())
    assert len(tools) == 6
    names = [*commands, *Config.__struct_fields__, *SourceConfig.__struct_fields__, *tools]
    assert [name for name in names if not re.search(rf"`{name}\b", MANUAL)] == []
    assert [option for option in options if not re.search(rf"{option}\b", MANUAL)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
        ]


def test_the_configs_load(tmp_path):
    example = tmp_path / "docdelta.toml"
    example.write_text(re.search(r"```toml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.S)[1])
    for path in (example, ROOT / "docdelta.toml", *ROOT.glob("examples/*.toml")):
        assert load_config(path).sources


def test_the_package_and_the_changelog_name_one_version(docdelta):
    assert docdelta("--version").out.split() == ["docdelta", PROJECT["version"]]
    newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.M)[1]
    assert newest == __version__.partition(".dev")[0]


def test_the_base_install_has_no_optional_dependency():
    packages = {
        package["name"]: package for package in tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    }
    needed = ["docdelta"]
    for name in needed:
        needed += {each["name"] for each in packages[name].get("dependencies", ())} - set(needed)
    assert "lancedb" in needed
    assert not {"duckdb", "tree-sitter-go", "playwright", "distributed", "opentelemetry-sdk"} & set(needed)
