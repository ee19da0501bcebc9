"""Lay items out as pages: one for each function or class, and one for the rest of each module.

Search weighs a page as a whole and its opening, so a page has one subject. A key comes from a public name
alone, and so survives a move between files.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from urllib.parse import quote

from xxhash import xxh3_64_intdigest

from indexer.extract.outline import code_span
from indexer.packages.api.items import Item, Module
from indexer.packages.api.prose import contained
from indexer.text.lines import one_line, printable
from indexer.text.markdown import fenced

FOLDER = "_api"
MODULE_PAGE = "module-index.md"
"""No identifier has this name."""
LONG_LINE = 400
"""An undocumented member with a longer signature is a section, and not a line of a list."""
LINES_IN_GROUP = 24
"""A longer list of undocumented members is cut into sections of about this many."""

_POINTER = re.compile(r"\*\*(?:See|Since):\*\* \S+")
_NOT_IN_NAME = re.compile(r"""[\s"'`{}\\]""")


def write_pages(modules: Iterable[Module], shown: Collection[str]) -> dict[str, str]:
    """Items with a name in `shown` are left out."""
    shown = frozenset(shown)
    pages: dict[str, str] = {}
    for module in modules:
        folder = "/".join([FOLDER, *map(_file_name, module.name.split("/"))])
        for file, text in _pages_of(module, shown):
            # Two odd names may give one key.
            pages[f"{folder}/{file}"] = _page([pages.get(f"{folder}/{file}", ""), text])
    return dict(sorted(pages.items()))


def _pages_of(module: Module, shown: frozenset[str]) -> Iterator[tuple[str, str]]:
    writer = _Writer(module.language)
    rest, links = [], []
    for item in filter(None, (_unshown(item, shown) for item in module.items)):
        if item.has_page:
            file = f"{_file_name(item.label)}.md"
            yield file, _page(writer.section(item, 1, item.names[0]))
            links.append(f"- [{code_span(one_line(item.label))}]({quote(file)})")
        else:
            rest.append(item)
    text = "" if module.name in shown else module.text
    if text or rest or len(links) > 1:
        blocks = writer.section(Item((module.name,), "", [], text, rest), 1, module.name)
        yield MODULE_PAGE, _page([*blocks, *(["## Contents", "\n".join(links)] if links else [])])


def _file_name(name: str) -> str:
    return re.sub(r"[^\w$@.-]|^\.+|^$", "-", name)


def _page(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)).rstrip("\n") + "\n"


def _unshown(item: Item, shown: frozenset[str]) -> Item | None:
    """Of an item that the guides show, there remains a heading above any members that they leave out."""
    members = [kept for member in item.members if (kept := _unshown(member, shown))]
    if shown.isdisjoint((*item.names, item.defined_as)):
        return replace(item, members=members)
    return Item((), item.label, [], members=members) if members else None


class _Writer:
    def __init__(self, language: str) -> None:
        self._language = language

    def section(self, item: Item, level: int, title: str) -> Iterator[str]:
        groups = _grouped([member for member in item.members if _is_bare(member)])
        names = [*item.names, *_names(groups[0])]
        anchor = item.names[0] if item.names else f"more-of-{item.label}"
        yield _heading(
            level, code_span(title) if item.names else f"More of {code_span(title)}", anchor, names
        )
        if item.signatures:
            yield fenced(printable("\n".join(item.signatures)), self._language)
        yield contained(item.text)
        if item.signatures and item.members and not item.text and not groups[0]:
            # A signature alone would be a hit that says nothing.
            yield "**Members:** " + ", ".join(code_span(one_line(member.label)) for member in item.members)
        if groups[0]:
            yield from ("**Members:**", _listing(groups[0]))
        for member in item.members:
            if not _is_bare(member):
                # Below the page's title, a module's name would only be repeated.
                owner = item.label if level == 1 else title
                label = member.label if owner in ("", "default") else f"{owner}.{member.label}"
                yield from self.section(member, level + 1, label)
        for group in groups[1:]:
            text = f"Members from {code_span(group[0].label)}"
            yield from (_heading(level + 1, text, group[0].names[0], _names(group)), _listing(group))


def _is_bare(item: Item) -> bool:
    has_little_to_say = not item.text or _POINTER.fullmatch(item.text)
    return bool(has_little_to_say) and not item.members and max(map(len, item.signatures)) <= LONG_LINE


def _grouped(items: list[Item]) -> list[list[Item]]:
    """The cuts follow from the names, so that a new member changes only its own group."""
    groups: list[list[Item]] = [[]]
    for item in items:
        is_cut = xxh3_64_intdigest(item.label.encode(errors="replace")) % LINES_IN_GROUP == 0
        if is_cut and len(items) > LINES_IN_GROUP:
            groups.append([])
        groups[-1].append(item)
    return groups


def _names(items: list[Item]) -> list[str]:
    return [name for item in items for name in item.names]


def _listing(items: list[Item]) -> str:
    return "\n".join(
        f"- {code_span(one_line(signature))} {item.text}".rstrip()
        for item in items
        for signature in item.signatures
    )


def _heading(level: int, text: str, anchor: str, names: list[str]) -> str:
    listed = " ".join(dict.fromkeys(map(_clean, names)))
    return f'{"#" * min(level, 6)} {one_line(text)} {{#{_clean(anchor)} names="{listed}"}}'


def _clean(name: str) -> str:
    """A quoted property may be named anything, but a heading's attributes cannot hold everything."""
    return _NOT_IN_NAME.sub("-", printable(name))
