import pytest

from tests.support.docs import PAGES, write


@pytest.fixture(autouse=True)
def _away_from_the_projects_own_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def make(docdelta, tmp_path, tiny):
    """Write a folder, and index it under its name with the tiny model."""

    def make(name, pages=PAGES, *options):
        folder = write(tmp_path / name, pages)
        docdelta("update", folder, "--model", tiny, *options)
        return folder

    return make
