"""A page's lines, whose rest docutils can take without copying it.

docutils hands all the remaining lines to the parser of each list or directive, which reads only a few.
With copies, the time for a long page would grow with the square of its length.
"""

from typing import Any

from docutils.statemachine import StringList


class Lines(StringList):
    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.data[index]
        start = index.start or 0
        part: Any = StringList(parent=self, parent_offset=start)
        if index.stop is None:
            part.data, part.items = _Rest(self.data, start), _Rest(self.items, start)
        else:
            part.data, part.items = self.data[index], self.items[index]
        return part


class _Rest:
    """This is a view of a list from some position on.

    It is copied only if it is changed, as for a malformed table.
    """

    def __init__(self, whole: list[Any], start: int) -> None:
        self._whole = whole
        self._positions = range(len(whole))[start:]
        self._is_copy = False

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, index: int | slice) -> Any:
        found = self._positions[index]
        return self._whole[found.start : found.stop] if isinstance(found, range) else self._whole[found]

    def __setitem__(self, index: int, value: Any) -> None:
        if not self._is_copy:
            self._whole, self._positions, self._is_copy = self[:], range(len(self)), True
        self._whole[index] = value
