"""Only the index that Python's package manager would ask hears of a package."""

import hashlib
import json
from pathlib import Path

import pytest

from indexer.errors import Unreachable
from indexer.packages.fetching import Package
from indexer.packages.names import Wanted
from indexer.packages.store import Store
from tests.support.docs import write
from tests.support.git import write_files
from tests.support.registries import Registry, python_files, zipped
from tests.support.site import Answer
from tests.support.tls import with_tls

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


def test_pips_extra_index_counts_in_its_own_project_inside_uvs(registry, corp, lay_out, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", registry.url("/simple"))
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", corp.url("/simple"))
    folder = lay_out({"uv.lock": "", "tool/requirements.txt": "inner"})
    assert release("inner", folder / "tool").version == "1.0" and not registry.requests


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


def test_a_file_without_hashes_does_not_waive_those_of_another(update, tmp_path):
    files = {"a-requirements.txt": "alpha==1.0", "b-requirements.txt": "alpha==1.0 --hash=sha256:00"}
    config = "".join(f'[[sources]]\ndependencies = "{name}"\n' for name in files)
    write(tmp_path, files | {"docdelta.toml": config})
    assert "a hash that the lock file lists" in update(status=1).err


def wheel(name, version):
    return {f"{name}-{version}-py3-none-any.whl": zipped(python_files(name, version))}


def test_a_folders_own_build_gives_way_to_the_locked_one(update, registry, tmp_path, monkeypatch):
    [filename] = wheel("alpha", "1.0")
    write_files(tmp_path / "wheels", {filename: zipped(python_files("alpha", "1.0", readme="Rebuilt."))})
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    write(tmp_path, {"requirements.txt": f"alpha==1.0 --hash={hash_of(registry, filename)}"})
    update("requirements.txt")
    assert f"/files/{filename}" in registry.paths()


@pytest.mark.parametrize(
    ("name", "source"),
    [("uv.lock", 'source = { registry = "https://pypi.org/simple" }\n'), ("poetry.lock", "")],
)
def test_the_lock_file_says_where_a_package_comes_from(
    docdelta, update, held, registry, corp, tmp_path, monkeypatch, name, source
):
    def lock(*names):
        entries = "".join(f'[[package]]\nname = "{each}"\nversion = "1.0"\n{source}' for each in names)
        write(tmp_path, {"pyproject.toml": f"project.dependencies = {json.dumps(names)}", name: entries})

    registry.add_python("kit", "1.0", source={"docs/guide.md": "# Guide\n\nIt is in the source archive."})
    corp.add_python("kit", "1.0")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", corp.url("/simple"))
    lock("kit")
    assert "guides" in update("pyproject.toml").out
    lock("kit", "alpha")
    docdelta("update", "--all")
    assert held() == {"kit@1.0", "alpha@1.0"} and not corp.requests


FLAT_INDEX = UV_INDEX.replace("URL", "PLACE") + 'format = "flat"\n'
FLAT = {
    "--find-links": {"requirements.txt": "--find-links PLACE\ninner"},
    "--no-index": {"requirements.txt": "--no-index -f PLACE\ninner==1.0"},
    "uv's source": {"pyproject.toml": f'{PROJECT}{FLAT_INDEX}[tool.uv.sources]\ninner.index = "corp"'},
    "uv's lock": {
        "pyproject.toml": PROJECT + FLAT_INDEX,
        "uv.lock": '[[package]]\nname = "inner"\nversion = "1.0"\nsource.registry = "PLACE"',
    },
    "PDM's source": {"pyproject.toml": f'{PROJECT}{PDM_SOURCE.replace("URL", "PLACE")}type = "find_links"'},
}


@pytest.mark.parametrize("is_local", [False, True])
@pytest.mark.parametrize("way", FLAT)
def test_a_flat_index(update, held, registry, corp, tmp_path, way, is_local):
    corp.routes["/links.html"] = f'<a href="files/{WHEEL}">inner</a>'
    write_files(tmp_path / "wheels", wheel("inner", "1.0"))
    place = "wheels" if is_local else corp.url("/links.html")
    write(tmp_path, {name: text.replace("PLACE", place) for name, text in FLAT[way].items()})
    update(next(iter(FLAT[way])))
    assert held() == {"inner@1.0"} and not registry.requests


def test_a_flat_index_passes_on_what_it_lacks(update, held, corp, tmp_path):
    corp.routes["/links.html"] = f'<a href="files/{WHEEL}">inner</a>'
    text = f"-f {corp.url('/links.html')}\n-f absent\ninner\nalpha"
    update(write(tmp_path, {"requirements.txt": text}) / "requirements.txt")
    assert held() == {"inner@1.0", "alpha@2.0"}


FORBIDDEN = Answer("AccessDenied", 403)


def release(name, project):
    return Package(Wanted("pypi", name, project=project), Store()).catalog.release(suggest=False)


def test_an_extra_index_may_forbid_what_it_lacks(update, held, corp, lay_out):
    corp.fallback = FORBIDDEN
    corp.routes["/simple/"] = '<a href="cpu/">cpu</a><a href="inner/">inner</a>'
    update(lay_out({"requirements.txt": "--extra-index-url URL\ninner\nalpha"}) / "requirements.txt")
    assert held() == {"inner@1.0", "alpha@2.0"}


def test_uvs_settings_may_say_that_an_index_forbids_what_it_lacks(corp, lay_out):
    corp.routes, corp.fallback = {}, FORBIDDEN
    assert release("alpha", lay_out({"pyproject.toml": f"{UV_INDEX}ignore-error-codes = [403]"})).version


@pytest.mark.parametrize("is_open", ["nothing", "a sign-in page", "its list", "another package", "the rest"])
def test_a_refused_credential_sends_the_name_no_further(registry, corp, tmp_path, monkeypatch, is_open):
    corp.add_python("other", "1.0")
    other = {"/simple/other/": corp.routes["/simple/other/"]}
    corp.routes = {
        "nothing": {},
        "a sign-in page": {"/simple/": '<a href="/login">Sign in</a>'},
        "its list": {"/simple/": corp.routes["/simple/"]},
        "another package": other | {"/simple/": '<a href="other/">other</a><a href="inner/">inner</a>'},
        "the rest": other | {"/simple/": '<a href="other/">other</a>', "/simple/inner/": FORBIDDEN},
    }[is_open]
    if is_open != "the rest":
        corp.fallback = FORBIDDEN
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", corp.url("/simple").replace("//", "//me:expired@"))
    with pytest.raises(Unreachable, match="HTTP 403"):
        release("inner", tmp_path)
    assert not registry.requests


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "2.0"),
        ({"pyproject.toml": 'project.requires-python = ">=3.9"'}, "2.0"),
        ({"pyproject.toml": 'project.requires-python = ">=3.9,<3.12"'}, "1.1"),
        ({"pyproject.toml": 'project.requires-python = "==3.10.1"'}, "1.0"),
        ({"pyproject.toml": 'tool.poetry.dependencies.python = "~3.9"'}, "1.0"),
        ({".python-version": "3.10"}, "1.1"),
        ({".venv/pyvenv.cfg": "home = /usr/bin\nversion = 3.9.2"}, "1.0"),
        ({".venv/lib/python3.9/site-packages/conda.txt": ""}, "1.0"),
        ({".python-version": "3.9", "pyproject.toml": 'project.requires-python = ">=3.12"'}, "2.0"),
        ({".python-version": "2.7"}, "2.0"),
    ],
)
def test_the_newest_release_is_one_for_the_projects_python(registry, tmp_path, files, expected):
    required = {"1.0": ">=3.6.*", "1.1": ">=3.10.2", "2.0": ">=3.12"}
    links = [
        {"url": f"kit-{version}.tar.gz", "requires-python": python} for version, python in required.items()
    ]
    anchors = [f'<a href="{each["url"]}" data-requires-python="{each["requires-python"]}">' for each in links]
    for page in (json.dumps({"files": links}), "</a>".join(anchors).replace(">=", "&gt;=")):
        registry.routes["/simple/kit/"] = page
        assert release("kit", write(tmp_path, files)).version == expected


def test_one_bad_line_costs_that_dependency_alone(update, held, registry, tmp_path):
    update(write(tmp_path, {"requirements.txt": "alpha==1.0\nbeta==1.0"}) / "requirements.txt")
    write(tmp_path, {"requirements.txt": "alpha=2.0\nbeta==2.0\n{{ template }}"})
    said = update(status=3).out
    assert "Failed alpha: line 1 of requirements.txt is no requirement" in said and "line 3" in said
    assert held() == {"alpha@1.0", "beta@2.0", "(beta@1.0)"}


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_the_certificates_that_pip_takes_from_the_environment(registry, tmp_path, monkeypatch, variable):
    bundle = tmp_path / "bundle.pem"
    with with_tls(Registry(), bundle) as secure:
        secure.add_python("inner", "1.0")
        monkeypatch.setenv("PIP_INDEX_URL", secure.url("/simple").replace("http:", "https:"))
        with pytest.raises(Unreachable, match="CERTIFICATE_VERIFY_FAILED"):
            release("inner", tmp_path)
        monkeypatch.setenv(variable, str(bundle))
        assert release("inner", tmp_path).version == "1.0"
