"""The MCP clients that we can set up, and where each keeps the servers of its user.

These are all the user's own files. A project's files are shared, and must not gain this machine's paths.
"""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path

from indexer.errors import UsageError


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    file: Callable[[], Path]
    program: str | None = None
    """This is the command that the client puts on the PATH, if it has one."""
    key: str = "mcpServers"
    """The file lists its servers under this key."""
    wants_type: bool = False
    """Its documentation has each entry say `"type": "stdio"`."""

    def is_installed(self) -> bool:
        file = self.file()
        has_folder = file.parent != Path.home() and file.parent.is_dir()
        return has_folder or file.exists() or bool(self.program and shutil.which(self.program))


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _application_folder(name: str) -> Path:
    """Return the folder in which a desktop application keeps its settings."""
    if sys.platform == "darwin":
        # Desktop applications do not follow the XDG variables there, although platformdirs does.
        return Path.home() / "Library/Application Support" / name
    return user_config_path(name, appauthor=False, roaming=True)


def _claude_code() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"


def _claude_desktop() -> Path:
    # Windows gives an application from its Store a private copy of the usual folder.
    local = os.environ.get("LOCALAPPDATA")
    private = sorted(Path(local).glob("Packages/Claude_*/LocalCache/Roaming/Claude")) if local else []
    return (private[0] if private else _application_folder("Claude")) / "claude_desktop_config.json"


def _codex() -> Path:
    return _folder("CODEX_HOME", Path.home() / ".codex") / "config.toml"


def _cursor() -> Path:
    return Path.home() / ".cursor/mcp.json"


def _gemini() -> Path:
    return _folder("GEMINI_CLI_HOME", Path.home()) / ".gemini/settings.json"


def _vscode() -> Path:
    return _application_folder("Code") / "User/mcp.json"


CLIENTS = (
    Client("claude-code", "Claude Code", _claude_code, "claude", wants_type=True),
    Client("claude-desktop", "Claude Desktop", _claude_desktop),
    Client("codex", "Codex", _codex, "codex", key="mcp_servers"),
    Client("cursor", "Cursor", _cursor, "cursor", wants_type=True),
    Client("gemini", "Gemini CLI", _gemini, "gemini"),
    Client("vscode", "VS Code", _vscode, "code", key="servers", wants_type=True),
)


def client_named(name: str) -> Client:
    for client in CLIENTS:
        if client.name == name.lower():
            return client
    names = ", ".join(client.name for client in CLIENTS)
    raise UsageError(f"there is no client {name!r}", f"choose from: {names}")
