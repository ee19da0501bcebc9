"""What every generator's module says about a project: the interface between them and the rest."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import quote

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from indexer.projects import paths
from indexer.projects.context import Context, Files

TEMPLATE = "fixture or template"
UNPUBLISHED = "not on the site"


@dataclass(frozen=True, kw_only=True)
class Site:
    """How a generator publishes a page. Each generator has a subclass.

    Its methods run in the worker that builds the page. The page's hash covers its `repr`, so it holds plain
    data, and only what bears on every page.
    """

    generator: ClassVar[str]
    docs: str
    """The folder of the pages."""
    suffixes: tuple[str, ...] = (".md",)
    url: str = ""
    """Where the site is published, with a final slash. It is empty if that is unknown."""

    @property
    def dialect(self) -> str:
        """This tells extraction whose Markdown the pages are in, and whose rule makes their anchors."""
        return self.generator

    def holds(self, path: str) -> bool:
        return paths.is_inside(path, self.docs) and path.lower().endswith(self.suffixes)

    def route(self, page: str, fields: Mapping[str, Any], files: Files) -> str | None:
        """What follows `url` for a page, not yet percent-encoded, or None if only the generator could tell.

        `page` is its path from `docs` without the extension, and `fields` are its front matter.
        """
        raise NotImplementedError

    def expand(self, text: str, context: Context) -> str:
        """The text with its includes and API references in place.

        Docstrings may include files, and included files may ask for references. Includes have only one pass,
        since a second would obey those that the first has unescaped.
        """
        return self.add_reference(self.include(self.add_reference(text, context), context), context)

    def include(self, text: str, context: Context) -> str:
        raise NotImplementedError

    def add_reference(self, text: str, context: Context) -> str:
        return text

    def is_published(self, fields: Mapping[str, Any]) -> bool:
        """Whether a page with this front matter is on the site at all."""
        return True


@dataclass(frozen=True, slots=True)
class Placement:
    """What resolving needs to know about one page."""

    path: str
    """Its path among the `Files`, which is longer than its key if the source is inside a repository."""
    site: Site | None = None
    title: str = ""
    """Its title in the site's navigation."""

    def url(self, fields: Mapping[str, Any], files: Files) -> str | None:
        """Where the page is published, if that is known. `fields` are its front matter."""
        if self.site is None or not self.site.url:
            return None
        route = self.site.route(paths.relative(self.path, self.site.docs).rpartition(".")[0], fields, files)
        return None if route is None else self.site.url + quote(route, safe="/@+:,")


class Rule:
    """Files that a project does not publish as current pages, as lines of a .gitignore in `folder`."""

    def __init__(self, reason: str, folder: str, lines: Iterable[str]) -> None:
        self.reason, self.folder = reason, folder
        patterns = []
        for line in lines:
            with suppress(ValueError, re.error):
                patterns.append(GitIgnoreSpecPattern(line))
        self._spec = GitIgnoreSpec(patterns)

    @classmethod
    def of_paths(cls, reason: str, found: Iterable[str]) -> list["Rule"]:
        """Make a rule for each of these files and folders."""
        return [
            cls(reason, paths.parent(path), ["/" + re.sub(r"([*?[\\])", r"\\\1", paths.name_of(path))])
            for path in found
            if path
        ]

    def match(self, path: str) -> str | None:
        """Return the outermost folder of `path` that the rule covers, or `path` itself, or None."""
        if not paths.is_inside(path, self.folder) or not self._covers(path):
            return None
        folders = [each for each in paths.upwards(paths.parent(path)) if paths.is_inside(each, self.folder)]
        return next((each for each in reversed(folders) if each and self._covers(each + "/")), path)

    def _covers(self, path: str) -> bool:
        return self._spec.match_file(paths.relative(path, self.folder))


@dataclass(frozen=True, kw_only=True)
class Project:
    folder: str
    """Where its configuration is."""
    site: Site
    titles: Mapping[str, str] = field(default_factory=dict)
    """The titles that its navigation gives, by path."""
    lists_all: bool = False
    """Whether only the pages that have such a title are published."""
    rules: tuple[Rule, ...] = ()
    language: str = "en"
    is_copy: bool = False
    """Whether all of it is a translation or an old version of another project."""
