"""VitePress, from `.vitepress/config.ts`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from indexer.projects import metadata, paths
from indexer.projects.context import Context, Files
from indexer.projects.copies import TRANSLATION
from indexer.projects.generators.routes import as_folder
from indexer.projects.languages import base_of
from indexer.projects.project import TEMPLATE, UNPUBLISHED, Project, Rule, Site
from indexer.projects.settings import Settings, nested, strings, table, text

_PARAMETER = re.compile(r":(\w+)(\*|\+|\(\.\*\))?")
_MAX_PARAMETERS = 4


@dataclass(frozen=True, kw_only=True)
class VitePress(Site):
    generator = "vitepress"
    clean_urls: bool
    rewrites: Mapping[str, str] | None
    """It is None if a function does the rewriting."""

    def route(self, page: str, fields: Mapping[str, Any], files: Files) -> str | None:
        if self.rewrites is None:
            return None
        rewritten = (_rewritten(page + ".md", *pair) for pair in self.rewrites.items())
        page = next(filter(None, rewritten), page).removesuffix(".md")
        if paths.name_of(page) == "index":
            return as_folder(page)
        return page if self.clean_urls else page + ".html"

    def include(self, text: str, context: Context) -> str:
        from indexer.projects.includes import vitepress

        return vitepress.expand(text, context, vitepress.Options(self.docs))


def _rewritten(path: str, source: str, target: str) -> str | None:
    """Apply one rewrite, such as `en/:rest*` to `:rest*`."""
    pieces = _PARAMETER.split(source)
    literals, names, repeats = pieces[::3], pieces[1::3], pieces[2::3]
    groups = ["(.*)" if repeat else "([^/]+)" for repeat in repeats]
    pattern = "".join(re.escape(each) + group for each, group in zip(literals, [*groups, ""], strict=True))
    if len(names) > _MAX_PARAMETERS or not (match := re.fullmatch(pattern, path)):
        return None
    values = dict(zip(names, match.groups(), strict=True))
    return _PARAMETER.sub(lambda parameter: values.get(parameter[1], ""), target)


def read(settings: Settings, folder: str) -> list[Project]:
    scripts = _scripts(settings, paths.join(folder, ".vitepress"))
    objects = [each for script in scripts for each in settings.load(script) or []]
    # A configuration may be spread over several objects. Those of a sidebar have a `base` too.
    config = {
        name: value for each in reversed(objects) if "items" not in each for name, value in each.items()
    }
    tables = [each for each in nested(objects) if isinstance(each, dict)]
    docs = paths.join(folder, text(config, "srcDir"))
    rewrites = config.get("rewrites", {})
    site = VitePress(
        docs=docs,
        url=_url(settings, folder, docs, config, tables),
        clean_urls=config.get("cleanUrls") is True,
        rewrites={old: text(new) for old, new in rewrites.items()} if isinstance(rewrites, dict) else None,
    )
    locales = table(config, "locales")
    language = text(locales, "root", "lang") or text(config, "lang") or "en"
    others = [name for name in locales if name != "root" and base_of(name) != base_of(language)]
    has_default = "root" in locales or len(others) < len(locales)
    rules = (
        *Rule.of_paths(TRANSLATION, [paths.join(docs, name.strip("/")) for name in others if has_default]),
        Rule(TEMPLATE, docs, ["/public/", r"*\[*\].md"]),
        Rule(UNPUBLISHED, docs, ["/" + glob.removeprefix("./") for glob in strings(config, "srcExclude")]),
    )
    return [Project(folder=folder, site=site, titles=_titles(tables, docs), rules=rules, language=language)]


def _scripts(settings: Settings, home: str) -> list[str]:
    names = [name for name in settings.files.names(home) if name.startswith("config.")]
    names += [f"config/{name}" for name in settings.files.names(f"{home}/config")]
    wanted = re.compile(r"config(?:/index|/shared|/en)?\.[cm]?[jt]s")
    return [f"{home}/{name}" for name in names if wanted.fullmatch(name)]


def _url(
    settings: Settings, folder: str, docs: str, config: dict[str, Any], tables: list[dict[str, Any]]
) -> str:
    written = [text(config, "sitemap", "hostname")]
    written += [text(each, "content") for each in tables if each.get("property") == "og:url"]
    url = next(filter(None, map(metadata.site_url, written)), "")
    url = url or metadata.declared_url(settings, folder, paths.join(docs, "public"))
    base = text(config, "base").strip("/")
    return metadata.site_url("/".join([*url.split("/")[:3], base])) if url and base else url


def _titles(tables: list[dict[str, Any]], docs: str) -> dict[str, str]:
    titles = {}
    for entry in tables:
        if (link := text(entry, "link")).startswith("/") and "#" not in link and text(entry, "text"):
            page = link + "index" if link.endswith("/") else re.sub(r"\.(?:md|html)\Z", "", link)
            titles[paths.join(docs, page.lstrip("/") + ".md")] = entry["text"]
    return titles
