"""Read the settings of npm, pnpm, Yarn and Bun, and give them all the names that they have in `.npmrc`.

Those are `registry` and `@scope:registry` for addresses, and `//host/path/:_authToken` or the like for
credentials. As in pnpm, `//host/path/:@scope:_authToken` is for one scope's packages alone.
"""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from indexer.errors import UsageError
from indexer.packages.locks.files import read_toml, read_yaml
from indexer.packages.metadata import read_package_json
from indexer.text.decoding import decode_unicode

PUBLIC = "https://registry.npmjs.org/"

_VARIABLE = re.compile(r"\$\{(?P<name>[^${}?:-]+)(?:\?|(?P<colon>:?)-(?P<fallback>[^{}]*))?\}")
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_FILES = {"pnpm-workspace.yaml": "pnpm", ".yarnrc": "yarn1", ".yarnrc.yml": "yarn", "bunfig.toml": "bun"}

_T = TypeVar("_T")


@dataclass(frozen=True)
class Setting:
    written: str
    is_projects: bool = False
    """A project may be a stranger's, so it may not send the user's variables wherever it likes."""
    counts_as: str = ""
    """If a project chose where the user's own credential goes, it is guarded as this variable would be."""

    @property
    def value(self) -> str:
        return _expand(self.written)

    @property
    def variables(self) -> list[str]:
        """These are the user's variables whose values it has."""
        named = [match["name"] for match in _VARIABLE.finditer(self.written) if os.environ.get(match["name"])]
        return named or ([self.counts_as] if self.counts_as else [])

    @property
    def is_one_variable(self) -> bool:
        return bool(self.variables and _VARIABLE.fullmatch(self.written.rstrip("/")))


Layer = dict[str, Setting]
"""These are the settings of one file, or of one tool's variables."""


def read_layers(folders: list[Path]) -> list[Layer]:
    """Return the settings that apply in the first of `folders`. Each layer overrides those before it."""
    if managers := _managers(folders):
        return _layers(folders, managers)
    # Nothing says which tool the user prefers, so a registry that is set for any of them counts, npm's first.
    others = [
        {key: setting for key, setting in layer.items() if not _is_public(setting)}
        for layer in _layers(folders, set(_FILES.values()))
    ]
    return others + _layers(folders, {"npm"})


def _managers(folders: list[Path]) -> set[str]:
    """Return the tools that the project uses. `yarn` is Yarn 2 or later, and `pnpm11` is 11 or later."""
    configured: set[str] = set()
    home = Path.home()
    for folder in folders:
        if folder == home:
            break
        declared = read_package_json(_text(folder / "package.json")).get("packageManager")
        if match := re.match(r"(npm|pnpm|yarn|bun)@(\d+)", str(declared)):
            name, major = match[1], int(match[2])
            if name == "pnpm" and major >= 11:
                return {"pnpm", "pnpm11"}
            return {"yarn1" if name == "yarn" and major == 1 else name}
        configured |= {manager for name, manager in _FILES.items() if _exists(folder, name)}
        if locked := {manager for name, manager in _LOCKS.items() if _exists(folder, name)}:
            if "yarn" in locked and "__metadata" not in _text(folder / "yarn.lock", 1000):
                # Yarn 1 wrote it, but a later Yarn takes it over if the project is set up for one.
                return locked - {"yarn"} | {"yarn1"} | configured & {"yarn"}
            return locked
        if _exists(folder, "package-lock.json") or _exists(folder, "npm-shrinkwrap.json"):
            return configured | {"npm"}
    return configured


