"""The changelog's entries for the releases between two versions."""

import re
from collections.abc import Iterator
from itertools import groupby

from indexer.generations.parts import part_of
from indexer.search.anchors import section_url
from indexer.search.comparing.pages import Page, Section, Side
from indexer.search.results import Release
from indexer.search.sources import Source
from indexer.search.spellings import is_in_series
from indexer.text.versions import version_key

_NUMBER = (
    r"(\d{1,9}(?:\.\d{1,9}){1,3}(?:[-.]?(?:alpha|beta|rc|pre|post|dev|next|canary|a|b)(?:\.?\d{1,9})?\b)?)"
)
_AT_START = re.compile(rf"\W{{0,3}}(?:(?:version|release) |\S{{1,80}}@)?v?{_NUMBER}", re.IGNORECASE)
_ANYWHERE = re.compile(rf"(?<![\w.])v?{_NUMBER}", re.IGNORECASE)
_LINK_TO_CHANGE = re.compile(r"\[([^\[\]\n]{1,80})\]\([^\s()]{1,200}/(?:issues|pull|commit)/\w+\)")
_HISTORY = re.compile(r"(?:^|/)(?:history|changes|changelogs?)(?:\.\w+$|/)", re.IGNORECASE)


def releases_between(old: tuple[Side, list[Page]], new: tuple[Side, list[Page]]) -> list[Release]:
    """Return them oldest first. After a downgrade, they are those that were given up."""
    low, high = old, new
    is_numbered = all(version_key(side.source.version)[0] for side, _ in (old, new))
    if is_numbered:
        low, high = sorted((old, new), key=lambda each: version_key(each[0].source.version))
        first, last = low[0].source, high[0].source
        found = [each for each in _releases(*high) if _is_in(each, last) and not _is_in(each, first)]
    else:
        known = {release.version for release in _releases(*low)}
        found = [release for release in _releases(*high) if release.version not in known]
    # A docs site often includes the changelog, which the package has too.
    distinct: dict[tuple[str, str], Release] = {}
    for release in found:
        distinct.setdefault((release.version, re.sub(r"\W", "", release.text)), release)
    return sorted(distinct.values(), key=lambda release: version_key(release.version))


def _is_in(release: Release, source: Source) -> bool:
    """Tell whether a version has this release's changes. Docs labelled `3.12` have those of 3.12.4."""
    if not source.info.parts and is_in_series(source.version, release.version):
        return True
    return version_key(release.version)[1] <= version_key(source.version)[1]


def _releases(side: Side, pages: list[Page]) -> Iterator[Release]:
    for page in pages:
        if not _is_changelog(page, side):
            continue
        versions = {section: _version_of(section, page.title) for section in page.sections}
        for version, group in groupby(page.sections, versions.get):
            first, *rest = group
            text = "\n\n".join(filter(None, [first.body, *(section.text for section in rest)]))
            if version and text:
                url = section_url(page.url, first.anchor, ())
                yield Release(version=version, source=side.source.name, url=url, text=_briefly(text))


def _briefly(text: str) -> str:
    """The links to each entry's issue and commit are often longer than the entry."""
    return _LINK_TO_CHANGE.sub(r"\1", text)


def _is_changelog(page: Page, side: Side) -> bool:
    part = part_of(side.source.info.parts, page.key)
    is_named_so = side.snapshot.is_release_notes[page.number] or _HISTORY.search(page.key)
    return not page.is_code and bool(is_named_so or (part and part.what == "changelog"))


def _version_of(section: Section, title: str) -> str:
    """Under a release's heading, another such as "Drop Python 3.8" names no release."""
    found = [
        *map(_AT_START.match, reversed(section.headings)),
        _AT_START.match(title),
        *map(_ANYWHERE.search, (title, *section.headings)),
    ]
    return next((each[1] for each in found if each), "")
