"""Only the index that Python's package manager would ask hears of a package."""

import hashlib
from pathlib import Path

import pytest

from tests.support.docs import write
from tests.support.registries import Registry

PROJECT = '[project]\nname = "app"\ndependencies = ["inner"]\n'
WHEEL = "inner-1.0-py3-none-any.whl"
UV_INDEX = '[[tool.uv.index]]\nname = "corp"\nurl = "URL"\n'
POETRY_SOURCE = '[[tool.poetry.source]]\nname = "corp"\nurl = "URL"\n'
PDM_SOURCE = '[[tool.pdm.source]]\nname = "corp"\nurl = "URL"\n'


@pytest.fixture
def corp(registry):
    """It has `inner` 1.0, of which the default index has a namesake."""
    registry.add_python("inner", "9.0")
    with Registry() as corp:
        corp.add_python("inner", "1.0")
        yield corp


@pytest.fixture
def lay_out(tmp_path, corp):
    """Write a project's files, with `URL` for the address of `corp`."""
    return lambda files: write(
        tmp_path, {name: text.replace("URL", corp.url("/simple")) for name, text in files.items()}
    )


@pytest.fixture
def pip_files(registry, monkeypatch):
    """Let pip's files be read. One that stands for the machine's makes `registry` the default index."""
    text = f"[global]\nindex-url = {registry.url('/simple')}\nextra-index-url =\nfind-links =\n"
    write(Path.home(), {".pip/pip.conf": text})
    monkeypatch.delenv("PIP_CONFIG_FILE")
    monkeypatch.delenv("PIP_INDEX_URL")


def hash_of(registry, filename):
    return "sha256:" + hashlib.sha256(registry.routes[f"/files/{filename}"].body).hexdigest()


@pytest.mark.parametrize("variable", [None, "CONDA_PREFIX"])
def test_the_settings_of_the_environment_count(
    update, held, registry, corp, lay_out, pip_files, monkeypatch, tmp_path, variable
):
    environment = "conda" if variable else ".venv"
    lay_out({f"{environment}/pip.conf": "[global]\nindex-url = URL", "requirements.txt": "inner"})
    if variable:
        monkeypatch.setenv(variable, str(tmp_path / environment))
    # pip would not read this.
    monkeypatch.setenv("UV_DEFAULT_INDEX", registry.url("/simple"))
    update("requirements.txt")
    assert held() == {"inner@1.0"}
    assert "the nearest are inner" in update("pypi:innr", status=1).err
    assert not registry.requests


def test_a_projects_environment_cannot_choose_a_proxy(update, held, registry, lay_out, pip_files):
    settings = f"[global]\nindex-url = URL\nproxy = {registry.url()}"
    update(lay_out({".venv/pip.conf": settings, "requirements.txt": "inner"}) / "requirements.txt")
    assert held() == {"inner@1.0"} and not registry.requests


def test_the_environment_of_an_outer_project_does_not_count(update, corp, lay_out, pip_files):
    files = {".venv/pip.conf": "[global]\nindex-url = URL", "app/.venv/pyvenv.cfg": ""}
    update(lay_out(files | {"app/requirements.txt": "alpha"}) / "app/requirements.txt")
    assert not corp.requests


SETTINGS = {
    "uv's default": {"pyproject.toml": f"{UV_INDEX}default = true"},
    "uv's index beside a uv.toml": {"pyproject.toml": UV_INDEX, "uv.toml": "compile-bytecode = true"},
    "Poetry's primary source": {"pyproject.toml": POETRY_SOURCE},
    "Poetry's supplemental source": {"pyproject.toml": f'{POETRY_SOURCE}priority = "supplemental"'},
    "PDM's source": {"pyproject.toml": PDM_SOURCE},
    "pdm.toml's default": {"pdm.toml": '[pypi]\nurl = "URL"'},
    "pdm.toml's extra": {"pdm.toml": '[pypi.corp]\nurl = "URL"'},
}


@pytest.mark.parametrize("way", SETTINGS)
def test_a_private_package_stays_on_the_projects_index(update, held, registry, lay_out, way):
    files = SETTINGS[way]
    lay_out(files | {"pyproject.toml": PROJECT + files.get("pyproject.toml", "")})
    update("pypi:inner", "--index", "alone")
    update("pyproject.toml")
    assert held() == held("--index", "alone") == {"inner@1.0"}
    assert not registry.requests


