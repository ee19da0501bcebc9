"""Expand a page's API directives from files in memory, and extract the result."""

from textwrap import dedent

from indexer.errors import NotIndexable
from indexer.projects.api import autodoc, mkautodoc, mkdocstrings
from indexer.projects.api.options import AutodocOptions, MkdocstringsOptions
from indexer.projects.context import Context
from indexer.projects.tree import TreeFiles
from tests.support.extracting import extracted
from tests.support.trees import MemoryTree


class Memory(TreeFiles):
    """It notes which files are read."""

    def __init__(self, files):
        texts = {path: dedent(text).lstrip("\n") for path, text in files.items()}
        super().__init__(MemoryTree(texts), lambda path: "")
        self.reads = set()

    def read(self, path):
        self.reads.add(path)
        return super().read(path)


class Expanded:
    def __init__(self, expand, path, text, files, *options):
        context = Context(path, Memory(files))
        self.source = expand(dedent(text).lstrip("\n"), context, *options)
        self.reads = context.files.reads
        self.unresolved = [(one.kind, one.target) for one in context.unresolved]
        try:
            self.sections = extracted(self.source, path).sections
        except NotIndexable:
            self.sections = []

    @property
    def names(self):
        return [name for section in self.sections for name in section.names]

    @property
    def anchors(self):
        return [section.anchor for section in self.sections if section.anchor]

    def text(self, anchor=None):
        chosen = [section for section in self.sections if anchor in (None, section.anchor)]
        return "\n\n".join(block.text for section in chosen for block in section.blocks)


def sphinx(text, files, path="docs/api.rst", **conf):
    expand = autodoc.expand if path.endswith(".rst") else autodoc.expand_myst
    return Expanded(expand, path, text, files, AutodocOptions.from_conf(conf, "docs"))


def mkdocs(text, files, **options):
    plugin = {"handlers": {"python": {"options": options}}}
    return Expanded(
        mkdocstrings.expand, "docs/api.md", text, files, MkdocstringsOptions.from_plugin(plugin, "")
    )


def with_mkautodoc(text, files):
    return Expanded(mkautodoc.expand, "docs/api.md", text, files)
