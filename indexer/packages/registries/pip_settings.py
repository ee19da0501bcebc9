"""The indexes that pip and uv are configured with."""

import configparser
import netrc
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tomli
from platformdirs import site_config_dir, user_config_path

from indexer.errors import DocdeltaError
from indexer.packages.installed import project_folders
from indexer.packages.names import Wanted, normalise
from indexer.packages.registries.base import Endpoint, basic, origin_of, web_address
from indexer.text.decoding import decode_unicode

PUBLIC = "https://pypi.org/simple/"

_TRUE = ("1", "true", "yes", "on")


@dataclass(frozen=True)
class _Index:
    address: str
    folder: Path
    """A relative path starts here."""
    name: str = ""
    is_default: bool = False
    is_explicit: bool = False
    """It is asked only for the packages that name it."""
    is_flat: bool = False


def indexes_for(wanted: Wanted) -> list[Endpoint]:
    """Return the indexes to ask, in order. The default one comes last, since the others may be private."""
    folders, pip = project_folders(wanted), _pip_settings()
    uv_files = list(_uv_files(folders))
    known = [*_from_uv_variables(), *_from_pip(_pip_variables())]
    known += [index for folder, table in uv_files for index in _from_uv(table, folder)]
    known += _from_pip(pip)

    if wanted.index:
        chosen = [_Index(wanted.index, folders[0])]
    elif names := _assigned_indexes(wanted.name, folders):
        chosen = [index for index in known if index.name in names]
    else:
        chosen = [index for index in known if not index.is_default and not index.is_explicit]
        chosen.append(next((index for index in known if index.is_default), _Index(PUBLIC, folders[0])))
    if pip.get("no-index", "").lower() in _TRUE or any(table.get("no-index") for _, table in uv_files):
        chosen = [index for index in chosen if index.is_flat]
    endpoints = {endpoint.url: endpoint for endpoint in (_endpoint(index, known, pip) for index in chosen)}
    is_offline = os.environ.get("UV_OFFLINE", "").lower() in _TRUE
    usable = [endpoint for endpoint in endpoints.values() if endpoint.is_local or not is_offline]
    return sorted(usable, key=lambda endpoint: endpoint.url == PUBLIC)


def _endpoint(index: _Index, known: list[_Index], pip: dict[str, str]) -> Endpoint:
    slash = "" if index.is_flat else "/"
    if "://" not in index.address or index.address.startswith("file:"):
        path = index.folder / os.path.expanduser(index.address)  # noqa: PTH111 - Path's raises on `~x`
        url = index.address if index.address.startswith("file:") else path.absolute().as_uri()
        return Endpoint(url.rstrip("/") + slash, is_flat=index.is_flat)
    url = web_address(index.address, "an index of pip or uv")[0]
    login = next(filter(None, (_login(each, url) for each in (index, *known))), None) or _netrc_login(url)
    return Endpoint(
        url if index.is_flat else url.rstrip("/") + "/",
        basic(*login) if login else "",
        index.is_flat,
        certificates=pip.get("cert", ""),
        proxy=pip.get("proxy", ""),
    )


def _login(index: _Index, url: str) -> tuple[str, str] | None:
    """Return the credentials of an index, if it is at the origin of `url`."""
    if not index.address.startswith(("http://", "https://")):
        return None
    address, login = web_address(index.address, "an index of pip or uv")
    prefix = f"UV_INDEX_{re.sub(r'[^A-Z0-9]', '_', index.name.upper())}_"
    user, password = (os.environ.get(prefix + part, "") for part in ("USERNAME", "PASSWORD"))
    if origin_of(address) != origin_of(url):
        return None
    return login or ((user, password) if user or password else None)


def _netrc_login(url: str) -> tuple[str, str] | None:
    with suppress(OSError, ValueError, netrc.NetrcParseError):
        # The file's `default` entry is passed over, since a project may name any host as an index.
        if entry := netrc.netrc(os.environ.get("NETRC")).hosts.get(urlsplit(url).hostname or ""):
            return entry[0], entry[2]
    return None


