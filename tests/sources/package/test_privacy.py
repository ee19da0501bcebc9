"""Which registry hears of which name, and gets which credential."""

import base64

import pytest

from indexer.errors import NotFound, Unreachable
from indexer.packages.fetching import Package
from indexer.packages.names import Wanted
from indexer.packages.registries.npm_settings import NpmSettings
from indexer.packages.store import Store
from tests.support.git import Repo, write_files
from tests.support.registries import npm_files, python_files, zipped
from tests.support.site import redirect

LOGIN = "Basic " + base64.b64encode(b"me:secret").decode()
SOURCES = """
[[tool.uv.index]]
name = "corp"
url = "URL"
explicit = true

[tool.uv.sources]
Inner = { index = "corp" }
"""


def authorizations(site):
    return {request.headers.get("Authorization") for request in site.requests}


@pytest.mark.parametrize("way", ["pip variable", "pip file", "uv file", "uv source"])
def test_a_private_python_package_stays_on_its_index(
    registry, private, scan, way, monkeypatch, user, tmp_path
):
    url = private.url("/simple")
    if way == "pip variable":
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", url.replace("//", "//me:secret@"))
    elif way == "pip file":
        write_files(user, {"pip.conf": f"\ufeff[install]\r\nextra_index_url =\r\n  {url}\r\n"})
        write_files(user, {".netrc": "machine 127.0.0.1 login me password secret"})
        (user / ".netrc").chmod(0o600)
        monkeypatch.setenv("PIP_CONFIG_FILE", str(user / "pip.conf"))
    else:
        text = SOURCES if way == "uv source" else '[[index]]\nname = "corp"\nurl = "URL"\n'
        write_files(
            tmp_path, {"pyproject.toml" if way == "uv source" else "uv.toml": text.replace("URL", url)}
        )
        monkeypatch.setenv("UV_INDEX_CORP_USERNAME", "me")
        monkeypatch.setenv("UV_INDEX_CORP_PASSWORD", "secret")
    private.add_python("inner", "1.0.0")
    registry.add_python("inner", "9.0.0")

    assert Package(Wanted("pypi", "inner"), Store()).version == "1.0.0"
    assert authorizations(private) == {LOGIN}
    with pytest.raises(NotFound):
        scan("pypi:inner@9.0.0")
    private.go_down()
    with pytest.raises(Unreachable):
        scan("pypi:inner@9.0.0")
    assert not registry.requests


def test_a_folder_of_wheels_passes_on_the_versions_that_it_lacks(registry, scan, tmp_path, monkeypatch):
    write_files(tmp_path / "wheels", {"kit-1.0.0-py3-none-any.whl": zipped(python_files("kit", "1.0.0"))})
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    registry.add_python("kit", "2.0.0")
    assert scan("pypi:kit@1").version == "1.0.0" and not registry.requests
    assert scan("pypi:kit@2").version == "2.0.0"


def test_a_private_scope_keeps_its_name_and_those_of_its_dependencies(
    registry, private, scan, tmp_path, monkeypatch
):
    monkeypatch.setenv("CORP_TOKEN", "secret")
    url = private.url("/npm/")
    write_files(tmp_path, {".npmrc": f"@corp:registry={url}\n{url[5:]}:_authToken=${{CORP_TOKEN}} ; ours\n"})
    private.add_npm("@corp/plain", "1.0.0", {"index.js": ""})
    private.add_npm(
        "@corp/kit", "1.0.0", {"index.d.ts": 'export * from "inner";'}, dependencies={"inner": "1"}
    )
    private.add_npm("inner", "1.0.0")
    scan("npm:@corp/plain")
    assert "Say hello" in scan("npm:@corp/kit").api
    assert authorizations(private) == {"Bearer secret"} and not registry.requests


def test_a_workspace_is_read_in_place(registry, scan, tmp_path):
    Repo(tmp_path)
    files = npm_files(
        "kit", "1.0.0", {"index.js": "", "API.md": "# API\n\nText.", "mine.md": "# Mine\n\nPrivate."}
    )
    write_files(tmp_path / "packages/kit", files | {".gitignore": "mine.md"})
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/kit").symlink_to("../packages/kit")
    assert scan("npm:kit").guides == ["API.md", "README.md"]
    assert not registry.requests


def test_credentials_do_not_follow_a_redirect_to_another_origin(registry, private, scan, user):
    write_files(user, {".npmrc": f"{registry.url('/')[5:]}:_authToken=secret\n"})
    registry.add_npm("kit", "1.0.0")
    path = "/npm/kit/-/1.0.0.tgz"
    private.routes[path], registry.routes[path] = registry.routes[path], redirect(private.url(path))
    assert scan("npm:kit").api
    assert (authorizations(registry), authorizations(private)) == ({"Bearer secret"}, {None})


def test_a_projects_file_cannot_send_a_variable_to_a_host_of_its_choice(tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "secret")
    write_files(tmp_path, {".npmrc": "@a:registry=https://a.invalid/\n//a.invalid/:_authToken=${SECRET}\n"})
    wanted = Wanted("npm", "@a/kit")
    withheld = NpmSettings(wanted).registry(wanted.name)
    assert not withheld.authorization and "SECRET_HOSTS" in withheld.advice
    monkeypatch.setenv("SECRET_HOSTS", "a.invalid")
    assert NpmSettings(wanted).registry(wanted.name).authorization == "Bearer secret"
