import pytest

from tests.support.docs import PAGES, write


@pytest.fixture
def make(docdelta, tmp_path, tiny):
    """Write a folder, and index it under its name with the tiny model."""

    def make(name, pages=PAGES, *options):
        folder = write(tmp_path / name, pages)
        docdelta("update", folder, "--model", tiny, *options)
        return folder

    return make
