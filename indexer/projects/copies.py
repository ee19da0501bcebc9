"""Find the translations and old versions among a set of pages, from their paths or URLs alone.

A *mark* is the part of a key that names a language or a version: a folder, a suffix of the file's name, or a
parameter of a URL. A marked page is a copy only if its *original* is among the pages too. Since `tr`, `id`
and `1.2` have other meanings, a mark must also be borne out by the pages around it.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from indexer.projects.languages import CODE, DISTINCT, base_of, is_code

TRANSLATION = "translation"
OLD_VERSION = "old version"

_NUMBERED = r"(?:v|version[-_]?)\d+(?:[._](?:\d+|x))*|\d+(?:\.(?:\d+|x))+"
_CURRENT = ("latest", "", "current", "stable")
"""The names of the version to keep, the best last. A page with no mark has the empty one."""
_UNRELEASED = "next|dev|devel|main|master|nightly|canary|beta|unstable"
_EDITIONS = ("first", "second", "third", "fourth")
_VERSION = (
    rf"{_NUMBERED}|\d{{1,2}}|latest|current|stable|{_UNRELEASED}|(?:{'|'.join(_EDITIONS)}|\d+\w*)-edition"
)

# These four take milliseconds to compile, which `re` does at their first use.
_FOLDER = rf"(?i)(?<![^/])(?:(?P<language>{CODE})|{_VERSION})/"
# The end of a longer number, as in `0.9.1.md`, is no suffix.
_SUFFIX = rf"(?i)(?<=[^/])(?!\.\d)[._@-](?:(?P<language>{CODE})|{_NUMBERED})(?=\.\Z)"
_PARAMETER = rf"(?i)[?&](?:hl|lang|language|locale)=(?P<language>{CODE})(?=&|\Z)"
_MAY_HOLD_MARK = rf"(?i)\A(?:{CODE}|{_VERSION})\Z|[._@-](?:{CODE}|{_NUMBERED})\.|\?"
_INDEX = re.compile(r"(?:(?:_?index|readme)\.)?", re.IGNORECASE)

_HOLDS_COPIES = re.compile(
    r"(?<![^/])(?:i18n|l10n|intl|lang(?:uage)?s?|locales?|translations?|(?:\w+_)?versioned_docs|versions"
    r"|archived?)/\Z",
    re.IGNORECASE,
)
_DOCUSAURUS_TRANSLATION = re.compile(r"\Adocusaurus-plugin-content-(?:docs[^/]*/[^/]+/|(?=blog/))")
_TOP = re.compile(r"(?:\A|//[^/]*/|(?<![^/])(?:docs?|documentation|content|src|site)/)\Z", re.IGNORECASE)
# Here a number tells one release's news from another's, or one lesson from the next.
_NUMBERED_SERIES = re.compile(
    r"change|release|migrat|upgrad|news|whats.?new|blog|history|announce"
    r"|chapter|lesson|exercise|week|section",
    re.IGNORECASE,
)
_PROGRAMMING_LANGUAGES = frozenset({"cs", "ml", "pl"})
_MEMBER_NAMES = frozenset({"be", "cs", "id", "is", "ml", "ms", "my", "no"})
"""`element.id.md` is more likely about a property than in Indonesian."""


class Copy(NamedTuple):
    reason: str
    original: str
    """The key of the page in the default language and the current version."""


class _Mark(NamedTuple):
    """The key, as `_stem` gives it, is `before`, then the mark, then `after`."""

    key: str
    form: Literal["folder", "suffix", "parameter"]
    is_language: bool
    name: str
    separator: str
    before: str
    after: str

    @property
    def place(self) -> tuple[str, str]:
        """Marks in one place are alternatives to each other."""
        return self.form, self.before

    @property
    def is_index(self) -> bool:
        """Every folder has an index page, so that two of them have one proves little."""
        return self.form == "folder" and bool(_INDEX.fullmatch(self.after))


class _Twin(NamedTuple):
    mark: _Mark
    original: str
    name: str
    """The original's own mark, which is empty if it has none."""


def may_be_copy(key: str) -> bool:
    """Whether a key has a mark at all. It takes the other keys to tell whether it is a copy."""
    return any(_marks(key))


