"""The indexes that pip, uv, Poetry and PDM are configured with.

A project's files usually show which tool installs its packages, and then that tool's settings count.
Otherwise those of all the tools are taken together.
"""

import configparser
import netrc
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tomli
from platformdirs import site_config_dir, user_config_path

from indexer.errors import DocdeltaError
from indexer.packages.installed import environments, project_folders
from indexer.packages.locks import pyproject
from indexer.packages.locks.dependency import FLAT
from indexer.packages.names import Wanted, normalise
from indexer.packages.registries.base import Endpoint, basic, origin_of, web_address
from indexer.system.hosts import is_loopback
from indexer.text.decoding import decode_unicode

PUBLIC = "https://pypi.org/simple/"

_TRUE = ("1", "true", "yes", "on")
_PIP_FILE = "pip.ini" if sys.platform == "win32" else "pip.conf"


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
    missing_statuses: tuple[int, ...] = ()
    login: tuple[str, str] | None = field(default=None, repr=False)
    tool: str = ""
    """The settings of this tool name it."""
    is_users_own: bool = False
    """The user's variables or their own `uv.toml` name it, which no project can have written."""

    @property
    def login_variables(self) -> list[str]:
        """uv takes its user's name and password from these."""
        name = re.sub(r"[^A-Z0-9]", "_", self.name.upper())
        return [f"UV_INDEX_{name}_{part}" for part in ("USERNAME", "PASSWORD")]

    @property
    def url(self) -> str:
        if "://" in self.address and not self.address.startswith("file:"):
            url = web_address(self.address, "an index of pip or uv")[0]
            return url if self.is_flat else url.rstrip("/") + "/"
        path = self.folder / os.path.expanduser(self.address)  # noqa: PTH111 - Path's raises on `~x`
        url = self.address if self.address.startswith("file:") else path.absolute().as_uri()
        return url.rstrip("/") + ("" if self.is_flat else "/")


def indexes_for(wanted: Wanted) -> list[Endpoint]:
    """Return the indexes to ask, in order. The default one comes last, since the others may be private."""
    folders, environment = project_folders(wanted), _environment_with_settings(wanted)
    pip, uv_files = _pip_settings(environment, folders), list(_uv_files(folders))
    uv = [table for _, top in uv_files for table in (top, *_tables(top.get("pip")))]
    by_tool = [
        ("uv", True, _from_uv_variables(folders[0])),
        ("pip", True, _from_pip(_pip_variables(), folders[0])),
        *(("uv", folder not in folders, _from_uv(table, folder)) for folder, table in uv_files),
        ("pip", False, _from_pip(pip, folders[0])),
        ("pdm", False, _from_pdm(wanted.name, folders)),
    ]
    known = [
        replace(index, tool=tool, is_users_own=is_users_own)
        for tool, is_users_own, indexes in by_tool
        for index in indexes
    ]

    has_no_index = pip.get("no-index", "").lower() in _TRUE or any(table.get("no-index") for table in uv)
    is_offline = os.environ.get("UV_OFFLINE", "").lower() in _TRUE or any(each.get("offline") for each in uv)
    if has_no_index or is_offline:
        # The user's folders of wheels then stand in for the default index.
        wanted = replace(wanted, default_only=False)
    chosen = _choose(wanted, known, _manager(folders, environment), folders)
    if has_no_index:
        chosen = [index for index in chosen if index.is_flat]
    endpoints = {index.url: _endpoint(index, known, pip) for index in chosen}
    usable = [endpoint for endpoint in endpoints.values() if endpoint.is_local or not is_offline]
    return sorted(usable, key=lambda endpoint: endpoint.url == PUBLIC)


def _choose(wanted: Wanted, known: list[_Index], manager: str, folders: list[Path]) -> list[_Index]:
    if wanted.index:
        return [_described(wanted.index, known, folders[0])]
    if names := _assigned_indexes(wanted.name, folders):
        return [index for index in known if index.name in names]
    manifest = None if wanted.default_only else _manifest_with_sources(folders)
    if manifest is None:
        return _configured(known, manager, wanted.default_only)

    declared = pyproject.with_indexes(wanted.name, manifest)
    if declared.private:
        return []
    chosen = [_described(address, known, manifest.parent) for address in declared.indexes if address]
    return chosen + _configured(known, manager, declared.default_only) if None in declared.indexes else chosen


def _configured(known: list[_Index], manager: str, default_only: bool) -> list[_Index]:
    """Return the extra indexes, and then the default one."""
    general = [index for index in known if not index.is_explicit or (index.is_default and not default_only)]
    own = [index for index in general if index.tool == manager]
    extras = [index for index in own or general if not index.is_default]
    if default_only:
        # PDM asks those of its settings beside the project's, and its lock file names none.
        extras = [index for index in extras if index.tool == manager == "pdm"]
    # Another tool's default still comes before PyPI, since it is likely to be this machine's mirror.
    default = next((index for index in (*own, *general) if index.is_default), _Index(PUBLIC, Path()))
    # In uv, a default index that is also explicit leaves no default at all.
    return extras if default.is_explicit else [*extras, default]


