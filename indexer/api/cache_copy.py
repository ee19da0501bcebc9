"""The copy of the page cache that a config asks for, so that it can be committed."""

import logging
from dataclasses import dataclass
from pathlib import Path

from indexer.config.project import Project
from indexer.errors import Refused
from indexer.generations.cache import encode_cache, is_replaceable, read_cache
from indexer.generations.files import write_atomically
from indexer.generations.index import Generation
from indexer.generations.manifest import SourceInfo
from indexer.generations.state import State

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CacheCopy:
    path: Path
    project: Project

    @classmethod
    def of(cls, project: Project | None) -> "CacheCopy | None":
        """A config names this file, and must not be able to replace the user's other files with it."""
        path = project.cache_copy() if project else None
        if project is None or path is None:
            return None
        if path.exists() and not (path.is_file() and is_replaceable(path.read_bytes())):
            raise Refused(f"{path} exists and is no page cache", "delete it, or change `cache` in the config")
        return cls(path, project)

    def write(self, generation: Generation, state: State) -> None:
        """The generation is active by now, so a failure here must not read as a failed update."""
        cache = read_cache(generation)
        own = [info.label for info in generation.manifest.sources if self._is_projects(info, state)]
        data = encode_cache({label: cache[label] for label in own})
        try:
            if not self.path.is_file() or self.path.read_bytes() != data:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self.path, data)
        except OSError as error:
            log.warning("cannot copy the page cache to %s: %s", self.path, error.strerror)

    def _is_projects(self, info: SourceInfo, state: State) -> bool:
        """The file gets committed, so it leaves out what the user has added to the index from elsewhere."""
        if info.from_config and any(each.name == info.declared_name for each in self.project.config.sources):
            return True
        path = state.paths.get(info.declared)
        return path is not None and self.project.holds(Path(path))
