"""Which registry a project's package manager would ask for a package, and with which credentials."""

import os
import re
from base64 import b64decode
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from indexer.bindings import covers, listed_hosts
from indexer.errors import Refused
from indexer.packages.installed import project_folders
from indexer.packages.names import Wanted
from indexer.packages.registries.base import Endpoint, basic, web_address
from indexer.packages.registries.npm_managers import PUBLIC, Setting, key_prefix, merged, read_layers
from indexer.system.hosts import is_loopback

_ALWAYS_TRUSTED = ("registry.npmjs.org", "npm.pkg.github.com")


class NpmSettings:
    def __init__(self, wanted: Wanted) -> None:
        layers = read_layers(project_folders(wanted))
        self._settings = merged(layers)
        named = " ".join(
            f"{key} {setting.value}"
            for layer in layers
            for key, setting in layer.items()
            if not setting.is_projects
        )
        self._trusted = {*_ALWAYS_TRUSTED, *re.findall(r"//(?:[^/\s@]*@)?([\w.-]+)", named)}
        self._trusted_in_the_clear = {*re.findall(r"http://(?:[^/\s@]*@)?([\w.-]+)", named)}

    @property
    def is_offline(self) -> bool:
        return self._value("offline") == "true"

    @property
    def scopes(self) -> list[str]:
        """These have a registry of their own."""
        return [key.partition(":")[0] for key in self._settings if re.fullmatch(r"@[^:]+:registry", key)]

    def registry(self, name: str = "", address: str | None = None) -> Endpoint:
        """Return the registry at `address`, or else that of a package's scope, or else the default one."""
        scope, setting = self._route(name.partition("/")[0] if name.startswith("@") else "", address)
        url, login = web_address(setting.value if setting.written else address or "", "a registry of npm")
        url = url.rstrip("/") + "/"
        if setting.is_one_variable:  # The user chose the whole address.
            self._trusted_for(url).add(urlsplit(url).hostname or "")
        if variable := self._withheld(setting, url):
            raise Refused(f"the project's settings put {variable} in a registry's address", _allow(variable))
        proxy = self._own_value("https-proxy") or self._own_value("proxy")
        endpoint = Endpoint(
            url,
            basic(*login) if login else "",
            certificates=self._own_value("cafile"),
            proxy=proxy if "://" in proxy else "",
            no_proxy=self._value("noproxy") or self._value("no-proxy") or _no_proxy_variable(),
        )
        return endpoint if login else self.signed_in(endpoint, url, scope)

    def signed_in(self, endpoint: Endpoint, url: str, name: str) -> Endpoint:
        """Give an endpoint the credentials that are set for `url`, or for the nearest folder above it.

        Those for the scope of the package `name` come before those for all packages.
        """
        parts = urlsplit(url)
        steps = f"//{parts.netloc}{parts.path}".split("/")
        above = ["/".join(steps[:end]) for end in range(len(steps) - 1, 2, -1)]
        prefixes = [start + end for start in above for end in ("/:", ":")]
        for prefix in [f"{each}{name.partition('/')[0]}:" for each in prefixes] + prefixes:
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

    def _route(self, scope: str, address: str | None) -> tuple[str, Setting]:
        """Return the scope whose credentials apply, and the setting that has the registry's address."""
        own = self._settings.get(f"{scope}:registry") or self._settings.get("registry") or Setting(PUBLIC)
        if not address:
            return scope, own
        # A lock file gives an address without credentials, which the settings may have with it.
        others = [(key.partition(":")[0], each) for key, each in self._settings.items() if _is_route(key)]
        same = (each for each in [(scope, own), *others] if key_prefix(each[1].value) == key_prefix(address))
        return next(same, (scope, Setting("")))

    def _withheld(self, setting: Setting, url: str) -> str | None:
        """Return a variable that the project's file would send to a host which the user has not named."""
        host = urlsplit(url).hostname or ""
        if setting.is_projects and host not in self._trusted_for(url) and not is_loopback(host):
            origin = Endpoint(url).origin
            return next((name for name in setting.variables if not covers(listed_hosts(name), origin)), None)
        return None

    def _trusted_for(self, url: str) -> set[str]:
        return self._trusted if urlsplit(url).scheme == "https" else self._trusted_in_the_clear

    def _value(self, key: str) -> str:
        return self._settings[key].value if key in self._settings else ""

    def _own_value(self, key: str) -> str:
        """A project may not choose who can read the user's credentials on their way."""
        return "" if key in self._settings and self._settings[key].is_projects else self._value(key)


def _no_proxy_variable() -> str:
    """npm applies it to a proxy from its own settings too."""
    return os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")


def _is_route(key: str) -> bool:
    return key.rpartition(":")[2] == "registry"


def _allow(variable: str) -> str:
    return f"if {variable} is meant for it, add the registry's scheme, host and any port to {variable}_HOSTS"


def _authorization(found: dict[str, str]) -> str:
    if found.get("_authToken"):
        return f"Bearer {found['_authToken']}"
    if ":" in found.get("_auth", ""):  # Yarn and Bun take a name and a password that are not encoded.
        return basic(*found["_auth"].split(":", 1))
    if found.get("_auth"):
        return f"Basic {found['_auth']}"
    with suppress(KeyError, ValueError):
        return basic(found["username"], b64decode(found["_password"]).decode())
    return ""
