"""Answers that are lists: sources, changes and SQL rows."""

import json
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from indexer.errors import UsageError
from indexer.generations.index import Generation, Index
from indexer.search.answers import Answer, room_for
from indexer.search.overview import age, change_line, change_totals, changes_of, describe, source_lines

_ORDER = ("changed", "added", "removed")


def sources_answer(generations: list[tuple[Index, Generation]], notes: list[str]) -> Answer:
    """The notes tell of indexes that are damaged, or still on their way."""
    lines = [
        f"{line} (built {age(generation)})"
        for _, generation in generations
        for line in source_lines(generation)
    ]
    sources = [
        source | {key: described[key] for key in ("index", "generation", "created", "age_seconds")}
        for described in (describe(*pair) for pair in generations)
        for source in described["sources"]
    ]
    text = "\n".join(lines + notes) or "Nothing is indexed; run `docdelta update` or `docdelta download`."
    return Answer(text, {"sources": sources} | ({"notes": notes} if notes else {}))


def changes_answer(generations: list[Generation], source: str | None, max_tokens: int, offset: int) -> Answer:
    changes = sorted(changes_of(generations, source), key=lambda change: _ORDER.index(change.kind))
    if not 0 <= offset <= len(changes):
        raise UsageError(f"the offset must be from 0 to {len(changes)}")
    totals = change_totals(changes)

    def render(count: int) -> Answer:
        lines, end = list(map(change_line, changes[offset : offset + count])), offset + count
        cut = end < len(changes)
        text = "\n".join([totals, *lines] + [f"Cut; go on with offset={end}."] * cut)
        return Answer(text, {"summary": totals, "changes": lines} | ({"next_offset": end} if cut else {}))

    return _most_that_fits(render, len(changes) - offset, max_tokens)


def rows_answer(columns: list[str], rows: list[list[Any]], truncated: bool, max_tokens: int) -> Answer:
    def render(count: int) -> Answer:
        cut = truncated or count < len(rows)
        lines = [json.dumps(row, ensure_ascii=False) for row in (columns, *rows[:count])]
        text = "\n".join(lines + [f"Cut after {count} rows; select less, or raise max_tokens."] * cut)
        return Answer(text, {"columns": columns, "rows": rows[:count], "truncated": cut})

    return _most_that_fits(render, len(rows), max_tokens)


def _most_that_fits(render: Callable[[int], Answer], available: int, max_tokens: int) -> Answer:
    room = room_for(max_tokens)
    fitting = bisect_right(range(min(available, room) + 1), room, key=lambda count: render(count).size)
    if not fitting:
        raise UsageError("not even the heading fits; raise max_tokens")
    return render(fitting - 1)
