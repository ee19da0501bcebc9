"""A library's name in a query says where to look, and not what to look for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from indexer.search import known
from indexer.search.opening.scope import Scope
from indexer.search.opening.usage import is_ordinary, subject_of
from indexer.search.query import MAX_TERMS, Query, parse_query
from indexer.search.sources import Source
from indexer.search.spellings import letters, spellings_of
from indexer.text.terms import STOP_WORDS

LONGEST_NAME = 3
"""A name such as "React Hook Form" has up to this many words."""
_LEADING_TO_A_NAME = {"in", "with", "using", "for", "on"}
_NAME = re.compile(r"[(]?((?:pypi:|npm:)?@?[^\W_][\w./+#-]*?)(?:['’]s)?[),.:;?!]*")
_QUALIFIER = re.compile(r"`?(\w+)\.\w")
_SPEC = re.compile(r"(pypi|npm):@?[a-z0-9][a-z0-9._/-]{0,99}", re.ASCII)


class Aim(NamedTuple):
    query: Query
    sources: list[Source]
    notes: list[str]


class _Phrase(NamedTuple):
    """These words of a query could be a name."""

    start: int
    end: int
    text: str

    @property
    def key(self) -> str:
        joined = self.text.casefold().replace(" ", "-")
        return known.NICKNAMES.get(joined, joined)


def aim(query: Query, chosen: list[Source], everything: list[Source]) -> Aim:
    """Narrow the chosen sources to those that the query names, and take their name out of the query."""
    if query.quoted:
        return Aim(query, chosen, [])
    words = query.text.split()
    named: dict[_Phrase, list[Source]] = {}
    absent: dict[_Phrase, str] = {}
    for phrase in _phrases(words[:MAX_TERMS]):
        if any(phrase.start < other.end and other.start < phrase.end for other in (*named, *absent)):
            continue
        if _is_inside_a_message(phrase, words):
            continue
        if sources := _sources_called(phrase, chosen):
            named[phrase] = sources
        elif (package := _package(phrase, words)) and not _is_indexed(phrase, package, everything):
            absent[phrase] = package

    # Beside a library that is indexed, one that comes later in the query is most often a detail.
    notes = [
        f"{phrase.text} is not indexed; `docdelta update {package}` adds it."
        for phrase, package in absent.items()
        if not named or phrase.start == 0
    ]
    if not named:
        return Aim(query, _qualifying(words, chosen) or chosen, notes)
    meant = [source for source in chosen if any(source in sources for sources in named.values())]
    # In "vite react plugin", the second name still tells Vite's pages apart.
    main = min(named, key=lambda phrase: (phrase.start > 0, phrase.end < len(words), phrase.start))
    return Aim(_without(main, words) or query, meant, notes)


def _phrases(words: list[str]) -> Iterator[_Phrase]:
    """The longest come first, so that "React Query" is not taken for "React"."""
    bare = [found[1] if (found := _NAME.fullmatch(word)) else "" for word in words]
    for length in range(LONGEST_NAME, 0, -1):
        for start in range(len(words) - length + 1):
            if all(part := bare[start : start + length]):
                yield _Phrase(start, start + length, " ".join(part))


def _is_inside_a_message(phrase: _Phrase, words: list[str]) -> bool:
    """An error of one library often names another, somewhere after a colon."""
    return phrase.end < len(words) and any(word.endswith(":") for word in words[: max(phrase.start - 1, 0)])


def _sources_called(phrase: _Phrase, chosen: list[Source]) -> list[Source]:
    key = phrase.key
    if key in STOP_WORDS or known.FOLDER_NAMES.fullmatch(key):
        return []
    if sources := _with_name(chosen, phrase.text, key):
        is_plain = key not in known.PACKAGES and (phrase.start == 0 or phrase.text.islower())
        return [] if is_plain and _is_ordinary_elsewhere(phrase.text.casefold(), sources, chosen) else sources
    if phrase.end - phrase.start > 1:
        return []
    # The pages themselves tell what `docs.python.org` is about, and what a lone source of any name is.
    likely = (source for source in chosen if len(chosen) == 1 or key in source.info.name.casefold())
    return [source for source in likely if _subject(source) == key]


def _qualifying(words: list[str], chosen: list[Source]) -> list[Source]:
    """In `httpx.Client`, the library's name is part of what is looked for."""
    found = _QUALIFIER.match(words[0])
    if not found or found[1] not in known.PACKAGES:
        return []
    return _with_name(chosen, found[1])


def _with_name(sources: list[Source], *names: str) -> list[Source]:
    wanted = set(map(letters, names))
    return [source for source in sources if not wanted.isdisjoint(spellings_of(source.info.name))]


def _subject(source: Source) -> str:
    return source.served.snapshot().remembered(subject_of, _scope([source]))


def _is_ordinary_elsewhere(word: str, named: list[Source], chosen: list[Source]) -> bool:
    others = [source for source in chosen if source not in named]
    for served in dict.fromkeys(source.served for source in others):
        scope = _scope([source for source in others if source.served is served])
        if served.snapshot().remembered(is_ordinary, scope, word):
            return True
    return False


def _scope(sources: list[Source]) -> Scope:
    return Scope(frozenset((source.info.name, source.version) for source in sources))


def _package(phrase: _Phrase, words: list[str]) -> str | None:
    """Return what `update` takes for the library that a phrase names, if it surely names one."""
    if _SPEC.fullmatch(phrase.text):
        return phrase.text
    if phrase.key not in known.OPENING_PACKAGES:
        return known.PACKAGES.get(phrase.key)
    if phrase.start > 0:
        is_name = phrase.text.istitle()
    else:
        is_name = len(words) > 1 and words[1].casefold() not in STOP_WORDS
    return known.OPENING_PACKAGES[phrase.key] if is_name else None


def _is_indexed(phrase: _Phrase, package: str, everything: list[Source]) -> bool:
    """A library's docs may be indexed under any name, or be part of another's."""
    return bool(_with_name(everything, package.partition(":")[2])) or any(
        phrase.key in source.info.name.casefold()
        or phrase.key == _subject(source)
        or source.served.snapshot().names.whole(phrase.key)
        for source in everything
    )


def _without(phrase: _Phrase, words: list[str]) -> Query | None:
    before, after = words[: phrase.start], words[phrase.end :]
    if before and not after and before[-1].casefold() in _LEADING_TO_A_NAME:
        before.pop()
    return parse_query(" ".join(before + after)) if before or after else None
