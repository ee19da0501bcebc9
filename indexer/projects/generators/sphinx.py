"""Sphinx, with reStructuredText or MyST, from `conf.py`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from indexer.projects import metadata, paths
from indexer.projects.context import Context, Files
from indexer.projects.generators.routes import as_folder
from indexer.projects.project import TEMPLATE, UNPUBLISHED, Project, Rule, Site
from indexer.projects.settings import Settings, strings, table, text
from indexer.projects.settings.python import SYS_PATH

_TELLTALES = ("extensions", "project", "html_theme", "master_doc", "root_doc", "source_suffix")
_BEARS_ON_PAGES = re.compile(r"extensions|sys\.path|version|release|project|(auto|napoleon|numpydoc|rst_).*")
_SUFFIXES_OF_EXTENSIONS = {
    **dict.fromkeys(("myst_parser", "recommonmark", "m2r2", "sphinx_mdinclude"), (".md",)),
    "myst_nb": (".md", ".ipynb"),
    "nbsphinx": (".ipynb",),
}


@dataclass(frozen=True, kw_only=True)
class Sphinx(Site):
    generator = "sphinx"
    folder: str
    directory_urls: bool
    conf: Mapping[str, Any]

    def route(self, page: str, fields: Mapping[str, Any], files: Files) -> str:
        return as_folder(page) if self.directory_urls else page + ".html"

    def expand(self, text: str, context: Context) -> str:
        text = super().expand(text, context)
        return text if _is_myst(context) else self._with_substitutions(text)

    def include(self, text: str, context: Context) -> str:
        from indexer.projects.includes import sphinx

        return sphinx.expand(text, context, sphinx.Options(self.docs))

    def add_reference(self, text: str, context: Context) -> str:
        from indexer.projects.api import autodoc
        from indexer.projects.api.options import AutodocOptions

        options = AutodocOptions.from_conf(self.conf, self.folder, strings(self.conf, SYS_PATH))
        return (autodoc.expand_myst if _is_myst(context) else autodoc.expand)(text, context, options)

    def _with_substitutions(self, page: str) -> str:
        """Add the definitions that Sphinx gives to every page. A blank page stays blank."""
        shared = [text(self.conf, "rst_prolog"), text(self.conf, "rst_epilog")]
        for name in ("version", "release"):
            value = " ".join(text(self.conf, name).split())
            if value and f"|{name}|" in page and not any(f".. |{name}|" in each for each in (page, *shared)):
                shared.append(f".. |{name}| replace:: {value}")
        return "\n\n".join(filter(None, [page, *shared])) + "\n" if page.strip() else page


def _is_myst(context: Context) -> bool:
    return context.path.lower().endswith(".md")


def read(settings: Settings, folder: str) -> list[Project]:
    sources = [each for each in (folder, paths.join(folder, "source")) if _has_pages(settings, each)]
    if not sources:
        return []
    conf = settings.table(paths.join(folder, "conf.py"))
    root = text(conf, "root_doc") or text(conf, "master_doc") or "index"
    suffixes = _suffixes(conf)
    roots = [
        paths.join(each, name + end) for each in sources for name in (root, "contents") for end in suffixes
    ]
    found = next(filter(settings.files.exists, roots), None)
    if found is None and not ("extensions" in conf and "project" in conf):
        return []
    if found and paths.name_of(found) != "index.rst" and not any(name in conf for name in _TELLTALES):
        return []
    docs = next((each for each in reversed(sources) if found and paths.is_inside(found, each)), sources[0])
    language = text(conf, "language") or "en"
    hosting = metadata.read_the_docs(settings, folder)
    url = metadata.site_url(text(conf, "html_baseurl"))
    site = Sphinx(
        docs=docs,
        suffixes=suffixes,
        url=metadata.with_hosted_version(
            url or metadata.declared_url(settings, folder, docs), bool(hosting) and not url, language
        ),
        folder=folder,
        directory_urls=bool(re.search(r"\b(?:dirhtml|htmldir)\b", hosting)),
        conf={name: value for name, value in conf.items() if _BEARS_ON_PAGES.fullmatch(name)},
    )
    templates = strings(conf, "templates_path") + strings(conf, "html_theme_path")
    folders = [paths.join(folder, each) for each in (*templates, "_templates")]
    rules = (
        *Rule.of_paths(TEMPLATE, [each for each in folders if not paths.is_inside(docs + "/", each)]),
        Rule(UNPUBLISHED, docs, ["/" + glob for glob in strings(conf, "exclude_patterns")]),
        Rule(UNPUBLISHED, paths.parent(docs) if paths.name_of(docs) == "source" else docs, ["/_build/"]),
    )
    return [Project(folder=folder, site=site, rules=rules, language=language)]


def _has_pages(settings: Settings, folder: str) -> bool:
    return any(name.endswith((".rst", ".md", ".txt", ".ipynb")) for name in settings.files.names(folder))


def _suffixes(conf: dict[str, Any]) -> tuple[str, ...]:
    suffixes = [*strings(conf, "source_suffix"), *table(conf, "source_suffix")] or [".rst"]
    for extension in strings(conf, "extensions"):
        suffixes += _SUFFIXES_OF_EXTENSIONS.get(extension, ())
    return tuple(dict.fromkeys(suffixes))
