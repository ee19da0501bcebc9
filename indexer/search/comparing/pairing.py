"""Find each page's and each section's counterpart: by where it is, and failing that by what it says."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from indexer.search.comparing.pages import Page, Section
from indexer.text.addresses import address

MIN_LIKENESS = 0.5
MIN_LIKENESS_OF_NAMESAKES = 0.2
"""This much is enough for two pages with one title, or two sections with one heading."""
MAX_HOLDERS = 20
"""A phrase that more texts have says nothing of which one is meant."""
PHRASE_WORDS = 3

_EDITION = re.compile(
    r"(?<![^/])(?:(?:[a-z]+[-_@])?v?\d+(?:\.(?:\d+|x))*(?:-[\w.]+)?|latest|stable|next|current|dev|main)/"
)
_T = TypeVar("_T", Page, Section)


def location(page: Page) -> str:
    """Return where a page is, without the host, the extension and any folder that names a version."""
    return page.key if page.is_code else address(_EDITION.sub("", page.key))


def pair_pages(old: Sequence[Page], new: Sequence[Page], versions: tuple[str, str]) -> dict[Page, Page]:
    """Return the old page of each new one that has any."""
    labels = dict.fromkeys(old, versions[0]) | dict.fromkeys(new, versions[1])
    keys: list[Callable[[Page], Hashable]] = [
        lambda page: page.key,
        # This tells apart folders such as `1/` and `2/`, which `location` takes for versions.
        lambda page: page.key.replace(f"/{labels[page]}/", "/", 1),
        location,
        lambda page: page.text,
    ]
    return _pair(old, new, keys, lambda page: page.title)


def pair_sections(old: Sequence[Section], new: Sequence[Section]) -> dict[Section, Section]:
    """Return the old section of each new one that has any."""
    keys: list[Callable[[Section], Hashable]] = [
        lambda section: (section.headings, section.text),
        lambda section: (section.headings, section.anchor),
        lambda section: section.headings,
        lambda section: section.text,
        lambda section: section.anchor or section,
        lambda section: section.body or section,
    ]
    return _pair(old, new, keys, lambda section: section.headings[-1:])


def _pair(
    old: Sequence[_T], new: Sequence[_T], keys: list[Callable[[_T], Hashable]], name: Callable[[_T], Hashable]
) -> dict[_T, _T]:
    """Each key pairs some of what the earlier ones have left. Likeness pairs the rest."""
    pairs: dict[_T, _T] = {}
    for key in keys:
        waiting: defaultdict[Hashable, deque[_T]] = defaultdict(deque)
        for item in old:
            waiting[key(item)].append(item)
        for item in new:
            if found := waiting.get(key(item)):
                pairs[item] = found.popleft()
        taken = set(pairs.values())
        old, new = [item for item in old if item not in taken], [item for item in new if item not in pairs]
        if not old or not new:
            return pairs

    for likeness, before, after in _alike([item.text for item in old], [item.text for item in new]):
        was, item = old[before], new[after]
        least = MIN_LIKENESS_OF_NAMESAKES if name(was) == name(item) else MIN_LIKENESS
        if likeness >= least and item not in pairs and was not in taken:
            pairs[item] = was
            taken.add(was)
    return pairs


def _alike(old: list[str], new: list[str]) -> list[tuple[float, int, int]]:
    """Return the share of phrases that texts have in common, with their places. The most alike come first."""
    holders: defaultdict[int, list[int]] = defaultdict(list)
    sizes = []
    for before, phrases in enumerate(map(_phrases, old)):
        sizes.append(len(phrases))
        for phrase in phrases:
            holders[phrase].append(before)
    found = []
    for after, phrases in enumerate(map(_phrases, new)):
        lists = (holders.get(phrase, ()) for phrase in phrases)
        shared = Counter(before for each in lists if len(each) <= MAX_HOLDERS for before in each)
        for before, count in shared.items():
            likeness = 2 * count / (sizes[before] + len(phrases))
            if likeness >= MIN_LIKENESS_OF_NAMESAKES:
                found.append((likeness, before, after))
    return sorted(found, key=lambda each: (-each[0], *each[1:]))


def _phrases(text: str) -> set[int]:
    words = text.split()
    return set(map(hash, zip(*(words[start:] for start in range(PHRASE_WORDS)), strict=False)))
