"""The scores of sets of labelled queries, as a table."""

from collections.abc import Mapping
from typing import Any

_COLUMNS = (
    ("queries", "queries", "d"),
    ("answered", "answer_rate", ".0%"),
    ("by first", "first_answer_rate", ".0%"),
    ("tokens", "mean_tokens", "d"),
    ("MRR@5", "mrr_at_5", ".3f"),
    ("misses", "misses_at_5", "d"),
    ("first", "first_hit_rate", ".0%"),
    ("median ms", "median_ms", ".1f"),
    ("p95 ms", "p95_ms", ".1f"),
)
"""Each has its heading, its field of `evaluation.Scores`, and its format."""


def score_table(scores: Mapping[str, Any], mean_mrr: float | None) -> str:
    rows = [["set", *(heading for heading, _, _ in _COLUMNS)]]
    for name, score in scores.items():
        rows.append([name, *(_cell(getattr(score, field), form) for _, field, form in _COLUMNS)])
    if mean_mrr is not None:
        means = (_cell(mean_mrr, form) if field == "mrr_at_5" else "" for _, field, form in _COLUMNS)
        rows.append(["mean", *means])
    lines = (name.ljust(20) + "".join(cell.rjust(10) for cell in cells) for name, *cells in rows)
    return "\n".join(line.rstrip() for line in lines)


def _cell(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
