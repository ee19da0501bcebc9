"""The lines in which two texts differ, and the short diff that shows them."""

import re
from collections.abc import Iterator
from itertools import groupby

from indexer.search.comparing.findings import Hunk, PageEdit, SectionEdit
from indexer.search.results import GAP

MAX_LINES = 40
"""A section's diff is cut after this many lines."""
MAX_WHOLE_LINES = 12
"""So is that of a section which was added or removed whole."""
LONG_LINE = 200
"""Of a longer line, only the words that changed are shown, with those around them."""
CONTEXT_WORDS = 8
MAX_LINE = 1000
MAX_CELLS = 400_000_000
"""Aligning two lists takes a bit for each pair of items, so longer ones count as replaced."""

_WORDS = re.compile(r"\s*\S{1,80}")


def hunks(old: str, new: str) -> list[Hunk]:
    """Blank lines don't count."""
    before, after = ([line for line in text.split("\n") if line.strip()] for text in (old, new))
    return [hunk for is_same, hunk in _aligned(before, after) if not is_same]


def diff_of(page: PageEdit) -> str:
    lines = [f"moved from {page.moved_from}"] if page.moved_from else []
    if page.remark:
        lines.append(page.remark)
    for section in page.sections:
        lines += _section_diff(section)
    return "\n".join(lines)


def _section_diff(section: SectionEdit) -> list[str]:
    kind, place = section.change.kind, " > ".join(section.change.headings) or "the opening"
    if section.moved_to:
        return [f"@@ {place} (moved to {section.moved_to})"]
    lines = []
    for hunk in map(shortened, section.hunks):
        lines += [*(f"- {line}" for line in hunk.old), *(f"+ {line}" for line in hunk.new)]
    most = MAX_LINES if kind == "changed" else MAX_WHOLE_LINES
    shown = [line if len(line) <= MAX_LINE else line[:MAX_LINE] + GAP for line in lines[:most]]
    if len(lines) > most:
        shown.append(f"{GAP} and {len(lines) - most:,} more")
    return [f"@@ {place}" if kind == "changed" else f"@@ {place} ({kind})", *shown]


def shortened(hunk: Hunk) -> Hunk:
    """Leave out of long lines the stretches that are the same on both sides."""
    if not hunk.old or not hunk.new or max(map(len, hunk.old + hunk.new)) <= LONG_LINE:
        return hunk
    old, new = "", ""
    runs = list(_aligned(*(_WORDS.findall("\n".join(lines)) for lines in hunk)))
    for place, (is_same, words) in enumerate(runs):
        if is_same:
            start = words.old[:CONTEXT_WORDS] if place > 0 else []
            end = words.old[-CONTEXT_WORDS:] if place < len(runs) - 1 else []
            if len(words.old) > len(start) + len(end) + 1:
                kept = [*start, f" {GAP}" if start else GAP, *end]
                words = Hunk(kept, kept)
        old, new = old + "".join(words.old), new + "".join(words.new)
    return Hunk(old.split("\n"), new.split("\n"))


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[bool, Hunk]]:
    """Cut both lists into runs, and say of each whether it is the same in both."""
    from rapidfuzz.distance import Indel, Postfix, Prefix

    common = Prefix.similarity(old, new) + Postfix.similarity(old, new)
    if max(len(old) - common, 0) * max(len(new) - common, 0) > MAX_CELLS:
        yield False, Hunk(old, new)
        return
    for is_same, group in groupby(Indel.opcodes(old, new), lambda step: step.tag == "equal"):
        steps = list(group)
        first, last = steps[0], steps[-1]
        yield is_same, Hunk(old[first.src_start : last.src_end], new[first.dest_start : last.dest_end])
