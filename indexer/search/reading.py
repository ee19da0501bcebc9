"""Find the page that a URL, a path or a citation names, and put its text together again."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import pyarrow.compute as pc

from indexer.content.chunking import join_chunks
from indexer.errors import DocdeltaError, NotFound
from indexer.search import permalinks
from indexer.search.anchors import section_from
from indexer.search.opening.chunks import StoredChunk
from indexer.search.opening.names import Names
from indexer.search.opening.snapshot import Snapshot
from indexer.search.results import Heading, Reading
from indexer.search.sources import Source, Sources, choose_from, default_of
from indexer.text.addresses import address
from indexer.text.lines import visible_line
from indexer.text.terms import name_key

MAX_LABEL_COLONS = 4
_LINES = re.compile(r":\d+(?:-\d+)?\Z")
_EDITION = re.compile(r"(?<![^/])(?:en|latest|stable|next|current|page|v?\d+\.[\dx.]+)(?:/|\Z)")

Matcher = Callable[[Snapshot, str], list[int]]
"""A matcher gives the pages that are at a location."""


def read(served: Sources, url: str, names: tuple[str, ...], version: str | None) -> Reading:
    """The most literal meaning of `url` that names a page is taken, so a hit always reads back as itself."""
    url = url.encode(errors="replace").decode()
    sources = served.narrow(names, version)
    meanings = [meaning for text in dict.fromkeys([url, url.strip()]) for meaning in _meanings(sources, text)]
    for matcher in (_exactly, _in_any_unicode_form, *_LOOSE):
        for among, text in meanings:
            # A file's name may hold a `#`, so the whole is tried first. Loose matching drops fragments.
            splits = [] if matcher in _LOOSE and "#" in text else [(text, "")]
            if "#" in text:
                location, _, fragment = text.rpartition("#")
                splits.append((location, fragment))
            for location, fragment in splits:
                if found := _find(among, location, matcher):
                    return _assemble(*found, fragment)
    where = f" in {', '.join(each.label for each in sources.defaults())}" if names or version else ""
    raise NotFound(f"there is no page {url}{where}", "search, and use the URL of a hit")


def _meanings(sources: Sources, text: str) -> Iterator[tuple[Sources, str]]:
    """Take the text as a location, as a permalink, and as a citation of code: `source@version:path:lines`."""
    yield sources, text
    yield from _permalinked(sources, text)
    colons = [offset for offset, character in enumerate(text) if character == ":"]
    for colon in colons[:MAX_LABEL_COLONS]:
        name, rest = text[:colon], text[colon + 1 :]
        with suppress(NotFound):
            cited = sources.narrow(name)
            yield cited, rest
            if lines := _LINES.search(rest):
                # Lines come from a hit, whose citation has no version only if the hit has none.
                yield cited.narrow(None, ""), rest[: lines.start()]


def _permalinked(sources: Sources, link: str) -> Iterator[tuple[Sources, str]]:
    """A link at a commit that a version was read at means that version. Any other means the newest."""
    locations = {
        source: location
        for source in sources
        for prefix in source.permalinks
        if (location := permalinks.location_in(prefix, link))
    }
    at_commit = [source for source in locations if link.startswith(source.permalinks)]
    if among := at_commit or list(locations):
        yield Sources(among), locations[among[0]]


def _find(sources: Sources, location: str, matcher: Matcher) -> tuple[Source, int] | None:
    """Find the page at a location, in the newest of these versions that has one."""
    pages: dict[Source, list[int]] = {}
    for served in dict.fromkeys(source.served for source in sources):
        snapshot = served.snapshot()
        own = {(source.info.name, source.version): source for source in sources if source.served is served}
        for number in matcher(snapshot, location):
            page = snapshot.page(number)
            if source := own.get((page.source, page.version)):
                pages.setdefault(source, []).append(number)
    if not pages:
        return None
    holders = Sources(list(pages)).defaults()
    source, *others = [holder for holder in holders if not _is_left_behind(holder, sources)] or holders
    if _is_left_behind(source, sources):
        raise NotFound(
            f"{location} is only in {source.label}, which is no longer in use",
            f"to read it all the same, name the version {source.version}",
        )
    if others:
        names = ", ".join(each.name for each in (source, *others))
        raise DocdeltaError(f"several sources have {location}", f"name one of: {names}")
    if matcher is not _exactly and len(pages[source]) > 1:
        urls = map(source.served.snapshot().url_of, pages[source])
        raise DocdeltaError(f"{location} could be one of several pages", choose_from(urls))
    return source, pages[source][0]


def _is_left_behind(source: Source, among: Sources) -> bool:
    """Tell whether it is a dependency's previous version, and was not asked for."""
    return source.info.previous and not default_of(among.by_name()[source.name]).info.previous


def _exactly(snapshot: Snapshot, location: str) -> list[int]:
    """Pages with this URL come before those with this path."""
    found = (pc.indices_nonzero(pc.equal(snapshot.catalog[name], location)) for name in ("url", "key"))
    return [number for numbers in found for number in numbers.to_pylist()]