def _layers(folders: list[Path], managers: set[str]) -> list[Layer]:
    """Every tool builds on npm's settings. Its own stand where the tool itself ranks them."""
    home = Path.home()
    project = [folder for folder in reversed(folders) if folder != home]
    npm = _variables("npm_config_")
    user_file = Path(npm.get("userconfig") or home / ".npmrc")

    def read(
        manager: str, reader: Callable[[Path], dict[str, str]], *own: Path, name: str = ""
    ) -> list[Layer]:
        """Read the user's own files, and then the project's files of that name."""
        if manager != "npm" and manager not in managers:
            return []
        found = [folder / name for folder in project if name and _exists(folder, name)]
        return [
            *(_layer(reader(path)) for path in own if _exists(path.parent, path.name)),
            *(_layer(reader(path), is_projects=True) for path in found if path != user_file),
        ]

    pnpm = _pnpm_folder()
    pnpm_auth = read("pnpm", _npmrc, pnpm / "auth.ini")
    # From version 11, which brought `auth.ini`, pnpm does not let npm's variables override its files.
    is_new_pnpm = bool(pnpm_auth) or "pnpm11" in managers
    yarnrc = read("yarn1", _yarnrc, home / ".yarnrc", name=".yarnrc")
    bun_files = (home / ".bunfig.toml", Path(os.environ.get("XDG_CONFIG_HOME") or home, ".bunfig.toml"))
    layers = [
        _layer(npm if is_new_pnpm else {}),
        *yarnrc,
        *read("npm", _npmrc, _global_npmrc(npm)),
        *read("pnpm", _npmrc, pnpm / "rc"),
        *read("npm", _npmrc, user_file),
        *pnpm_auth,
        *read("npm", _npmrc, name=".npmrc"),
        *read("bun", _bunfig, *bun_files, name="bunfig.toml"),
        _layer(_variables("yarn_") if "yarn1" in managers else {}),
        _layer({} if is_new_pnpm else npm),
        *({"registry": layer["--registry"]} for layer in yarnrc if "--registry" in layer),
        *read("pnpm", _pnpm_yaml, pnpm / "config.yaml", name="pnpm-workspace.yaml"),
        _layer(_pnpm_variables() if "pnpm" in managers else {}),
    ]
    if "bun" in managers:
        layers += _bun_variables(layers)
    if "yarn" in managers:
        name = os.environ.get("YARN_RC_FILENAME") or ".yarnrc.yml"
        layers = _with_yarn(layers, read("yarn", _yarnrc_yml, home / name, name=name))
    return layers


def merged(layers: Iterable[Layer]) -> Layer:
    return {key: setting for layer in layers for key, setting in layer.items()}


def key_prefix(address: str, scope: str = "") -> str:
    """Return what stands before `_authToken` in the name of a registry's credential."""
    place = re.sub(r"^(?:\w+:)?//(?:[^/]*@)?", "", _canonical(address).strip()).rstrip("/")
    return f"//{place}/:{scope}:" if scope else f"//{place}/:"


def _layer(found: Mapping[str, str], *, is_projects: bool = False) -> Layer:
    return {_expand(key): Setting(_canonical(written), is_projects) for key, written in found.items()}


def _canonical(text: str) -> str:
    """Yarn has a name of its own for the public registry."""
    return re.sub(r"(?<=//)registry\.yarnpkg\.com(?![\w.:-])", "registry.npmjs.org", text)


def _is_public(setting: Setting) -> bool:
    return key_prefix(setting.value) == key_prefix(PUBLIC)


def _bound(credentials: Layer, address: Setting, scope: str, variable: str) -> Layer:
    """Tie credentials that name no registry to the one that their tool would send them to."""
    return {
        key_prefix(address.value, scope) + key: (
            replace(setting, is_projects=True, counts_as=variable)
            if address.is_projects and not setting.is_projects
            else setting
        )
        for key, setting in credentials.items()
    }


def _expand(text: str) -> str:
    """`${A-b}` is `b` if `A` is not set, and `${A:-b}` also if it is empty."""

    def value(match: re.Match[str]) -> str:
        found = os.environ.get(match["name"])
        return (match["fallback"] or "") if found is None or (match["colon"] and not found) else found

    return _VARIABLE.sub(value, text)


def _variables(prefix: str) -> dict[str, str]:
    names = [name for name in os.environ if name.lower().startswith(prefix) and os.environ[name]]
    return {_key_of_variable(name[len(prefix) :]): os.environ[name] for name in names}


def _key_of_variable(name: str) -> str:
    return name if name.startswith(("//", "@")) else re.sub(r"(?<!^)_", "-", name.lower())


def _exists(folder: Path, name: str) -> bool:
    return os.path.isfile(f"{folder}{os.sep}{name}")  # noqa: PTH113 - this runs often, and Path is slow


def _text(path: Path, limit: int = -1) -> str:
    if not _exists(path.parent, path.name):
        return ""
    with path.open("rb") as file:
        return decode_unicode(file.read(limit))


def _parsed(path: Path, reader: Callable[[Path, Any], Any], kind: type[_T]) -> _T:
    """Each package asks for the same files, so they are parsed again only when they change."""
    found: _T = _parse(path, reader, kind, path.read_bytes())  # type: ignore[arg-type]
    return found


@lru_cache(maxsize=32)
def _parse(path: Path, reader: Callable[[Path, Any], Any], kind: type, _content: bytes) -> Any:
    return reader(path, kind)


def _present(found: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in found.items() if value}


