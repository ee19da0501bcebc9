import shutil

import gguf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.docs import library, write


def urls(searched, query, **options):
    return [hit.url for hit in searched.search(query, **options).hits]


@pytest.mark.parametrize(
    ("query", "url"),
    [
        ('"--dry-run"', "cli.md#--dry-run"),
        ("--dry-run", "cli.md#--dry-run"),
        ('"connection pool"', "pool.md"),
        ("open(path)", "files.md"),
        ("a::b", "modules.md"),
        ("??=", "assign.md"),
        ("for...of", "loops.md"),
        ("NOT", "logic.md"),
        ("Array.prototype.at", "api.md#arrayprototypeat"),
        ("array.at()", "api.md#arrayprototypeat"),
        ("flatMap", "api.md#arrayprototypeflatmap"),
        ("flatMpa", "api.md#arrayprototypeflatmap"),
        ("pg_stat_activity", "api.md#pg_stat_activity"),
        ("pg_stat_activty", "api.md#pg_stat_activity"),
        ("プール", "ja.md"),
        ("how do I authenticate", "guide/login.md"),
        ("limit the number of idle sockets", "pool.md#sizing"),
        ("is a failed request tried again", "guide/retries.md"),
        ("changelog 2.0", "CHANGELOG.md#20"),
    ],
)
def test_the_right_section_is_first(manual, query, url):
    results = manual.search(query)
    assert (results.hits[0].url, results.confident) == (url, True)


@settings(max_examples=60)
@given(
    st.text(st.characters() | st.sampled_from("\"'()*:\\\0\ud800"), min_size=1).filter(
        lambda text: text.replace("\0", "").split()
    )
)
def test_any_text_is_a_query(manual, query):
    assert len(manual.search(query).hits) == 5


@pytest.mark.parametrize("query", ["recipe for chocolate cake", "zxqvbn", '"'])
def test_a_query_with_no_good_match_says_so(docdelta, manual_path, query):
    assert docdelta("search", query, "--index", manual_path).out.startswith("No good match")


def test_neither_one_page_nor_one_text_fills_the_list(manual):
    assert sum(url.startswith("long.md") for url in urls(manual, "paragraph of little interest")) in (1, 2)
    assert sum(url.endswith("#terms") for url in urls(manual, "marmalade warranty")) == 1
    assert sum(url.endswith("#terms") for url in urls(manual, "marmalade warranty", limit=100)) == 2


def test_a_hit_that_only_announces_its_section_goes_on_into_it(docdelta, tmp_path, model):
    usage = "Run it at night, since it holds a lock. " * 8
    page = f"# Tools\n\n{usage}\n\n## Vacuum\n\nTidies up.\n\n### Usage\n\n{usage}\n\n### Notes\n\nNone."
    page += "\n\n## Reindex\n\nRebuilds.\n\n## Other\n\nUnrelated."
    docdelta("update", write(tmp_path / "tools", {"tools.md": page}), "--model", model)
    searched = library("tools")
    (hit,) = searched.search("tidies", limit=1).hits
    assert hit.url == "tools.md#vacuum"
    assert hit.text.startswith(f"## Vacuum\n\nTidies up.\n\n### Usage\n\n{usage.strip()}")
    assert searched.search("rebuilds", limit=1).hits[0].text == "## Reindex\n\nRebuilds."
    assert sum("### Usage" in hit.text for hit in searched.search("vacuum usage", limit=10).hits) == 1


def test_a_page_cannot_steer_the_terminal(docdelta, manual_path):
    for command in (["search", "okapi"], ["read", "escape.md"]):
        out = docdelta(*command, "--index", manual_path).out
        assert "okapi" in out
        assert "\x1b" not in out


def test_indexes_with_different_models_are_searched_together(docdelta, manual_path, tmp_path, model):
    other = shutil.copy(model, tmp_path / "cls.gguf")
    field = gguf.GGUFReader(other, "r+").get_field("bert.pooling_type")
    field.parts[field.data[0]][0] = gguf.PoolingType.CLS
    pages = {
        "bread.md": "# Bread\n\nKnead the dough and let it rise.",
        "soup.md": "# Soup\n\nBoil the leeks.",
    }
    docdelta("update", write(tmp_path / "food", pages), "--model", other)
    both = library("food", manual_path)
    assert both.search("how long should dough rise").hits[0].source == "food"
    assert [hit.source for hit in both.search("keeping sockets open in a pool").hits][:2] == ["manual"] * 2
    assert both.models.loads == 2


def test_the_newest_stable_version_is_the_default(docdelta, tmp_path, model):
    for version in ("1.9", "1.10", "2.0rc1"):
        folder = write(tmp_path / version, {"a.md": f"# Page\n\nThis is {version}.", "same.md": "# Same"})
        report = docdelta(
            "update",
            folder,
            "--index",
            "lib",
            "--name",
            "lib",
            "--version",
            version,
            "--model",
            model,
            "--json",
        )
    assert report.json["chunks"]["total"] == 4
    searched = library("lib")
    assert {hit.version for hit in searched.search("page").hits} == {"1.10"}
    assert {hit.version for hit in searched.search("page", version="v1.9").hits} == {"1.9"}
    assert searched.read("a.md").text.endswith("1.10.")
    assert searched.read("a.md", "lib", "1.9").text.endswith("1.9.")
