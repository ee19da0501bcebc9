"""Make the chosen chunks into hits that can be read and cited."""

from typing import Any
from urllib.parse import quote

from indexer.generations.manifest import label
from indexer.search.anchors import continues
from indexer.search.excerpts import GAP
from indexer.search.results import Hit
from indexer.search.snapshot import Snapshot

CHUNKS_IN_A_HIT = 2
STUB_CHARS = 250
"""Less than this often only announces what follows."""


def make_hit(snapshot: Snapshot, number: int, chosen: list[int], taken: set[int]) -> Hit:
    """Of one section's rows on page `number`, best first. `taken` are the rows of every hit, and may grow."""
    page, rows = snapshot.page(number), snapshot.rows_of(number).tolist()
    # A hit in code cites one range of lines, so it has one chunk.
    ordinals = sorted(map(rows.index, chosen[: 1 if page["language"] else CHUNKS_IN_A_HIT]))
    first = snapshot.sections[rows[ordinals[0]]]
    text = first.text
    for ordinal in ordinals[1:]:
        text += "\n\n" if ordinal - 1 in ordinals else f"\n\n{GAP}\n\n"
        text += snapshot.sections[rows[ordinal]].text
    code = _code_fields(snapshot, page, ordinals[0], text) if page["language"] else {}
    for row in () if code else rows[ordinals[-1] + 1 :]:
        if len(text) >= STUB_CHARS or row in taken:
            break
        following = snapshot.sections[row]
        if not continues(following, first.headings, first.anchor):
            break
        text += "\n\n" + following.text
        taken.add(row)
    return Hit(
        url=snapshot.url_of(number, first.anchor),
        title=page["title"],
        headings=first.headings,
        text=text,
        source=page["source"],
        version=page["version"],
        generation=snapshot.generation.id,
        **code,
    )


def _code_fields(snapshot: Snapshot, page: dict[str, Any], ordinal: int, text: str) -> dict[str, Any]:
    first = page["lines"][ordinal]
    lines = (first, first + text.rstrip("\n").count("\n"))
    name = label(page["source"], page["version"])
    info = next(info for info in snapshot.generation.manifest.sources if info.label == name)
    permalink = info.permalink and _permalink(info.permalink, page["key"], lines)
    return {"language": page["language"], "path": page["key"], "lines": lines, "permalink": permalink}


def _permalink(prefix: str, path: str, lines: tuple[int, int]) -> str:
    # GitLab, whose routes have `/-/`, writes a range with one L.
    return f"{prefix}{quote(path)}#L{lines[0]}-{'' if '/-/' in prefix else 'L'}{lines[1]}"