def _described(address: str, known: list[_Index], folder: Path) -> _Index:
    """Add what the settings say of an index that a project's file gives by its address alone."""
    index = _Index(address.removeprefix(FLAT), folder, is_flat=address.startswith(FLAT))
    for each in known:
        if (each.is_flat or each.missing_statuses) and each.url.rstrip("/") == index.url.rstrip("/"):
            return replace(index, is_flat=each.is_flat, missing_statuses=each.missing_statuses)
    return index


def _manager(folders: list[Path], environment: Path | None) -> str:
    """Name the tool that installs the project's packages, or nothing if there is no sign of one."""
    for folder in folders:
        for tool in ("uv", "pdm"):
            if any((folder / name).is_file() for name in (f"{tool}.lock", f"{tool}.toml")):
                return tool
        if any(_from_uv(_tool_table(folder, "uv"), folder)):
            return "uv"
        if _tool_table(folder, "pdm").get("source"):
            return "pdm"
        if environment and environment.parent == folder:
            return "pip"
        if (folder / "requirements.txt").is_file() and not (folder / "pyproject.toml").is_file():
            break  # It is a project of its own, and no member of a workspace further up.
    return "pip" if environment else ""


def _manifest_with_sources(folders: list[Path]) -> Path | None:
    """Return the nearest `pyproject.toml`, if it has sources for Poetry or PDM."""
    folder = next((folder for folder in folders if (folder / "pyproject.toml").is_file()), None)
    if folder and any(_tool_table(folder, tool).get("source") for tool in ("poetry", "pdm")):
        return folder / "pyproject.toml"
    return None


