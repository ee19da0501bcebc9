"""What every source of files does alike: find its docs projects, leave out copies, and place each page."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from indexer.config.settings import SourceConfig
from indexer.content.pages import Format, Known, Note, Page, Skipped
from indexer.projects import paths
from indexer.projects.dependencies import Answers, Dependent, digest
from indexer.projects.generators import GENERATORS, MARKERS
from indexer.projects.layout import Layout
from indexer.projects.settings import Settings
from indexer.projects.tree import Tree, TreeFiles
from indexer.sources.sealing import is_sealed_out, sealed_lines
from indexer.sources.selection import Globs, may_hold_secrets


class TreePages:
    """A source lists its files first, and then asks this about each."""

    def __init__(
        self,
        config: SourceConfig,
        tree: Tree,
        formats: Mapping[str, Format],
        configured: Iterable[str],
        *,
        is_repository: bool,
        folder: str = "",
    ) -> None:
        """`formats` has the keys that the source selects, and `configured` the folders with a `MARKERS` name.

        Both start at `folder`, which is the source's own within the tree.
        """
        self._start = folder and folder + "/"
        self._folder, self._has_preset = folder, config.preset is not None
        self._globs, self._sealed = Globs(config), sealed_lines(config.exclude)
        files = TreeFiles(tree, self._refusal)
        self._answers = Answers(files, folder)
        self._settings = Settings(files, files.prefetch)
        self._layout = Layout(
            self._settings,
            [self._start + key for key in self._documents(formats)],
            source=folder,
            configured=[paths.join(folder, each) for each in configured],
            starts=[paths.join(folder, each) for each in self._globs.starts],
            is_repository=is_repository,
            is_asked_for=self._is_asked_for,
        )
        self._site_hashes = {id(project.site): digest(project.site) for project in self._layout.projects}

    def notes(self) -> Iterator[Note]:
        for project in self._layout.projects:
            if not project.is_copy:
                title, site = GENERATORS[project.site.generator].title, project.site
                place = paths.as_key(site.docs, self._folder) or "."
                yield Note(
                    f"Reading {place}/ as {title} publishes it{f', at {site.url}' if site.url else ''}"
                )
        for path, problem in self._settings.problems.items():
            key = paths.as_key(path, self._folder)
            yield Note(f"{key} is passed over, so includes, titles or URLs may be missing: {problem}")

    def left_out(self, key: str) -> Skipped | None:
        reason = self._layout.left_out.get(self._start + key)
        return Skipped(key, reason, by_default=True) if reason else None

    def place(self, page: Page, known: Known | None) -> Page:
        """Give a page its project, and a hash that covers the files that it needed the last time."""
        if page.format == "code" or self._has_preset:
            return page
        placement = self._layout.place(self._start + page.key)
        site_hash = self._site_hashes.get(id(placement.site), "")
        dependent = Dependent(
            placement, page.hash, site_hash, self._answers, self._broken_config(placement.path)
        )
        # Only Sphinx publishes .txt files as pages.
        format = "rst" if placement.site and page.format == "text" else page.format
        hash = dependent.hash(self._answers.to_all(known.needs) if known and known.needs else {})
        return Page(page.key, hash, format, page.load, memo=page.memo, dependent=dependent)

    def _broken_config(self, page: str) -> str:
        """A generator's configuration is one of the `MARKERS`, or is in one, such as `.vitepress/`."""
        for path in self._settings.problems:
            markers = [
                each for each in (path, *paths.upwards(paths.parent(path))) if paths.name_of(each) in MARKERS
            ]
            if markers and paths.is_inside(page, paths.parent(markers[-1])):
                return paths.as_key(path, self._folder)
        return ""

    def _documents(self, formats: Mapping[str, Format]) -> Collection[str]:
        keys = [key for key, format in formats.items() if format != "code"]
        return [key for key in keys if not is_sealed_out(key, self._sealed)] if self._sealed else keys

    def _is_asked_for(self, page: str, ordinary: str) -> bool:
        return self._globs.restores(paths.as_key(page, self._folder), paths.as_key(ordinary, self._folder))

    def _refusal(self, path: str) -> str:
        if self._start.startswith(path) and path.endswith("/"):
            return ""  # The user chose this folder, or one inside it.
        if may_hold_secrets(path):
            return "secret"
        key = paths.as_key(path, self._folder).removesuffix("/") + ("/" if path.endswith("/") else "")
        return "excluded" if self._globs.bars(key) or is_sealed_out(key, self._sealed) else ""
