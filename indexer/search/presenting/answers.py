"""Answers for an agent: compact Markdown and the same as data, each within a token budget."""

import json
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from indexer.errors import UsageError
from indexer.generations.manifest import label
from indexer.search.budget import room_for, room_for_a_name
from indexer.search.presenting.excerpts import excerpt, page_end, standalone
from indexer.search.presenting.wording import cited_source
from indexer.search.results import GAP, Heading, Hit, Reading, Results
from indexer.text.lines import join_lines, visible, visible_line
from indexer.text.markdown import fenced

MIN_EXCERPT = 240
FIRST_SHARE = 0.9
"""Later hits are dropped before the first is cut to less than this share of the room for text."""
NO_HITS = "Nothing is indexed in this scope."
NO_GOOD_MATCH = "No good match; these are only the nearest."
TRIMMED = "… marks a cut; read_docs(url) has the rest."
NO_ROOM = "No hit fits; raise max_tokens."


@dataclass(frozen=True)
class Answer:
    text: str
    data: dict[str, Any]

    @property
    def size(self) -> int:
        """A client shows its model one form or the other."""
        return max(len(self.text), len(json.dumps(self.data, ensure_ascii=False)))

    def without_controls(self) -> "Answer":
        """Show control characters as signs, in both forms. The answer gets no larger."""
        return Answer(visible(self.text), _visible_data(self.data))


def _visible_data(value: Any) -> Any:
    if isinstance(value, dict):
        return {_visible_data(key): _visible_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_visible_data, value))
    return visible(value) if isinstance(value, str) else value


def place(hit: Hit) -> str:
    return visible_line(" > ".join((hit.title, *hit.headings)))


def citation(hit: Hit) -> str:
    if hit.lines is None:
        link = hit.url if "://" in hit.url else hit.permalink or hit.url
        return visible_line(f"{link} ({cited_source(hit.source, hit.version, hit.exact)})")
    source = label(hit.source, hit.version)
    return visible_line(f"{source}:{hit.path}:{hit.lines[0]}-{hit.lines[1]} {hit.permalink or ''}".rstrip())


def notes_on(results: Results) -> list[str]:
    warnings = list(map(visible_line, results.warnings))
    return warnings if results.confident else [*warnings, NO_GOOD_MATCH if results.hits else NO_HITS]


def search_answer(results: Results, query: str, max_tokens: int) -> Answer:
    """Fit the hits in the budget. The least likely are the first to be trimmed."""
    from indexer.search.query import parse_query

    hits, notes, room = results.hits, notes_on(results), room_for(max_tokens)
    cut_notes = [*notes, TRIMMED]
    if results.named:
        definition = _hits_answer(hits[:1], cut_notes)
        room = min(room, max(room_for_a_name(room, len(hits)), definition.size))
    whole = _hits_answer(hits, cut_notes if any(f"\n{GAP}" in hit.text for hit in hits) else notes)
    if whole.size <= room:
        return whole
    wanted = parse_query(query).terms
    for count in range(len(hits), 0, -1):
        order = [place for place in results.likeliest or range(count) if place < count]
        if answer := _trimmed_answer(hits[:count], order, cut_notes, wanted, room):
            return answer
    return _hits_answer([], [NO_ROOM])


def _trimmed_answer(
    hits: list[Hit], order: list[int], notes: list[str], wanted: tuple[str, ...], room: int
) -> Answer | None:
    """Fit all of these hits in the room, or return None if the later ones would take too much of it."""
    lengths = [len(hit.text) for hit in hits]
    spare = room - _hits_answer([replace(hit, text="") for hit in hits], notes).size
    # Escaping for JSON makes the texts longer than their shares.
    escaped = sum(len(json.dumps(hit.text, ensure_ascii=False)) for hit in hits)
    spare = spare * sum(lengths) // escaped
    while shares := _shares(lengths, order, spare):
        texts = (excerpt(hit.text, wanted, share) for hit, share in zip(hits, shares, strict=True))
        answer = _hits_answer([replace(hit, text=text) for hit, text in zip(hits, texts, strict=True)], notes)
        if answer.size <= room:
            return answer
        spare = min(spare, sum(shares)) - max(answer.size - room, 16)
    return None


def _shares(lengths: list[int], order: list[int], spare: int) -> list[int] | None:
    """Give each hit enough to say something, and what is left to the earliest in `order` that can use it."""
    if len(lengths) == 1:
        return [spare] if spare > 0 else None
    shares = [min(length, MIN_EXCERPT) for length in lengths]
    shares[0] = min(lengths[0], max(int(spare * FIRST_SHARE), MIN_EXCERPT))
    spare -= sum(shares)
    if spare < 0:
        return None
    for place in order:
        more = min(lengths[place] - shares[place], spare)
        shares[place] += more
        spare -= more
    return shares


def _hits_answer(hits: list[Hit], notes: list[str]) -> Answer:
    parts: list[str] = []
    data = {"hits": msgspec.to_builtins(hits)}
    if notes:
        data["note"] = " ".join(notes)
        parts.append(data["note"])
    for number, hit in enumerate(hits, 1):
        text = fenced(hit.text, hit.language) if hit.is_code else hit.text
        parts.append(f"[{number}] {place(hit)}\n{citation(hit)}\n{text}")
    return Answer("\n\n".join(parts), data)


def read_answer(reading: Reading, max_tokens: int, offset: int) -> Answer:
    room = room_for(max_tokens)
    if not 0 <= offset <= len(reading.text):
        raise UsageError(f"the offset must be from 0 to {len(reading.text)}")
    span = room
    while span > 0:
        end = page_end(reading.text, offset, span)
        answer = _page_answer(reading, offset, end, room // 5)
        if answer.size <= room:
            return answer
        length = end - offset
        span = max(length - (answer.size - room), length // 2)
    raise UsageError("not even the page's URL fits", "raise max_tokens")


def _page_answer(reading: Reading, start: int, end: int, outline_room: int) -> Answer:
    text = reading.text[start:end] if reading.is_code else standalone(reading.text, start, end)
    data: dict[str, Any] = {"url": reading.url, "title": reading.title, "text": text}
    data |= {"source": reading.source, "version": reading.version}
    if not reading.exact:
        data["exact"] = False
    parts = [
        visible_line(f"{reading.url} ({cited_source(reading.source, reading.version, reading.exact)})"),
        fenced(text, reading.language) if reading.is_code else text,
    ]
    if end < len(reading.text):
        lines = _outline([heading for heading in reading.outline if heading.offset >= end], outline_room)
        data |= {"next_offset": end, "outline": lines}
        note = f"Cut; go on with offset={end}."
        if lines:
            note += " Later sections (anchor, offset):\n" + join_lines(lines)
        parts.append(note)
    return Answer("\n\n".join(parts), data)


def _outline(headings: list[Heading], room: int) -> list[str]:
    """List as many headings as fit, in the page's order. The outermost are the first to be kept."""
    kept = []
    for heading in sorted(headings, key=lambda heading: len(heading.headings)):
        where = f"#{heading.anchor}, {heading.offset}" if heading.anchor else str(heading.offset)
        line = f"{heading.headings[-1]} ({where})"
        room -= len(line) + len('"", ')
        if room < 0:
            break
        kept.append((heading.offset, line))
    return [line for _, line in sorted(kept)]
