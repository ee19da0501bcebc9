"""A tree of files in memory, and what the docs projects in it make of them."""

from indexer.projects import paths
from indexer.projects.generators import MARKERS
from indexer.projects.layout import Layout
from indexer.projects.settings import Settings
from indexer.projects.tree import File, TreeFiles


class MemoryTree:
    def __init__(self, files):
        self.files = files

    def names(self, folder):
        inside = [paths.relative(path, folder) for path in self.files if paths.is_inside(path, folder)]
        return {"".join(path.partition("/")[:2]) for path in inside}

    def refusal(self, path):
        return ""

    def file(self, path):
        return File(self.files[path], self.files[path].encode)

    def prefetch(self, wanted):
        pass


class Published:
    """`urls` has the pages that are kept, each with its URL or None."""

    def __init__(self, texts, fields=None):
        files = TreeFiles(MemoryTree(texts), lambda path: "")
        settings = Settings(files, files.prefetch)
        pages = [path for path in texts if path.endswith((".md", ".mdx", ".rst", ".html", ".txt"))]
        steps = {step for path in texts for step in paths.upwards(path)}
        self.layout = Layout(
            settings,
            pages,
            source="",
            configured={paths.parent(step) for step in steps if paths.name_of(step) in MARKERS},
            starts=(),
            is_repository=True,
            is_asked_for=lambda page, ordinary: False,
        )
        self.problems, self.left_out = settings.problems, self.layout.left_out
        placed = {page: self.layout.place(page) for page in pages if page not in self.left_out}
        self.urls = {page: place.url((fields or {}).get(page, {}), files) for page, place in placed.items()}
        self.titles = {page: place.title for page, place in placed.items() if place.title}