CLOSED = {
    "uv's explicit default": {"pyproject.toml": f"{UV_INDEX}default = true\nexplicit = true"},
    "uv's no-index": {"pyproject.toml": "[tool.uv.pip]\nno-index = true"},
    "uv's offline": {"uv.toml": "offline = true"},
    "Poetry's explicit PyPI": {
        "pyproject.toml": '[[tool.poetry.source]]\nname = "PyPI"\npriority = "explicit"'
    },
    "PDM's pypi": {"pyproject.toml": PDM_SOURCE.replace("corp", "pypi")},
    "PDM's include_packages": {"pyproject.toml": f'{PDM_SOURCE}include_packages = ["sec*"]'},
    "PDM's source without an address": {"pyproject.toml": '[[tool.pdm.source]]\nname = "corp"'},
    "pdm.toml's include_packages": {"pdm.toml": '[pypi.corp]\nurl = "URL"\ninclude_packages = ["sec*"]'},
}


@pytest.mark.parametrize("way", CLOSED)
def test_nothing_falls_to_a_default_index_that_is_shut_out(docdelta, tiny, registry, lay_out, way):
    files = CLOSED[way]
    registry.add_python("secret", "9.0")
    lay_out(files | {"pyproject.toml": PROJECT.replace("inner", "secret") + files.get("pyproject.toml", "")})
    for location in ("pypi:secret", "pyproject.toml"):
        docdelta("update", location, "--model", tiny, status=1)
    assert not registry.requests


def test_an_explicit_default_serves_the_packages_that_name_it(update, held, registry, lay_out):
    settings = f'{UV_INDEX}default = true\nexplicit = true\n[tool.uv.sources]\ninner = {{ index = "corp" }}'
    lay_out({"pyproject.toml": PROJECT.replace('"inner"', '"inner", "alpha"') + settings})
    assert "Failed alpha" in update("pyproject.toml", status=3).out
    assert held() == {"inner@1.0"} and not registry.requests


def test_pips_extra_index_hears_nothing_of_a_project_with_uvs_own(update, registry, lay_out, monkeypatch):
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", registry.url("/other"))
    update(lay_out({"pyproject.toml": f"{PROJECT}{UV_INDEX}default = true"}) / "pyproject.toml")
    assert not registry.requests


@pytest.mark.parametrize(
    "line", ["--extra-index URL", "--pypi-url=URL", "--pre -i URL --trusted-host corp.example"]
)
def test_each_spelling_of_an_index_in_a_requirements_file(update, held, registry, lay_out, line):
    update(lay_out({"requirements.txt": f"{line}\ninner"}) / "requirements.txt")
    assert held() == {"inner@1.0"} and not registry.requests


ENTRY = '[[package]]\nname = "alpha"\nversion = "1.0"\n'
HASHED = {
    "uv": ("uv.lock", ENTRY + 'wheels = [{ hash = "HASH" }]'),
    "uv's source archive": ("uv.lock", ENTRY + 'sdist = { hash = "HASH" }'),
    "Poetry": ("poetry.lock", ENTRY + 'files = [{ file = "a", hash = "HASH" }]'),
    "Poetry 1.1": ("poetry.lock", ENTRY + '[metadata.files]\nAlpha = [{ file = "a", hash = "HASH" }]'),
    "PDM 2.7": ("pdm.lock", ENTRY + '[metadata.files]\n"alpha 1.0" = [{ url = "a", hash = "HASH" }]'),
    "pylock": (
        "pylock.toml",
        ENTRY.replace("package", "packages") + 'wheels = [{ hashes = { sha256 = "HEX" } }]',
    ),
    "pip": ("requirements.txt", "alpha==1.0 \\\n  --hash=sha256:00 \\\n  --hash HASH\n  # via app"),
}


@pytest.mark.parametrize("way", HASHED)
def test_an_archive_must_have_a_hash_that_the_lock_file_lists(update, held, registry, tmp_path, way):
    name, text = HASHED[way]

    def lock(digest):
        locked = text.replace("HASH", digest).replace("HEX", digest.removeprefix("sha256:"))
        write(tmp_path, {"pyproject.toml": PROJECT.replace("inner", "alpha"), name: locked})

    lock(hash_of(registry, "alpha-2.0-py3-none-any.whl"))
    refused = update("pyproject.toml", status=1)
    assert "a hash that the lock file lists" in refused.out + refused.err
    lock(hash_of(registry, "alpha-1.0-py3-none-any.whl"))
    update("pyproject.toml")
    assert held() == {"alpha@1.0"}