# npm


def _global_npmrc(variables: dict[str, str]) -> Path:
    if "globalconfig" in variables:
        return Path(variables["globalconfig"])
    node = Path(shutil.which("node") or "/usr/local/bin/node").resolve()
    return Path(variables.get("prefix") or node.parent.parent, "etc", "npmrc")


def _npmrc(path: Path) -> dict[str, str]:
    settings: dict[str, str] = {}
    for line in _text(path).splitlines():
        if match := re.match(r"""\s*["']?([^;#="'\s]+)["']?\s*=\s*(?:"(.*)"|'(.*)'|([^;#]*))""", line):
            key, value = match[1].removesuffix("[]"), (match[2] or match[3] or match[4] or "").strip()
            is_further_item = match[1].endswith("[]") and key in settings
            settings[key] = f"{settings[key]},{value}" if is_further_item else value
    return settings


# pnpm


class _PnpmRegistry(Struct):
    scopes: list[str] = []


class _PnpmLogin(Struct, rename="camel"):
    auth_token: str = ""


_PnpmLogins = dict[str, dict[str, _PnpmLogin]]
"""They are listed by address, and then by scope. `@` stands for all packages."""


class _PnpmFile(Struct, rename="camel"):
    registry: str = ""
    registries: dict[str, str | _PnpmRegistry] = {}
    """It has an address for each scope and for `default`, or else the scopes of each address."""
    logins: _PnpmLogins = msgspec.field(default_factory=dict, name="_auth")
    offline: str = ""
    https_proxy: str = ""
    http_proxy: str = ""
    no_proxy: str | list[str] = ""


def _pnpm_folder() -> Path:
    if chosen := os.environ.get("PNPM_CONFIG_HOME"):
        return Path(chosen)
    if configs := os.environ.get("XDG_CONFIG_HOME"):
        return Path(configs, "pnpm")
    places = {"darwin": "Library/Preferences/pnpm", "win32": "AppData/Local/pnpm/config"}
    return Path.home() / places.get(sys.platform, ".config/pnpm")


def _pnpm_yaml(path: Path) -> dict[str, str]:
    file = _parsed(path, read_yaml, _PnpmFile)
    routes: dict[str, str] = {}
    for key, entry in file.registries.items():
        routes |= {key: entry} if isinstance(entry, str) else dict.fromkeys(entry.scopes, key)
    plain = {
        "registry": file.registry,
        "offline": file.offline,
        "https-proxy": file.https_proxy,
        "proxy": file.http_proxy,
        "noproxy": file.no_proxy if isinstance(file.no_proxy, str) else ",".join(file.no_proxy),
    }
    return _pnpm_routes(routes) | _pnpm_tokens(file.logins) | _present(plain)


def _pnpm_variables() -> dict[str, str]:
    found = _variables("pnpm_config_")
    try:
        logins = msgspec.json.decode(found.pop("_auth", "{}"), type=_PnpmLogins)
    except msgspec.DecodeError as error:
        raise UsageError("pnpm_config__auth is not as pnpm takes it", "correct it") from error
    routes = {scope: address for address, scopes in logins.items() for scope in scopes}
    return _pnpm_routes(routes) | _pnpm_tokens(logins) | found


def _pnpm_routes(routes: dict[str, str]) -> dict[str, str]:
    return {
        "registry" if scope in ("@", "default") else f"{scope}:registry": address
        for scope, address in routes.items()
    }


def _pnpm_tokens(logins: _PnpmLogins) -> dict[str, str]:
    return {
        key_prefix(address, "" if scope == "@" else scope) + "_authToken": login.auth_token
        for address, scopes in logins.items()
        for scope, login in scopes.items()
    }


# Yarn


class _YarnRegistry(Struct, rename="camel"):
    npm_registry_server: str = ""
    npm_auth_token: str = ""
    npm_auth_ident: str = ""

    def settings(self, prefix: str) -> dict[str, str]:
        named = {
            "registry": self.npm_registry_server,
            "_authToken": self.npm_auth_token,
            "_auth": self.npm_auth_ident,
        }
        return {prefix + key: value for key, value in _present(named).items()}


