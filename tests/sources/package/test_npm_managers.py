"""A name goes to the registry that npm, pnpm, Yarn or Bun would ask, with the credentials that it would send.

The order of each tool's settings is as pnpm 10 and 11, Yarn 1 and 4, and Bun 1.5 were seen to have it.
"""

import base64
import hashlib
import json
import shutil
from pathlib import Path

import certifi
import pytest

from indexer.errors import DocdeltaError, NotFound, Refused
from indexer.packages.names import Wanted
from indexer.packages.registries.npm_settings import NpmSettings
from tests.support.git import write_files
from tests.support.registries import npm_files, tarball
from tests.support.site import Answer, redirect

TOKEN = "Bearer secret"
LOGIN = "Basic " + base64.b64encode(b"me:secret").decode()
PNPM = "~/.config/pnpm"


@pytest.fixture(autouse=True)
def configure(registry, private, user, tmp_path, monkeypatch):
    """The default registry is set in `~/.npmrc`. Write further files and variables with this.

    In them, `URL` is the private registry's address, and `//PLACE` is the same without its scheme.
    """
    monkeypatch.delenv("NPM_CONFIG_REGISTRY")
    monkeypatch.setenv("CORP_TOKEN", "secret")
    write_files(user, {".npmrc": f"registry={registry.url('/npm/')}\n"})

    def write(settings):
        url = private.url("/npm/")
        for place, text in settings.items():
            text = (
                text.replace("URL", url).replace("//PLACE", url[5:]).replace("USUAL", registry.url("/npm/"))
            )
            if place.startswith("$"):
                monkeypatch.setenv(place[1:], text)
            else:
                write_files(user if place.startswith("~/") else tmp_path, {place.removeprefix("~/"): text})

    return write


def manifest(manager, **dependencies):
    return json.dumps({"packageManager": manager, "dependencies": dependencies})


def endpoint(name):
    return NpmSettings(Wanted("npm", name)).registry(name)


def authorizations(site):
    return {request.headers.get("Authorization") for request in site.requests}


# Each has the project's package manager, the settings, and the credentials that they give.
WAYS = {
    "pnpm registry": ("pnpm@11.0.0", {"pnpm-workspace.yaml": "registry: URL"}, None),
    "pnpm scope": ("pnpm@10.9.0", {"pnpm-workspace.yaml": "registries: {'@corp': 'URL'}"}, None),
    "pnpm default": (
        "pnpm@10.9.0",
        {"pnpm-workspace.yaml": "registries: {default: 'URL'}", "$NPM_CONFIG_REGISTRY": "USUAL"},
        None,
    ),
    "pnpm by address": (
        "pnpm@11.23.0",
        {"pnpm-workspace.yaml": "registries: {'URL': {scopes: ['@corp'], serverType: npm}}"},
        None,
    ),
    "pnpm auth.ini": (
        "pnpm@11.0.0",
        {f"{PNPM}/auth.ini": "@corp:registry=URL\n//PLACE:_authToken=${CORP_TOKEN}"},
        TOKEN,
    ),
    "pnpm rc": ("pnpm@10.9.0", {f"{PNPM}/rc": "@corp:registry=URL"}, None),
    "pnpm config.yaml": (
        "pnpm@12.1.0",
        {
            f"{PNPM}/config.yaml": "registries: {'@corp': 'URL'}\n"
            "_auth: {'URL': {'@corp': {authToken: secret}}}"
        },
        TOKEN,
    ),
    "pnpm variable": ("pnpm@11.0.0", {"$pnpm_config_registry": "URL"}, None),
    "pnpm login variable": (
        "pnpm@11.9.0",
        {"$pnpm_config__auth": '{"URL": {"@corp": {"authToken": "secret"}}}'},
        TOKEN,
    ),
    "yarn 1 scope": ("yarn@1.22.0", {".yarnrc": '# ours\n"@corp:registry" "URL"\n'}, None),
    "yarn 1 user": ("yarn@1.22.0", {"~/.yarnrc": '"@corp:registry" "URL"\nlastUpdateCheck 1\n'}, None),
    "yarn 1 option": ("yarn@1.22.0", {".yarnrc": '--install.registry "URL"\n'}, None),
    "yarn 1 variable": ("yarn@1.22.0", {"$YARN_REGISTRY": "URL"}, None),
    "yarn token": (
        "yarn@4.0.0",
        {".yarnrc.yml": "npmRegistryServer: URL\nnpmAuthToken: ${CORP_TOKEN}"},
        TOKEN,
    ),
    "yarn scope": (
        "yarn@4.0.0",
        {
            ".yarnrc.yml": "npmScopes: {corp: {npmRegistryServer: '${UNSET:-URL}'}}",
            "~/.yarnrc.yml": "npmScopes: {corp: {npmAuthIdent: 'me:secret'}}",
        },
        LOGIN,
    ),
    "yarn login": (
        "yarn@4.0.0",
        {
            ".yarnrc.yml": "npmRegistryServer: URL\nnpmAuthToken: other",
            "~/.yarnrc.yml": "npmRegistries: {'//PLACE': {npmAuthToken: secret}}",
        },
        TOKEN,
    ),
    "yarn with npm's login": (
        "yarn@4.0.0",
        {
            ".yarnrc.yml": "npmRegistryServer: URL",
            ".npmrc": "@corp:registry=USUAL\n//PLACE:_authToken=secret",
        },
        TOKEN,
    ),
    "yarn variables": (
        "yarn@4.0.0",
        {"$YARN_NPM_REGISTRY_SERVER": "URL", "$YARN_NPM_AUTH_TOKEN": "secret"},
        TOKEN,
    ),
    "bun registry": ("bun@1.3.0", {"bunfig.toml": '[install]\nregistry = "http://me:secret@HOST"'}, LOGIN),
    "bun scope": (
        "bun@1.3.0",
        {"bunfig.toml": '[install.scopes]\ncorp = {\n url = "URL",\n token = "$CORP_TOKEN"\n}'},
        TOKEN,
    ),
    "bun user": (
        "bun@1.3.0",
        {"~/.bunfig.toml": 'install.scopes."@corp" = {url = "URL", username = "me", password = "secret"}'},
        LOGIN,
    ),
    "bun variables": ("bun@1.3.0", {"$BUN_CONFIG_REGISTRY": "URL", "$BUN_CONFIG_TOKEN": "secret"}, TOKEN),
}