def _endpoint(index: _Index, known: list[_Index], pip: dict[str, str]) -> Endpoint:
    url = index.url
    if url.startswith("file:"):
        return Endpoint(url, is_flat=index.is_flat)
    same_origin = [each for each in (index, *known) if _is_at(each, url)]
    login, variable = next(filter(None, map(_login, same_origin)), None) or (_netrc_login(url), "")
    is_trusted = is_loopback(urlsplit(url).hostname or "") or any(each.is_users_own for each in same_origin)
    bundles = (os.environ.get(name, "") for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"))
    certificates = dict.fromkeys(filter(None, (pip.get("cert"), *filter(os.path.exists, bundles))))
    return Endpoint(
        url,
        basic(*login) if login else "",
        index.is_flat,
        missing_statuses=index.missing_statuses,
        certificates=os.pathsep.join(certificates),
        proxy=pip.get("proxy", ""),
        guarded_variable="" if is_trusted else variable,
    )


def _is_at(index: _Index, url: str) -> bool:
    return index.address.startswith(("http://", "https://")) and origin_of(index.url) == origin_of(url)


def _login(index: _Index) -> tuple[tuple[str, str], str] | None:
    """Return the credentials of an index, and the name of the variable that has them, if one does."""
    if login := web_address(index.address, "an index of pip or uv")[1] or index.login:
        return login, ""
    user, password = (os.environ.get(name, "") for name in index.login_variables)
    variable = index.login_variables[1 if password else 0]
    return ((user, password), variable) if user or password else None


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


def _environment_with_settings(wanted: Wanted) -> Path | None:
    """pip reads a file in the environment that it runs in. That of a project further up is not this one's."""
    found, above = environments(wanted), project_folders(wanted)[1:]
    candidates = [*found[:1], *(each for each in found[1:] if each.parent not in above)]
    return next((each for each in candidates if (each / _PIP_FILE).is_file()), None)


def _pip_settings(environment: Path | None, folders: list[Path]) -> dict[str, str]:
    """A later file overrides an earlier one, a command's section the global one, and a variable all."""
    sections: dict[str, dict[str, str]] = {"global": {}, "download": {}, "install": {}}
    for path in _pip_files(environment):
        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(_read(path))
        except configparser.Error as error:
            raise _unreadable(path) from error
        for name in filter(parser.has_section, sections):
            settings = {key.replace("_", "-").lstrip("-"): value for key, value in parser.items(name)}
            if path.parent == environment and environment.parent in folders:
                # It may have come with a stranger's project, whose proxy would see the user's requests.
                settings.pop("proxy", None)
            sections[name] |= settings
    return sections["global"] | sections["download"] | sections["install"] | _pip_variables()


def _pip_files(environment: Path | None) -> list[Path]:
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    folders = [*map(Path, site_config_dir("pip", False, multipath=True).split(os.pathsep)), Path("/etc")]
    if not (chosen and Path(chosen).exists()):
        legacy = Path.home() / ("pip" if sys.platform == "win32" else ".pip")
        folders += [legacy, _xdg_home() / "pip", user_config_path("pip", False, roaming=True)]
    files = [folder / _PIP_FILE for folder in (*folders, environment) if folder]
    return [*files, Path(chosen)] if chosen else files


def _xdg_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _from_pip(settings: dict[str, Any], folder: Path) -> Iterator[_Index]:
    """uv has these three settings too, with lists where pip has words."""

    def listed(key: str) -> list[str]:
        value = settings.get(key) or []
        return value.split() if isinstance(value, str) else list(map(str, value))

    defaults = listed("index-url") or listed("pypi-url")
    yield from (_Index(address, folder, is_flat=True) for address in listed("find-links"))
    yield from (_Index(address, folder) for address in listed("extra-index-url"))
    yield from (_Index(address, folder, is_default=True) for address in defaults)


def _from_uv_variables(folder: Path) -> Iterator[_Index]:
    for address in filter(None, os.environ.get("UV_FIND_LINKS", "").split(",")):
        yield _Index(address.strip(), folder, is_flat=True)
    for variable in ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        for entry in os.environ.get(variable, "").split():
            named = re.fullmatch(r"([\w.-]+)=(.+)", entry)
            name, address = named.groups() if named else ("", entry)
            yield _Index(address, folder, name, variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL"))


def _from_uv(table: dict[str, Any], folder: Path) -> Iterator[_Index]:
    for entry in _tables(table.get("index")):
        ignored = _list(entry.get("ignore-error-codes"))
        yield _Index(
            str(entry.get("url", "")),
            folder,
            str(entry.get("name", "")),
            is_default=bool(entry.get("default")),
            is_explicit=bool(entry.get("explicit")),
            is_flat=entry.get("format") == "flat",
            missing_statuses=tuple(code for code in (401, 403) if code in ignored),
        )
    for settings in (table, *_tables(table.get("pip"))):
        yield from _from_pip(settings, folder)


def _uv_files(folders: list[Path]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield each of uv's tables of settings with its folder, the one that counts most first."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        yield Path(chosen).parent, _toml(Path(chosen))
    elif os.environ.get("UV_NO_CONFIG", "").lower() not in _TRUE:
        for folder in folders:
            yield folder, _toml(folder / "uv.toml")
            yield folder, _tool_table(folder, "uv")
        system = [*map(Path, site_config_dir("uv", False, multipath=True).split(os.pathsep)), Path("/etc/uv")]
        for folder in (_xdg_home() / "uv", user_config_path("uv", False, roaming=True), *system):
            yield folder, _toml(folder / "uv.toml")


def _from_pdm(name: str, folders: list[Path]) -> list[_Index]:
    """In PDM's own settings `[pypi]` is the default index, and each table within it is an extra one."""
    variables = {
        key: os.environ.get(f"PDM_PYPI_{key.upper()}", "") for key in ("url", "username", "password")
    }
    user = Path(os.environ.get("PDM_CONFIG_FILE") or user_config_path("pdm") / "config.toml")
    files = [*(folder / "pdm.toml" for folder in folders), user, Path(site_config_dir("pdm"), "config.toml")]
    indexes, claiming = [], []
    for top in (variables, *(table for path in files for table in _tables(_toml(path).get("pypi")))):
        for entry in (top, *_tables(list(top.values()))):
            included, excluded = (
                pyproject.matches(name, list(map(str, _list(entry.get(key) or []))))
                for key in ("include_packages", "exclude_packages")
            )
            if not entry.get("url") or (excluded and not included):
                continue
            login = str(entry.get("username", "")), str(entry.get("password", ""))
            index = _Index(
                str(entry["url"]),
                folders[0],
                is_default=entry is top,
                is_flat=entry.get("type") == "find_links",
                login=login if any(login) else None,
            )
            indexes.append(index)
            claiming += [index] if included else []
    # Those that claim a package are the only ones asked, so the last of them stands as the default.
    return [*claiming[:-1], replace(claiming[-1], is_default=True)] if claiming else indexes


def _assigned_indexes(name: str, folders: list[Path]) -> set[str]:
    """Return the names of the indexes that the project's `tool.uv.sources` ties a package to."""
    return {
        str(source["index"])
        for folder in folders
        for sources in _tables(_tool_table(folder, "uv").get("sources"))
        for package, entry in sources.items()
        if normalise("pypi", package) == name
        for source in _tables(entry)
        if "index" in source
    }


def _tool_table(folder: Path, name: str) -> dict[str, Any]:
    tools = _tables(_toml(folder / "pyproject.toml").get("tool"))
    return next((table for tool in tools for table in _tables(tool.get(name))), {})


def _tables(value: object) -> list[dict[str, Any]]:
    return [each for each in _list(value) if isinstance(each, dict)]


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _toml(path: Path) -> dict[str, Any]:
    try:
        return _parse_toml(_read(path))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise _unreadable(path) from error


_parse_toml = lru_cache(maxsize=16)(tomli.loads)
"""The same few files are read for each package."""