def _in_any_unicode_form(snapshot: Snapshot, location: str) -> list[int]:
    by_url, by_key = (snapshot.remembered(_pages_by, column, str) for column in ("url", "key"))
    wanted = _composed(location)
    return sorted({*by_url.get(wanted, ()), *by_key.get(wanted, ())})


def _loosely(snapshot: Snapshot, location: str) -> list[int]:
    """Letter case, an extension and an index page's name don't count, and a host only if one is given."""
    return _matching(snapshot, "url", location, address)


def _loosely_by_path(snapshot: Snapshot, location: str) -> list[int]:
    return [] if "://" in location else _matching(snapshot, "key", location, address)


def _in_any_edition(snapshot: Snapshot, location: str) -> list[int]:
    """A site has one file of its repository under `/en/latest/`, `/en/stable/` and `/en/3.1/`."""
    if "://" not in location:
        return []
    found = _matching(snapshot, "url", location, _without_edition)
    return [number for number in found if "://" not in snapshot.page(number).key]


def _without_edition(url: str) -> str:
    return _EDITION.sub("", address(url)).strip("/")


_LOOSE = (_loosely, _loosely_by_path, _in_any_edition)


def _matching(snapshot: Snapshot, column: str, location: str, simplify: Callable[[str], str]) -> list[int]:
    try:
        wanted, host = _composed(simplify(location)), urlsplit(location).netloc.lower()
        found = snapshot.remembered(_pages_by, column, simplify).get(wanted, [])
        urls = snapshot.catalog[column]
        return [
            number for number in found if not host or urlsplit(urls[number].as_py()).netloc.lower() == host
        ]
    except ValueError:
        return []


def _pages_by(snapshot: Snapshot, column: str, simplify: Callable[[str], str]) -> dict[str, list[int]]:
    """Group the pages by a simpler form of their URLs or paths. One that cannot be parsed has none."""
    pages: dict[str, list[int]] = {}
    for number, location in enumerate(snapshot.column(column)):
        with suppress(ValueError):
            pages.setdefault(_composed(simplify(location)), []).append(number)
    return pages


def _composed(text: str) -> str:
    """An answer shows a name's control characters as signs, and the name must read back in that form too."""
    return unicodedata.normalize("NFC", visible_line(text))


def _assemble(source: Source, number: int, fragment: str) -> Reading:
    snapshot = source.served.snapshot()
    page, url = snapshot.page(number), snapshot.url_of(number)
    chunks = snapshot.stored(snapshot.rows_of(number))
    if anchor := unquote(fragment):
        section = _section(chunks, anchor)
        if section is None:
            anchors = [chunk.anchor for chunk in chunks if chunk.anchor]
            remedy = f"read the whole page, or {choose_from(anchors)}" if anchors else "read the whole page"
            raise NotFound(f"{url} has no section #{fragment}", remedy)
        chunks = chunks[section.start : section.stop]
    return Reading(
        url=snapshot.url_of(number, anchor),
        title=page.title,
        text=join_chunks(chunks),
        source=source.name,
        version=source.version,
        generation=snapshot.generation.id,
        language=page.language,
        outline=_outline(chunks),
        exact=source.is_exact(page.key),
    )


def _section(chunks: list[StoredChunk], anchor: str) -> range | None:
    """Find the chunks that an anchor stands for. A section's own anchor comes before an alias like it."""
    folded = _composed(anchor).casefold()
    known = (name for chunk in chunks for name in (chunk.anchor, *chunk.outer, *chunk.aliases))
    for spelling in (anchor, *(name for name in known if _composed(name).casefold() == folded)):
        sections: list[range] = []
        for start, chunk in enumerate(chunks):
            if sections and start in sections[-1]:
                continue
            if spelling in chunk.outer:
                # It is the anchor of a parent with nothing but a heading, which this chunk starts with.
                sections.append(section_from(chunks, start, len(chunk.outer) - chunk.outer.index(spelling)))
            elif spelling == chunk.anchor:
                sections.append(section_from(chunks, start))
        if sections:
            return range(sections[0].start, sections[-1].stop)
        for start, chunk in enumerate(chunks):
            if spelling in chunk.aliases:
                return section_from(chunks, start)
    return _entry(chunks, anchor)


def _entry(chunks: list[StoredChunk], name: str) -> range | None:
    """Find the first entry of this name, with the overloads that follow it. Many entries have no anchor."""
    places = [place for place, chunk in enumerate(chunks) for _ in chunk.names]
    names = Names(places, [known for chunk in chunks for known in chunk.names])
    found = set(names.whole(name_key(name)) or names.ending(name_key(name)))
    starts = found.intersection(names.spelled(name)) or found
    if not starts:
        return None
    section = section_from(chunks, min(starts))
    while section.stop in starts:
        section = range(section.start, section_from(chunks, section.stop).stop)
    return section


def _outline(chunks: list[StoredChunk]) -> list[Heading]:
    outline: list[Heading] = []
    offset = -len(chunks[0].glue)
    for chunk in chunks:
        offset += len(chunk.glue)
        if chunk.headings and (not outline or outline[-1].headings != chunk.headings):
            outline.append(Heading(chunk.headings, chunk.anchor, offset))
        offset += len(chunk.text) - chunk.lead - chunk.trail
    return outline
