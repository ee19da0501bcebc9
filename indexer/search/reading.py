"""Put a page, or one section of it, together again from its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import pyarrow.compute as pc

from indexer.addresses import address
from indexer.chunking import join_chunks
from indexer.errors import DocdeltaError
from indexer.generations.manifest import label
from indexer.search.results import Heading, Reading, section_url
from indexer.search.scope import choose_versions
from indexer.search.snapshot import Snapshot
from indexer.versions import newest

_COLUMNS = ["headings", "anchor", "aliases", "outer", "text", "glue", "lead", "trail"]
_CITATION = re.compile(r"(?P<label>[^:/\s]+):(?!//)(?P<path>.+?)(?::\d+(?:-\d+)?)?")


@dataclass(frozen=True)
class _Row:
    headings: list[str]
    anchor: str
    aliases: list[str]
    outer: list[str]
    text: str
    glue: str
    lead: int
    trail: int

    @property
    def seam(self) -> tuple[str, int, int]:
        return self.glue, self.lead, self.trail


def read(snapshots: list[Snapshot], url: str, source: str | None, version: str | None) -> Reading:
    url = url.strip().encode(errors="replace").decode()
    infos = [info for snapshot in snapshots for info in snapshot.generation.manifest.sources]
    cited = _CITATION.fullmatch(url)
    if cited and (named := [info for info in infos if cited["label"] in (info.label, info.name)]):
        url, source, version = cited["path"], named[0].name, cited["label"].partition("@")[2] or version
    chosen = choose_versions(infos, source, version)
    exact_version = bool(version) or "@" in (source or "")
    # A URL that only an older version has is still found.
    allowed = {(info.name, info.version) for info in infos if info.name in dict(chosen)}

    for location, anchor, loosely in _readings(url):
        found = [
            (snapshot, number, page)
            for snapshot in snapshots
            for number in _locate(snapshot, location, loosely)
            if ((page := snapshot.page(number))["source"], page["version"])
            in (chosen if exact_version else allowed)
        ]
        if len(sources := sorted({page["source"] for *_, page in found})) > 1:
            raise DocdeltaError(f"several sources have {location}; name one of: {', '.join(sources)}")
        if found:
            latest = newest(page["version"] for *_, page in found)
            return _assemble(*next(item for item in found if item[2]["version"] == latest), anchor)
    where = f" in {', '.join(sorted(label(*pair) for pair in chosen))}" if source or version else ""
    raise DocdeltaError(f"there is no page {url}{where}; search, and use the URL of a hit")


def _readings(url: str) -> Iterator[tuple[str, str, bool]]:
    """A file's name may hold a `#`, so the whole is tried first."""
    yield url, "", False
    location, _, anchor = url.rpartition("#") if "#" in url else (url, "", "")
    yield location, unquote(anchor), False
    yield location, unquote(anchor), True


def _locate(snapshot: Snapshot, location: str, loosely: bool) -> list[int]:
    catalog = snapshot.catalog
    if not loosely:
        same = pc.or_(pc.equal(catalog["url"], location), pc.equal(catalog["key"], location))
        numbers: list[int] = pc.indices_nonzero(same).to_pylist()
        return numbers
    try:
        wanted, host = address(location), urlsplit(location).netloc.lower()
    except ValueError:
        return []
    urls = enumerate(snapshot.column("url"))
    return [
        number for number, url in urls if address(url) == wanted and (not host or f"//{host}" in url.lower())
    ]


def _assemble(snapshot: Snapshot, number: int, page: dict[str, Any], anchor: str) -> Reading:
    rows = [
        _Row(**{key: row[key] for key in _COLUMNS})
        for row in snapshot.fetch(snapshot.rows_of(number), _COLUMNS)
    ]
    if anchor:
        rows = _section(rows, anchor, page["url"])
    outline: list[Heading] = []
    offset = -len(rows[0].glue)
    for row in rows:
        offset += len(row.glue)
        if row.headings and (not outline or outline[-1].headings != row.headings):
            outline.append(Heading(row.headings, row.anchor, offset))
        offset += len(row.text) - row.lead - row.trail
    return Reading(
        url=section_url(page["url"], anchor),
        title=page["title"],
        text=join_chunks(rows),
        source=page["source"],
        version=page["version"],
        generation=snapshot.generation.id,
        language=page["language"],
        outline=outline,
    )


def _section(rows: list[_Row], anchor: str, url: str) -> list[_Row]:
    """The rows from the one that the anchor lands on, through its subsections."""
    for fold in (str, str.casefold):
        for start, row in enumerate(rows):
            # From the section itself outwards, through the parents whose headings the row starts with.
            levels = [[row.anchor, *row.aliases], *([parent] for parent in reversed(row.outer))]
            for outwards, anchors in enumerate(levels):
                if fold(anchor) in map(fold, anchors):
                    path = row.headings[: len(row.headings) - outwards]
                    end, own = start + 1, None if outwards else row.anchor
                    while end < len(rows) and continues(rows[end].headings, rows[end].anchor, path, own):
                        end += 1
                    return rows[start:end]
    anchors = list(dict.fromkeys(row.anchor for row in rows if row.anchor))
    listed = ", ".join(anchors[:40]) + (", …" if len(anchors) > 40 else "")
    raise DocdeltaError(
        f"{url} has no section #{anchor}; read the whole page{f', or one of: {listed}' * bool(anchors)}"
    )


def continues(headings: list[str], anchor: str, path: list[str], own: str | None) -> bool:
    """Whether a row is in the section at `path`. A sibling with the same heading has another anchor."""
    return headings[: len(path)] == path and (len(headings) > len(path) or not path or own in (None, anchor))
