"""MkDocs, from `mkdocs.yml`, and its successor Zensical, which has the same settings in TOML."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from indexer.projects import metadata, paths
from indexer.projects.context import Context, Files
from indexer.projects.copies import TRANSLATION
from indexer.projects.generators import markers_in
from indexer.projects.generators.routes import as_folder, readme_as_index, split_language
from indexer.projects.project import TEMPLATE, UNPUBLISHED, Project, Rule, Site
from indexer.projects.settings import Settings, items, merged, nested, strings, table, text

_MAX_INHERITANCE = 10


@dataclass(frozen=True, kw_only=True)
class MkDocs(Site):
    generator = "mkdocs"
    folder: str
    directory_urls: bool
    extensions: Mapping[str, Mapping[str, Any]]
    """The options of each Markdown extension and plugin."""
    languages: tuple[str, ...]
    """Those of the i18n plugin, the default one first."""

    def route(self, page: str, fields: Mapping[str, Any], files: Files) -> str:
        page, language = split_language(page, self.languages)
        page = readme_as_index(page, self.docs, files)
        if self.languages:
            page = paths.join(language, page).removeprefix(self.languages[0] + "/")
        return as_folder(page) if self.directory_urls else page + ".html"

    @property
    def dialect(self) -> str:
        slugify = str(table(self.extensions, "toc").get("slugify"))
        # Sites replace the default function so as to keep letters outside ASCII.
        return "mkdocs" if slugify in ("None", "markdown.extensions.toc.slugify") else "mkdocs-unicode"

    def include(self, text: str, context: Context) -> str:
        from indexer.projects.includes import mkdocs

        return mkdocs.expand(text, context, mkdocs.Options(self.folder, self.docs, self.extensions))

    def add_reference(self, text: str, context: Context) -> str:
        if ":::" not in text:
            return text
        from indexer.projects.api import mkautodoc, mkdocstrings
        from indexer.projects.api.options import MkdocstringsOptions

        if "mkdocstrings" in self.extensions:
            options = MkdocstringsOptions.from_plugin(self.extensions["mkdocstrings"], self.folder)
            text = mkdocstrings.expand(text, context, options)
        return mkautodoc.expand(text, context) if "mkautodoc" in self.extensions else text


def read(settings: Settings, folder: str) -> list[Project]:
    config = _inherited(settings, paths.join(folder, markers_in(settings, folder, "mkdocs")[0]))
    docs = paths.join(folder, text(config, "docs_dir") or "docs")
    extensions = _by_name(config.get("markdown_extensions")) | _by_name(config.get("plugins"))
    languages = _languages(table(extensions, "i18n"))
    theme = table(config, "theme")
    language = languages[0] if languages else text(theme, "language") or text(theme, "locale") or "en"
    site = MkDocs(
        docs=docs,
        suffixes=(".md", ".markdown", ".mdown", ".mkd", ".ipynb"),
        url=_url(settings, folder, docs, config, language),
        folder=folder,
        directory_urls=config.get("use_directory_urls") is not False,
        extensions=extensions,
        languages=languages,
    )
    unpublished = f"{text(config, 'exclude_docs')}\n{text(config, 'draft_docs')}".splitlines()
    custom = text(theme, "custom_dir")
    rules = (
        Rule(TRANSLATION, docs, [line for each in languages[1:] for line in (f"/{each}/", f"*.{each}.*")]),
        Rule(TEMPLATE, docs, ["/templates/", *(line for line in unpublished if line.startswith("!"))]),
        *Rule.of_paths(TEMPLATE, [paths.join(folder, custom)] if custom else []),
        Rule(UNPUBLISHED, docs, unpublished),
        Rule(UNPUBLISHED, docs, ["/" + glob for glob in strings(extensions, "exclude", "glob")]),
        Rule(UNPUBLISHED, paths.join(folder, text(config, "site_dir") or "site"), ["*.html"]),
    )
    return [Project(folder=folder, site=site, titles=_titles(config, docs), rules=rules, language=language)]


def _inherited(settings: Settings, path: str) -> dict[str, Any]:
    config = settings.table(path)
    if path.endswith(".toml"):
        config = table(config, "project")
        # TOML reads the dot of `pymdownx.snippets` as a table within a table.
        extensions = table(config, "markdown_extensions")
        extensions |= {f"pymdownx.{name}": each for name, each in table(extensions, "pymdownx").items()}
    for _ in range(_MAX_INHERITANCE):
        if not (base := text(config.pop("INHERIT", None))):
            break
        path = paths.join(paths.parent(path), base)
        config = merged(settings.table(path), config)
    return config


def _by_name(listed: object) -> dict[str, dict[str, Any]]:
    """Extensions and plugins are a table, or a list of names and of tables."""
    entries = [{entry: None} if isinstance(entry, str) else table(entry) for entry in items(listed)]
    return {name: table(options) for entry in (table(listed), *entries) for name, options in entry.items()}


def _languages(plugin: dict[str, Any]) -> tuple[str, ...]:
    listed = sorted(map(table, items(plugin, "languages")), key=lambda entry: not entry.get("default"))
    names = [text(plugin, "default_language"), *table(plugin, "languages")]
    return tuple(dict.fromkeys(filter(None, names + [text(entry, "locale") for entry in listed])))


def _url(settings: Settings, folder: str, docs: str, config: dict[str, Any], language: str) -> str:
    url = metadata.site_url(text(config, "site_url")) or metadata.declared_url(settings, folder, docs)
    version = table(config, "extra", "version")
    if url and text(version, "provider") == "mike":
        alias = (strings(version, "default") or ["latest"])[0]
        return url if paths.name_of(url[:-1]) in (alias, "latest", "stable") else f"{url}{alias}/"
    return metadata.with_hosted_version(url, False, language)


def _titles(config: dict[str, Any], docs: str) -> dict[str, str]:
    pairs = [pair for entry in nested(config.get("nav")) for pair in table(entry).items()]
    # The first of several entries for a page gives its title.
    return {paths.join(docs, page): title for title, page in reversed(pairs) if isinstance(page, str)}
