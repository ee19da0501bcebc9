"""The registries that npm is configured with. pnpm and the first Yarn read the same files."""

import os
import re
import shutil
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from indexer.errors import Refused
from indexer.packages.installed import project_folders
from indexer.packages.names import Wanted
from indexer.packages.registries.base import Endpoint, basic, web_address
from indexer.text.decoding import decode_unicode

PUBLIC = "https://registry.npmjs.org/"

_VARIABLE = re.compile(r"\$\{([^${}?]+)\??\}")
_ALWAYS_TRUSTED = ("registry.npmjs.org", "npm.pkg.github.com", "localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class _Setting:
    written: str
    is_projects: bool = False
    """A project may be a stranger's, so it may not send the user's variables wherever it likes."""

    @property
    def value(self) -> str:
        return _expand(self.written)


class NpmSettings:
    def __init__(self, wanted: Wanted) -> None:
        variables = {
            _key_of_variable(name[len("npm_config_") :]): value
            for name, value in os.environ.items()
            if name.lower().startswith("npm_config_") and value
        }
        user = Path(variables.get("userconfig") or Path.home() / ".npmrc")
        own = _read(_global_file(variables)) | _read(user)
        self._settings = {key: _Setting(value) for key, value in own.items()}
        for folder in reversed(project_folders(wanted)):
            if folder != Path.home() and folder / ".npmrc" != user:
                found = _read(folder / ".npmrc")
                self._settings |= {key: _Setting(value, is_projects=True) for key, value in found.items()}
        self._settings |= {key: _Setting(value) for key, value in variables.items()}
        named = " ".join(f"{key} {_expand(value)}" for key, value in (own | variables).items())
        self._trusted = {*_ALWAYS_TRUSTED, *re.findall(r"//(?:[^/\s@]*@)?([\w.-]+)", named)}

    @property
    def is_offline(self) -> bool:
        return self._value("offline") == "true"

    def registry(self, name: str = "", address: str | None = None) -> Endpoint:
        """Return the registry at `address`, or else that of a package's scope, or else the default one."""
        scoped = self._settings.get(f"{name.partition('/')[0]}:registry") if name.startswith("@") else None
        setting = (
            _Setting(address) if address else scoped or self._settings.get("registry") or _Setting(PUBLIC)
        )
        url, login = web_address(address or setting.value, "a registry of npm")
        url = url.rstrip("/") + "/"
        if _VARIABLE.fullmatch(setting.written.rstrip("/")):  # The user chose the whole address.
            self._trusted.add(urlsplit(url).hostname or "")
        if variable := self._withheld(setting, url):
            raise Refused(f"the project's .npmrc puts {variable} in a registry's address", _allow(variable))
        proxy = self._own_value("https-proxy") or self._own_value("proxy")
        endpoint = Endpoint(
            url,
            basic(*login) if login else "",
            certificates=self._own_value("cafile"),
            proxy=proxy if "://" in proxy else "",
        )
        return endpoint if login else self.signed_in(endpoint, url)

    def signed_in(self, endpoint: Endpoint, url: str) -> Endpoint:
        """Give an endpoint the credentials that are set for `url`, or for the nearest folder above it."""
        parts = urlsplit(url)
        steps = f"//{parts.netloc}{parts.path}".split("/")
        above = ["/".join(steps[:end]) for end in range(len(steps) - 1, 2, -1)]
        for prefix in (start + end for start in above for end in ("/:", ":")):
            found = {
                key: self._settings[prefix + key]
                for key in ("_authToken", "_auth", "username", "_password")
                if prefix + key in self._settings
            }
            for setting in found.values():
                if variable := self._withheld(setting, url):
                    return replace(endpoint, advice=_allow(variable))
            if header := _authorization({key: setting.value for key, setting in found.items()}):
                return replace(endpoint, authorization=header)
        return endpoint

    def _withheld(self, setting: _Setting, url: str) -> str | None:
        """Return a variable that the project's file would send to a host which the user has not named."""
        host = urlsplit(url).hostname or ""
        if setting.is_projects and host not in self._trusted:
            for variable in _VARIABLE.findall(setting.written):
                if host not in os.environ.get(f"{variable}_HOSTS", "").lower().replace(",", " ").split():
                    return str(variable)
        return None

    def _value(self, key: str) -> str:
        return self._settings[key].value if key in self._settings else ""

    def _own_value(self, key: str) -> str:
        """A project may not choose who can read the user's credentials on their way."""
        return "" if key in self._settings and self._settings[key].is_projects else self._value(key)


def _allow(variable: str) -> str:
    return f"if {variable} is meant for it, add the registry's host to {variable}_HOSTS"


def _authorization(found: dict[str, str]) -> str:
    if found.get("_authToken"):
        return f"Bearer {found['_authToken']}"
    if found.get("_auth"):
        return f"Basic {found['_auth']}"
    with suppress(KeyError, ValueError):
        return basic(found["username"], b64decode(found["_password"]).decode())
    return ""


def _expand(text: str) -> str:
    return _VARIABLE.sub(lambda match: os.environ.get(match[1], ""), text)


def _key_of_variable(name: str) -> str:
    return name if name.startswith("//") else re.sub(r"(?<!^)_", "-", name.lower())


def _global_file(variables: dict[str, str]) -> Path:
    if "globalconfig" in variables:
        return Path(variables["globalconfig"])
    node = Path(shutil.which("node") or "/usr/local/bin/node").resolve()
    return Path(variables.get("prefix") or node.parent.parent, "etc", "npmrc")


def _read(path: Path) -> dict[str, str]:
    settings = {}
    with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
        for line in decode_unicode(path.read_bytes()).splitlines():
            if match := re.match(r"""\s*["']?([^;#="'\s]+)["']?\s*=\s*(?:"(.*)"|'(.*)'|([^;#]*))""", line):
                settings[match[1]] = (match[2] or match[3] or match[4] or "").strip()
    return settings