@pytest.mark.parametrize("way", WAYS)
def test_only_the_package_managers_registry_hears_a_name(way, configure, registry, private, scan):
    manager, settings, authorization = WAYS[way]
    host = private.url("/npm/").removeprefix("http://")
    configure({"package.json": manifest(manager)} | {k: v.replace("HOST", host) for k, v in settings.items()})
    registry.add_npm("@corp/kit", "9.0.0")
    private.add_npm("@corp/kit", "1.0.0", {"index.js": ""})
    private.add_npm("@types/corp__kit", "1.0.0")

    found = scan("npm:@corp/kit")
    assert found.version == "1.0.0" and "Say hello" in found.api
    with pytest.raises(NotFound, match="nearest are @corp/kit"):
        scan("npm:@corp/kitt")
    assert authorizations(private) == {authorization} and not registry.requests


@pytest.mark.parametrize(
    "way", ["pnpm scope", "pnpm auth.ini", "yarn 1 user", "yarn token", "bun scope", "bun user"]
)
def test_the_settings_count_where_nothing_names_the_package_manager(way, configure, registry, private, scan):
    configure(WAYS[way][1])
    private.add_npm("@corp/kit", "1.0.0")
    assert scan("npm:@corp/kit").api and not registry.requests


@pytest.mark.parametrize(
    ("lock", "text", "way"),
    [
        ("pnpm-lock.yaml", "importers: {web: {dependencies: {'@corp/kit': 1.0.0}}}", "pnpm auth.ini"),
        ("yarn.lock", "__metadata: {version: 8}\n'@corp/kit@npm:^1': ENTRY", "yarn login"),
        ("bun.lock", "{}", "bun scope"),
    ],
    ids=["pnpm", "yarn", "bun"],
)
def test_a_members_dependency_follows_the_roots_settings(
    lock, text, way, configure, registry, private, update
):
    configure(
        WAYS[way][1]
        | {
            lock: text.replace("ENTRY", "{version: 1.0.0, resolution: '@corp/kit@npm:1.0.0'}"),
            "package.json": json.dumps({"workspaces": ["web"]}),
            "web/package.json": json.dumps({"dependencies": {"@corp/kit": "^1"}}),
        }
    )
    private.add_npm("@corp/kit", "1.0.0")
    update("package.json")
    assert authorizations(private) == {TOKEN} and not registry.requests


