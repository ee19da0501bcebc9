"""Docusaurus, from `docusaurus.config.js`. Each instance of its docs plugin is a project."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from indexer.projects import metadata, paths
from indexer.projects.context import Context, Files
from indexer.projects.copies import OLD_VERSION, TRANSLATION
from indexer.projects.generators import markers_in
from indexer.projects.project import TEMPLATE, UNPUBLISHED, Project, Rule, Site
from indexer.projects.settings import Settings, nested, strings, table, text

# A number that orders the pages is dropped, but not the start of a date or of a version.
_NUMBER_PREFIX = re.compile(r"(?<![^/])\d+(?![-_.]\d)\s*[-_.]+\s*(?=[^-_.\s/])")


@dataclass(frozen=True, kw_only=True)
class Docusaurus(Site):
    generator = "docusaurus"
    folder: str
    prefix: str | None
    """What every route starts with, such as `docs/next`."""
    trailing_slash: bool | None

    def route(self, page: str, fields: Mapping[str, Any], files: Files) -> str | None:
        if self.prefix is None:
            return None
        folder, name = paths.parent(page), paths.name_of(page)
        is_index = name.lower() in ("index", "readme", paths.name_of(folder).lower())
        if text(fields, "parse_number_prefixes") != "false":
            folder, name = _NUMBER_PREFIX.sub("", folder), _NUMBER_PREFIX.sub("", name)
        slug = text(fields, "slug") or ("./" if is_index else text(fields, "id") or name)
        route = paths.join(self.prefix, paths.join("/" + folder, slug).lstrip("/"))
        ends_in_slash = slug.endswith("/") if self.trailing_slash is None else self.trailing_slash
        return route + "/" if route and ends_in_slash else route

    def include(self, text: str, context: Context) -> str:
        from indexer.projects.includes import mdx

        return mdx.expand(text, context, mdx.Options(self.folder))


def read(settings: Settings, folder: str) -> list[Project]:
    objects = settings.load(paths.join(folder, markers_in(settings, folder, "docusaurus")[0]))
    tables = [each for each in nested(objects) if isinstance(each, dict)]
    config = next((each for each in tables if "baseUrl" in each or "presets" in each), {})
    url = metadata.site_url(text(config, "url"))
    if url and (base := config.get("baseUrl", "/")):
        url = metadata.site_url(url + text(base).lstrip("/"))
    else:
        url = metadata.declared_url(settings, folder, paths.join(folder, "static"))
    language = next(filter(None, (text(each, "defaultLocale") for each in tables)), "en")
    return [_project(settings, folder, config, options, url, language) for options in _docs_plugins(config)]


def _docs_plugins(config: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The options of each. A preset has one, unless it turns the docs off."""
    has_default = True
    for entry in nested([config.get("presets"), config.get("plugins")]):
        match entry:
            case [_, {"docs": dict() | False as options}]:
                has_default = False
                if options is not False:
                    yield options
            case [str(name), dict(options)] if name.endswith("content-docs"):
                has_default &= text(options, "id") not in ("", "default")
                yield options
    if has_default:
        yield {}


def _project(
    settings: Settings, folder: str, config: dict[str, Any], options: dict[str, Any], url: str, language: str
) -> Project:
    instance = "" if text(options, "id") in ("", "default") else f"{options['id']}_"
    versioned = paths.join(folder, f"{instance}versioned_docs")
    released = strings(settings.load(paths.join(folder, f"{instance}versions.json")))
    if options.get("disableVersioning"):
        released = []
    last = text(options, "lastVersion") or (released[0] if released else "current")
    docs, version = paths.join(folder, text(options, "path") or "docs"), "current"
    if released and (options.get("includeCurrentVersion") is False or not settings.files.names(docs)):
        docs, version = paths.join(versioned, f"version-{last}"), last
    segment = table(options, "versions", version).get("path", "" if version == last else "next")
    base = options.get("routeBasePath", "docs")
    is_known = isinstance(base, str) and isinstance(segment, str)
    slash = config.get("trailingSlash")
    site = Docusaurus(
        docs=docs,
        suffixes=(".md", ".mdx"),
        url=url,
        folder=folder,
        prefix=paths.join(base.strip("/"), segment.strip("/")) if is_known else None,
        trailing_slash=slash if isinstance(slash, bool) else None,
    )
    others = [paths.join(versioned, name) for name in settings.files.names(versioned)]
    rules = (
        Rule(TRANSLATION, folder, ["/i18n/"]),
        *Rule.of_paths(OLD_VERSION, [each for each in others if each != docs]),
        Rule(TEMPLATE, folder, ["/static/**/*.html", "/src/components/", "/src/theme/"]),
        Rule(UNPUBLISHED, docs, ["/" + glob for glob in strings(options, "exclude")] or ["_*"]),
    )
    return Project(folder=folder, site=site, rules=rules, language=language)