class _YarnFile(_YarnRegistry):
    npm_scopes: dict[str, _YarnRegistry] = {}
    npm_registries: dict[str, _YarnRegistry] = {}
    https_proxy: str = ""
    http_proxy: str = ""
    https_ca_file_path: str = ""
    ca_file_path: str = ""
    enable_network: str = ""

    def all_settings(self) -> dict[str, str]:
        """The credentials at the top and those of a scope are not yet tied to an address."""
        found = self.settings("") | _present(
            {
                "https-proxy": self.https_proxy,
                "proxy": self.http_proxy,
                "cafile": self.https_ca_file_path or self.ca_file_path,
                "offline": "true" if self.enable_network in ("false", "0") else "",
            }
        )
        for scope, entry in self.npm_scopes.items():
            found |= entry.settings(f"@{scope}:")
        for address, entry in self.npm_registries.items():
            found |= entry.settings(key_prefix(_expand(address)))
        return found


def _yarnrc(path: Path) -> dict[str, str]:
    """Yarn 1 has a name and a value on each line. A name such as `--registry` adds an option to commands."""
    pairs = re.findall(r"""^("[^"\n]+"|[^\s"#]+?):?[ \t]+("[^"\n]*"|[^\s"]+)""", _text(path), re.MULTILINE)
    return {re.sub(r"^--(?:install|\*)\.", "--", key.strip('"')): value.strip('"') for key, value in pairs}


def _yarnrc_yml(path: Path) -> dict[str, str]:
    return _parsed(path, read_yaml, _YarnFile).all_settings()


def _with_yarn(npm: list[Layer], files: list[Layer]) -> list[Layer]:
    """Yarn 2 and later don't read npm's settings, so those only fill in for what Yarn's leave open."""
    variables = {key.replace("-", "_"): value for key, value in _variables("yarn_").items()}
    plain = [field.name for field in msgspec.structs.fields(_YarnFile) if field.type is str]
    chosen = msgspec.structs.replace(_YarnFile(), **{name: variables.get(name, "") for name in plain})
    layers = [*files, _layer(chosen.all_settings())]
    yarn = merged(layers)

    default = yarn.get("registry", Setting(PUBLIC))
    # A scope that has credentials and no address is at the public registry, whatever the default is.
    scopes = {key.partition(":")[0] for key in yarn if key.startswith("@")}
    routes = {scope: yarn.get(f"{scope}:registry", Setting(PUBLIC)) for scope in scopes}
    if not _is_public(default):
        npm = [{key: each for key, each in layer.items() if not key.endswith(":registry")} for layer in npm]
        npm.append({f"{scope}:registry": address for scope, address in routes.items()})
    general: Layer = {}
    scoped: Layer = {}
    for scope, address in [("", default), *routes.items()]:
        for key, variable in {"_authToken": "YARN_NPM_AUTH_TOKEN", "_auth": "YARN_NPM_AUTH_IDENT"}.items():
            if key in yarn:
                general |= _bound({key: yarn[key]}, address, "", variable)
            if f"{scope}:{key}" in yarn:
                scoped |= _bound({key: yarn[f"{scope}:{key}"]}, address, scope, variable)
    return [*npm, general, *layers, scoped]


# Bun


class _BunRegistry(Struct):
    url: str = ""
    token: str = ""
    username: str = ""
    password: str = ""


class _BunInstall(Struct):
    registry: str | _BunRegistry = ""
    scopes: dict[str, str | _BunRegistry] = {}


class _BunFile(Struct):
    install: _BunInstall = msgspec.field(default_factory=_BunInstall)


def _bunfig(path: Path) -> dict[str, str]:
    install = _parsed(path, read_toml, _BunFile).install
    entries = {"": install.registry} | {"@" + name.lstrip("@"): each for name, each in install.scopes.items()}
    found: dict[str, str] = {}
    for scope, entry in entries.items():
        fields = msgspec.structs.astuple(_BunRegistry(entry) if isinstance(entry, str) else entry)
        url, token, username, password = (re.sub(r"^\$(\w+)$", r"${\1}", each) for each in fields)
        if url:
            found[f"{scope}:registry" if scope else "registry"] = url
        prefix = key_prefix(_expand(url or found.get("registry", PUBLIC)), scope)
        login = f"{username}:{password}" if username else ""
        found |= _present({prefix + "_authToken": token, prefix + "_auth": login})
    return found


def _bun_variables(before: list[Layer]) -> list[Layer]:
    layer = _layer(_present({"registry": os.environ.get("BUN_CONFIG_REGISTRY", "")}))
    address = merged([*before, layer]).get("registry", Setting(PUBLIC))
    for variable in ("BUN_CONFIG_TOKEN", "NPM_CONFIG_TOKEN", "npm_config_token"):
        if token := os.environ.get(variable):
            return [layer, _bound({"_authToken": Setting(token)}, address, "", variable)]
    return [layer]
