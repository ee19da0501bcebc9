"""Headings with no text under them, as a directive leaves that could not be resolved."""

from indexer.content.documents import Section
from indexer.extract.outline import bold


def is_bare(section: Section) -> bool:
    """Say whether it has only a `#` line. A signature alone still tells something."""
    first, *others = section.blocks
    return not others and first.kind == "heading" and first.text.startswith("#")


def fold_empty(sections: list[Section]) -> list[Section]:
    """Give each such heading, and its anchor, to a neighbour, so that it is never a hit by itself.

    Headings in a row share the text that follows them. Any other goes to the end of the section before it.
    """
    kept: list[Section] = []
    empty: list[Section] = []
    for section in sections:
        if section.headings and is_bare(section):
            empty.append(section)
            continue
        siblings = []
        while empty and empty[-1].headings[:-1] == section.headings[:-1]:
            siblings.append(empty.pop())
        section.blocks[:0] = [sibling.blocks[0] for sibling in reversed(siblings)]
        section.aliases += _anchors(siblings)
        # The headings that it stands under are kept. Of several with one text, that is the last.
        parents = {
            other.headings: other
            for other in empty
            if section.headings[: len(other.headings)] == other.headings
        }
        if empty:
            _append(kept[-1], [other for other in empty if parents.get(other.headings) is not other])
        kept += [*parents.values(), section]
        empty = []
    _append(kept[-1], empty)
    return kept


def _append(section: Section, empty: list[Section]) -> None:
    section.blocks += [bold(other.headings[-1]) for other in empty]
    section.aliases += _anchors(empty)


def _anchors(sections: list[Section]) -> tuple[str, ...]:
    return tuple(anchor for section in sections for anchor in (section.anchor, *section.aliases) if anchor)
