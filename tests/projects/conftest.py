import pytest

from indexer.update import builder
from tests.support.docs import contents
from tests.support.git import Repo

MKDOCS = "site_url: https://kit.test/\nmarkdown_extensions: [pymdownx.snippets]\n"


@pytest.fixture
def repo(tmp_path):
    """A repository with the configuration of MkDocs, and no page yet."""
    made = Repo(tmp_path / "kit")
    made.commit({"mkdocs.yml": MKDOCS})
    return made


@pytest.fixture
def update(docdelta, tiny):
    """Update the index `kit` from a source, and return the report."""

    def run(source, *options, index="kit"):
        arguments = ("--name", "kit", "--index", index, "--model", tiny, "--json")
        return docdelta("update", source, *arguments, *options).json

    return run


@pytest.fixture
def chunked(monkeypatch):
    """The keys of the pages that have been sent to a worker."""
    keys, build = [], builder.build_in

    def watched(worker, jobs):
        keys.extend(job.key for job in jobs)
        return build(worker, jobs)

    monkeypatch.setattr(builder, "build_in", watched)
    return keys


@pytest.fixture
def indexed():
    """Return the text of each page of the index `kit`, by key."""

    def read():
        rows, pages, _ = contents("kit")
        texts = {row["id"]: row["text"] for row in rows}
        return {page["key"]: "\n".join(map(texts.get, page["chunks"])) for page in pages}

    return read
