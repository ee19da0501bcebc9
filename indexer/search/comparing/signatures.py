"""The API names that went, and the signatures that changed. Entries are paired by name, on whatever page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from indexer.search.anchors import section_url
from indexer.search.comparing.pages import Page, Section
from indexer.search.comparing.parameters import meaning, parameter_names
from indexer.search.results import ApiChange
from indexer.search.sources import Source
from indexer.text.lines import one_line

API_FOLDER = "_api/"
"""A package's declarations are the pages in this folder, as docs/package-api.md describes them."""

_FENCE = re.compile(r"(`{3,})[^\n]*\n(.*?)\n\1(?:\n|\Z)", re.DOTALL)
_LISTED = re.compile(r"^- (`+) ?(.+?) ?\1(?!`)", re.MULTILINE)
_DECLARED = re.compile(r"""([\w$]+|["'][^"'\n]+["'])\??\s*(?:[(<\[:=;]|$)""")


@dataclass(frozen=True, eq=False)
class _Entry:
    names: tuple[str, ...]
    """The first is the one that it is shown by."""
    signature: str
    url: str
    is_declared: bool
    """It is from the package's declarations. A guide has fewer names, and words signatures otherwise."""


def api_changes(old: list[Page], new: list[Page], source: Source, *, members: bool) -> list[ApiChange]:
    """With `members`, those of a removed class are listed too."""
    before = [entry for page in old for entry in _entries(page)]
    after = _Names(entry for page in new for entry in _entries(page))
    declared = (page.key.removeprefix(API_FOLDER) for page in old if page.key.startswith(API_FOLDER))
    modules = {key.rpartition("/")[0] for key in declared}
    gone = {name for entry in before if entry.signature and not after.heirs_of(entry) for name in entry.names}
    # A guide shows a class by one name, while its undocumented members have those of other modules too.
    gone_anywhere = set(map(_last_part, gone)) - set(map(_last_part, after.entries))

    def goes_without_saying(name: str) -> bool:
        owner = _owner(name)
        return not members and owner not in modules and (owner in gone or _last_part(owner) in gone_anywhere)

    found: dict[str, ApiChange] = {}
    for was in before:
        lost = [name for name in was.names if after.lacks(name) and not goes_without_saying(name)]
        heirs = after.heirs_of(was)
        comparable = [entry for entry in heirs if entry.is_declared == was.is_declared]
        change = partial(ApiChange, source=source.name, url=was.url, old=was.signature)
        if lost and not heirs:
            found.setdefault(lost[0], change(kind="removed", name=lost[0], aliases=tuple(lost[1:])))
        if not comparable:
            continue
        now = comparable[0]
        # Of the classes that inherit a member only some are recorded, so this is for a module's names.
        for name in (name for name in lost if was.is_declared and _owner(name) in modules):
            found.setdefault(name, change(kind="removed", name=name, url=now.url, now=now.names[0]))
        signatures = {meaning(entry.signature) for entry in comparable}
        if was.signature and signatures.isdisjoint([(), meaning(was.signature)]):
            name, *aliases = (name for name in was.names if name in now.names)
            found.setdefault(
                name,
                change(kind="changed", name=name, aliases=tuple(aliases), url=now.url, new=now.signature),
            )
    return sorted(found.values(), key=_urgency)


class _Names:
    """One version's entries, by name."""

    def __init__(self, entries: Iterable[_Entry]) -> None:
        self.entries: dict[str, list[_Entry]] = {}
        for entry in entries:
            for name in entry.names:
                self.entries.setdefault(name, []).append(entry)
        self._owners = set(map(_owner, self.entries))

    def heirs_of(self, earlier: _Entry) -> list[_Entry]:
        return [entry for name in earlier.names for entry in self.entries.get(name, ())]

    def lacks(self, name: str) -> bool:
        """A module lasts as long as anything in it, and a constructor as long as its class."""
        last = _last_part(name)
        is_private = last.startswith("_") and not last.startswith("__") and "." in name
        if name in self.entries or name in self._owners or last == "__init__" or is_private:
            return False
        # A type such as `{ a: A } | { b: B }` has its members in its own signature.
        signatures = [one_line(owner.signature) for owner in self.entries.get(_owner(name), ())]
        return not any(
            "(" not in each.partition("{")[0] and re.search(rf"[{{;,] {re.escape(last)}\??:", each)
            for each in signatures
        )


def _urgency(change: ApiChange) -> tuple[int, int, str]:
    """What is most likely to break a caller comes first, and then the names that are nearest to the top."""
    if change.kind == "removed":
        rank = 1 if change.now else 0
    else:
        old, new = parameter_names(change.old), parameter_names(change.new)
        rank = 2 if old - new else 3 if new - old else 4
    return rank, change.name.count("."), change.name


def _last_part(name: str) -> str:
    return name.rpartition(".")[2]


def _owner(name: str) -> str:
    return name.rpartition(".")[0]


def _entries(page: Page) -> Iterator[_Entry]:
    is_declared = page.key.startswith(API_FOLDER)
    for section in page.sections:
        if not section.names:
            continue
        url = section_url(page.url, section.anchor, ())
        anchors = (section.anchor, *section.aliases)
        own = next((anchor for anchor in anchors if anchor in section.names), "")
        if is_declared:
            yield from _declared(section, own, url)
        elif section.headings and not section.text.startswith("#"):
            # In Sphinx's docs, an entry's signature stands in place of its heading.
            signature = _fenced(section.text) or section.text.partition("\n\n")[0].replace("`", "")
            yield _Entry(_first(own, section.names), signature, url, False)
        elif "." in own:
            names = [name for name in section.names if section.headings or name != page.title or name == own]
            yield _Entry(_first(own, names), _fenced(section.body), url, False)


def _declared(section: Section, own: str, url: str) -> Iterator[_Entry]:
    """Besides its own, a section has the names of the undocumented members that it lists."""
    by_last_part = defaultdict(list)
    is_list = section.body.startswith("- `") and section.headings[-1:] and " from " in section.headings[-1]
    for name in section.names:
        if is_list or (name != own and "." in name):
            by_last_part[_last_part(name)].append(name)
    listed: defaultdict[str, list[str]] = defaultdict(list)
    listing = section.body if is_list else section.text.partition("\n**Members:**\n")[2]
    for _, signature in _LISTED.findall(listing):
        labels = (label.strip("\"'") for label in _DECLARED.findall(signature))
        if label := next((label for label in labels if label in by_last_part), None):
            listed[label].append(signature)

    of_members = set()
    anchor = own or next(filter(None, (section.anchor, *section.aliases)), "")
    owner = _last_part(_owner(anchor) if is_list else anchor).removeprefix("more-of-")
    for label, signatures in listed.items():
        names = by_last_part[label]
        of_members.update(names)
        # The others are those of the classes that inherit it.
        declaring = (name for name in names if f".{name}".endswith(f".{owner}.{label}"))
        yield _Entry(_first(min(declaring, key=len, default=""), names), "\n".join(signatures), url, True)
    if own and not is_list:
        # A member that could not be matched with its line still counts, by its name.
        rest = [name for name in section.names if name not in of_members]
        owners = set(rest)
        yield from (_Entry((name,), "", url, True) for name in rest if _owner(name) in owners)
        names = [name for name in rest if _owner(name) not in owners]
        yield _Entry(_first(own, names), _fenced(section.body), url, True)


def _fenced(text: str) -> str:
    found = _FENCE.match(text)
    return found[2] if found else ""


def _first(own: str, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names, key=lambda name: (name != own, name.count("."), name)))
