"""The API names that went, and the signatures that changed. Entries are paired by name, on whatever page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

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


def api_changes(
    old: Iterable[Page], new: Iterable[Page], source: Source, *, members: bool
) -> list[ApiChange]:
    """With `members`, those of a removed class are listed too."""
    before = [entry for page in old for entry in _entries(page)]
    after: defaultdict[str, list[_Entry]] = defaultdict(list)
    for entry in (entry for page in new for entry in _entries(page)):
        for name in entry.names:
            after[name].append(entry)
    with_signature = {name for entry in before if entry.signature for name in entry.names}
    gone = with_signature - after.keys()
    owners = set(map(_owner, after))

    def is_lost(name: str) -> bool:
        """A module lasts as long as anything in it, and a member may now be in its owner's signature."""
        if name in after or name in owners or (_owner(name) in gone and not members):
            return False
        member = re.compile(rf"[{{;,] {re.escape(name.rpartition('.')[2])}\??:")
        signatures = (one_line(owner.signature) for owner in after.get(_owner(name), ()))
        return not any("(" not in each.partition("{")[0] and member.search(each) for each in signatures)

    found: dict[str, ApiChange] = {}

    def note(kind: Literal["removed", "changed"], name: str, was: _Entry, now: _Entry | None) -> None:
        change = ApiChange(
            kind=kind,
            name=name,
            source=source.name,
            url=(now or was).url,
            old=was.signature,
            new=now.signature if now and kind == "changed" else "",
            now=now.names[0] if now and kind == "removed" else "",
        )
        found.setdefault(name, change)

    for was in before:
        heirs = [entry for name in was.names for entry in after.get(name, ())]
        lost = list(filter(is_lost, was.names))
        if not heirs:
            if lost:
                note("removed", lost[0], was, None)
            continue
        comparable = [entry for entry in heirs if entry.is_declared == was.is_declared]
        if not comparable:
            continue
        now = comparable[0]
        for name in lost if was.is_declared else ():
            # Of the classes that inherit a member only some are recorded, so this is for modules' names.
            if _owner(name) not in with_signature:
                note("removed", name, was, now)
        if was.signature and all(
            entry.signature and meaning(entry.signature) != meaning(was.signature) for entry in comparable
        ):
            note("changed", next(name for name in was.names if name in now.names), was, now)
    return sorted(found.values(), key=_urgency)


def _urgency(change: ApiChange) -> tuple[int, int, str]:
    """What is most likely to break a caller comes first, and then the names that are nearest to the top."""
    if change.kind == "removed":
        rank = 1 if change.now else 0
    else:
        old, new = parameter_names(change.old), parameter_names(change.new)
        rank = 2 if old - new else 3 if new - old else 4
    return rank, change.name.count("."), change.name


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
            by_last_part[name.rpartition(".")[2]].append(name)
    listed: defaultdict[str, list[str]] = defaultdict(list)
    listing = section.body if is_list else section.text.partition("\n**Members:**\n")[2]
    for _, signature in _LISTED.findall(listing):
        labels = (label.strip("\"'") for label in _DECLARED.findall(signature))
        if label := next((label for label in labels if label in by_last_part), None):
            listed[label].append(signature)

    of_members = set()
    for label, signatures in listed.items():
        names = by_last_part[label]
        of_members.update(names)
        yield _Entry(_first(f"{own}.{label}", names), "\n".join(signatures), url, True)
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
