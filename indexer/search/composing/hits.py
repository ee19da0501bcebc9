"""Make scored chunks into hits that can be read and cited."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from indexer.search import permalinks
from indexer.search.budget import room_for_a_name
from indexer.search.composing.choosing import Choice, choose
from indexer.search.composing.merging import Rated, rate
from indexer.search.composing.outlines import Outline
from indexer.search.opening.chunks import Chunks
from indexer.search.opening.snapshot import Snapshot
from indexer.search.query import Query
from indexer.search.ranking.scoring import Scored
from indexer.search.results import GAP, Hit
from indexer.search.sources import Source

_OPENING_LINE = re.compile(r"(?:#+ .*\n+(?=#))*(?!```|~~~|\|)(.{1,200})$", re.MULTILINE)


def compose(
    query: Query, scored: Scored, sources: Mapping[str, Source], limit: int, room: int, is_code: bool
) -> list[Rated]:
    """Return the best hits of one index. `sources` has those in the scope, by their names in the index."""
    if scored.is_name(int(scored.scores.argmax())):
        room = room_for_a_name(room, limit)
    return [
        rate(_make_hit(scored.snapshot, sources, choice), query, scored, choice.position)
        for choice in choose(scored, limit, room, is_code)
    ]


def _make_hit(snapshot: Snapshot, sources: Mapping[str, Source], choice: Choice) -> Hit:
    page, outline, ordinals = snapshot.page(choice.page), choice.outline, sorted(choice.ordinals)
    source = sources[page.source]
    headings, anchor = outline.enclosing(ordinals[0], ordinals[-1])
    if page.is_code:
        text = snapshot.chunks.text(outline.rows[ordinals[0]])
    else:
        text = _join(snapshot.chunks, outline, ordinals, headings)
    hit = Hit(
        url=snapshot.url_of(choice.page, anchor),
        title=page.title,
        headings=list(headings),
        text=text,
        source=source.name,
        version=source.version,
        generation=snapshot.generation.id,
        exact=source.is_exact(page.key),
    )
    prefix = source.permalink_for(page.key)
    if not page.is_code:
        permalink = prefix and permalinks.to_page(prefix, page.key, anchor)
        has_own_url = not hit.url.startswith(page.key) and "://" not in page.key
        return replace(hit, path=page.key if has_own_url else "", permalink=permalink)
    first_line = page.lines[ordinals[0]]
    lines = (first_line, first_line + text.rstrip("\n").count("\n"))
    permalink = prefix and permalinks.to_lines(prefix, page.key, lines)
    return replace(hit, language=page.language, path=page.key, lines=lines, permalink=permalink)


def _join(chunks: Chunks, outline: Outline, ordinals: list[int], cited: list[str]) -> str:
    """Put the chunks in the page's order, with a mark wherever text is left out."""
    parts: list[str] = []
    previous = -1
    for ordinal in ordinals:
        if parts and previous != ordinal - 1:
            parts.append(GAP)
        start = outline.section_start(ordinal)
        headings = outline.places[ordinal].headings
        # Without its heading, the middle of a section would seem to be about what stands above it.
        if previous < start < ordinal and headings and (parts or headings != cited):
            opening = _OPENING_LINE.match(chunks.text(outline.rows[start]))
            parts += [opening[1] if opening else headings[-1], GAP]
        parts.append(chunks.text(outline.rows[ordinal]))
        previous = ordinal
    if outline.is_same_section(previous, previous + 1):
        parts.append(GAP)
    return "\n\n".join(parts)
