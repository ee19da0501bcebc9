"""Find rows by the names that they define: whole, by their ending, or despite a typo."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from io import StringIO

import numpy as np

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


class _Tables:
    """The rows of some names, by each way of asking for them."""

    def __init__(self, named: Iterable[tuple[int, str]]) -> None:
        self.whole: dict[str, list[int]] = {}
        self.endings: dict[str, list[int]] = {}
        self.spelled: dict[str, list[int]] = {}
        for row, name in named:
            whole, endings = _forms(name_key(name))
            for form in whole:
                self.whole.setdefault(form, []).append(row)
            for form in endings:
                self.endings.setdefault(form, []).append(row)
            self.spelled.setdefault(_last(name), []).append(row)


_NO_NAMES = _Tables([])


class Names:
    """Tables of all the names of a project's dependencies would take a second to make, and 100 MB.

    So names are only sorted by the hash of their last word, and a word gets its tables when it is asked for.
    """

    def __init__(self, rows: Sequence[int], names: Sequence[str]) -> None:
        self._rows, self._names = rows, names
        hashes, positions = array("q"), array("q")
        for position, name in enumerate(names):
            for word in _last_words(name):
                hashes.append(hash(word))
                positions.append(position)
        order = np.argsort(hashes, kind="stable")
        self._hashes, self._positions = np.asarray(hashes)[order], np.asarray(positions)[order]
        self._tables: dict[str, _Tables] = {}

    def whole(self, key: str) -> list[int]:
        return [row for form in _forms(key)[0] for row in self._tables_for(form).whole.get(form, ())]

    def ending(self, key: str) -> list[int]:
        return [row for form in _forms(key)[0] for row in self._tables_for(form).endings.get(form, ())]

    def spelled(self, text: str) -> list[int]:
        """Return the rows whose name ends in this one's last part, letter case included."""
        last = _last(text)
        return self._tables_for(last).spelled.get(last, [])

    def corrections(self, key: str) -> list[str]:
        """Return the names that are one slip away, or two for a long one."""
        from rapidfuzz import distance, process

        if len(key) < MIN_TYPO_CHARS:
            return []
        slips = 1 if len(key) < TWO_TYPO_CHARS else 2
        lengths = range(len(key) - slips, len(key) + slips + 1)
        near = "".join(self.forms_by_length.get(length, "") for length in lengths).split("\n")[:-1]
        found = process.extract(key, near, scorer=distance.OSA.distance, score_cutoff=slips, limit=None)
        fewest = min((edits for _, edits, _ in found), default=0)
        return sorted(name for name, edits, _ in found if edits == fewest)

    @cached_property
    def forms_by_length(self) -> dict[int, str]:
        """The forms of one length are the lines of one text, which takes far less room than a list."""
        texts: defaultdict[int, StringIO] = defaultdict(StringIO)
        for name in set(self._names):
            whole, endings = _forms(name_key(name))
            for form in whole | endings:
                texts[len(form)].write(f"{form}\n")
        return {length: "".join(set(StringIO(text.getvalue()))) for length, text in texts.items()}

    def _tables_for(self, form: str) -> _Tables:
        word = _last_word(form)
        if word not in self._tables:
            start, end = self._hashes.searchsorted(hash(word)), self._hashes.searchsorted(hash(word), "right")
            if start == end:
                return _NO_NAMES
            positions = self._positions[start:end].tolist()
            self._tables[word] = _Tables((int(self._rows[each]), self._names[each]) for each in positions)
        return self._tables[word]


def _last_words(name: str) -> Iterable[str]:
    """All forms of a name end in one word, unless folding changes its letters or `prototype` is dropped."""
    word = _last_word(name)
    if name.isascii() and word != "prototype":
        return (word,)
    whole, endings = _forms(name_key(name))
    return set(map(_last_word, (*whole, *endings, _last(name))))


def _last_word(name: str) -> str:
    found = _FIRST_WORD.search(name.lower()[::-1])
    return found[0][::-1] if found else ""


def _last(name: str) -> str:
    return _QUALIFIER.split(name.strip("`\"'").removesuffix("()"))[-1]
