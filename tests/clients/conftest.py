import pytest

_PLACES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "LOCALAPPDATA")


@pytest.fixture(autouse=True)
def user(tmp_path_factory, monkeypatch):
    """The home directory of a user who has no client, so that no real settings are touched."""
    path = tmp_path_factory.mktemp("user")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(path / ".config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(path / ".local/share"))
    monkeypatch.setenv("APPDATA", str(path / "AppData/Roaming"))
    monkeypatch.setenv("PATH", str(path / "bin"))
    for name in _PLACES:
        monkeypatch.delenv(name, raising=False)
    return path
