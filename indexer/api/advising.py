"""Where a project's docs are missing from an answer, say what would bring them."""

from collections.abc import Callable
from typing import TypeVar

from indexer.api.choosing import Choice
from indexer.errors import NotFound
from indexer.search.opening.shelf import NoIndex, Served, Shelf
from indexer.search.results import Fault, Results

_T = TypeVar("_T")


class AdvisingShelf(Shelf):
    def __init__(self, choice: Choice) -> None:
        super().__init__(choice.indexes)
        self._choice = choice

    def consistently(self, work: Callable[[list[Served], list[Fault]], _T], verify: bool = True) -> _T:
        try:
            result = super().consistently(work, verify)
        except NoIndex as error:
            if advice := self._choice.scope().advice():
                raise NoIndex("there is no index for this folder", advice) from error
            raise
        except NotFound as error:
            if advice := self._advice():
                raise NotFound(
                    error.cause, f"{error.remedy}; {advice}" if error.remedy else advice
                ) from error
            raise
        if isinstance(result, Results) and not result.confident:
            self.advise(result.warnings)
        return result

    def advise(self, warnings: list[str]) -> None:
        if advice := self._advice():
            warnings.append(f"{advice[0].upper()}{advice[1:]}")

    def _advice(self) -> str:
        """Someone who has never indexed a project is not told of it with every answer."""
        scope = self._choice.scope()
        return scope.advice() if scope.withheld() else ""
