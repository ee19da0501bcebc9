"""The `.gitignore` rules in force in a directory."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from indexer.decoding import decode_unicode


@dataclass(frozen=True, slots=True)
class Ignores:
    layers: tuple[tuple[str, GitIgnoreSpec], ...] = ()
    """Each file's directory, ending in a separator, and its rules; innermost first."""

    @classmethod
    def above(cls, root: Path) -> "Ignores":
        """The rules of the repository around `root`, unless they ignore `root`, which was asked for."""
        top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)
        if top is None:
            return cls()
        ignores = cls().adding(top, ".git/info/exclude")
        for folder in reversed(root.parents):
            if folder.is_relative_to(top):
                ignores = ignores.adding(folder)
        return cls() if root != top and ignores.match(f"{root}/") else ignores

    def adding(self, directory: Path, name: str = ".gitignore") -> "Ignores":
        """Raises `OSError` if the rules exist but cannot be read."""
        file = directory / name
        if not file.is_file():
            return self
        patterns: list[GitIgnoreSpecPattern] = []
        for line in decode_unicode(file.read_bytes()).splitlines():
            with suppress(ValueError, re.error):  # Git passes over a malformed line too.
                patterns.append(GitIgnoreSpecPattern(line))
        return Ignores(((str(directory / "_")[:-1], GitIgnoreSpec(patterns)), *self.layers))

    def match(self, path: str) -> bool:
        """`path` is absolute, and ends in a slash if it is a directory."""
        for directory, spec in self.layers:
            verdict = spec.check_file(path[len(directory) :]).include
            if verdict is not None:
                return verdict
        return False
