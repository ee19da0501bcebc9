"""Packages are served from loopback, and every repository address leads into a local folder."""

import pytest

from indexer.content.pages import Note, Page, Workspace
from indexer.sources import describe, open_sources
from tests.support.git import Repo
from tests.support.registries import Registry, isolate


@pytest.fixture(autouse=True)
def user(tmp_path_factory, tmp_path, monkeypatch):
    """The user's home directory. The working directory is `tmp_path`."""
    folder = tmp_path_factory.mktemp("user")
    isolate(monkeypatch, folder)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture(autouse=True)
def registry(user, monkeypatch):
    with Registry() as default:
        default.make_default(monkeypatch)
        yield default


@pytest.fixture
def private():
    with Registry() as other:
        yield other


@pytest.fixture
def github(user):
    return lambda path: Repo(user / "hosts/github.com" / path)


class Scanned:
    def __init__(self, source):
        events = list(source.scan({}))
        self.source, self.version = source, source.config.version
        self.pages = {each.key: each.load().decode() for each in events if isinstance(each, Page)}
        self.said = "\n".join(each.text for each in events if isinstance(each, Note))
        self.guides = sorted(key for key in self.pages if not key.startswith("_api/"))
        self.api = "\n".join(text for key, text in self.pages.items() if key.startswith("_api/"))


@pytest.fixture
def scan(tmp_path):
    """Read a package without building its pages."""

    def run(location):
        with open_sources(describe(location), Workspace(tmp_path / "work")) as [source]:
            return Scanned(source)

    return run


@pytest.fixture
def update(docdelta, tiny):
    def run(*arguments, index="all", status=0):
        return docdelta("update", *arguments, "--model", tiny, "--index", index, "--json", status=status)

    return run
