"""Which files of an archive or a repository are a package's README, changelog and guides."""

import re
from collections.abc import Collection, Iterable
from typing import Literal

from indexer.content.formats import format_of
from indexer.packages.monorepos import Home, own_pages
from indexer.projects import paths
from indexer.projects.discovery import find_projects
from indexer.projects.generators import MARKERS
from indexer.projects.settings import Settings

VERSION = 1
"""Raise it when other files would be chosen."""

Role = Literal["README", "changelog", "guides", "API reference"]

_TEXT = r"(?:\.(?:md|markdown|mdx|rst|txt|adoc))?"
_README = re.compile(rf"readme{_TEXT}", re.IGNORECASE)
_CHANGELOG = re.compile(
    rf"(?:change[-_]?log|changes|history|news|releases?(?:[-_]?notes)?)(?:[-_.]v?\d[\w.]*?)?{_TEXT}",
    re.IGNORECASE,
)
_ABOUT_THE_PROJECT = re.compile(
    r"readme|licen[cs]e|copying|notice|third|patents|authors|contribut|maintain|code.?of.?conduct|security"
    r"|governance|support|funding|backers|sponsors|patrons|thanks|credits|citation|agents|claude|gemini|todo|releasing"
    r"|develop|hacking|roadmap|collaborator|pull.?request|issue.?template|charter|triage|policy"
    r"|^tests?[-_.]",
    re.IGNORECASE,
)
_DOCS_FOLDER = re.compile(
    r"(?:(?:dist|apps|packages|src)/)?(?:[\w-]*(?:site|www|web)/(?:(?:src|content)/){0,2})?"
    r"(?:docs?|documentation|guides?|manual|user[-_]?guide)/",
    re.IGNORECASE,
)
_SITE_FOLDER = re.compile(r"(?:apps/)?(?:website|site|www|docs?[-_]?site)/", re.IGNORECASE)
_NO_GUIDES = re.compile(r"(?:^|/)(?:blog|_posts|_build|_templates|_themes?|public|static|overrides|demo)/")
_WRITTEN = ("markdown", "mdx", "rst", "asciidoc", "notebook")


def choose(settings: Settings, files: Collection[str], home: Home) -> dict[str, Role]:
    """Return what each chosen file is to the package."""
    chosen = _inside(settings, files, home.folder)
    if home.folder:
        at_root = _inside(settings, [path for path in files if not paths.is_inside(path, home.folder)], "")
        guides = [path for path, role in at_root.items() if role == "guides"]
        chosen |= dict.fromkeys(own_pages(guides, home), "guides")
        if home.is_main:
            roles = set(chosen.values())
            chosen |= {path: role for path, role in at_root.items() if role not in (*roles, "guides")}
    elif home.siblings:
        own = set(own_pages([path for path, role in chosen.items() if role == "guides"], home))
        chosen = {path: role for path, role in chosen.items() if role != "guides" or path in own}
    return chosen


def is_changelog(path: str) -> bool:
    """Among the guides, `history` and `news` are as likely to be subjects."""
    name = paths.name_of(path)
    return bool(_CHANGELOG.fullmatch(name)) and name.lower().startswith(("change", "release"))


def in_folders(files: Iterable[str], folders: Iterable[str]) -> list[str]:
    """Return the guides in these folders. Built pages and text files count only where they are the docs."""
    starts = tuple(f"{folder}/" for folder in folders)
    formats = {
        path: format_of(path, code=False)
        for path in files
        if path.startswith(starts) and not _NO_GUIDES.search(path)
    }
    written = [path for path, format in formats.items() if format in _WRITTEN]
    texts = [path for path, format in formats.items() if format == "text"]
    if any(
        paths.name_of(path) in ("index.txt", "contents.txt") and "_sources/" not in path for path in texts
    ):
        return written + texts
    if any(not _README.fullmatch(paths.name_of(path)) for path in written):
        return written
    return written + ([path for path, format in formats.items() if format == "html"] or texts)


def _inside(settings: Settings, files: Collection[str], folder: str) -> dict[str, Role]:
    own = {path: paths.relative(path, folder) for path in files if paths.is_inside(path, folder)}
    chosen: dict[str, Role] = dict.fromkeys(in_folders(own, _docs_folders(settings, own, folder)), "guides")
    sites = [path for path, name in own.items() if _SITE_FOLDER.match(name) and not _NO_GUIDES.search(name)]
    if not chosen:
        chosen = {path: "guides" for path in sites if format_of(path, code=False) in _WRITTEN}
    for path, name in sorted(own.items()):
        if "/" in name:
            continue
        if _README.fullmatch(name):
            if "README" not in chosen.values():
                chosen[path] = "README"
        elif _CHANGELOG.fullmatch(name):
            chosen[path] = "changelog"
        elif format_of(name, code=False) in _WRITTEN and not _ABOUT_THE_PROJECT.search(name):
            chosen[path] = "guides"
    return chosen


def _docs_folders(settings: Settings, own: dict[str, str], folder: str) -> set[str]:
    """These are the folders with a usual name, and those that a generator near the top is set to publish."""
    found = {match[0] for name in own.values() if (match := _DOCS_FOLDER.match(name))}
    folders = {paths.join(folder, each) for each in found}
    near = {name.partition("/")[0] for name in own.values() if _SITE_FOLDER.match(name)}
    configured = [
        each
        for each in (folder, *(paths.join(folder, name) for name in sorted(near)))
        if not MARKERS.isdisjoint(name.rstrip("/") for name in settings.files.names(each))
    ]
    published = (
        {project.site.docs for project in find_projects(settings, configured)} if configured else set()
    )
    return folders | {each for each in published if each and each != folder}
