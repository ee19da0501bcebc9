"""Steps that several generators take from a page's path to its URL."""

from collections.abc import Collection

from indexer.projects import paths
from indexer.projects.context import Files


def readme_as_index(page: str, docs: str, files: Files) -> str:
    """A README stands for its folder, unless the folder has an index page."""
    index = paths.join(paths.parent(page), "index")
    if paths.name_of(page).lower() == "readme" and not files.exists(paths.join(docs, index + ".md")):
        return index
    return page


def as_folder(page: str) -> str:
    """`guide/` for both `guide` and `guide/index`."""
    folder = paths.parent(page) if paths.name_of(page) == "index" else page
    return folder and folder + "/"


def split_language(page: str, languages: Collection[str]) -> tuple[str, str]:
    """`guide.fr` is the page `guide` in the language `fr`. The language is empty if no suffix names one."""
    stem, _, suffix = page.rpartition(".")
    return (stem, suffix) if stem and suffix in languages else (page, "")
