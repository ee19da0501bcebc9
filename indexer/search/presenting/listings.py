"""Answers that are lists: sources, and SQL rows."""

import json
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import msgspec

from indexer.errors import UsageError
from indexer.search.budget import room_for
from indexer.search.presenting.answers import Answer
from indexer.search.presenting.wording import age, source_lines
from indexer.search.results import Rows, Status
from indexer.text.lines import join_lines


def sources_answer(status: Status, pending: list[str]) -> Answer:
    """`pending` tells of indexes that are still on their way."""
    lines, sources = [], []
    for index in status.indexes:
        lines += [f"{line} (built {age(index.age_seconds)})" for line in source_lines(index)]
        shared = {key: getattr(index, key) for key in ("index", "generation", "created", "age_seconds")}
        sources += [msgspec.to_builtins(source) | shared for source in index.sources]
    notes = status.warnings + pending
    text = join_lines(lines + notes) or "Nothing is indexed; run `docdelta update` or `docdelta download`."
    return Answer(text, {"sources": sources} | ({"notes": notes} if notes else {}))


def rows_answer(found: Rows, max_tokens: int) -> Answer:
    def render(count: int) -> Answer:
        rows = found.rows[:count]
        lines = [json.dumps(row, ensure_ascii=False) for row in (found.columns, *rows)]
        cut = found.truncated or count < len(found.rows)
        if cut:
            lines.append(f"Cut after {count} rows; select less, or raise max_tokens.")
        data: dict[str, Any] = {"columns": found.columns, "rows": rows, "truncated": cut}
        if found.warnings:
            data["notes"] = found.warnings
        return Answer(join_lines(found.warnings + lines), data)

    return _most_that_fits(render, len(found.rows), max_tokens)


def _most_that_fits(render: Callable[[int], Answer], available: int, max_tokens: int) -> Answer:
    room = room_for(max_tokens)
    fitting = bisect_right(range(min(available, room) + 1), room, key=lambda count: render(count).size)
    if not fitting:
        raise UsageError("not even the heading fits", "raise max_tokens")
    return render(fitting - 1)
