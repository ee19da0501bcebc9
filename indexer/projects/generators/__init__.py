"""The generators that are recognised. The next one is a module with a `read`, and a row in this table.

`read(settings, folder)` returns the projects whose configuration is in a folder that has one of the row's
markers. It returns none if the marker turns out to be something else.
"""

from importlib import import_module
from typing import NamedTuple

from indexer.projects import paths
from indexer.projects.project import Project
from indexer.projects.settings import Settings


class Generator(NamedTuple):
    title: str
    markers: tuple[str, ...]
    """The names of its configuration files, or of the folders that hold them."""


GENERATORS = {
    "mkdocs": Generator("MkDocs", ("mkdocs.yml", "mkdocs.yaml", "zensical.toml")),
    "sphinx": Generator("Sphinx", ("conf.py",)),
    "docusaurus": Generator(
        "Docusaurus", tuple(f"docusaurus.config.{end}" for end in ("ts", "mts", "cts", "js", "mjs", "cjs"))
    ),
    "vitepress": Generator("VitePress", (".vitepress",)),
    "mdbook": Generator("mdBook", ("book.toml",)),
    "hugo": Generator(
        "Hugo",
        (
            *(f"{name}.{end}" for name in ("hugo", "config") for end in ("toml", "yaml", "yml", "json")),
            "config",
        ),
    ),
}
MARKERS = frozenset(marker for generator in GENERATORS.values() for marker in generator.markers)


def markers_in(settings: Settings, folder: str, generator: str) -> list[str]:
    def is_there(path: str) -> bool:
        return settings.files.exists(path) or bool(settings.files.names(path))

    return [marker for marker in GENERATORS[generator].markers if is_there(paths.join(folder, marker))]


def read_projects(settings: Settings, folder: str) -> list[Project]:
    return [
        project
        for name in GENERATORS
        if markers_in(settings, folder, name)
        for project in import_module(f"{__name__}.{name}").read(settings, folder)
    ]
