"""The rules by which git ignores files in a directory."""

import logging
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from indexer.sources.local_git import ask_git
from indexer.text.decoding import decode_unicode

log = logging.getLogger(__name__)


class _Rules:
    """One file of rules applies to the paths under one directory."""

    def __init__(self, file: Path, directory: Path, ignore_case: bool) -> None:
        self._directory = directory
        self._prefix_length = len(str(directory / "_")) - 1
        self._ignore_case = ignore_case
        patterns: list[GitIgnoreSpecPattern] = []
        for line in self._fold(decode_unicode(file.read_bytes())).splitlines():
            with suppress(ValueError, re.error):  # Git passes over a malformed line too.
                patterns.append(GitIgnoreSpecPattern(line))
        self._spec = GitIgnoreSpec(patterns)
        self._has_rules = any(pattern.include is not None for pattern in patterns)
        log.debug("Applying the rules in %s", file)

    def _fold(self, text: str) -> str:
        return text.lower() if self._ignore_case else text

    def ignores(self, path: str) -> bool | None:
        """Return None if no rule matches, which leaves the choice to the next file."""
        if not self._has_rules:  # Git gives every repository an `info/exclude` of comments.
            return None
        return self._spec.check_file(self._fold(path[self._prefix_length :])).include


class _GlobalRules(_Rules):
    """A person's rules for all repositories do not apply to the files that a repository tracks."""

    def ignores(self, path: str) -> bool | None:
        verdict = super().ignores(path)
        if verdict and Path(path).relative_to(self._directory).as_posix() in self._tracked:
            return None
        return verdict

    @cached_property
    def _tracked(self) -> set[str]:
        """Return the paths of the tracked files, and of the folders that hold them."""
        files = set((ask_git(self._directory, "ls-files", "-z") or "").split("\0"))
        folders = {file.rpartition("/")[0] for file in files}
        tracked = files | folders
        for folder in folders:
            tracked.update(map(str, PurePosixPath(folder).parents))
        return tracked


@dataclass(frozen=True, slots=True)
class Ignores:
    """These are all the rules in force in a directory. Reading more of them may raise `OSError`."""

    layers: tuple[_Rules, ...] = ()
    """The first layer that has a rule for a path decides."""
    ignore_case: bool = False

    @classmethod
    def above(cls, root: Path) -> "Ignores":
        """Read the rules of the repository around `root`, unless they ignore `root`, which was asked for."""
        top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
        if top == root:
            return cls()
        ignores = cls().with_repository(top)
        for folder in reversed(root.parents):
            if folder.is_relative_to(top):
                ignores = ignores.with_gitignore(folder)
        return cls() if ignores.match(f"{root}/") else ignores

    def with_repository(self, top: Path) -> "Ignores":
        """Add the rules that git keeps outside the work tree at `top`. They yield to every `.gitignore`."""
        ignore_case = ask_git(top, "config", "--type=bool", "core.ignoreCase") == "true"
        # A linked work tree or a submodule has its `.git` directory elsewhere.
        own = top / (ask_git(top, "rev-parse", "--git-path", "info/exclude") or ".git/info/exclude")
        layers = list(self.layers)
        for kind, file in (_Rules, own), (_GlobalRules, _global_excludes(top)):
            if os.path.isfile(file):  # noqa: PTH113 - Path.is_file raises if the home folder is closed to us
                layers.append(kind(file, top, ignore_case))
        return Ignores(tuple(layers), ignore_case)

    def with_gitignore(self, directory: Path) -> "Ignores":
        file = directory / ".gitignore"
        if not file.is_file():
            return self
        return replace(self, layers=(_Rules(file, directory, self.ignore_case), *self.layers))

    def match(self, path: str) -> bool:
        """Tell whether an absolute path is ignored. That of a directory must end in a slash."""
        for rules in self.layers:
            verdict = rules.ignores(path)
            if verdict is not None:
                return verdict
        return False


def _global_excludes(top: Path) -> Path:
    chosen = ask_git(top, "config", "--type=path", "core.excludesFile")
    if chosen is not None:
        return top / chosen
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")  # noqa: PTH111 - never raises
    return Path(settings, "git", "ignore")
