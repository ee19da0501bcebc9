"""Find the docs projects among a source's files."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from indexer.projects import metadata, paths
from indexer.projects.copies import find_copies
from indexer.projects.generators import GENERATORS, MARKERS, markers_in, read_projects
from indexer.projects.languages import base_of, is_code
from indexer.projects.project import UNPUBLISHED, Project, Rule
from indexer.projects.settings import Settings

MAX_FOLDERS = 500
SITE_FOLDERS = ("website", "site", "www", "docs", "doc", "documentation", "docusaurus", "source")
"""A configuration in one of these may be for pages beside it or above it."""


def nearby_folders(settings: Settings, visited: Iterable[str]) -> set[str]:
    """The folders that may configure the pages in `visited`, although `include` does not reach them."""
    above = {each for folder in visited for each in paths.upwards(folder)}
    beside = {paths.join(folder, name) for folder in above for name in SITE_FOLDERS}
    return {each for each in above | beside if any(markers_in(settings, each, name) for name in GENERATORS)}


def find_projects(settings: Settings, folders: Collection[str]) -> list[Project]:
    """The projects that are configured in `folders`."""
    folders = sorted(folders, key=lambda folder: (folder.count("/"), folder))[:MAX_FOLDERS]
    settings.prefetch(path for folder in folders for path in _likely_files(settings, folder))
    by_docs: dict[str, Project] = {}
    for project in (project for folder in folders for project in read_projects(settings, folder)):
        if not settings.files.names(project.site.docs):
            continue
        first = by_docs.setdefault(project.site.docs, project)
        if first is not project and not paths.is_inside(first.site.docs + "/", project.folder):
            # It is another build of the same pages, such as one for print.
            other_build = Rule.of_paths(
                UNPUBLISHED, [project.folder] if project.folder != first.folder else []
            )
            by_docs[project.site.docs] = replace(first, rules=(*first.rules, *other_build))
    return _without_doubtful_urls(_with_copies_marked(list(by_docs.values())))


def _likely_files(settings: Settings, folder: str) -> list[str]:
    """The files that reading a project there is likely to ask for."""
    names = settings.files.names(folder)
    likely = [
        name for name in names if name in MARKERS or re.fullmatch(r"mkdocs.*\.ya?ml|.*versions\.json", name)
    ]
    for inner in (".vitepress", ".vitepress/config", "config/_default"):
        likely += [f"{inner}/{name}" for name in settings.files.names(paths.join(folder, inner))]
    found = [paths.join(folder, name) for name in (*likely, "src/SUMMARY.md", "docs/CNAME")]
    return found + [paths.join(each, name) for each in paths.upwards(folder) for name in metadata.FILES]


def _with_copies_marked(projects: list[Project]) -> list[Project]:
    """A project that translates another, or is an earlier edition of it, is left out whole."""
    keys = [paths.join(project.site.docs, "page.md") for project in projects]
    copies = find_copies(keys)
    marked = []
    for key, project in zip(keys, projects, strict=True):
        if copy := copies.get(key):
            is_shared = paths.is_inside(copy.original, project.folder)
            whole = Rule.of_paths(copy.reason, [project.site.docs if is_shared else project.folder])
            project = replace(project, rules=(*whole, *project.rules), is_copy=True)
        marked.append(project)
    return marked


def _without_doubtful_urls(projects: list[Project]) -> list[Project]:
    """Two sites cannot be at one URL. A translation often has the original's, which it inherits."""
    owners: dict[str, set[str]] = {}
    for project in projects:
        if not project.is_copy:
            owners.setdefault(project.site.url, set()).add(project.folder)

    def is_doubtful(project: Project) -> bool:
        name = paths.name_of(project.folder)
        if (
            is_code(name)
            and base_of(name) != base_of(project.language)
            and f"/{name}/" not in project.site.url
        ):
            return True
        return bool(owners.get(project.site.url, set()) - {project.folder})

    return [
        replace(each, site=replace(each.site, url="")) if is_doubtful(each) else each for each in projects
    ]
