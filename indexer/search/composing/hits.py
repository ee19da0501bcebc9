"""Make scored chunks into hits that can be read and cited."""

from collections.abc import Mapping

from msgspec.structs import replace

from indexer.search import permalinks
from indexer.search.anchors import continues
from indexer.search.composing.choosing import choose_sections
from indexer.search.composing.merging import Rated, rate
from indexer.search.opening.chunks import Chunk
from indexer.search.opening.snapshot import Snapshot
from indexer.search.query import Query
from indexer.search.ranking.scoring import Scored
from indexer.search.results import GAP, Hit
from indexer.search.sources import Source

CHUNKS_IN_A_HIT = 2
STUB_CHARS = 250
"""Less than this often only announces what follows."""


def compose(query: Query, scored: Scored, sources: Mapping[str, Source], limit: int) -> list[Rated]:
    """Return the best hits of one index. `sources` has those in the scope, by their names in the index."""
    sections = choose_sections(scored, limit)
    taken = {int(scored.rows[position]) for positions in sections for position in positions}
    rated = []
    for positions in sections:
        best = positions[0]
        rows = scored.rows[positions].tolist()
        hit = _make_hit(scored.snapshot, sources, int(scored.pages[best]), rows, taken)
        rated.append(rate(hit, query, scored, best))
    return rated


def _make_hit(
    snapshot: Snapshot, sources: Mapping[str, Source], number: int, chosen: list[int], taken: set[int]
) -> Hit:
    """`chosen` has rows of one section of page `number`, best first. `taken` has the rows of every hit."""
    page, page_rows = snapshot.page(number), snapshot.rows_of(number).tolist()
    source = sources[page.source]
    # A hit in code cites one range of lines, so it has one chunk.
    count = 1 if page.is_code else CHUNKS_IN_A_HIT
    ordinals = sorted(page_rows.index(row) for row in chosen[:count])
    first = snapshot.chunks[page_rows[ordinals[0]]]
    text = first.text
    for ordinal in ordinals[1:]:
        text += "\n\n" if ordinal - 1 in ordinals else f"\n\n{GAP}\n\n"
        text += snapshot.chunks[page_rows[ordinal]].text
    if not page.is_code:
        text = _extend_stub(text, first, snapshot, page_rows[ordinals[-1] + 1 :], taken)
    hit = Hit(
        url=snapshot.url_of(number, first.anchor),
        title=page.title,
        headings=first.headings,
        text=text,
        source=source.name,
        version=source.version,
        generation=snapshot.generation.id,
        exact=source.is_exact(page.key),
    )
    prefix = source.permalink_for(page.key)
    if not page.is_code:
        permalink = prefix and permalinks.to_page(prefix, page.key, first.anchor)
        has_own_url = not hit.url.startswith(page.key) and "://" not in page.key
        return replace(hit, path=page.key if has_own_url else "", permalink=permalink)
    first_line = page.lines[ordinals[0]]
    lines = (first_line, first_line + text.rstrip("\n").count("\n"))
    permalink = prefix and permalinks.to_lines(prefix, page.key, lines)
    return replace(hit, language=page.language, path=page.key, lines=lines, permalink=permalink)


def _extend_stub(text: str, first: Chunk, snapshot: Snapshot, following: list[int], taken: set[int]) -> str:
    """Let a short text go on into its section and subsections. The rows that it uses join `taken`."""
    for row in following:
        if len(text) >= STUB_CHARS or row in taken:
            break
        chunk = snapshot.chunks[row]
        if not continues(chunk, first.headings, first.anchor):
            break
        text += "\n\n" + chunk.text
        taken.add(row)
    return text