def find_copies(keys: Iterable[str], language: str = "en") -> dict[str, Copy]:
    """Return the copies among `keys`. `language` is the default one."""
    keys = sorted(keys)
    marks = _telling_marks(keys, base_of(language))
    if not marks:
        return {}
    pages = _Pages(keys, marks)
    copies = {twin.mark.key: Copy(OLD_VERSION, twin.original) for twin in _old_versions(pages)}
    copies |= {twin.mark.key: Copy(TRANSLATION, twin.original) for twin in _translations(pages, language)}
    return {key: copy._replace(original=_first_original(copy, copies)) for key, copy in copies.items()}


def _telling_marks(keys: list[str], default: str) -> list[_Mark]:
    """Return the marks that may make a copy, and those of the pages around them. `keys` are sorted.

    Most keys have no mark but that of the default language, and share most of their names.
    """
    names = set("/".join(keys).split("/"))
    likely = {name for name in names if re.search(_MAY_HOLD_MARK, name)}
    likely -= {name for name in likely if is_code(name) and base_of(name) == default}
    marks = {key: list(_marks(key)) for key in keys if not likely.isdisjoint(key.split("/"))}
    others = (mark for own in marks.values() for mark in own if mark.is_language and mark.form == "folder")
    for start in {mark.before for mark in others if base_of(mark.name) != default}:
        for key in keys[bisect_left(keys, start) : bisect_left(keys, start + "\U0010ffff")]:
            if key not in marks:
                marks[key] = list(_marks(key))
    return [mark for key in sorted(marks) for mark in marks[key]]


def _first_original(copy: Copy, copies: dict[str, Copy]) -> str:
    """A translation of an old version has an original that is a copy itself."""
    seen = set()
    while copy.original in copies and copy.original not in seen:
        seen.add(copy.original)
        copy = copies[copy.original]
    return copy.original


def _stem(key: str) -> str:
    """A key that ends in the dot of its extension, or in a slash, or in its query."""
    if "://" not in key:
        return _without_extension(key)
    path, question, query = key.partition("?")
    if path.count("/") > 2:
        path = _without_extension(path)
    return (path if path.endswith((".", "/")) else path + "/") + question + query


def _without_extension(path: str) -> str:
    start, dot, extension = path.rpartition(".")
    return start + dot if start and extension.isalnum() and extension[0].isalpha() else path


def _marks(key: str) -> Iterator[_Mark]:
    stem = _stem(key)
    for match in re.finditer(_FOLDER, stem):
        name = match[0][:-1].lower()
        yield _Mark(
            key, "folder", bool(match["language"]), name, "", stem[: match.start()], stem[match.end() :]
        )
    if suffix := re.compile(_SUFFIX).search(stem, stem.rfind("/") + 1):
        separator, name = suffix[0][0], suffix[0][1:].lower()
        yield _Mark(key, "suffix", bool(suffix["language"]), name, separator, stem[: suffix.start()], ".")
    if "?" in stem and (parameter := re.search(_PARAMETER, stem)):
        before, rest = stem[: parameter.start()], stem[parameter.end() :]
        after = "?" + rest[1:] if rest and "?" not in before else rest
        yield _Mark(key, "parameter", True, parameter["language"].lower(), "", before, after)


class _Pages:
    def __init__(self, keys: list[str], marks: list[_Mark]) -> None:
        self.marks = marks
        self.sizes = Counter((mark.place, mark.name) for mark in marks)
        """How many pages each mark is on."""
        self._by_stem = {_stem(key): key for key in keys}
        self._families: dict[tuple[bool, str, str], dict[str, str]] = defaultdict(dict)
        for mark in marks:
            self._families[mark.is_language, mark.before, mark.after][mark.name] = mark.key

    def family(self, mark: _Mark) -> dict[str, str]:
        """The pages that differ only in this mark, by their own marks. That of an unmarked page is empty."""
        family = self._families[mark.is_language, mark.before, mark.after]
        unmarked = next(filter(None, map(self._by_stem.get, _unmarked_stems(mark))), None)
        return family | {"": unmarked} if unmarked else family


def _unmarked_stems(mark: _Mark) -> Iterator[str]:
    """Where the original would be. That of `i18n/fr/a.md` is `a.md` or `docs/a.md`, here or one level up."""
    yield mark.before + mark.after
    if mark.form == "folder" and (holder := _HOLDS_COPIES.search(mark.before)):
        beside, rest = mark.before[: holder.start()], _DOCUSAURUS_TRANSLATION.sub("", mark.after)
        yield from (f"{beside}docs/{rest}", beside + rest, re.sub(r"[^/]+/\Z", "", beside) + f"docs/{rest}")