@pytest.mark.parametrize("project", [{"package-lock.json": "{}"}, {"package.json": manifest("npm@11.0.0")}])
def test_another_tools_settings_are_not_the_projects(project, configure, registry, private, scan):
    for way in ("pnpm auth.ini", "yarn 1 user", "yarn variables", "bun user"):
        configure(WAYS[way][1] | project)
    registry.add_npm("@corp/kit", "1.0.0")
    assert scan("npm:@corp/kit").api and not private.requests


def test_a_guessed_name_under_types_goes_where_its_package_is(configure, registry, private, scan):
    configure({".npmrc": "registry=URL\n@types:registry=USUAL"})
    private.add_npm("inner", "1.0.0", {"index.js": ""})
    scan("npm:inner")
    assert not registry.requests

    configure({".npmrc": "@corp:registry=URL"})
    declarations = {"index.d.ts": 'export * from "@corp/plain";'}
    registry.add_npm("outer", "1.0.0", declarations, dependencies={"@corp/plain": "1"})
    private.add_npm("@corp/plain", "1.0.0", {"index.js": ""})
    scan("npm:outer")
    assert not [path for path in registry.paths() if "corp" in path]


@pytest.mark.parametrize("name", ["pnpm-workspace.yaml", ".yarnrc.yml", "bunfig.toml"])
def test_damaged_settings_do_not_send_a_name_to_the_default_registry(name, configure, registry, scan):
    configure({name: "registry: [URL"})
    with pytest.raises(DocdeltaError, match=f"{name} is damaged"):
        scan("npm:inner")
    assert not registry.requests


@pytest.mark.parametrize(
    ("settings", "variable"),
    [
        ({".yarnrc.yml": "npmRegistryServer: AWAY\nnpmAuthToken: ${CORP_TOKEN:-none}"}, "CORP_TOKEN"),
        ({".yarnrc.yml": "npmRegistryServer: AWAY", "$YARN_NPM_AUTH_TOKEN": "secret"}, "YARN_NPM_AUTH_TOKEN"),
        (
            {
                ".yarnrc.yml": "npmScopes: {corp: {npmRegistryServer: '${UNSET:-AWAY}'}}",
                "~/.yarnrc.yml": "npmScopes: {corp: {npmAuthToken: secret}}",
            },
            "YARN_NPM_AUTH_TOKEN",
        ),
        ({"bunfig.toml": 'install.registry = { url = "AWAY", token = "$CORP_TOKEN" }'}, "CORP_TOKEN"),
        ({"bunfig.toml": 'install.registry = "AWAY"', "$BUN_CONFIG_TOKEN": "secret"}, "BUN_CONFIG_TOKEN"),
        (
            {"pnpm-workspace.yaml": "registry: AWAY\n_auth: {'AWAY': {'@': {authToken: '${CORP_TOKEN}'}}}"},
            "CORP_TOKEN",
        ),
    ],
    ids=range(6),
)
def test_a_project_cannot_choose_the_host_for_the_users_credentials(settings, variable, configure):
    configure({place: text.replace("AWAY", "https://a.invalid/") for place, text in settings.items()})
    withheld = endpoint("@corp/kit")
    assert withheld.url == "https://a.invalid/"
    assert not withheld.authorization and f"{variable}_HOSTS" in withheld.advice
    for spelling in ("a.invalid", "https://a.invalid"):
        configure({f"${variable}_HOSTS": spelling})
        assert endpoint("@corp/kit").authorization == TOKEN


def test_a_project_cannot_have_a_variable_sent_to_a_trusted_host_in_the_clear(configure):
    npmrc = "registry=SCHEME://npm.pkg.github.com/\n//npm.pkg.github.com/:_authToken=${CORP_TOKEN}"
    for scheme, expected in (("https", TOKEN), ("http", "")):
        configure({".npmrc": npmrc.replace("SCHEME", scheme)})
        assert endpoint("kit").authorization == expected


def test_a_listed_host_gets_a_token_in_the_clear_only_if_the_list_says_so(configure):
    npmrc = "registry=http://a.invalid/\n//a.invalid/:_authToken=${CORP_TOKEN}"
    configure({".npmrc": npmrc, "$CORP_TOKEN_HOSTS": "a.invalid"})
    assert not endpoint("kit").authorization
    configure({"$CORP_TOKEN_HOSTS": "http://a.invalid"})
    assert endpoint("kit").authorization == TOKEN


