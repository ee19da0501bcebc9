"""Hugo, from `hugo.toml`, `config.toml` or `config/_default/`, in TOML, YAML or JSON."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from indexer.projects import metadata, paths
from indexer.projects.context import Context, Files
from indexer.projects.copies import OLD_VERSION, TRANSLATION
from indexer.projects.generators import markers_in
from indexer.projects.generators.routes import split_language
from indexer.projects.project import TEMPLATE, UNPUBLISHED, Project, Rule, Site
from indexer.projects.settings import Settings, items, merged, strings, table, text

_DATA_FILE = re.compile(r"(\w+)\.(?:toml|ya?ml|json)")
_VERSION_FOLDER = re.compile(r"v?\d[\d.x]*/")
_TOKEN = re.compile(r":(\w+(?:\[[^\]]*\])?)")
_NEVER_RENDERED = re.compile(r"""\brender["']?\s*[:=]\s*["']?(?:never|false)""")


@dataclass(frozen=True, kw_only=True)
class Hugo(Site):
    generator = "hugo"
    folder: str
    params: Mapping[str, Any]
    languages: tuple[str, ...]
    """The default one is first."""
    default_in_subfolder: bool
    permalinks: Mapping[str, Any]
    ugly_urls: bool
    keeps_case: bool

    def route(self, page: str, fields: Mapping[str, Any], files: Files) -> str | None:
        if url := text(fields, "url"):
            return url.lstrip("/")
        page, language = split_language(page, self.languages)
        is_section = paths.name_of(page) == "_index"
        if paths.name_of(page) in ("_index", "index"):
            page = paths.parent(page)
        route = self._by_permalinks(page, fields, is_section)
        if route is None:
            return None
        language = language or self.languages[0]
        if language != self.languages[0] or self.default_in_subfolder:
            route = paths.join(language, route)
        route = re.sub(r"[^\w/.+~@#-]", "", re.sub(r"\s+", "-", route if self.keeps_case else route.lower()))
        return route and route + (".html" if self.ugly_urls and not is_section else "/")

    def _by_permalinks(self, page: str, fields: Mapping[str, Any], is_section: bool) -> str | None:
        section, name = page.partition("/")[0], paths.name_of(page)
        slug = "" if is_section else text(fields, "slug")
        pattern = text(self.permalinks, "section" if is_section else "page", section)
        if not is_section and "/" in page:
            pattern = pattern or text(self.permalinks, section)
        if not pattern:
            return paths.join(paths.parent(page), slug or name).strip("/")
        date, title = str(fields.get("date", "")), text(fields, "title")
        sections = page if is_section else paths.parent(page)
        values = {
            "year": date[:4],
            "month": date[5:7],
            "day": date[8:10],
            "section": section,
            "sections": sections,
            "sections[1:]": sections.partition("/")[2] or ".",
            "title": title,
            "slug": slug or title,
            "filename": name,
            "contentbasename": name,
            "slugorfilename": slug or name,
            "slugorcontentbasename": slug or name,
        }
        if not all(map(values.get, _TOKEN.findall(pattern))):
            return None
        return paths.join("/", _TOKEN.sub(lambda token: values[token[1]], pattern)).strip("/")

    def include(self, text: str, context: Context) -> str:
        from indexer.projects.includes import hugo

        return hugo.expand(text, context, hugo.Options(self.folder, self.docs, self.params))

    def is_published(self, fields: Mapping[str, Any]) -> bool:
        build = table(fields, "build") or table(fields, "_build")
        is_headless = str(fields.get("headless")).lower() == "true"
        return not is_headless and str(build.get("render")).lower() not in ("never", "false")


def read(settings: Settings, folder: str) -> list[Project]:
    config = _config(settings, folder)
    if config is None:
        return []
    language = text(config, "defaultcontentlanguage") or "en"
    contents = _content_folders(config, language)
    docs = paths.join(folder, contents.get(language) or text(config, "contentdir") or "content")
    others = [name for name in contents if name != language]
    params = merged(table(config, "params"), table(config, "languages", language, "params"))
    site = Hugo(
        docs=docs,
        suffixes=(".md", ".markdown", ".html", ".adoc", ".rst"),
        url=metadata.site_url(text(config, "baseurl"))
        or metadata.declared_url(settings, folder, paths.join(folder, "static")),
        folder=folder,
        params=params,
        languages=(language, *others),
        default_in_subfolder=config.get("defaultcontentlanguageinsubdir") is True,
        permalinks=table(config, "permalinks"),
        ugly_urls=config.get("uglyurls") is True,
        keeps_case=config.get("disablepathtolower") is True,
    )
    translated = {paths.join(folder, contents[name]) for name in others if contents[name]}
    rules = (
        *Rule.of_paths(TRANSLATION, [each for each in translated if not paths.is_inside(docs + "/", each)]),
        Rule(TRANSLATION, docs, [f"*.{name}.*" for name in others]),
        *Rule.of_paths(OLD_VERSION, _other_versions(settings, docs, params)),
        Rule(TEMPLATE, folder, ["/archetypes/", "/assets/", "/layouts/", "/themes/", "/static/**/*.html"]),
        *Rule.of_paths(UNPUBLISHED, [paths.join(folder, "public"), *_headless_sections(settings, docs)]),
    )
    return [Project(folder=folder, site=site, rules=rules, language=language)]


def _content_folders(config: dict[str, Any], default: str) -> dict[str, str]:
    """Each language's own folder, which is empty if it has none. Of several mounts, the first counts."""
    folders = {name: text(_folded(each), "contentdir") for name, each in table(config, "languages").items()}
    for mount in reversed(items(config, "module", "mounts")):
        if text(mount, "target") == "content":
            languages = strings(mount, "lang") + strings(mount, "sites", "matrix", "languages")
            folders |= dict.fromkeys(languages or [default], text(mount, "source"))
    return folders


def _other_versions(settings: Settings, docs: str, params: dict[str, Any]) -> list[str]:
    """Sites that keep a folder for each version name the current one in their parameters."""
    current = text(params, "latest_stable_version") or text(params, "latest") or text(params, "version")
    for folder in (docs, f"{docs}/docs"):
        versions = [name[:-1] for name in settings.files.names(folder) if _VERSION_FOLDER.fullmatch(name)]
        if current in versions:
            return [f"{folder}/{name}" for name in versions if name != current]
    return []


def _config(settings: Settings, folder: str) -> dict[str, Any] | None:
    """Many programs have a `config.toml`. It is Hugo's if it has `content/` beside it, and a base URL."""
    markers = markers_in(settings, folder, "hugo")
    is_named = markers[0].startswith("hugo.")
    if not is_named and "content/" not in settings.files.names(folder):
        return None
    config = _folded(settings.load(paths.join(folder, markers[0]))) if markers[0] != "config" else {}
    defaults = paths.join(folder, "config/_default")
    for file in filter(None, map(_DATA_FILE.fullmatch, settings.files.names(defaults))):
        found = settings.table(paths.join(defaults, file[0]))
        config = merged(config, _folded(found if file[1] in ("hugo", "config") else {file[1]: found}))
        is_named |= file[1] == "hugo"
    return config if is_named or "baseurl" in config else None


def _folded(value: object) -> dict[str, Any]:
    """Hugo ignores the case of a setting's name."""
    return {name.lower(): item for name, item in table(value).items()}


def _headless_sections(settings: Settings, docs: str) -> list[str]:
    """The sections that only hold pieces for other pages, as the cascade of their index page says."""
    sections = [paths.join(docs, name) for name in settings.files.names(docs) if name.endswith("/")]
    settings.prefetch(f"{section}/_index.md" for section in sections)
    headless = []
    for section in sections:
        front_matter = re.split(r"\n(?:---|\+\+\+)", settings.text(f"{section}/_index.md"), maxsplit=1)[0]
        # The cascade ends at the next key of YAML, and one with a target covers only some pages.
        cascade = re.split(r"\n\w+:", front_matter.partition("cascade")[2], maxsplit=1)[0]
        if _NEVER_RENDERED.search(cascade) and "target" not in cascade:
            headless.append(section)
    return headless
