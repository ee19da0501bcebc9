"""Make pages of the files that were chosen from a tree, as a folder or a git source would."""

import re
from collections.abc import Iterator, Mapping

from indexer.config.settings import SourceConfig
from indexer.content.formats import extension_of
from indexer.content.pages import Format, Known, Note, Page, Skipped
from indexer.projects import paths
from indexer.projects.context import Unavailable
from indexer.projects.generators import MARKERS
from indexer.projects.tree import Tree
from indexer.sources.selection import Globs, Selection
from indexer.sources.trees import TreePages

MAX_GUIDES = 10_000

_ONLY_INCLUDES = re.compile(
    rb"(?:include::|\{include\}|--8<--|\{!>?|\{%-? *include\S*)"
    rb"\s*[\"']?[./]*(?:readme|change|history|news)\w*\.\w+",
    re.IGNORECASE,
)
_STUB_BYTES = 300


def place(
    config: SourceConfig, tree: Tree, chosen: list[str], known: Mapping[str, Known]
) -> Iterator[Page | Skipped | Note]:
    """Every page's bytes are at hand when this returns its first, so that a failure comes before any."""
    formats: dict[str, Format] = {}
    selection, globs = Selection(config), Globs(config)
    for path in sorted(chosen):
        verdict = _format(selection, globs, tree, path)
        if isinstance(verdict, str) and verdict != "openapi":
            formats[path] = verdict
    if len(formats) > MAX_GUIDES:
        yield Note(f"{config.name} has {len(formats):,} pages in one place, and only {MAX_GUIDES:,} are read")
        formats = {
            path: formats[path] for path in sorted(formats, key=lambda path: path.count("/"))[:MAX_GUIDES]
        }
    folders = {folder for path in formats for folder in paths.upwards(paths.parent(path))}
    configured = [
        each for each in folders if not MARKERS.isdisjoint(name.rstrip("/") for name in tree.names(each))
    ]
    pages = TreePages(config, tree, formats, configured, is_repository=True)
    left_out = {path: skipped for path in formats if (skipped := pages.left_out(path))}
    tree.prefetch([path for path in formats if path not in left_out])
    yield from left_out.values()
    for path, format in formats.items():
        if path in left_out:
            continue
        try:
            file = tree.file(path)
            data = file.load()
        except Unavailable as error:
            yield Skipped(path, f"{error} file", opaque=True)
            continue
        # Such a page would repeat the README or the changelog, which is a page already.
        if "/" in path and len(data) < _STUB_BYTES and _ONLY_INCLUDES.search(data):
            continue
        yield pages.place(Page(path, file.hash, format, file.load), known.get(path))


def _format(selection: Selection, globs: Globs, tree: Tree, path: str) -> Format | Skipped | None:
    folder = paths.parent(path)
    for each in paths.upwards(folder):
        if each and selection.directory(each + "/", tree.names(paths.parent(each))) is not True:
            return None
    if tree.refusal(path):
        return None
    if not extension_of(path):  # Such as a CHANGES file.
        return "text" if globs.include(path) and not globs.exclude(path) else None
    return selection.file(path, tree.names(folder))
