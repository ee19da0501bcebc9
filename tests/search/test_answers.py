"""Reading, and token budgets."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from indexer.errors import UsageError
from indexer.search.presenting.answers import read_answer, search_answer
from indexer.search.presenting.changes import changes_answer
from indexer.search.results import PageDiff
from indexer.text.markdown import open_fence
from tests.search.conftest import MANUAL


def test_a_page_reads_back_whole(manual):
    assert manual.read("long.md").text == MANUAL["long.md"]


@pytest.mark.parametrize(
    ("url", "headings"),
    [
        ("api.md#arrayprototypeat", ["### `Array.prototype.at()`"]),
        ("api.md#arrays", ["## Arrays", "### `Array.prototype.flatMap()`", "### `Array.prototype.at()`"]),
        ("API#Views", ["## Views", "### `pg_stat_activity`"]),
    ],
)
def test_an_anchor_reads_one_section_with_its_subsections(manual, url, headings):
    assert [line for line in manual.read(url).text.split("\n") if line.startswith("#")] == headings


@settings(max_examples=80)
@given(st.integers(50, 1500), st.sampled_from(["step_120 compute", "wombat", "paragraph", "プール"]))
def test_hits_keep_to_their_budget_with_fences_closed(manual, budget, query):
    answer = search_answer(manual.search(query), query, budget)
    assert answer.size <= budget * 4
    assert all(open_fence(hit["text"]) is None for hit in answer.data["hits"])
    assert answer.data["hits"] or budget < 80


@pytest.mark.parametrize("word", ["step_120", "wombat"])
def test_a_trimmed_hit_keeps_the_match_and_says_how_to_get_the_rest(manual, word):
    answer = search_answer(manual.search(word, limit=1), word, 120)
    assert word in answer.text
    assert "read_docs" in answer.text


@settings(max_examples=20)
@given(st.integers(100, 900))
def test_offsets_walk_the_whole_page_within_the_budget(manual, budget):
    reading, offset, parts = manual.read("long.md"), 0, []
    while offset is not None:
        answer = read_answer(reading, budget, offset)
        assert answer.size <= budget * 4
        assert open_fence(answer.data["text"]) is None
        parts.append(answer.data["text"])
        offset = answer.data.get("next_offset")

    def words(text):
        return "".join(word for word in text.split() if not word.startswith("```"))

    assert words("\n".join(parts)) == words(reading.text)


def test_a_cut_page_has_an_outline_whose_offsets_land_on_headings(manual):
    reading = manual.read("long.md")
    assert "End (#end" in read_answer(reading, 200, 0).text
    assert [reading.text[heading.offset :].split("\n")[0] for heading in reading.outline] == [
        "## Prose",
        "## Code",
        "## End",
    ]


def test_changes_are_listed_in_parts(manual):
    changes, offset, lines = manual.changes(), 0, []
    while offset is not None:
        answer = changes_answer(changes, 60, offset)
        assert answer.size <= 240
        lines += answer.data["changes"]
        offset = answer.data.get("next_offset")
    assert len(set(lines)) == len(lines) == len(MANUAL)


def test_a_change_too_long_for_the_budget_is_no_endless_loop(manual):
    changes = replace(manual.changes(), pages=[PageDiff("added", "manual", "", "long/" * 100, "Long")])
    with pytest.raises(UsageError, match="offset=1"):
        changes_answer(changes, 60, 0)
