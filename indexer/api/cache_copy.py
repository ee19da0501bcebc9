"""The copy of the page cache that a config asks for, so that it can be committed."""

import logging
from dataclasses import dataclass
from pathlib import Path

from indexer.config.project import Project
from indexer.errors import Refused
from indexer.generations.cache import encode_cache, is_replaceable, read_cache
from indexer.generations.files import write_atomically
from indexer.generations.index import Generation

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CacheCopy:
    path: Path

    @classmethod
    def of(cls, project: Project | None) -> "CacheCopy | None":
        """A config names this file, and must not be able to replace the user's other files with it."""
        path = project.cache_copy() if project else None
        if path is None:
            return None
        if path.exists() and not (path.is_file() and is_replaceable(path.read_bytes())):
            raise Refused(f"{path} exists and is no page cache", "delete it, or change `cache` in the config")
        return cls(path)

    def write(self, generation: Generation) -> None:
        """The generation is active by now, so a failure here must not read as a failed update."""
        data = encode_cache(read_cache(generation))
        try:
            if not self.path.is_file() or self.path.read_bytes() != data:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self.path, data)
        except OSError as error:
            log.warning("cannot copy the page cache to %s: %s", self.path, error.strerror)
