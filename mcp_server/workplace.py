"""Which indexes a client gets. One entry in its settings has to be right in every project."""

from dataclasses import dataclass, field
from pathlib import Path

from indexer.api.advising import AdvisingShelf
from indexer.api.choosing import Choice
from indexer.api.clients.projects import indexes_of, project_folders
from indexer.api.docs import Docs
from indexer.api.scope import Scope, working_scope
from indexer.generations.index import Index


@dataclass(frozen=True)
class Workplace(Choice):
    projects: tuple[Path, ...] = ()
    """These answer for a client that works in no project."""
    open_folders: list[Path] = field(default_factory=list)
    """The client has said that it has these open."""

    @property
    def is_fixed(self) -> bool:
        return bool(self.named) and not self.projects

    def scope(self) -> Scope:
        """The working directory decides if it is in a project, then the open folders, then `projects`."""
        if self.is_fixed:
            return super().scope()
        here = working_scope()
        if not (self.projects or self.open_folders) or project_folders(here):
            return here
        opened = {
            folder: scope for folder in self.open_folders if project_folders(scope := working_scope(folder))
        }
        if len(opened) == 1:
            return opened.popitem()[1]
        own = indexes_of(opened or self.projects)
        return Scope(own=tuple(own)) if own else here

    def indexes(self) -> list[Index]:
        if self.is_fixed:
            return list(self.named)
        return list(dict.fromkeys([*self.scope().indexes(), *self.named]))


class ServedDocs(Docs):
    """These are the indexes of a workplace."""

    def __init__(self, workplace: Workplace, idle_seconds: float = 0) -> None:
        super().__init__(idle_seconds=idle_seconds)
        self.choice = workplace
        self.shelf = AdvisingShelf(workplace)
