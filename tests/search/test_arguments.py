"""The reading methods take several sources, and name an argument of the wrong type."""

from pathlib import Path

import pytest

from indexer import Docs, NotFound, UsageError
from tests.support.docs import write


@pytest.fixture(scope="module")
def library(tmp_path_factory, tiny):
    root = tmp_path_factory.mktemp("sources")
    with Docs(root / "index") as docs:
        for name, version in [("ant", "1"), ("ant", "2"), ("bee", "1"), ("cod", "1")]:
            folder = write(root / name / version, {f"{name}.md": f"# Pool\n\nSockets of {name} {version}."})
            docs.update(folder, name=name, version=version, model=tiny)
        yield docs


@pytest.mark.parametrize("kind", [list, tuple, set])
def test_a_search_takes_several_sources(library, kind):
    hits = library.search("sockets", source=kind(["ant@1", "Cod"])).hits
    assert sorted((hit.source, hit.version) for hit in hits) == [("ant", "1"), ("cod", "1")]


def test_read_and_changes_take_several_sources(library):
    assert library.read("bee.md", source=["ant", "bee"]).source == "bee"
    with pytest.raises(NotFound):
        library.read("cod.md", source=["ant", "bee"])
    assert [page.url for page in library.changes(["bee", "cod"]).pages] == ["cod.md"]
    assert library.changes(["ant", "bee"]).pages == []
    assert library.changes(["ant"], "1", "2").compared


def test_no_source_of_a_list_is_passed_over(library):
    with pytest.raises(NotFound, match="no source 'eel'"):
        library.search("sockets", ["ant", "eel"])
    with pytest.raises(NotFound, match="no version '2'"):
        library.search("sockets", ["ant", "bee"], "2")
    with pytest.raises(UsageError, match="one version of each"):
        library.search("sockets", ["ant@1", "ant@2"])
    with pytest.raises(UsageError, match="one source at a time"):
        library.changes(["ant", "bee"], "1", "2")


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        *(("search", "source", value) for value in (3, [], ["ant", None], [""], b"ant", {"ant": "1"})),
        *(("search", name, ["a"]) for name in ("query", "version", "language", "path")),
        *(("search", name, value) for name in ("limit", "max_tokens") for value in ("5", None, 99.5)),
        ("search", "query", None),
        ("read", "url", Path("ant.md")),
        ("read", "version", 1),
        ("read", "source", 1),
        *(("changes", name, 1) for name in ("source", "from_version", "to_version", "query")),
        ("sql", "select", None),
    ],
)
def test_an_argument_of_the_wrong_type_is_a_usage_error(library, method, name, value):
    required = {"search": {"query": "sockets"}, "read": {"url": "ant.md"}}.get(method, {})
    with pytest.raises(UsageError, match=f"`{name}`"):
        getattr(library, method)(**required | {name: value})