@pytest.mark.parametrize(
    ("name", "text"), [("pnpm-workspace.yaml", "registry: AWAY"), (".yarnrc", 'registry "AWAY"')]
)
def test_a_project_cannot_put_a_variable_in_an_address(name, text, configure):
    configure({name: text.replace("AWAY", "https://a.invalid/${CORP_TOKEN}"), "~/.npmrc": ""})
    with pytest.raises(Refused, match="CORP_TOKEN_HOSTS"):
        endpoint("kit")


def test_a_token_for_the_public_registry_is_not_sent_to_yarns_default(configure):
    configure({".yarnrc.yml": "npmRegistryServer: URL\nnpmScopes: {corp: {npmAuthToken: secret}}"})
    scoped = endpoint("@corp/kit")
    assert (scoped.url, scoped.authorization) == ("https://registry.npmjs.org/", TOKEN)
    assert not endpoint("kit").authorization


LOCKS = {
    "npm": (
        "package-lock.json",
        '{"packages": {"node_modules/kit": {"version": "1.0.0", "integrity": "SUM"}}}',
    ),
    "pnpm": (
        "pnpm-lock.yaml",
        "importers: {.: {dependencies: {kit: 1.0.0}}}\npackages: {kit@1.0.0: {resolution: {integrity: SUM}}}",
    ),
    "yarn": ("yarn.lock", 'kit@^1:\n  version "1.0.0"\n  resolved "USUALkit/-/kit.tgz"\n  integrity "SUM"\n'),
    "early yarn": ("yarn.lock", 'kit@^1:\n  version "1.0.0"\n  resolved "USUALkit/-/kit.tgz#SHA1"\n'),
}


@pytest.mark.parametrize("tool", LOCKS)
def test_an_archive_must_have_the_hash_in_the_lock_file(tool, configure, registry, update):
    locked = tarball(npm_files("kit", "1.0.0"))
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(locked).digest()).decode()
    name, text = LOCKS[tool]
    text = text.replace("SHA1", hashlib.sha1(locked).hexdigest()).replace("SUM", integrity)
    configure({name: text, "package.json": manifest("", kit="^1")})

    registry.add_npm("kit", "1.0.0", {"index.d.ts": "export function impostor(): void;"})
    refused = update("package.json", status=None)
    assert refused.status and "hash" in refused.out + refused.err
    registry.add_npm("kit", "1.0.0", data=locked)
    update("package.json")


@pytest.mark.parametrize("answer", [Answer(status=400), Answer(status=401), Answer("<html>")], ids=range(3))
def test_a_registry_need_not_serve_a_single_version(answer, registry, scan):
    registry.add_npm("@corp/kit", "1.0.0")
    registry.routes["/npm/@corp%2fkit/1.0.0"] = answer
    assert scan("npm:@corp/kit@1.0.0").api


@pytest.mark.parametrize(
    "settings",
    [
        {"$NPM_CONFIG_PROXY": "URL", ".npmrc": "noproxy=a.invalid, 127.0.0.1"},
        {"$NPM_CONFIG_PROXY": "URL", ".npmrc": "noproxy[]=127.0.0.1\nnoproxy[]=a.invalid"},
        {"$NPM_CONFIG_PROXY": "URL", "$NO_PROXY": "127.0.0.1"},
        {"$http_proxy": "URL", "$npm_config_noproxy": "127.0.0.1"},
    ],
    ids=range(4),
)
def test_noproxy_exempts_its_hosts_alone(settings, configure, registry, private, scan, monkeypatch):
    """`private` stands in for the proxy, and the archive is on a host that is not exempt."""
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    # A client keeps the variables that it started with, so make a new one by naming other certificates.
    configure(settings | {"$NPM_CONFIG_CAFILE": str(shutil.copy(certifi.where(), Path.home()))})
    registry.add_npm("kit", "1.0.0")
    path = "/npm/kit/-/1.0.0.tgz"
    archive = registry.url(path).replace("127.0.0.1", "localhost")
    private.routes[archive], registry.routes[path] = registry.routes[path], redirect(archive)
    assert scan("npm:kit").api and private.paths() == [archive]
