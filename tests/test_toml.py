"""Other tools read TOML 1.1, so their files may hold it."""

from indexer.api.clients import toml_text
from indexer.extract.front_matter import split_front_matter
from indexer.packages.fetching import Package
from indexer.packages.locks import read_dependencies
from indexer.packages.names import Wanted
from indexer.packages.store import Store
from tests.support.docs import write
from tests.support.registries import isolate

TABLE = 'extra = {\n  name = "x",  # Only TOML 1.1 allows these line breaks.\n}\n'


def test_a_project_and_its_settings(tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path)
    files = {
        "pyproject.toml": f'{TABLE}[project]\ndependencies = ["alpha"]',
        "uv.toml": f'{TABLE}index-url = "https://corp.example/simple"',
    }
    [dependency] = read_dependencies(write(tmp_path, files) / "pyproject.toml")
    wanted = Wanted("pypi", dependency.name, project=tmp_path)
    assert Package(wanted, Store()).catalog.identity == "https://corp.example/simple/"


def test_front_matter():
    assert split_front_matter(f"+++\n{TABLE}+++\nText")[0] == {"extra": {"name": "x"}}


def test_a_clients_settings():
    edited = toml_text.put(TABLE, ["servers", "docs"], {"command": "docdelta"})
    assert edited.startswith(TABLE)
    assert toml_text.parse(edited)["servers"] == {"docs": {"command": "docdelta"}}