def _translations(pages: _Pages, language: str) -> Iterator[_Twin]:
    default = base_of(language)
    places: dict[tuple[str, str], dict[str, list[_Twin]]] = defaultdict(lambda: defaultdict(list))
    for mark in pages.marks:
        if mark.is_language and base_of(mark.name) != default:
            family = pages.family(mark)
            names = [name for name in family if base_of(name) in (default, "")]
            if names:
                best = max(names, key=lambda name: (name in (language.lower(), default, "en-us"), name))
                places[mark.place][mark.name].append(_Twin(mark, family[best], best))
    for place, marked in places.items():
        proven = {name for name, twins in marked.items() if _is_language(twins, pages.sizes[place, name])}
        for name, twins in marked.items():
            # Beside a language, a doubtful code is one too.
            if name in proven or (proven and not all(twin.mark.is_index for twin in twins)):
                yield from twins


def _is_language(twins: list[_Twin], size: int) -> bool:
    """Whether a code that is on `size` pages, of which `twins` have an original, stands for a language."""
    mark = twins[0].mark
    if mark.form == "parameter" or mark.name != base_of(mark.name) or any(twin.name for twin in twins):
        return True
    if mark.form == "suffix":
        is_readme = mark.before.lower().endswith("readme")
        return (
            mark.name in DISTINCT or is_readme or (mark.separator == "." and mark.name not in _MEMBER_NAMES)
        )
    if _HOLDS_COPIES.search(mark.before) and mark.name not in _PROGRAMMING_LANGUAGES:
        return True
    telling = sum(not twin.mark.is_index for twin in twins)
    if mark.name in DISTINCT:
        return telling > 0 or bool(_TOP.search(mark.before))
    return telling > 1 and 2 * len(twins) > size and mark.name not in _PROGRAMMING_LANGUAGES


def _old_versions(pages: _Pages) -> Iterator[_Twin]:
    places: dict[tuple[str, str], dict[str, list[_Twin]]] = defaultdict(lambda: defaultdict(list))
    for mark in pages.marks:
        if not mark.is_language and not _is_in_series(mark):
            family = pages.family(mark)
            best = max(family, key=_rank)
            if best != mark.name:
                places[mark.place][mark.name].append(_Twin(mark, family[best], best))
    for marked in places.values():
        proven = {name for name, twins in marked.items() if _is_version(twins)}
        for name, twins in marked.items():
            # `dev` is as often a guide for developers, and `next` is a framework.
            if name in proven or (proven and re.fullmatch(_UNRELEASED, name)):
                yield from twins


def _is_in_series(mark: _Mark) -> bool:
    """Whether the name of the folder above, or of the file that has a suffix, makes the number an item's."""
    names = mark.before.rpartition("://")[2].split("/")[1 if "://" in mark.before else 0 :]
    return bool(_NUMBERED_SERIES.search("/".join(names[-2:])))


def _rank(name: str) -> tuple[int, tuple[int, ...]]:
    if name in _CURRENT:
        return 2, (_CURRENT.index(name),)
    if name.partition("-")[0] in _EDITIONS:
        return 1, (_EDITIONS.index(name.partition("-")[0]) + 1,)
    numbers = tuple(int(number[:9]) for number in re.findall(r"\d+", name))
    return (1 if numbers else 0), numbers


def _is_version(twins: list[_Twin]) -> bool:
    mark = twins[0].mark
    if mark.form == "suffix":
        # `model-v2` is as likely to be the successor of `model`, which a first version cannot be.
        is_first = mark.name.startswith("v") and _rank(mark.name)[1][0] <= 1
        return mark.separator in ".@" or (is_first and not twins[0].name)
    if any(twin.name and twin.name in _CURRENT for twin in twins) or _HOLDS_COPIES.search(mark.before):
        return True
    if mark.name.isdigit() or not _rank(mark.name)[0] or mark.name in _CURRENT:
        return False
    is_spelled_out = mark.name.startswith("v") and any(twin.name for twin in twins)
    return is_spelled_out or not all(twin.mark.is_index for twin in twins)
