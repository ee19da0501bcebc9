"""An answer is composed for its budget, and every hit reads back from its citation."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import Docs
from indexer.search.composing.hits import compose
from indexer.search.composing.merging import likeliest_first
from indexer.search.opening.scope import Scope
from indexer.search.presenting.answers import search_answer
from indexer.search.presenting.excerpts import excerpt
from indexer.search.query import parse_query
from indexer.search.ranking.scoring import Scored
from indexer.search.results import GAP, Results
from indexer.search.sources import Sources
from tests.support.docs import write

UNITS = ["read", "write", "connect", "idle", "lock", "login", "pool", "query"]
FILLER = "It is kept in the settings file, and is read again whenever the service starts. "
TIMEOUTS = "".join(
    f"### `{unit}_timeout`\n\nThe seconds to wait before a {unit} is given up. {FILLER * 4}\n\n"
    for unit in UNITS
)
EXAMPLE = "```py\n" + "\n".join(f"route_{number} = table.add({number})" for number in range(70)) + "\n```"
STORY = "\n\n".join(
    f"Part {number} is about {topic}. {FILLER * 15}"
    for number, topic in enumerate(["ants", "bees", "otters", "moles"])
)
PAGES = {
    "settings.md": f"# Settings\n\nAll of them.\n\n## Timeouts\n\n{TIMEOUTS}## Colours\n\nRed or blue.",
    "routing.md": f"# Routing\n\nAbout paths.\n\n## Wildcards\n\nA star matches any path. {FILLER * 5}"
    f"Like so:\n\n{EXAMPLE}",
    "animals.md": f"# Animals\n\nSome.\n\n## Diggers\n\nA badger digs.\n\n## Story\n\n{STORY}",
} | {f"{unit}.md": f"# On {unit}\n\nSee `idle_timeout` about {unit}. {FILLER * 12}" for unit in UNITS}


@pytest.fixture(scope="module")
def handbook(tmp_path_factory, model):
    root = tmp_path_factory.mktemp("handbook")
    with Docs(root / "index") as docs:
        docs.update(write(root / "handbook", PAGES), model=model)
        yield docs


def composed(docs, marks, limit=5):
    return [each.hit for each in rated(docs, marks, limit)]


def rated(docs, marks, limit):
    """Compose the chunks that hold these words, as if ranking had put them in this order."""
    (served,), _ = docs.shelf.look()
    (source,), snapshot = Sources.of([served]), served.snapshot()
    texts = [snapshot.chunks.text(row) for row in range(len(snapshot.chunks))]
    rows = np.array([next(row for row, text in enumerate(texts) if mark in text) for mark in marks])
    pages = snapshot.view(Scope(frozenset({(source.name, "")}))).page_of[rows]
    zeros = np.zeros(len(rows))
    scored = Scored(snapshot, rows, pages, zeros, defaultdict(lambda: zeros), -0.1 * np.arange(len(rows)))
    return compose(parse_query("x"), scored, {source.name: source}, limit, 8000, False)


def test_entries_of_one_page_share_a_hit_that_cites_their_section(handbook):
    first, shared = composed(handbook, ["a pool is given", "a lock is", "a read is", "a write is"])
    assert first.url == "settings.md#pool_timeout"
    assert (shared.url, shared.headings) == ("settings.md#timeouts", ["Timeouts"])
    marks = [line for line in shared.text.split("\n") if line.startswith(("###", GAP))]
    assert marks == ["### `read_timeout`", "### `write_timeout`", GAP, "### `lock_timeout`"]


def test_hits_of_one_page_join_to_make_room_for_another_page(handbook):
    marks = ["A badger", "a lock is given", "Red or blue", "# On read"]
    assert [hit.url for hit in composed(handbook, marks, 3)] == [
        "animals.md#diggers",
        "settings.md",
        "read.md",
    ]
    assert composed(handbook, marks, 4)[1].url == "settings.md#lock_timeout"


def test_a_hit_keeps_the_example_that_it_announces_or_says_that_it_goes_on(handbook):
    query = "which sign matches any path"
    assert handbook.search(query).hits[0].text.endswith(f"Like so:\n\n{EXAMPLE}")
    results = handbook.search(query, limit=1, max_tokens=300)
    assert results.hits[0].text.endswith(f"Like so:\n\n{GAP}")
    assert "read_docs" in search_answer(results, query, 300).text


def test_an_exact_name_stops_early_unless_more_is_asked_for(handbook):
    def tokens(query, budget):
        return search_answer(handbook.search(query, max_tokens=budget), query, budget).size / 4

    assert tokens("idle_timeout", 2000) <= 800 < tokens("idle_timeout", 4000)
    assert tokens("what is kept in the settings file", 2000) > 1400


def test_the_middle_of_a_section_has_its_heading_in_a_shared_hit(handbook):
    _, shared = composed(handbook, ["# On read", "A badger", "otters"], 2)
    assert f"A badger digs.\n\n{GAP}\n\n## Story\n\n{GAP}\n\nPart 2 is about otters" in shared.text


@settings(max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from([*UNITS, "timeout", "otters", "badger", "red", "star", "settings"]), min_size=1),
    st.integers(1, 8),
    st.integers(100, 4000),
)
def test_every_hit_reads_back_and_no_text_is_given_twice(handbook, words, limit, budget):
    query = " ".join(words)
    results = handbook.search(query, limit=limit, max_tokens=budget)
    assert len(results.hits) == limit
    for hit in results.hits:
        reading = handbook.read(hit.url, hit.source, hit.version)
        assert all(part.strip() in reading.text for part in hit.text.split(GAP))
    assert all(sum(f"a {unit} is given up" in hit.text for hit in results.hits) <= 1 for unit in UNITS)
    assert search_answer(results, query, budget).size <= budget * 4


@given(st.integers(130, 400))
def test_cuts_fall_between_sentences_and_rows(room):
    sentences = [f"Sentence {number} is wrapped, e.g. in\nthe middle." for number in range(12)]
    rows = [f"| row {number}. It has | two cells |" for number in range(12)]
    text = " ".join(sentences) + "\n\n" + "\n".join(rows)
    for wanted in (["6", "sentenc"], ["9", "row"]):
        rest = excerpt(text, wanted, room)
        assert len(rest) <= room
        for whole in (*sentences, *rows, GAP):
            rest = rest.replace(whole, "")
        assert not rest.strip()


def test_the_least_likely_hit_is_trimmed_wherever_it_is_listed(handbook):
    # The second hit of the first page is listed last, although only the first hit is likelier.
    marks = ["a pool is given", "a lock is given", "# On read", "# On write"]
    found = rated(handbook, marks, 4)
    assert [each.hit.url for each in found][-1] == "settings.md#lock_timeout"
    results = Results([each.hit for each in found], True, [], likeliest=likeliest_first(found))
    shown = search_answer(results, "x", 800).data["hits"]
    assert [GAP in hit["text"] for hit in shown] == [False, False, True, False]