def _read(path: Path) -> str:
    try:
        return decode_unicode(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return ""


def _unreadable(path: Path) -> DocdeltaError:
    """Going on without the file could send a private name to the public index."""
    return DocdeltaError(f"{path} cannot be parsed, so its indexes are not known", "correct the file")


def _pip_variables() -> dict[str, str]:
    return {
        name[4:].lower().replace("_", "-"): value
        for name, value in os.environ.items()
        if name.startswith("PIP_") and value
    }


def _pip_settings() -> dict[str, str]:
    """A later file overrides an earlier one, a command's section the global one, and a variable all."""
    sections: dict[str, dict[str, str]] = {"global": {}, "download": {}, "install": {}}
    for path in _pip_files():
        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(_read(path))
        except configparser.Error as error:
            raise _unreadable(path) from error
        for name in filter(parser.has_section, sections):
            sections[name] |= {key.replace("_", "-").lstrip("-"): value for key, value in parser.items(name)}
    return sections["global"] | sections["download"] | sections["install"] | _pip_variables()


def _pip_files() -> list[Path]:
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    folders = [*map(Path, site_config_dir("pip", False, multipath=True).split(os.pathsep)), Path("/etc")]
    if not (chosen and Path(chosen).exists()):
        folders += [Path.home() / ".pip", _xdg_home() / "pip", user_config_path("pip", False, roaming=True)]
    if environment := os.environ.get("VIRTUAL_ENV"):
        folders.append(Path(environment))
    files = [folder / ("pip.ini" if sys.platform == "win32" else "pip.conf") for folder in folders]
    return [*files, Path(chosen)] if chosen else files


def _xdg_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _from_pip(settings: dict[str, Any], folder: Path = Path()) -> Iterator[_Index]:
    """uv has these three settings too, with lists where pip has words."""

    def listed(key: str) -> list[str]:
        value = settings.get(key) or []
        return value.split() if isinstance(value, str) else list(map(str, value))

    yield from (_Index(address, folder, is_flat=True) for address in listed("find-links"))
    yield from (_Index(address, folder) for address in listed("extra-index-url"))
    yield from (_Index(address, folder, is_default=True) for address in listed("index-url"))


def _from_uv_variables() -> Iterator[_Index]:
    for variable in ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        for entry in os.environ.get(variable, "").split():
            named = re.fullmatch(r"([\w.-]+)=(.+)", entry)
            name, address = named.groups() if named else ("", entry)
            yield _Index(address, Path(), name, variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL"))


def _from_uv(table: dict[str, Any], folder: Path) -> Iterator[_Index]:
    for entry in _tables(table.get("index")):
        yield _Index(
            str(entry.get("url", "")),
            folder,
            str(entry.get("name", "")),
            is_default=bool(entry.get("default")) and not entry.get("explicit"),
            is_explicit=bool(entry.get("explicit")),
            is_flat=entry.get("format") == "flat",
        )
    for settings in (table, *_tables(table.get("pip"))):
        yield from _from_pip(settings, folder)


def _uv_files(folders: list[Path]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield each of uv's tables of settings with its folder, the one that counts most first."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        yield Path(chosen).parent, _toml(Path(chosen))
    elif os.environ.get("UV_NO_CONFIG", "").lower() not in _TRUE:
        for folder in folders:
            yield folder, _toml(folder / "uv.toml") or _uv_table(folder)
        for folder in (_xdg_home() / "uv", user_config_path("uv", False, roaming=True), Path("/etc/uv")):
            yield folder, _toml(folder / "uv.toml")


def _assigned_indexes(name: str, folders: list[Path]) -> set[str]:
    """Return the names of the indexes that the project's `tool.uv.sources` ties a package to."""
    return {
        str(source["index"])
        for folder in folders
        for sources in _tables(_uv_table(folder).get("sources"))
        for package, entry in sources.items()
        if normalise("pypi", package) == name
        for source in _tables(entry)
        if "index" in source
    }


def _uv_table(folder: Path) -> dict[str, Any]:
    tools = _tables(_toml(folder / "pyproject.toml").get("tool"))
    return next((table for tool in tools for table in _tables(tool.get("uv"))), {})


def _tables(value: object) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomli.loads(_read(path))
    except tomli.TOMLDecodeError as error:
        raise _unreadable(path) from error
