import json

import pytest

from indexer.search.evaluation import Labelled, judge
from indexer.search.results import Hit, Results


def write_set(folder, lines):
    (folder / "set.jsonl").write_bytes(("\ufeff" + "\r\n".join(map(json.dumps, lines))).encode())
    return folder


def test_eval_scores_hits_as_returned(docdelta, manual_path, manual, tmp_path):
    second = manual.search("??=").hits[1].url.partition("#")[0]
    labels = [["assign.md"], [second.upper()], ["absent"], ["ssign.md"]]
    write_set(tmp_path, [{"query": "??=", "relevant": relevant, "kind": "x"} for relevant in labels])
    scores = docdelta("eval", tmp_path, "--index", manual_path, "--json").json["sets"]["set"]
    assert (scores["mrr_at_5"], scores["misses_at_5"], scores["first_hit_rate"]) == (0.375, 2, 0.25)
    assert scores["answer_rate"] is None


def test_any_one_answer_will_do_if_it_is_from_the_right_source(docdelta, manual_path, manual, tmp_path):
    labels = [
        {"answers": ["absent", "write x??=1"], "source": "manual"},
        {"answer": manual.search("??=").hits[1].text[:30]},
        {"answers": ["x ??= 1"], "source": "other"},
        {"answers": ["absent"]},
    ]
    write_set(tmp_path, [{"query": "??=", **label} for label in labels])
    scores = docdelta("eval", tmp_path, "--index", manual_path, "--json").json["sets"]["set"]
    assert (scores["answer_rate"], scores["first_answer_rate"], scores["mrr_at_5"]) == (0.5, 0.25, None)
    row = docdelta("eval", tmp_path, "--index", manual_path).out.splitlines()[1]
    assert row.split()[:6] == ["set", "4", "50%", "25%", str(scores["mean_tokens"]), "-"]


def test_an_answer_that_the_budget_cuts_off_does_not_count():
    text = "A wombat digs.\n\n" + "Nothing happens here.\n\n" * 1000 + "It sleeps by day."
    hit = Hit(url="a.md", title="A", headings=[], text=text, source="s", version="", generation="g")
    results = Results([hit], True, [])
    assert judge(results, Labelled("wombat", answers=["digs"])).answer_place == 1
    outcome = judge(results, Labelled("wombat", answers=["sleeps by day"]))
    assert outcome.answer_place == 0
    assert 1500 < outcome.tokens <= 2000


@pytest.mark.parametrize("labels", [{}, {"relevant": []}, {"answers": ["`*`"]}])
def test_a_query_with_no_usable_label_is_refused(docdelta, manual_path, tmp_path, labels):
    result = docdelta(
        "eval", write_set(tmp_path, [{"query": "pool", **labels}]), "--index", manual_path, status=1
    )
    assert "line 1" in result.err
