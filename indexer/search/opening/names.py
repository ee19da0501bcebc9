"""Find rows by the names that they define: whole, by their ending, or despite a typo."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from indexer.text.terms import name_key

MIN_TYPO_CHARS = 5
TWO_TYPO_CHARS = 12
_QUALIFIER = re.compile(r"(?<=\w)(?:\.|::|#)(?=[\w$])")


def _forms(key: str) -> tuple[set[str], set[str]]:
    """Return a name's spellings, and its endings: `os.path.join` ends in `path.join` and `join`."""
    parts = _QUALIFIER.split(key) if " " not in key else [key]
    if len(parts) == 1:
        return {key}, {key.strip("<>:@-")} - {key, ""}
    whole = {".".join(parts), ".".join(part for part in parts if part != "prototype")}
    return whole, {".".join(parts[start:]) for start in range(1, len(parts))}


class Names:
    def __init__(self, named: Iterable[tuple[int, str]]) -> None:
        self._whole: defaultdict[str, list[int]] = defaultdict(list)
        self._endings: defaultdict[str, list[int]] = defaultdict(list)
        self._spelled: defaultdict[str, list[int]] = defaultdict(list)
        for row, name in named:
            whole, endings = _forms(name_key(name))
            for form in whole:
                self._whole[form].append(row)
            for form in endings:
                self._endings[form].append(row)
            self._spelled[_last(name)].append(row)

    def whole(self, key: str) -> list[int]:
        return [row for form in _forms(key)[0] for row in self._whole.get(form, ())]

    def ending(self, key: str) -> list[int]:
        return [row for form in _forms(key)[0] for row in self._endings.get(form, ())]

    def spelled(self, text: str) -> list[int]:
        """Return the rows whose name ends in this one's last part, letter case included."""
        return self._spelled.get(_last(text), [])

    def corrections(self, key: str) -> list[str]:
        """Return the names that are one slip away, or two for a long one."""
        from rapidfuzz import distance, process

        if len(key) < MIN_TYPO_CHARS:
            return []
        slips = 1 if len(key) < TWO_TYPO_CHARS else 2
        near = [
            name
            for length in range(len(key) - slips, len(key) + slips + 1)
            for name in self._by_length[length]
        ]
        found = process.extract(key, near, scorer=distance.OSA.distance, score_cutoff=slips, limit=None)
        fewest = min((edits for _, edits, _ in found), default=0)
        return sorted(name for name, edits, _ in found if edits == fewest)

    @cached_property
    def _by_length(self) -> defaultdict[int, list[str]]:
        grouped = defaultdict(list)
        for name in self._whole.keys() | self._endings.keys():
            grouped[len(name)].append(name)
        return grouped


def _last(name: str) -> str:
    return _QUALIFIER.split(name.strip("`\"'").removesuffix("()"))[-1]
