"""Find rows by the names that they define: whole, by their ending, or despite a typo."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from indexer.text.terms import name_key

MIN_TYPO_CHARS = 5
TWO_TYPO_CHARS = 12
_QUALIFIER = re.compile(r"(?<=\w)(?:\.|::|#)(?=[\w$])")
_FIRST_WORD = re.compile(r"[\w$]+")


def _forms(key: str) -> tuple[set[str], set[str]]:
    """Return a name's spellings, and its endings: `os.path.join` ends in `path.join` and `join`."""
    parts = _QUALIFIER.split(key) if " " not in key else [key]
    if len(parts) == 1:
        return {key}, {key.strip("<>:@-")} - {key, ""}
    whole = {".".join(parts), ".".join(part for part in parts if part != "prototype")}
    return whole, {".".join(parts[start:]) for start in range(1, len(parts))}


class Names:
    """One search asks for few names, so a name is entered in the tables once its last word is asked for.

    Every form of a name has that last word, unless folding changes its letters or `prototype` is dropped.
    """

    def __init__(self, named: Iterable[tuple[int, str]]) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[str, list[tuple[int, str]]] = {}
        """These names are not in the tables yet, by their last words."""
        self._whole: defaultdict[str, list[int]] = defaultdict(list)
        self._endings: defaultdict[str, list[int]] = defaultdict(list)
        self._spelled: defaultdict[str, list[int]] = defaultdict(list)
        for row, name in named:
            last_word = _last_word(name)
            if name.isascii() and last_word != "prototype":
                self._waiting.setdefault(last_word, []).append((row, name))
            else:
                self._enter(row, name)

    def enter_all(self) -> None:
        """Do now what lookups would do bit by bit."""
        with self._lock:
            for named in self._waiting.values():
                for row, name in named:
                    self._enter(row, name)
            self._waiting = {}

    def whole(self, key: str) -> list[int]:
        return [row for form in _forms(key)[0] for row in self._look_up(self._whole, form)]

    def ending(self, key: str) -> list[int]:
        return [row for form in _forms(key)[0] for row in self._look_up(self._endings, form)]

    def spelled(self, text: str) -> list[int]:
        """Return the rows whose name ends in this one's last part, letter case included."""
        return self._look_up(self._spelled, _last(text))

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

    def _look_up(self, table: dict[str, list[int]], form: str) -> list[int]:
        if self._waiting:
            with self._lock:
                last_word = _last_word(form)
                for row, name in self._waiting.get(last_word, ()):
                    self._enter(row, name)
                self._waiting.pop(last_word, None)
        return table.get(form, [])

    def _enter(self, row: int, name: str) -> None:
        whole, endings = _forms(name_key(name))
        for form in whole:
            self._whole[form].append(row)
        for form in endings:
            self._endings[form].append(row)
        self._spelled[_last(name)].append(row)

    @cached_property
    def _by_length(self) -> defaultdict[int, list[str]]:
        self.enter_all()
        grouped = defaultdict(list)
        for name in self._whole.keys() | self._endings.keys():
            grouped[len(name)].append(name)
        return grouped


def _last_word(name: str) -> str:
    found = _FIRST_WORD.search(name.lower()[::-1])
    return found[0][::-1] if found else ""


def _last(name: str) -> str:
    return _QUALIFIER.split(name.strip("`\"'").removesuffix("()"))[-1]
