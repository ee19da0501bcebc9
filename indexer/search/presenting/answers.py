"""Answers for an agent: compact Markdown and the same as data, each within a token budget."""

import json
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from indexer.errors import UsageError
from indexer.generations.manifest import label
from indexer.search.presenting.excerpts import excerpt, page_end, standalone
from indexer.search.presenting.wording import cited_source
from indexer.search.results import Heading, Hit, Reading, Results
from indexer.text.markdown import fenced

CHARS_PER_TOKEN = 4
DEFAULT_TOKENS = 2000
MIN_TOKENS = 50
MAX_TOKENS = 250_000
"""A larger budget counts as this one."""
MIN_EXCERPT = 160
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


def room_for(max_tokens: int) -> int:
    if max_tokens < MIN_TOKENS:
        raise UsageError(f"max_tokens must be at least {MIN_TOKENS}")
    return min(max_tokens, MAX_TOKENS) * CHARS_PER_TOKEN


def place(hit: Hit) -> str:
    return " > ".join((hit.title, *hit.headings))


def citation(hit: Hit) -> str:
    if hit.lines is None:
        link = hit.url if "://" in hit.url else hit.permalink or hit.url
        return f"{link} ({cited_source(hit.source, hit.version, hit.exact)})"
    source = label(hit.source, hit.version)
    return f"{source}:{hit.path}:{hit.lines[0]}-{hit.lines[1]} {hit.permalink or ''}".rstrip()


def notes_on(results: Results) -> list[str]:
    if results.confident:
        return results.warnings
    return [*results.warnings, NO_GOOD_MATCH if results.hits else NO_HITS]


def search_answer(results: Results, query: str, max_tokens: int) -> Answer:
    """Long hits are trimmed to an equal share; the last are dropped when a share would say too little."""
    from indexer.search.query import parse_query

    room = room_for(max_tokens)
    notes = notes_on(results)
    whole = _hits_answer(results.hits, notes)
    if whole.size <= room:
        return whole
    wanted = parse_query(query).terms
    for count in range(len(results.hits), 0, -1):
        if answer := _trimmed_answer(results.hits[:count], [*notes, TRIMMED], wanted, room):
            return answer
    return _hits_answer([], [NO_ROOM])


def _trimmed_answer(hits: list[Hit], notes: list[str], wanted: tuple[str, ...], room: int) -> Answer | None:
    """Fit all of these hits in the room, or return None if each would then say too little."""
    least_share = MIN_EXCERPT if len(hits) > 1 else 1
    lengths = [len(hit.text) for hit in hits]
    spare = room - _hits_answer([replace(hit, text="") for hit in hits], notes).size
    while (share := _share(lengths, spare)) >= least_share:
        answer = _hits_answer([replace(hit, text=excerpt(hit.text, wanted, share)) for hit in hits], notes)
        if answer.size <= room:
            return answer
        # Escaping for JSON made the texts longer than their shares.
        spare -= max(answer.size - room, 16)
    return None


def _share(lengths: list[int], spare: int) -> int:
    """Find the largest cap on each length that keeps their sum within `spare`."""
    for done, length in enumerate(sorted(lengths)):
        left = len(lengths) - done
        if length * left > spare:
            return spare // left
        spare -= length
    return max(*lengths, MIN_EXCERPT)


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
        f"{reading.url} ({cited_source(reading.source, reading.version, reading.exact)})",
        fenced(text, reading.language) if reading.is_code else text,
    ]
    if end < len(reading.text):
        lines = _outline([heading for heading in reading.outline if heading.offset >= end], outline_room)
        data |= {"next_offset": end, "outline": lines}
        note = f"Cut; go on with offset={end}."
        if lines:
            note += " Later sections (anchor, offset):\n" + "\n".join(lines)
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
